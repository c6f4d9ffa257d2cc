//! Commits a task's candidate on the team's branch.

use super::TaskJob;
use crate::base::error::Result;
use crate::base::ids::TaskId;
use crate::check::ResolvedPlan;
use crate::os::git::Revision;
use crate::os::git::tree::Changes;
use crate::run::model::event::{EventKind, Step};
use crate::run::model::{Answer, RunState, Slot};
use crate::run::workspace::branch::Branch;
use crate::run::workspace::worktree::Worktree;
use crate::run::workspace::{Repository, commit, paths};

pub(super) fn run(job: &TaskJob<'_>) -> Result<Answer> {
    let repository = &job.repository;
    let branch = Branch::of(repository);
    job.emit(EventKind::Step {
        step: Step::Landing,
    });

    let changes = repository.changes_of(job.candidate())?;
    let mut commit = None;
    if !changes.is_empty() {
        if let Some(answer) = branch.settle(&job.assignment.tip.commit)? {
            return Ok(answer);
        }
        commit = Some(advance(job, &branch)?);
    }

    tidy_up(repository, &job.planned.id, job.slot);
    Ok(landed(job.plan, Some(job.id), commit, changes))
}

fn advance(job: &TaskJob<'_>, branch: &Branch<'_>) -> Result<Revision> {
    let tip = &job.assignment.tip.commit;
    let moves_checkout = job.assignment.has_switched_checkout && branch.is_current()?;
    if !moves_checkout {
        branch.ensure_not_checked_out()?;
    }

    let by_hook = job
        .state
        .candidate()
        .and_then(|it| it.findings.message.clone());
    let message = by_hook.unwrap_or_else(|| {
        commit::message(
            &job.plan.team,
            job.id,
            &job.planned.subject,
            &job.commit_body(),
        )
    });
    let author = commit::author(&job.repository.git)?;
    let tree = &job.candidate().head.tree;
    let new = commit::create(&author, &job.context.supervisor, tree, tip, &message)?;

    let moved = if moves_checkout {
        branch.fast_forward_checkout(&new.commit)
    } else {
        branch.set(&new.commit, Some(tip))
    };

    // A git that was killed may have moved the branch all the same.
    if moved.is_err() && branch.tip()?.as_ref() == Some(&new.commit) {
        return Ok(new);
    }
    moved.map(|()| new)
}

/// The answer of a landing whose run was killed, if it had moved the branch by then.
pub fn recover(
    repository: &Repository,
    plan: &ResolvedPlan,
    state: &RunState,
    task: TaskId,
) -> Result<Option<Answer>> {
    let git = &repository.git;
    let (Some(candidate), Some(slot)) = (state.tasks[task].candidate(), state.tasks[task].slot)
    else {
        return Ok(None);
    };
    let Some(tip) = Branch::of(repository).tip()? else {
        return Ok(None);
    };
    if candidate.work.is_empty() || !git.holds(&tip, &state.tip.commit)? {
        return Ok(None);
    }

    let later = git.history(&[&tip, "--not", &state.tip.commit])?;
    let next = later.first().map(|it| git.revision(it)).transpose()?;
    let Some(commit) = next.filter(|next| next.tree == candidate.work.head.tree) else {
        return Ok(None);
    };

    let id = &state.outline.tasks[task].id;
    let changes = git.diff_trees(&state.tip.tree, &commit.tree)?;
    tidy_up(repository, id, slot);
    let planned = plan.team.find_task(id);
    Ok(Some(landed(plan, planned, Some(commit), changes)))
}

/// The work has landed whether or not this succeeds, and an error would have it land again.
fn tidy_up(repository: &Repository, task: &str, slot: Slot) {
    Worktree::open(repository, slot)
        .and_then(|mut worktree| worktree.set_loan(None))
        .ok();
    repository.forget_work(task).ok();
}

/// The answer for a candidate that is on the branch, or had nothing to put there. `task` is `None` if the plan has lost it.
fn landed(
    plan: &ResolvedPlan,
    task: Option<TaskId>,
    commit: Option<Revision>,
    changes: Changes,
) -> Answer {
    let mut grants = Vec::new();
    for (path, change) in &changes {
        if task.is_some_and(|task| paths::is_grant(plan, task, path, change)) {
            grants.extend(paths::from_root(plan, path));
        }
    }
    Answer::Landed {
        commit,
        changes,
        grants,
    }
}
