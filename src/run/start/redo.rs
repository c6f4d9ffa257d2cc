//! `--redo`: begins one task again from nothing, with all that builds on it. Their commits leave the branch.

use std::collections::{BTreeMap, BTreeSet};

use super::{Opening, restart};
use crate::base::error::{Error, Result};
use crate::base::ids::TaskId;
use crate::base::text::{backticked, backticked_list, no_such_task};
use crate::check::ResolvedPlan;
use crate::os::git::{CommitId, Revision};
use crate::run::Redo;
use crate::run::jobs::Context;
use crate::run::model::event::EventKind;
use crate::run::model::{Discard, Fact, Rewrite, RunState, TaskState};
use crate::run::workspace::branch::Branch;
use crate::run::workspace::taken::Taken;
use crate::run::workspace::{Repository, commit, paths};

/// Refuses a task that the plan lacks, that was never tried, or whose work the user has taken.
pub fn check(
    repository: &Repository,
    plan: &ResolvedPlan,
    last: &RunState,
    typed: &str,
) -> Result<()> {
    if plan.team.find_task(typed).is_none() {
        let problem = no_such_task(typed, plan.team.tasks.iter().map(|task| task.id.as_str()));
        return Err(Error::new(format!("the plan has {problem}")));
    }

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
         to change the work, add a task to the plan, or revert it and run again",
        backticked(id)
    )))
}

/// The fact that discards the work. Nothing is moved unless every other commit can be kept.
pub fn plan(context: &Context<'_>, state: &RunState, redo: &Redo<'_>) -> Result<Fact> {
    let repository = &context.repository;
    let first = state
        .find_task(redo.task)
        .expect("the task has been checked");

    let mut dropped = BTreeSet::new();
    let mut tasks = Vec::new();
    for task in affected(state, first) {
        let id = &state.outline.tasks[task].id;
        ensure_not_taken(repository, context.plan(), state, id, &state.tasks[task])?;
        dropped.extend(&state.tasks[task].commits);

        let reason = if task == first {
            "`--redo` names it".to_owned()
        } else {
            format!("it builds on {}", state.outline.quoted(first))
        };
        let note = redo.note.filter(|_| task == first).map(str::to_owned);
        tasks.push(Discard { task, reason, note });
    }

    let rewrite = (!dropped.is_empty()).then(|| without(context, state, &dropped));
    Ok(Fact::WorkDiscarded {
        tasks,
        rewrite: rewrite.transpose()?,
    })
}

/// The task, and each task that was begun and that waits on one of these or wrote one of their files later.
fn affected(state: &RunState, first: TaskId) -> BTreeSet<TaskId> {
    let authors = state.authors();

    let mut tasks = BTreeSet::from([first]);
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
        tip = replay(context, &kept, &tip)?;
        copies.insert(kept, tip.commit.clone());
    }
    Ok(Rewrite {
        from: state.tip.commit.clone(),
        to: tip,
        copies,
    })
}

/// A copy of a commit on another parent, with its author and message.
fn replay(context: &Context<'_>, commit: &CommitId, onto: &Revision) -> Result<Revision> {
    let git = &context.repository.git;
    let format = "--format=%P%x00%an%x00%ae%x00%aI%x00%s%x00%B";
    let fields = git.fields(&[
        "show",
        "--no-patch",
        "--no-show-signature",
        format,
        commit,
        "--",
    ])?;
    let [parent, name, email, date, subject, message] = &fields[..] else {
        return Err(Error::new(format!("cannot read the commit {commit}")));
    };

    let cannot_keep = |why: &str| {
        Error::new(format!(
            "`--redo` would lose the commit {} ({commit}), which {why}; take it off `{}` first",
            backticked(subject),
            context.team().branch()
        ))
    };
    if parent.contains(' ') {
        return Err(cannot_keep("is a merge"));
    }

    let rebased = git.rebase(
        &git.diff_trees(parent, commit)?,
        &git.diff_trees(parent, &onto.tree)?,
    )?;
    if !rebased.conflicts.is_empty() {
        let files = backticked_list(&rebased.conflicts, "and");
        return Err(cannot_keep(&format!("builds on the old work in {files}")));
    }

    let tree = git.apply(&onto.tree, &rebased.changes)?;
    let as_author = commit::author(git)?
        .with("GIT_AUTHOR_NAME", name)
        .with("GIT_AUTHOR_EMAIL", email)
        .with("GIT_AUTHOR_DATE", date);
    let message = format!("{}\n", message.trim_end());
    commit::create(
        &as_author,
        &context.supervisor,
        &tree,
        &onto.commit,
        &message,
    )
}

/// Carries a [`Fact::WorkDiscarded`] out.
pub fn discard(context: &Context<'_>, opening: &mut Opening, fact: Fact) -> Result<()> {
    let repository = &context.repository;
    let Fact::WorkDiscarded { tasks, rewrite } = &fact else {
        return Ok(());
    };

    let state = &opening.state;
    let mut still_held = state.held_slots();
    for Discard { task, reason, .. } in tasks {
        let (id, discarded) = (&state.outline.tasks[*task].id, &state.tasks[*task]);
        restart::set_work_aside(repository, id, discarded)?;
        still_held.retain(|&slot| Some(slot) != discarded.slot);

        let reason = reason.clone();
        context.emit(Some(*task), EventKind::TaskReopened { reason });
    }
    restart::remove_worktrees(repository, |slot| !still_held.contains(slot))?;

    // If the run is killed before the branch has moved, only this ref keeps git from pruning the new commits.
    if let Some(rewrite) = rewrite {
        repository.set_reference("rewritten", &rewrite.to.commit)?;
    }
    opening.record(fact)?;
    move_branch(repository, opening)
}

/// Makes the move of the branch that the state still owes, if there is one.
pub fn move_branch(repository: &Repository, opening: &mut Opening) -> Result<()> {
    let Some(Rewrite { from, to, .. }) = &opening.state.rewrite else {
        return Ok(());
    };

    let branch = Branch::of(repository);
    if branch.tip()?.as_ref() == Some(from) {
        branch.ensure_not_checked_out()?;
        let kept_in = repository.keep("replaced", from)?;
        branch.set(&to.commit, Some(from))?;
        repository.note(format!(
            "the commits that leave `{}` are kept in `{kept_in}`",
            branch.name
        ));
    }
    opening.record(Fact::BranchRewritten)
}
