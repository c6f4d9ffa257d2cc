//! Commits a task's candidate on the team's branch.

use super::TaskJob;
use crate::base::error::Result;
use crate::base::ids::TaskId;
use crate::check::ResolvedPlan;
use crate::os::git::Revision;
use crate::os::git::tree::Changes;
use crate::run::model::event::{EventKind, Step};
use crate::run::model::{Answer, RunState, Slot};
use crate::run::workspace::branch::{Branch, Position};
use crate::run::workspace::worktree::Worktree;
use crate::run::workspace::{Repository, commit, paths};

/// A candidate that is on the branch, or that had nothing to put there.
struct Landed<'a> {
    /// The id in the plan.
    task: &'a str,
    slot: Slot,
    changes: Changes,
    commit: Option<Revision>,
}

pub(super) fn run(job: &TaskJob<'_>) -> Result<Answer> {
    let repository = &job.context.repository;
    let branch = Branch::of(repository);
    job.emit(EventKind::Step {
        step: Step::Landing,
    });

    let changes = repository.changes_of(job.candidate())?;
    let mut commit = None;
    if !changes.is_empty() {
        if let Some(answer) = surprise(&branch, &job.assignment.tip)? {
            return Ok(answer);
        }
        commit = Some(advance(job, &branch)?);
    }

    let landed = Landed {
        task: &job.planned.id,
        slot: job.slot,
        changes,
        commit,
    };
    Ok(landed.tidy_up(repository, job.context.plan(), Some(job.id)))
}

/// The answer to give if the branch is not where the run left it.
pub(super) fn surprise(branch: &Branch<'_>, expected: &Revision) -> Result<Option<Answer>> {
    Ok(match branch.settle(&expected.commit)? {
        Position::Unmoved => None,
        Position::Ahead(tip) => Some(Answer::BranchMoved(tip)),
        Position::Rewound(reason) => Some(Answer::Trouble(reason)),
    })
}

fn advance(job: &TaskJob<'_>, branch: &Branch<'_>) -> Result<Revision> {
    let context = job.context;
    let tip = &job.assignment.tip.commit;
    let moves_checkout = job.assignment.has_switched_checkout && branch.is_current()?;
    if !moves_checkout {
        branch.ensure_not_checked_out()?;
    }

    let by_hook = job
        .state
        .candidate()
        .and_then(|candidate| candidate.findings.message.clone());
    let message = by_hook.unwrap_or_else(|| {
        commit::message(
            context.team(),
            job.id,
            &job.planned.subject,
            &job.state.report,
        )
    });
    let author = commit::author(&context.repository.git)?;
    let new = commit::create(
        &author,
        &context.supervisor,
        &job.candidate().head.tree,
        tip,
        &message,
    )?;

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

    let next = git
        .history(&[&tip, "--not", &state.tip.commit])?
        .into_iter()
        .next();
    let next = next.map(|commit| git.revision(&commit)).transpose()?;
    let Some(commit) = next.filter(|next| next.tree == candidate.work.head.tree) else {
        return Ok(None);
    };

    let id = &state.outline.tasks[task].id;
    let landed = Landed {
        task: id,
        slot,
        changes: git.diff_trees(&state.tip.tree, &commit.tree)?,
        commit: Some(commit),
    };
    let planned = plan.team.tasks.position(|planned| planned.id.value == *id);
    Ok(Some(landed.tidy_up(repository, plan, planned)))
}

impl Landed<'_> {
    /// `planned` is the task in today's plan, if that still has it.
    fn tidy_up(
        self,
        repository: &Repository,
        plan: &ResolvedPlan,
        planned: Option<TaskId>,
    ) -> Answer {
        // The work has landed whether or not these succeed, and an error would have it land again.
        Worktree::open(repository, self.slot)
            .and_then(|mut worktree| worktree.set_loan(None))
            .ok();
        repository.forget_work(self.task).ok();

        let mut grants = Vec::new();
        for (path, change) in &self.changes {
            if planned.is_some_and(|task| paths::is_grant(plan, task, path, change)) {
                grants.extend(paths::from_root(plan, path));
            }
        }
        Answer::Landed {
            commit: self.commit,
            changes: self.changes,
            grants,
        }
    }
}
