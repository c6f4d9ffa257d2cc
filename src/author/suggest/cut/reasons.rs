//! The comments that say why the work was cut as it was.

use std::collections::BTreeSet;

use petgraph::algo::has_path_connecting;
use petgraph::graph::DiGraph;

use super::facts::Facts;
use super::links::{Bond, Link};
use super::needs::{Cause, Need};
use super::outline::Outline;
use super::pieces::Piece;
use crate::author::suggest::layouts::extension;
use crate::base::text::{backticked, backticked_list, count};
use crate::paths::split_last;

/// A team that is expected to be faster by less than this factor is hardly worth its cost.
const CLEAR_GAIN: f64 = 1.2;

/// What the cut was made from, and what it could not see.
pub fn sources(outline: &Outline<'_>, facts: &Facts<'_>) -> Vec<String> {
    let mut notes = vec![match facts.commits.len() {
        0 => "Cut by the code's imports. There is too little history to go by.".to_owned(),
        commits => format!(
            "Cut by the code's imports and the last {}.",
            count(commits, "commit")
        ),
    }];
    if outline.speed_up < CLEAR_GAIN {
        notes.push("One agent would be nearly as fast, and cheaper: most of this work cannot be done side by side.".to_owned());
    }
    if outline.pieces.iter().any(|piece| !piece.is_named()) {
        notes.push("A path marked as a guess was not named, but may have to change too. Delete any that must not.".to_owned());
    }

    let unread = unread_extensions(outline);
    if !unread.is_empty() {
        notes.push(format!(
            "The imports of {} files are not read, so check the order of their tasks.",
            backticked_list(unread, "and")
        ));
    }
    if facts.skipped() > 0 {
        notes.push(format!("{}.", skipped(facts)));
    }
    notes
}

pub fn nothing_known(facts: &Facts<'_>) -> String {
    let reason = "no imports or history were found for these paths";
    match facts.skipped() {
        0 => reason.to_owned(),
        _ => format!("{reason}. {}", skipped(facts)),
    }
}

fn skipped(facts: &Facts<'_>) -> String {
    let files = count(facts.skipped(), "source file");
    format!("Skipped as unparsable, huge, minified or binary: {files}")
}

fn unread_extensions(outline: &Outline<'_>) -> BTreeSet<String> {
    let changes = outline.pieces.iter().flat_map(|piece| &piece.changes);
    changes
        .filter(|change| change.is_certain() && change.is_unread_source())
        .map(|change| format!(".{}", extension(&change.file)))
        .collect()
}

pub fn against_a_team(outline: &Outline<'_>) -> String {
    let needs = &outline.links.needs;
    if let Some(need) = needs.iter().find(|it| is_in_cycle(it, outline)) {
        return format!("{}, in a cycle that holds the work together", of_need(need));
    }

    match needs.iter().find(|need| need.is_certain()) {
        Some(need) => format!("the parts would wait on each other, as {}", of_need(need)),
        None => "too little of the work could be done at the same time".to_owned(),
    }
}

/// `ids` has the id of every task.
pub fn of_task(task: usize, outline: &Outline<'_>, ids: &[String]) -> Vec<String> {
    let mut notes = Vec::new();
    for &blocker in &outline.tasks[task].blockers {
        if let Some(need) = outline.need(task, blocker) {
            let id = backticked(&ids[blocker]);
            notes.push(format!("After {id}: {}.", of_need(need)));
        }
    }

    if notes.is_empty() {
        let mut users: Vec<usize> = (0..ids.len()).collect();
        users.retain(|&other| outline.tasks[other].blockers.contains(&task));
        notes.push(match users[..] {
            [] => "Waits on nothing: it is not expected to import the other tasks' files.".into(),
            _ => {
                let users = backticked_list(users.iter().map(|&user| &ids[user]), "and");
                format!("Comes first, as its files are imported by {users}.")
            }
        });
    }

    let mut own = outline.links.needs.iter();
    let cycle =
        own.find(|it| outline.task_of_piece[it.link.from] == task && is_in_cycle(it, outline));
    if let Some(need) = cycle {
        notes.push(format!("Not cut further: {}, in a cycle.", of_need(need)));
    }
    notes
}

/// Whether a need is sure, and the piece that it leads to is sure to need the first too, directly or not.
fn is_in_cycle(need: &Need, outline: &Outline<'_>) -> bool {
    let certain = outline.links.needs.iter().filter(|it| it.is_certain());
    let edges = certain.map(|it| (it.link.from, it.link.to));
    let Link { from, to, .. } = need.link;
    need.is_certain()
        && has_path_connecting(
            &DiGraph::<(), (), usize>::from_edges(edges),
            to.into(),
            from.into(),
            None,
        )
}

fn of_need(need: &Need) -> String {
    let importer = short_name(&need.importer, &need.imported);
    let imported = short_name(&need.imported, &need.importer);
    match need.cause {
        Cause::Import | Cause::ImportOfGuess => format!("{importer} imports {imported}"),
        Cause::Manifest => format!("the package of {importer} depends on that of {imported}"),
        Cause::Subject => format!("{importer} is likely to test {imported}"),
        Cause::Expected => format!("{importer} is likely to import {imported}"),
    }
}

/// A file with its folder, or with its whole path if that is too like the other's.
fn short_name(file: &str, other: &str) -> String {
    if last_two(file) == last_two(other) {
        backticked(file)
    } else {
        backticked(last_two(file))
    }
}

fn last_two(path: &str) -> &str {
    let (above, _) = split_last(split_last(path).0);
    path[above.len()..].trim_start_matches('/')
}

/// The teammate's share of the work, and the strongest habit of history that it keeps together.
pub fn of_teammate(owner: usize, outline: &Outline<'_>) -> Vec<String> {
    let pieces = outline.pieces_of(owner);
    let own: f64 = pieces.iter().map(|piece| piece.expected_lines()).sum();
    let all: f64 = outline.pieces.iter().map(Piece::expected_lines).sum();
    let percent = (own / all * 20.0).round().max(1.0) * 5.0;
    let mut notes = vec![format!("About {percent}% of the work.")];

    let bonds = outline.links.bonds.iter();
    let strongest = bonds
        .filter(|bond| bond.commits > 1 && is_kept_by(owner, bond, outline))
        .max_by_key(|bond| bond.commits);
    if let Some(Bond { link, commits }) = strongest {
        let one = outline.pieces[link.to].path;
        let other = outline.pieces[link.from].path;
        notes.push(format!(
            "{} and {} stay together, as {commits} commits changed both.",
            short_name(one, other),
            short_name(other, one),
        ));
    }
    notes
}

fn is_kept_by(owner: usize, bond: &Bond, outline: &Outline<'_>) -> bool {
    let tasks = [bond.link.from, bond.link.to].map(|piece| outline.task_of_piece[piece]);
    tasks.iter().all(|&task| outline.tasks[task].owner == owner)
}
