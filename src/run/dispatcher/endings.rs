//! Acts on how a part of a try has ended.

use std::time::Instant;

use super::Dispatcher;
use super::scheduler::Phase;
use crate::base::error::Result;
use crate::base::ids::TaskId;

use crate::run::attempt::{Attempt, Ending, Interruption};
use crate::run::context::runtime_name;
use crate::run::event::{EventKind, Timestamp};
use crate::run::state::Stage;
use crate::run::workspace::{Landing, is_isolated, pool};

impl<'a> Dispatcher<'a> {
    pub(super) fn conclude(&mut self, attempt: Attempt<'a>, ending: Ending) -> Result<()> {
        let task = attempt.task;
        if let Some(budget) = &mut self.budget {
            budget.release(task, false);
        }
        if !is_isolated(self.run.team(), task) {
            self.record_mut(task).wrote = attempt.workspace.changes().clone();
        }

        // Only a try that was cut short goes on in its session.
        if !matches!(ending, Ending::Interrupted(_) | Ending::Stopped) {
            self.record_mut(task).session = None;
        }
        if !matches!(
            ending,
            Ending::Interrupted(Interruption::RateLimit(_) | Interruption::Quota { .. })
        ) {
            self.limits.lift(runtime_name(self.run.plan(), task), task);
        }

        match ending {
            Ending::Passed(report) => self.pass(attempt, report),
            Ending::Ready(landing) => self.land(attempt, landing)?,
            Ending::Rejected(objections) => {
                self.end_try(task);
                self.reject(task, &objections);
                if attempt.workspace.changes().is_empty() {
                    self.release_workspace(task)?;
                }
            }
            Ending::Failed(failure) => {
                self.end_try(task);
                let logs = self.run.shown(&attempt.shell.logs);
                self.retry_or_fail(task, failure, &logs);
            }
            Ending::Stuck(reason) => {
                self.end_try(task);
                self.fail(task, reason);
            }
            Ending::Interrupted(interruption) => {
                self.end_try(task);
                self.interrupt(task, interruption);
            }
            Ending::Stopped => {
                self.end_try(task);
                self.scheduler.phases[task] = Phase::Stopped;
                self.reporter.report(Some(task), EventKind::TaskStopped);
            }
        }
        Ok(())
    }

    fn end_try(&mut self, task: TaskId) {
        let Some(ended) = self.tries.remove(&task) else {
            return;
        };

        let record = self.record_mut(task);
        record.unbilled = None;
        record.seconds += ended.began.elapsed().as_secs_f64();
        if let Some(call) = record.calls.last_mut() {
            call.ended.get_or_insert(Timestamp::now());
        }
    }

    fn pass(&mut self, attempt: Attempt<'a>, report: String) {
        let task = attempt.task;
        self.scheduler.phases[task] = Phase::Passed;

        let record = self.record_mut(task);
        record.stage = Stage::Passed;
        record.report = report;
        record.failure = None;
        if let Some(current) = self.tries.get_mut(&task) {
            current.attempt = Some(attempt);
        }
    }

    /// Moves the branch. The commit is saved first, so that the run after a kill can tell whether it has landed.
    fn land(&mut self, mut attempt: Attempt<'a>, landing: Landing) -> Result<()> {
        let run = self.run;
        let task = attempt.task;
        let is_in_checkout = !is_isolated(run.team(), task);

        let record = self.record_mut(task);
        record.landing = landing.commit.as_ref().map(|commit| commit.id.clone());

        self.save()?;

        let mut book = run.ledger.open();
        let moved = match &landing.commit {
            Some(commit) => run.branch().advance(run, commit, is_in_checkout),
            None => Ok(true),
        };
        if matches!(moved, Ok(true)) && !run.is_private() {
            if is_in_checkout {
                book.strike(task);
            }
            book.enter(run, task, &landing.changes);
            book.end_work(task);
            run.checkout_gate.disturb();
        }
        drop(book);

        match moved {
            Ok(true) => return self.finish(task, landing),
            Ok(false) => {
                let report = self.record_mut(task).report.clone();
                self.pass(attempt, report);
            }
            Err(error) => {
                attempt.put_down();
                self.end_try(task);
                self.fail(task, error.to_string());
            }
        }
        Ok(())
    }

    fn finish(&mut self, task: TaskId, landing: Landing) -> Result<()> {
        let team = self.run.team();
        self.last_done = self
            .tries
            .get(&task)
            .map(|current| (current.began, Instant::now()));
        self.end_try(task);
        self.scheduler.phases[task] = Phase::Done;

        if let (Some(verify), Some(commit)) = (&team.tasks[task].details.verify, landing.verified) {
            self.state.passed_at.insert(verify.clone(), commit);
        }

        let commit = landing.commit.map(|commit| commit.id);
        let files = landing.changes.len();
        if is_isolated(team, task) {
            let plan = self.run.plan();
            self.record_mut(task)
                .add_landed(plan, task, landing.changes);
        }
        self.state.mark_done(&team.tasks[task].id, commit.clone());

        self.release_workspace(task)?;
        self.reporter
            .report(Some(task), EventKind::TaskDone { commit, files });
        Ok(())
    }

    /// Gives a task's worktree back to the pool, once the state says that nothing in it is needed.
    fn release_workspace(&mut self, task: TaskId) -> Result<()> {
        self.save()?;

        if let Some(mut slot) = self.slot_of(task, &pool::list(self.run.folder)?) {
            slot.work = None;
            slot.save(self.run.folder)?;
        }
        self.record_mut(task).workspace = None;
        Ok(())
    }

    fn retry_or_fail(&mut self, task: TaskId, failure: String, logs: &str) {
        let reason = format!("{failure}\nits logs are in `{logs}`");

        let record = self.record_mut(task);
        record.stage = Stage::Open;
        record.failure = Some(failure);

        if self.scheduler.retry(task) {
            self.reporter
                .report(Some(task), EventKind::TaskRetried { reason });
        } else {
            self.fail(task, reason);
        }
    }

    pub(super) fn fail(&mut self, task: TaskId, reason: String) {
        self.scheduler.phases[task] = Phase::Failed;
        self.failures.insert(task, reason.clone());
        self.reporter
            .report(Some(task), EventKind::TaskFailed { reason });
    }

    fn reject(&mut self, evaluation: TaskId, objections: &[String]) {
        self.record_mut(evaluation).failure = None;

        let reason = objections.join("\n");
        let graded = self.scheduler.send_back(evaluation);
        if graded.is_empty() {
            return self.fail(
                evaluation,
                format!("the work did not pass, and has no `retries` left\n{reason}"),
            );
        }

        self.scheduler.phases[evaluation] = Phase::Waiting;
        let tasks = self.ids(graded.iter().copied());
        self.reporter
            .report(Some(evaluation), EventKind::SentBack { tasks, reason });
        for task in graded {
            self.record_mut(task)
                .objections
                .extend_from_slice(objections);
            self.reopen(task);
        }
    }

    /// Has a task that is done mend its work, if it has a retry left.
    pub fn send_back(&mut self, task: TaskId, failure: String) -> bool {
        if !self.scheduler.retry(task) {
            return false;
        }

        self.record_mut(task).failure = Some(failure.clone());
        self.reporter
            .report(Some(task), EventKind::TaskRetried { reason: failure });
        self.reopen(task);
        true
    }

    /// Opens a task again, and those that took its files over, whose work it may now overwrite.
    fn reopen(&mut self, task: TaskId) {
        self.record_mut(task).stage = Stage::Open;

        for later in self.run.preflight.checked.later_work(task) {
            let has_written = self
                .record(later)
                .is_some_and(|record| !record.wrote.is_empty());
            if self.scheduler.phases[later] == Phase::Done && has_written {
                let reason = format!(
                    "it took files over from {}, which may now change them again",
                    self.run.id(task)
                );
                self.scheduler.phases[later] = Phase::Waiting;
                self.record_mut(later).stage = Stage::Open;
                self.reporter
                    .report(Some(later), EventKind::TaskReopened { reason });
            }
        }
    }
}
