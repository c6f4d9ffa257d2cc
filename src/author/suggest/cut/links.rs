//! What ties the pieces of the work together: imports, history, and files that only one owner can add.

use std::collections::BTreeSet;

use super::facts::Facts;
use super::needs::{self, Need};
use super::pieces::{Change, Extent, Piece};
use crate::author::suggest::tree::{is_within, shared_segments};
use crate::paths::split_last;

/// A link that is less likely is dropped.
pub const LEAST_LINK: f64 = 0.01;
/// How much it matters to keep two files with one owner, against 1 for an import that is not waited for.
const BOND_OF_FOLDER: f64 = 0.1;
const BOND_OF_HISTORY: f64 = 0.2;
/// People expect a guess with whoever has the paths around it.
const BOND_OF_GUESS: f64 = 0.1;
/// Where imports cannot be read, history is the only sign of them.
const BOND_OF_HISTORY_ALONE: f64 = 2.0;
/// How many paths a feature usually has.
const USUAL_NAMED: f64 = 16.0;
/// The fewest commits that show two files to belong together.
const SHORTEST_HABIT: usize = 3;

/// Positions in history.
type Commits = BTreeSet<usize>;

/// Between two pieces, by their positions.
#[derive(Clone)]
pub struct Link {
    pub from: usize,
    pub to: usize,
    /// For an import, how many are expected.
    pub weight: f64,
}

/// Two pieces that are better off with one owner, in either order.
pub struct Bond {
    pub link: Link,
    /// How many commits changed both.
    pub commits: usize,
}

pub struct Links {
    pub needs: Vec<Need>,
    pub bonds: Vec<Bond>,
    /// From a Rust module to a new one that it must declare. The new one's task writes both, so they have one owner.
    pub declarations: Vec<Link>,
    pub same_task: Vec<Link>,
}

pub fn find(pieces: &[Piece<'_>], facts: &Facts<'_>) -> Links {
    let histories: Vec<Commits> = pieces.iter().map(|it| commits_of(it, facts)).collect();
    let mut bonds = bonds(pieces, &histories);
    bonds.extend(anchors(pieces));

    let mut same_task = sequences(pieces);
    same_task.extend(surroundings(pieces));
    same_task.extend(stubs(pieces, facts));
    same_task.extend(habits(pieces, &histories));

    Links {
        needs: needs::find(pieces, facts),
        bonds,
        declarations: declarations(pieces, facts),
        same_task,
    }
}

impl Link {
    fn sure(from: usize, to: usize) -> Self {
        let weight = 1.0;
        Self { from, to, weight }
    }
}

fn declarations(pieces: &[Piece<'_>], facts: &Facts<'_>) -> Vec<Link> {
    let mut links = Vec::new();
    for (at, module) in pieces.iter().enumerate() {
        if module.extent == Extent::File
            && module.changes[0].is_new
            && let Some(file) = facts.parent_module(module.path)
            && let Some(parent) = pieces
                .iter()
                .position(|it| it.is_named() && is_within(file, it.path))
        {
            links.push(Link::sure(parent, at));
        }
    }
    links
}

/// Joins the pieces that may each add the next numbered file to one folder, such as a migration.
fn sequences(pieces: &[Piece<'_>]) -> Vec<Link> {
    let mut links = Vec::new();
    for (from, file) in pieces.iter().enumerate().filter(|(_, it)| adds_number(it)) {
        for (to, other) in pieces.iter().enumerate() {
            if other.surrounds(file) || (adds_number(other) && other.home() == file.home()) {
                links.push(Link::sure(from, to));
            }
        }
    }
    links
}

/// Joins a module to the file of its types.
fn stubs(pieces: &[Piece<'_>], facts: &Facts<'_>) -> Vec<Link> {
    let mut links = Vec::new();
    for (from, module) in pieces.iter().enumerate() {
        if let Some(stub) = facts.stub(module.path)
            && let Some(to) = pieces.iter().position(|it| it.path == stub)
        {
            links.push(Link::sure(from, to));
        }
    }
    links
}

/// Joins a guessed folder to the largest named file in it.
fn surroundings(pieces: &[Piece<'_>]) -> Vec<Link> {
    let mut links = Vec::new();
    for (from, folder) in pieces.iter().enumerate() {
        if folder.is_named() || folder.extent == Extent::File {
            continue;
        }

        let largest = pieces
            .iter()
            .enumerate()
            .filter(|(_, file)| file.is_named() && file.home() == folder.path)
            .max_by(|a, b| a.1.expected_lines().total_cmp(&b.1.expected_lines()));
        links.extend(largest.map(|(to, _)| Link::sure(from, to)));
    }
    links
}

/// True for a new file such as `0004_orders.sql` or `V4__orders.sql`.
fn adds_number(piece: &Piece<'_>) -> bool {
    let name = split_last(piece.path).1.trim_start_matches('V');
    let is_numbered = name.starts_with(|first: char| first.is_ascii_digit());
    piece.extent == Extent::File && piece.changes[0].is_new && is_numbered
}

/// Joins the sources that mostly change together, where imports cannot be read and history is the only sign of them.
fn habits(pieces: &[Piece<'_>], histories: &[Commits]) -> Vec<Link> {
    let mut unread: Vec<usize> = (0..pieces.len()).collect();
    unread.retain(|&at| has_unread_source(&pieces[at]));

    let mut links = Vec::new();
    for &from in &unread {
        for &to in unread.iter().take_while(|&&to| to < from) {
            let together = histories[from].intersection(&histories[to]).count();
            let most = histories[from].len().max(histories[to].len());
            if together >= SHORTEST_HABIT && together * 2 > most {
                links.push(Link::sure(from, to));
            }
        }
    }
    links
}

/// Pieces of one folder, and pieces that often changed in one commit.
fn bonds(pieces: &[Piece<'_>], histories: &[Commits]) -> Vec<Bond> {
    // Pairs grow with the square of the paths, and would come to outweigh any gain in time.
    let named = pieces.iter().filter(|piece| piece.is_named()).count();
    let dilution = (named as f64 / USUAL_NAMED).powi(2).max(1.0);

    let mut bonds = Vec::new();
    for (from, one) in pieces.iter().enumerate() {
        for (to, other) in pieces[..from].iter().enumerate() {
            // A single commit in common is no habit.
            let commits = histories[from].intersection(&histories[to]).count();
            let fewest = histories[from].len().min(histories[to].len());
            let habit = commits.saturating_sub(1) as f64 / (fewest + 1) as f64;

            let mut weight = habit * BOND_OF_HISTORY;
            if has_unread_source(one) && has_unread_source(other) {
                weight = habit * BOND_OF_HISTORY_ALONE;
            }
            if one.home() == other.home() {
                weight += BOND_OF_FOLDER;
            }

            weight *= likeliest(one) * likeliest(other) / dilution;
            if weight >= LEAST_LINK {
                let link = Link { from, to, weight };
                bonds.push(Bond { link, commits });
            }
        }
    }
    bonds
}

/// Ties each guess to the earlier piece that shares the most folders with it, or to the first of several.
fn anchors(pieces: &[Piece<'_>]) -> Vec<Bond> {
    let mut bonds = Vec::new();
    for (from, guess) in pieces.iter().enumerate().filter(|(_, it)| !it.is_named()) {
        let earlier = pieces[..from].iter().enumerate().rev();
        let nearest = earlier.max_by_key(|(_, other)| shared_segments(guess.home(), other.home()));
        if let Some((to, _)) = nearest {
            let weight = BOND_OF_GUESS;
            let link = Link { from, to, weight };
            bonds.push(Bond { link, commits: 0 });
        }
    }
    bonds
}

fn likeliest(piece: &Piece<'_>) -> f64 {
    let chances = piece.changes.iter().map(|change| change.chance);
    chances.fold(0.0, f64::max)
}

fn has_unread_source(piece: &Piece<'_>) -> bool {
    let mut changes = piece.changes.iter();
    changes.any(Change::is_unread_source)
}

/// The commits that changed a named piece. A guess was chosen for its history, so it has none.
fn commits_of(piece: &Piece<'_>, facts: &Facts<'_>) -> Commits {
    let mut found = BTreeSet::new();
    if piece.is_named() {
        for (at, commit) in facts.commits.iter().enumerate() {
            if commit.iter().any(|file| is_within(file, piece.path)) {
                found.insert(at);
            }
        }
    }
    found
}
