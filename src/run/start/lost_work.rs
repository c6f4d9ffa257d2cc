//! Finds the tasks whose work the user has taken off the branch between two runs, by a reset or a revert.

use std::collections::BTreeMap;

use crate::base::error::Result;
use crate::base::ids::TaskId;
use crate::check::ResolvedPlan;
use crate::os::git::tree::Entry;
use crate::run::model::{Discard, Fact, RunState};
use crate::run::workspace::{Repository, paths};

/// An edit of the user's stays. Only a task of whose work nothing at all is left is done again.
pub fn find(
    repository: &Repository,
    plan: &ResolvedPlan,
    state: &RunState,
) -> Result<Option<Fact>> {
    let authors = state.authors();
    if authors.is_empty() {
        return Ok(None);
    }
    let entries = repository.git.entries(&state.tip.tree)?;

    let mut tasks = Vec::new();
    for (place, &task) in authors.iter().enumerate() {
        // A generated file does not show whether the work is still there.
        let written = state.tasks[task].wrote.keys();
        let mut own = written
            .filter(|path| !paths::is_generated(plan, path))
            .peekable();

        if own.peek().is_some() && own.all(|path| is_undone(state, &authors, place, path, &entries))
        {
            tasks.push(Discard {
                task,
                reason: "nothing is left of the work that it had finished".to_owned(),
                note: None,
            });
        }
    }
    Ok((!tasks.is_empty()).then_some(Fact::WorkDiscarded {
        tasks,
        rewrite: None,
    }))
}

/// Whether a path is back at what it held before the author at `place` wrote it, and not by the work of a later one.
fn is_undone(
    state: &RunState,
    authors: &[TaskId],
    place: usize,
    path: &str,
    entries: &BTreeMap<String, Entry>,
) -> bool {
    let now = entries.get(path);
    let change_by = |author: &TaskId| state.tasks[*author].wrote.get(path);

    let mut up_to_it = authors[..=place].iter().filter_map(change_by);
    let mut from_it_on = authors[place..].iter().filter_map(change_by);
    up_to_it.any(|change| change.old.as_ref() == now)
        && !from_it_on.any(|change| change.new.as_ref() == now)
}
