//! Takes over the work that an old shared run left uncommitted in the checkout. The files there stay as they are.
//!
//! What finished tasks wrote is committed on the branch, and the rest becomes the unfinished work of open tasks.

use std::collections::{BTreeMap, BTreeSet};

use super::saved::{SavedRun, SavedTask};
use super::worktrees;
use crate::base::error::Result;
use crate::check::ResolvedPlan;
use crate::os::git::tree::{Change, Changes};
use crate::os::git::{self, Revision};
use crate::run::model::{Inheritance, Stage, TaskState};
use crate::run::workspace::branch::Branch;
use crate::run::workspace::{Repository, checkout, commit, journals, paths};

pub fn take_over(
    repository: &Repository,
    plan: &ResolvedPlan,
    saved: &SavedRun,
    inheritance: &mut Inheritance,
) -> Result<()> {
    for journal in plan.team.journals() {
        journals::take_back(&repository.state, plan.project.repo.root(), &journal)?;
    }

    // With a branch, only a checkout that is still on it has the team's unfinished work.
    let head = inheritance.tip.clone();
    let is_in_reach = !saved.has_branch() || inheritance.has_switched_checkout;
    let mut by_task = if is_in_reach {
        changes_by_task(repository, plan, saved)?
    } else {
        BTreeMap::new()
    };

    let all: Changes = by_task.clone().into_values().flatten().collect();
    if !all.is_empty() {
        let tree = repository.git.apply(&head.tree, &all)?;
        checkout::remember(repository, &tree, &head.commit, None)?;
    }

    let mut in_order = Vec::from_iter(&saved.tasks);
    in_order.sort_by_key(|(_, old)| (!old.is_done(), old.order));
    for (id, old) in in_order {
        let changes = by_task.remove(id.as_str()).unwrap_or_default();
        let task = inheritance.tasks.get_mut(id);
        let task = task.expect("every saved task is inherited");

        if task.is_done() && !saved.has_branch() {
            inheritance.tip =
                commit_finished(repository, plan, id, task, changes, &inheritance.tip)?;
        } else if !task.is_done() && old.was_in_checkout() {
            task.wrote
                .retain(|path, _| !task.commits.is_empty() && !changes.contains_key(path));
            worktrees::give(repository, plan, id, task, &inheritance.tip.commit, changes)?;
        }
    }

    if !saved.has_branch() {
        start_branch(repository, &inheritance.tip)?;
        inheritance.base = Some(head.commit);
    }
    Ok(())
}

/// The team's uncommitted changes. A file that several tasks wrote goes to a finished one, so that no finished work is
/// missing from the branch.
fn changes_by_task<'a>(
    repository: &Repository,
    plan: &ResolvedPlan,
    saved: &'a SavedRun,
) -> Result<BTreeMap<&'a str, Changes>> {
    let recorded = saved.tasks.values().flat_map(|task| task.wrote.keys());
    let recorded: BTreeSet<&String> = recorded.collect();
    let mut paths = git::changed_paths(&repository.checkout, None)?;
    paths.retain(|path| {
        let was_changed = match &saved.changed {
            Some(changed) => changed.contains(path),
            None => !saved.baseline.contains_key(path),
        };
        (was_changed || recorded.contains(path)) && !paths::is_journal(plan, path)
    });

    let mut by_task = BTreeMap::<&str, Changes>::new();
    for (path, change) in checkout::read(repository, &paths)? {
        let candidates = saved.tasks.iter().filter(|(id, task)| {
            let is_finished_elsewhere = task.is_done() && saved.has_branch();
            !is_finished_elsewhere && may_have_written(plan, id, task, &path, &change)
        });
        let author = candidates
            .max_by_key(|(_, task)| (task.is_done(), task.wrote.contains_key(&path), task.order));

        if let Some((id, _)) = author.filter(|_| change.old != change.new) {
            by_task.entry(id).or_default().insert(path, change);
        }
    }
    Ok(by_task)
}

/// Version 1 did not record what a task wrote, and version 2 not for a task that was killed.
fn may_have_written(
    plan: &ResolvedPlan,
    id: &str,
    task: &SavedTask,
    path: &str,
    change: &Change,
) -> bool {
    let is_fully_recorded = task.is_done() && task.order > 0;
    let planned = plan.team.find_task(id);

    task.was_in_checkout()
        && (task.wrote.contains_key(path)
            || !is_fully_recorded
                && planned.is_some_and(|task| paths::may_change(plan, task, path, change)))
}

/// Returns the new tip.
fn commit_finished(
    repository: &Repository,
    plan: &ResolvedPlan,
    id: &str,
    task: &mut TaskState,
    changes: Changes,
    tip: &Revision,
) -> Result<Revision> {
    if changes.is_empty() {
        // A task of whose work nothing at all is left is done again.
        let now = checkout::read(repository, task.wrote.keys())?;
        let is_undone = |(path, now): (&String, &Change)| now.new == task.wrote[path].old;
        if !now.is_empty() && now.iter().all(is_undone) {
            task.stage = Stage::Waiting;
            task.wrote.clear();
        }
        return Ok(tip.clone());
    }

    let planned = plan.team.find_task(id);
    let message = planned.map_or(id.to_owned(), |planned| {
        commit::message(
            &plan.team,
            planned,
            &plan.team.tasks[planned].subject,
            &task.report,
        )
    });
    let tree = repository.git.apply(&tip.tree, &changes)?;
    let author = commit::author(&repository.git)?;
    let new = commit::create_unsigned(&author, &tree, &tip.commit, &message)?;

    task.commits.push(new.commit.clone());
    task.wrote = changes;
    Ok(new)
}

fn start_branch(repository: &Repository, tip: &Revision) -> Result<()> {
    let branch = Branch::of(repository);
    branch.ensure_not_checked_out()?;

    let old = branch.tip()?;
    if let Some(old) = &old {
        repository.keep("replaced", old)?;
    }
    branch.set(&tip.commit, old.as_ref())
}
