//! `--redo`: begins one task again from nothing, with all that builds on it. Their commits leave the branch.

use std::collections::{BTreeMap, BTreeSet};

use super::restart;
use super::rewriting::{self, Original};
use crate::base::error::{Error, Result};
use crate::base::ids::TaskId;
use crate::base::text::{backticked, backticked_list, one_line};
use crate::check::ResolvedPlan;
use crate::os::git::CommitId;
use crate::run::Redo;
use crate::run::jobs::Context;
use crate::run::model::event::EventKind;
use crate::run::model::{Discard, Fact, Rewrite, RunState, TaskState};
use crate::run::store::Writer;
use crate::run::workspace::taken::Taken;
use crate::run::workspace::{Repository, paths};

/// Refuses a task that the plan lacks, that was never tried, or whose work the user has taken.
pub fn check(
    repository: &Repository,
    plan: &ResolvedPlan,
    last: &RunState,
    typed: &str,
) -> Result<()> {
    super::ensure_planned(plan, typed)?;

    let mut tried = last.all_tasks().filter(|(_, task)| task.tries > 0);
    match tried.find(|(id, _)| *id == typed) {
        Some((id, task)) => ensure_not_taken(repository, plan, last, id, task),
        None => Err(Error::new(format!(
            "{} has not been tried yet, so run without `--redo`",
            backticked(typed)
        ))),
    }
}

/// A branch without the task's commits would fork from the user's history, and merging it would keep the old work.
fn ensure_not_taken(
    repository: &Repository,
    plan: &ResolvedPlan,
    state: &RunState,
    id: &str,
    task: &TaskState,
) -> Result<()> {
    let git = &repository.git;
    let (Some(head), Some(first)) = (git.commit("HEAD")?, task.commits.first()) else {
        return Ok(());
    };

    let mut is_taken = git.holds(&head, first)?;
    if !is_taken
        && let Some(taken) = Taken::between(git, &head, task.commits.last().unwrap_or(first))?
    {
        let mut own = task.wrote.clone();
        own.retain(|path, _| !paths::is_generated(plan, path));

        // A later task may have changed the same files before the user took them.
        let mut at_tip = git.diff_trees(&format!("{first}^"), &state.tip.commit)?;
        at_tip.retain(|path, _| own.contains_key(path));
        is_taken = taken.has_in_some_form(&own)? || taken.has_in_some_form(&at_tip)?;
    }
    if !is_taken {
        return Ok(());
    }

    Err(Error::new(format!(
        "`HEAD` already holds the work of {}, and `--redo` would fork from that history; \
         to change the work, pass `--amend` with a `--note`",
        backticked(id)
    )))
}

/// The fact that discards the work. Nothing is moved unless every other commit can be kept.
pub fn plan(context: &Context<'_>, state: &RunState, redo: &Redo<'_>) -> Result<Fact> {
    let repository = &context.repository;

    let mut dropped = BTreeSet::new();
    let mut tasks = Vec::new();
    for task in affected(state, redo.task) {
        let id = &state.outline.tasks[task].id;
        ensure_not_taken(repository, context.plan(), state, id, &state.tasks[task])?;
        dropped.extend(&state.tasks[task].commits);

        let is_named = id == redo.task;
        let reason = if is_named {
            "`--redo` names it".to_owned()
        } else {
            format!("it builds on {}", backticked(one_line(redo.task)))
        };
        let note = redo.note.filter(|_| is_named).map(str::to_owned);
        tasks.push(Discard { task, reason, note });
    }

    let rewrite = (!dropped.is_empty()).then(|| without(context, state, &dropped));
    let rewrite = rewrite.transpose()?;
    Ok(Fact::WorkDiscarded { tasks, rewrite })
}

/// The task, and each task that was begun and that waits on one of these or wrote one of their files later.
pub fn affected(state: &RunState, first: &str) -> BTreeSet<TaskId> {
    let authors = state.authors();

    let mut tasks = BTreeSet::from_iter(state.find_task(first));
    loop {
        let before = tasks.len();
        let waiting = state.lineup.waiting_on(tasks.iter().copied());
        let was_begun = |task: &TaskId| state.tasks[*task].tries > 0;
        tasks.extend(waiting.into_iter().filter(was_begun));

        let mut files = BTreeSet::new();
        for &author in &authors {
            let wrote = &state.tasks[author].wrote;
            if tasks.contains(&author) || wrote.keys().any(|path| files.contains(path)) {
                tasks.insert(author);
                files.extend(wrote.keys());
            }
        }
        if tasks.len() == before {
            return tasks;
        }
    }
}

/// The branch, built again without some commits.
fn without(
    context: &Context<'_>,
    state: &RunState,
    dropped: &BTreeSet<&CommitId>,
) -> Result<Rewrite> {
    let git = &context.repository.git;
    let mut history = git.history(&[&state.tip.commit])?;
    if let Some(missing) = dropped.iter().find(|commit| !history.contains(commit)) {
        return Err(Error::new(format!(
            "`--redo` cannot take the commit {missing} off `{}`, whose history has been rewritten; \
             revert the task's work there and run again, or pass `--restart`",
            state.outline.branch
        )));
    }

    let start = history.iter().position(|commit| dropped.contains(commit));
    let later = history.split_off(start.unwrap_or_default());
    let mut tip = git.revision(history.last().expect("a task's commit has a parent"))?;

    let mut copies = BTreeMap::new();
    for kept in later.into_iter().filter(|commit| !dropped.contains(commit)) {
        let original = Original::read(git, &kept)?;
        let rebased = original.changes_on(git, &tip)?;
        if original.is_merge {
            return Err(original.would_be_lost(context, "--redo", "is a merge"));
        }
        if !rebased.conflicts.is_empty() {
            let why = format!(
                "builds on the old work in {}",
                backticked_list(&rebased.conflicts, "and")
            );
            return Err(original.would_be_lost(context, "--redo", &why));
        }

        tip = original.copy(context, &tip, &rebased.changes)?;
        copies.insert(kept, tip.commit.clone());
    }
    Ok(Rewrite {
        from: state.tip.commit.clone(),
        to: tip,
        copies,
    })
}

/// Carries a [`Fact::WorkDiscarded`] out.
pub fn discard(context: &Context<'_>, facts: &mut Writer, fact: Fact) -> Result<()> {
    let repository = &context.repository;
    let Fact::WorkDiscarded { tasks, .. } = &fact else {
        return Ok(());
    };

    let state = &facts.state;
    let mut still_held = state.held_slots();
    for Discard { task, reason, .. } in tasks {
        let (id, discarded) = (&state.outline.tasks[*task].id, &state.tasks[*task]);
        restart::set_work_aside(repository, id, discarded)?;
        still_held.retain(|&slot| Some(slot) != discarded.slot);

        let reason = reason.clone();
        context.emit(Some(*task), EventKind::TaskReopened { reason });
    }
    restart::remove_worktrees(repository, |slot| !still_held.contains(slot))?;

    rewriting::record(repository, facts, fact)
}
