//! How likely each file is to change, and how likely each folder is to get a new one, given the paths that were named.
//!
//! People name some of a feature's paths, and rarely all. The figures here are rounded from features in public history.

use std::collections::{BTreeMap, BTreeSet};

use super::facts::{Facts, Role};
use super::words::subject_of;
use crate::paths::split_last;

/// A past commit resembles the work by 1 for each named file that it changed, and by this for each named file's folder.
const SAME_FOLDER: f64 = 0.3;
/// What any commit resembles the work by, so that files that always change are found too.
const ANY_COMMIT: f64 = 0.1;
/// A commit counts half as much when it is this many commits old.
const HALF_LIFE: f64 = 200.0;
/// Added to the weight of all commits, so that one or two prove little.
const DOUBT: f64 = 1.0;
/// A feature changes more files than the usual commit, by about this factor.
const FEATURE_SIZE: f64 = 1.5;

/// The chance that each of these facts adds.
const IMPORTED_BY_NAMED: f64 = 0.06;
const IMPORTS_NAMED: f64 = 0.06;
const SAME_SUBJECT: f64 = 0.1;
/// Shared out among the files beside a named one.
const BESIDE_NAMED: f64 = 0.6;
/// The chance of a new file beside a named one, and beside a named one that is itself new.
const NEW_BESIDE_NAMED: f64 = 0.3;
const NEW_BESIDE_NEW: f64 = 0.6;
/// The chance of a new file in a folder, as a share of the chance that a file in it changes.
const NEW_PER_CHANGE: f64 = 0.2;
/// The same, for a change to a file there that history does not single out.
const ANY_PER_CHANGE: f64 = 1.0;
/// With this many named paths, it is an even chance that the work has others.
const PARTIAL_AT: f64 = 6.0;
/// No one reason is surer than this.
const SUREST: f64 = 0.9;

/// Only this many of the likeliest files are parsed to see whether they import a named one.
const MOST_PARSED: usize = 300;
/// A name that more files than this have, such as `utils`, says nothing of the work.
const MOST_NAMESAKES: usize = 8;

#[derive(Default)]
pub struct Forecast<'a> {
    /// For files that were not named.
    pub changes: BTreeMap<&'a str, Chance>,
    /// By folder.
    pub new_files: BTreeMap<&'a str, f64>,
}

#[derive(Clone, Copy)]
pub struct Chance {
    pub value: f64,
    /// The strongest of the reasons.
    pub reason: Reason,
    strongest: f64,
}

/// Each has the words that the plan gives it.
#[derive(Clone, Copy, PartialEq, strum::Display)]
pub enum Reason {
    #[strum(serialize = "from history")]
    History,
    #[strum(serialize = "from imports")]
    Imports,
    #[strum(serialize = "from its name")]
    Name,
    #[strum(serialize = "beside a named file")]
    Place,
}

impl<'a> Forecast<'a> {
    pub fn new(named: &[&'a str], facts: &'a Facts<'_>) -> Self {
        let mut forecast = Self::default();
        forecast.add_history(named, facts);
        forecast.add_neighbours(named, facts);
        forecast.add_namesakes(named, facts);
        forecast.add_imports(named, facts);

        for file in named {
            forecast.changes.remove(file);
        }
        forecast.changes.retain(|file, _| facts.may_give(file));
        forecast
            .new_files
            .retain(|folder, _| facts.may_give_folder(folder));

        // The more paths are named, the likelier it is that they are all.
        let is_partial = PARTIAL_AT / (PARTIAL_AT + named.len() as f64);
        let changes = forecast.changes.values_mut().map(|it| &mut it.value);
        for chance in changes.chain(forecast.new_files.values_mut()) {
            *chance *= is_partial;
        }
        forecast
    }

    /// Combines a reason with the earlier ones, as if they were independent.
    fn add(&mut self, file: &'a str, value: f64, reason: Reason) {
        let chance = self.changes.entry(file).or_insert(Chance {
            value: 0.0,
            reason,
            strongest: 0.0,
        });
        chance.value = either(chance.value, value);
        if value > chance.strongest {
            chance.strongest = value;
            chance.reason = reason;
        }
    }

    /// Shares a chance out among the files of a folder, of which few change where it has few.
    fn spread(&mut self, folder: &str, value: f64, reason: Reason, facts: &'a Facts<'_>) {
        let files = facts.files.right_inside(folder);
        for file in &files {
            self.add(file, value / (files.len() + 2) as f64, reason);
        }
    }

    fn add_new_file(&mut self, folder: &'a str, value: f64) {
        let chance = self.new_files.entry(folder).or_default();
        *chance = either(*chance, value);
    }

    /// A file's chance is the share of past commits that changed it, each weighed by how much it resembles the work.
    fn add_history(&mut self, named: &[&str], facts: &'a Facts<'_>) {
        let named_files: BTreeSet<&str> = named.iter().copied().collect();
        let named_folders = folders_of(named.iter().copied());

        let mut total = DOUBT;
        let mut by_file: BTreeMap<&str, f64> = BTreeMap::new();
        let mut by_folder: BTreeMap<&str, f64> = BTreeMap::new();
        for (age, commit) in facts.commits.iter().enumerate() {
            let folders = folders_of(commit.iter().map(String::as_str));
            let same_files = commit.iter().filter(|it| named_files.contains(it.as_str()));
            let same_folders = folders.intersection(&named_folders).count();
            let likeness =
                same_files.count() as f64 + SAME_FOLDER * same_folders as f64 + ANY_COMMIT;

            // A large commit resembles any work by chance.
            let recency = 0.5_f64.powf(age as f64 / HALF_LIFE);
            let weight = likeness * likeness * recency / (commit.len() as f64).sqrt();

            total += weight;
            for file in commit {
                *by_file.entry(file).or_default() += weight;
            }
            for folder in folders {
                *by_folder.entry(folder).or_default() += weight;
            }
        }

        for (file, weight) in by_file {
            self.add(file, FEATURE_SIZE * weight / total, Reason::History);
        }
        for (folder, weight) in by_folder {
            let of_any_file = ANY_PER_CHANGE * weight / total;
            self.add_new_file(folder, NEW_PER_CHANGE * weight / total);
            self.spread(folder, of_any_file, Reason::History, facts);
        }
    }

    fn add_neighbours(&mut self, named: &[&'a str], facts: &'a Facts<'_>) {
        for file in named {
            let is_new = facts.size(file).is_none();
            let chance = if is_new {
                NEW_BESIDE_NEW
            } else {
                NEW_BESIDE_NAMED
            };
            self.add_new_file(split_last(file).0, chance);
        }

        for folder in folders_of(named.iter().copied()) {
            self.spread(folder, BESIDE_NAMED, Reason::Place, facts);
        }
    }

    /// A file's tests, styles and counterparts in other layers are mostly called as it is.
    fn add_namesakes(&mut self, named: &[&str], facts: &'a Facts<'_>) {
        let mut namesakes: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for file in named {
            namesakes.insert(subject_of(file), Vec::new());
        }
        for file in facts.files.all() {
            if let Some(files) = namesakes.get_mut(&subject_of(file)) {
                files.push(file);
            }
        }

        for files in namesakes.into_values() {
            if files.len() <= MOST_NAMESAKES {
                for file in files {
                    self.add(file, SAME_SUBJECT, Reason::Name);
                }
            }
        }
    }

    fn add_imports(&mut self, named: &[&str], facts: &'a Facts<'_>) {
        let named: BTreeSet<&str> = named.iter().copied().collect();
        let mut likeliest: Vec<(&str, Chance)> = self.changes.clone().into_iter().collect();
        likeliest.sort_by(|a, b| b.1.value.total_cmp(&a.1.value));
        for (file, _) in likeliest.into_iter().take(MOST_PARSED) {
            if facts.imports(file).iter().any(|it| named.contains(it)) {
                self.add(file, IMPORTS_NAMED, Reason::Imports);
            }
        }

        // The more that a file imports, the less each import has to do with this change.
        let written = named
            .iter()
            .filter(|file| facts.role(file) != Role::Generated);
        for file in written.take(MOST_PARSED) {
            let imports = facts.imports(file);
            let chance = IMPORTED_BY_NAMED * (4.0 / imports.len() as f64).sqrt().min(1.0);
            for imported in imports {
                self.add(imported, chance, Reason::Imports);
            }
        }
    }
}

/// The chance that at least one of two independent things happens.
fn either(one: f64, other: f64) -> f64 {
    1.0 - (1.0 - one.min(SUREST)) * (1.0 - other.min(SUREST))
}

pub fn folders_of<'a>(files: impl Iterator<Item = &'a str>) -> BTreeSet<&'a str> {
    files.map(|file| split_last(file).0).collect()
}
