//! Examines the very tree that would land: `setup`, the project's hooks, the task's `verify`, and the old tests.

mod numbers;
pub mod old_tests;
mod rewrites;
mod skips;
mod test_settings;
mod under_test;

use self::old_tests::Tampering;
use super::shell::Shell;
use super::{TaskJob, hooks, prepare};
use crate::base::error::{Error, Result};
use crate::os::git::tree::Changes;
use crate::repo::kinds;
use crate::run::model::event::EventKind;
use crate::run::model::{Answer, CheckOutcome, Examination, Findings, Work};
use crate::run::workspace::worktree::Worktree;

/// Formatters that still rewrite each other's work after this many runs of `pre-commit` will never agree.
const MOST_HOOK_ROUNDS: usize = 8;

/// A candidate in its task's worktree.
struct Exam<'a> {
    job: &'a TaskJob<'a>,
    shell: Shell<'a>,
    worktree: Worktree<'a>,
    /// The candidate, with what has joined it so far.
    work: Work,
    /// What the candidate changes, without that.
    changes: Changes,
    findings: Findings,
}

/// A command that may rewrite files.
#[derive(Clone, Copy)]
enum Tool {
    Setup,
    PreCommit,
    Verify,
}

pub(super) fn run(job: &TaskJob<'_>, is_alone: bool) -> Result<Answer> {
    if is_alone {
        let message = "failed its `verify` beside another task, and runs it again alone".to_owned();
        job.emit(EventKind::Note { message });
    }

    let worktree = job.worktree()?;
    let mut exam = Exam {
        job,
        shell: Shell::of_task(job, &worktree)?,
        worktree,
        work: job.candidate().clone(),
        changes: job.repository.changes_of(job.candidate())?,
        findings: Findings::default(),
    };

    let outcome = if exam.has_anything_to_run() {
        let outcome = exam.in_worktree()?;

        // The user may mend the work here, should it fail.
        if outcome != CheckOutcome::Passed {
            exam.worktree.show(&exam.work)?;
        }
        exam.worktree.lend(&job.planned.id)?;
        outcome
    } else {
        exam.by_its_changes()?
    };

    let Exam { work, findings, .. } = exam;
    Ok(Answer::Examined(Box::new(Examination {
        work,
        outcome,
        findings,
    })))
}

impl Exam<'_> {
    fn has_anything_to_run(&self) -> bool {
        let context = self.job.context;
        let has_tools =
            context.team().settings.setup.is_some() || !context.hooks.names().is_empty();
        self.job.planned.details.verify.is_some()
            || self.has_only_tests()
            || has_tools && !self.changes.is_empty()
    }

    fn has_only_tests(&self) -> bool {
        let mut paths = self.changes.keys().chain(self.job.state.wrote.keys());
        !self.changes.is_empty() && paths.all(|path| kinds::is_test(path))
    }

    fn in_worktree(&mut self) -> Result<CheckOutcome> {
        if let Some(failure) =
            prepare::for_work(self.job, &self.shell, &mut self.worktree, &self.work)?
        {
            return Ok(CheckOutcome::Failed(failure));
        }
        if self.has_only_tests() {
            self.findings.under_test =
                under_test::imported_by(self.job, &self.worktree, &self.work, &self.changes)?;
        }
        self.join_rewrites(Tool::Setup)?;

        if let Some(failure) = self.pre_commit()? {
            return Ok(CheckOutcome::Failed(failure));
        }

        let mut failure = self.verify()?;
        if self.join_rewrites(Tool::Verify)? {
            if let Some(failure) = self.pre_commit()? {
                return Ok(CheckOutcome::Failed(failure));
            }
            failure = self.verify()?;
        }

        match failure {
            Some(failure) if self.has_only_tests() => Ok(CheckOutcome::TestsFailed(failure)),
            Some(failure) => Ok(CheckOutcome::Failed(failure)),
            None => {
                let outcome = self.by_its_changes()?;
                if outcome == CheckOutcome::Passed {
                    self.findings.message = self.message()?;
                }
                Ok(outcome)
            }
        }
    }

    /// The outcome of work whose commands have passed.
    fn by_its_changes(&mut self) -> Result<CheckOutcome> {
        if let Some(clash) = numbers::clash(self.job, &self.work, &self.changes)? {
            return Ok(CheckOutcome::Failed(clash));
        }

        let tampering = Tampering::find(self.job, &self.work)?;
        self.findings.changed_tests.clone_from(&tampering.allowed);
        if self.job.state.is_accepted {
            self.findings
                .changed_tests
                .extend(tampering.undo.into_keys());
            return Ok(CheckOutcome::Passed);
        }

        if let Some(reason) = tampering.objection(self)? {
            return Ok(CheckOutcome::NeedsAccept(reason));
        }
        self.findings.undo_tests = tampering.undo;
        Ok(CheckOutcome::Passed)
    }

    fn verify(&self) -> Result<Option<String>> {
        let failure = self.shell.verify_task(self.job.id, &self.worktree)?;
        Ok(failure.map(|failure| failure.text))
    }

    /// A formatter that mends a file fails the hook, and what it writes may give another formatter work for the next round.
    fn pre_commit(&mut self) -> Result<Option<String>> {
        if self.changes.is_empty() {
            return Ok(None);
        }
        let mut failure = None;
        for _ in 0..MOST_HOOK_ROUNDS {
            failure = hooks::pre_commit(&self.shell, &self.worktree, &self.work)?;
            if !self.join_rewrites(Tool::PreCommit)? || failure.is_none() {
                break;
            }
        }
        self.unless_owed(failure.map(|failure| failure.text))
    }

    /// Puts a failure of `pre-commit` off to the close, if the work is only tests or the hook fails without it too.
    fn unless_owed(&mut self, failure: Option<String>) -> Result<Option<String>> {
        if failure.is_none() {
            return Ok(None);
        }

        let is_owed = self.has_only_tests()
            || self.job.assignment.is_hook_owed && self.at_base(Tool::PreCommit)?.has_failed;
        self.findings.owes_hook |= is_owed;
        Ok(failure.filter(|_| !is_owed))
    }

    /// No other work would change a refusal of the task's subject, so that is an error.
    fn message(&self) -> Result<Option<String>> {
        let job = self.job;
        if self.changes.is_empty() || !job.context.hooks.has_message_hook() {
            return Ok(None);
        }

        let body = job.commit_body();
        match hooks::message(&self.shell, &self.worktree, &self.work, job.id, &body)? {
            Ok(message) => Ok(Some(message)),
            Err(refusal) => Err(Error::new(refusal.text)),
        }
    }

    /// Has the worktree show some work, ready for a command.
    fn show(&mut self, work: &Work) -> Result<()> {
        prepare::show_and_set_up(&self.shell, &mut self.worktree, work).map(drop)
    }
}
