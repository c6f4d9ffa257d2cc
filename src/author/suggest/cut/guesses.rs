//! Chooses further paths to give out: those that promise most changes for the fewest files and entries.

use std::collections::{BTreeMap, BTreeSet};

use super::facts::Facts;
use super::forecast::{Forecast, Reason, folders_of};
use super::pieces::{Change, Extent, Piece};
use crate::author::suggest::tree::is_within;
use crate::paths::split_last;

/// A file that is this likely to change is a piece of its own, so that it can go to another task than its folder.
const LIKELY: f64 = 0.12;
const MOST_LIKELY_FILES: usize = 10;
/// How many expected changes it takes to pay for one more entry in the plan, and for giving out one more file.
const PRICE_OF_ENTRY: f64 = 0.03;
const PRICE_OF_FILE: f64 = 0.001;
/// The price of a file rises by this factor until the selection is small enough.
const PRICE_STEP: f64 = 1.1;
/// The team may write at most this share of the repository's files, or this many however small the repository is.
const MOST_GIVEN: f64 = 0.35;
const ALWAYS_ROOM_FOR: usize = 12;
/// The chance of a new folder, as a share of that of a new file in the same place.
const NEW_FOLDER: f64 = 0.5;

/// What the forecast expects right inside one folder, leaving out the likely files.
#[derive(Default)]
struct Folder<'a> {
    /// With their chances.
    files: Vec<(&'a str, f64)>,
    new_file: f64,
    subfolders: BTreeSet<&'a str>,
    /// Of this folder and all under it.
    changes_below: f64,
    /// How many files it has, at most one level down and at any depth.
    size: usize,
    size_below: usize,
    may_give: bool,
    may_give_below: bool,
}

/// Some paths to give out, and what they are worth at a price.
#[derive(Default)]
struct Selection<'a> {
    paths: Vec<(&'a str, Extent)>,
    files: usize,
    worth: f64,
}

struct Folders<'a>(BTreeMap<&'a str, Folder<'a>>);

pub fn choose<'a>(named_pieces: &[Piece<'a>], facts: &'a Facts<'_>) -> Vec<Piece<'a>> {
    let mut named: Vec<&str> = Vec::new();
    for piece in named_pieces {
        match piece.extent {
            Extent::File => named.push(piece.path),
            Extent::Folder | Extent::Tree => {
                named.extend(facts.files.under(piece.path).iter().map(String::as_str));
            }
        }
    }

    let forecast = Forecast::new(&named, facts);
    let likely = likely_files(&forecast);
    let folders = Folders::new(&forecast, &named, &likely, facts);

    let share = (facts.files.all().len() as f64 * MOST_GIVEN) as usize;
    let room = share
        .max(ALWAYS_ROOM_FOR)
        .saturating_sub(named.len() + likely.len());
    let mut price = PRICE_OF_FILE;
    let mut selection = folders.best_selection("", price);
    while selection.files > room {
        price *= PRICE_STEP;
        selection = folders.best_selection("", price);
    }

    let files = likely.into_iter().map(|file| (file, Extent::File));
    files
        .chain(selection.paths)
        .map(|(path, extent)| folders.piece(path, extent, &forecast, facts))
        .collect()
}

fn likely_files<'a>(forecast: &Forecast<'a>) -> Vec<&'a str> {
    let chance = |file: &str| forecast.changes[file].value;
    let mut files: Vec<&str> = forecast.changes.keys().copied().collect();
    files.retain(|file| chance(file) >= LIKELY);
    files.sort_by(|a, b| chance(b).total_cmp(&chance(a)));
    files.truncate(MOST_LIKELY_FILES);
    files
}

impl<'a> Folders<'a> {
    fn new(forecast: &Forecast<'a>, named: &[&str], likely: &[&str], facts: &Facts<'_>) -> Self {
        let mut folders = Self(BTreeMap::from([("", Folder::default())]));
        for (&file, chance) in &forecast.changes {
            if !likely.contains(&file) {
                let folder = folders.add(split_last(file).0, chance.value);
                folder.files.push((file, chance.value));
            }
        }
        for (&path, &chance) in &forecast.new_files {
            folders.add(path, chance).new_file = chance;
        }

        let named_folders = folders_of(named.iter().copied());
        for (path, folder) in &mut folders.0 {
            folder.size = facts.files.right_inside(path).len();
            folder.size_below = facts.files.under(path).len();
            folder.may_give = facts.may_give_folder(path);

            // One piece goes to one task, so a tree must not span the folders between which the work may be cut.
            let mut below = named_folders.iter().filter(|it| *it != path);
            folder.may_give_below = folder.may_give && !below.any(|it| is_within(it, path));
        }
        folders
    }

    /// Counts some expected changes for a folder and for all above it.
    fn add(&mut self, path: &'a str, changes: f64) -> &mut Folder<'a> {
        let mut inner = path;
        while !inner.is_empty() {
            let (outer, _) = split_last(inner);
            self.0.entry(inner).or_default().changes_below += changes;
            self.0.entry(outer).or_default().subfolders.insert(inner);
            inner = outer;
        }
        self.0.entry(path).or_default()
    }

    /// The best of three ways to give a folder out: some of its files, all of them, or its whole tree.
    fn best_selection(&self, path: &'a str, price: f64) -> Selection<'a> {
        let folder = &self.0[path];
        let mut best = Selection::default();
        for &(file, chance) in &folder.files {
            let single = Selection::new(file, Extent::File, 1, chance, price);
            if single.worth > 0.0 {
                best.add(single);
            }
        }

        let in_files: f64 = folder.files.iter().map(|(_, chance)| chance).sum();
        let changes = in_files + folder.new_file;
        let flat = Selection::new(path, Extent::Folder, folder.size, changes, price);
        if folder.may_give && flat.worth > best.worth {
            best = flat;
        }
        for subfolder in &folder.subfolders {
            best.add(self.best_selection(subfolder, price));
        }

        let changes = folder.changes_below + NEW_FOLDER * folder.new_file;
        let tree = Selection::new(path, Extent::Tree, folder.size_below, changes, price);
        if folder.may_give_below && tree.worth >= best.worth {
            best = tree;
        }
        best
    }

    fn piece(
        &self,
        path: &'a str,
        extent: Extent,
        forecast: &Forecast<'_>,
        facts: &Facts<'_>,
    ) -> Piece<'a> {
        let mut changes = Vec::new();
        match extent {
            Extent::File => changes.push(Change::new(path, forecast.changes[path].value, facts)),
            Extent::Folder | Extent::Tree => self.collect(path, extent, facts, &mut changes),
        }

        let chances = changes
            .iter()
            .filter_map(|it| forecast.changes.get(it.file.as_str()));
        let likeliest = chances.max_by(|a, b| a.value.total_cmp(&b.value));
        Piece {
            path,
            extent,
            guess: Some(likeliest.map_or(Reason::Place, |chance| chance.reason)),
            implied: None,
            changes,
        }
    }

    fn collect(&self, path: &str, extent: Extent, facts: &Facts<'_>, changes: &mut Vec<Change>) {
        let folder = &self.0[path];
        for &(file, chance) in &folder.files {
            changes.push(Change::new(file, chance, facts));
        }
        if folder.new_file > 0.0 {
            changes.push(Change::of_unknown_file(path, folder.new_file, facts));
        }

        if extent == Extent::Tree {
            for subfolder in &folder.subfolders {
                self.collect(subfolder, extent, facts, changes);
            }
        }
    }
}

impl<'a> Selection<'a> {
    fn new(path: &'a str, extent: Extent, files: usize, changes: f64, price: f64) -> Self {
        Self {
            paths: vec![(path, extent)],
            files,
            worth: changes - PRICE_OF_ENTRY - price * files as f64,
        }
    }

    fn add(&mut self, other: Self) {
        self.paths.extend(other.paths);
        self.files += other.files;
        self.worth += other.worth;
    }
}
