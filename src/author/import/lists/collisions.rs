//! Finds the tasks that a list lets run at once, though they write one file.

use std::collections::{BTreeMap, BTreeSet};

use super::ListedTask;
use super::order::PartialOrder;
use super::writes::{Meetings, Writes};
use crate::base::text::{backticked, join};
use crate::paths::StepBudget;

/// The positions of tasks that write one file. The list lets each run at once with one of the others.
type Writers = BTreeSet<usize>;

/// A warning for each set of tasks that collide, at the place of the first.
pub fn warnings(
    tasks: &[ListedTask],
    writes: &[Writes],
    meetings: &Meetings,
    listed_order: &PartialOrder,
) -> Vec<String> {
    let budget = StepBudget::default();
    let mut writers_of: BTreeMap<&str, Vec<Writers>> = BTreeMap::new();
    for later in 0..tasks.len() {
        for earlier in (0..later).filter(|&earlier| !listed_order.waits(later, earlier)) {
            let mut files = writes[later].shared_unplaced(&writes[earlier]);
            if meetings.contains(later, earlier) {
                files.extend(writes[later].shared_files(&writes[earlier], &budget));
            }
            for file in files {
                add_pair(writers_of.entry(file).or_default(), earlier, later);
            }
        }
    }

    let mut files_of: BTreeMap<Writers, Vec<&str>> = BTreeMap::new();
    for (file, sets) in writers_of {
        for writers in sets {
            files_of.entry(writers).or_default().push(file);
        }
    }

    let collisions = files_of.iter();
    collisions
        .map(|(writers, files)| warning(tasks, writers, files))
        .collect()
}

fn add_pair(sets: &mut Vec<Writers>, earlier: usize, later: usize) {
    match sets.iter_mut().find(|writers| writers.contains(&earlier)) {
        Some(writers) => _ = writers.insert(later),
        None => sets.push([earlier, later].into()),
    }
}

fn warning(tasks: &[ListedTask], writers: &Writers, files: &[&str]) -> String {
    let writers: Vec<&ListedTask> = writers.iter().map(|&task| &tasks[task]).collect();
    let ids = join(writers.iter().map(|task| backticked(&task.id)), "and");
    // `backticked` would cut the name off a long path.
    let files = join(files.iter().map(|file| format!("`{file}`")), "and");

    let fault = match writers.len() {
        2 => format!("{ids} both write {files}, and the list lets them run at once"),
        _ => format!("{ids} all write {files}, and the list lets some of them run at once"),
    };
    let place = &writers[0].place;
    place.message(format!("{fault}; the plan runs them in turn"))
}
