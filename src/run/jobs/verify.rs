//! Runs a task's `verify` on the very tree that would land.

use super::shell::Shell;
use super::{TaskJob, prepare};
use crate::base::error::Result;
use crate::enforce::guard::completion;
use crate::run::model::Answer;
use crate::run::model::event::EventKind;

pub(super) fn run(job: &TaskJob<'_>, is_alone: bool) -> Result<Answer> {
    if is_alone {
        let message = "failed its `verify` beside another task, and runs it again alone".to_owned();
        job.emit(EventKind::Note { message });
    }

    let mut worktree = job.worktree()?;
    let shell = Shell::of_task(job, &worktree)?;
    let mut failure = prepare::for_work(&shell, &mut worktree, job.candidate())?;

    if let Some(command) = job
        .planned
        .details
        .verify
        .as_ref()
        .filter(|_| failure.is_none())
    {
        let timeout = completion::timeout(job.context.team(), job.planned);
        failure = shell.verify(command, &worktree, Some(timeout))?;
    }

    // The user may mend the work here, should it fail.
    worktree.lend(&job.planned.id)?;
    Ok(Answer::Verified(failure))
}
