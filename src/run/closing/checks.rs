//! Runs the plan's `verify` on the final tree, and each task's again, since later tasks break earlier ones.

use std::time::Duration;

use super::blame::{self, Blame};
use crate::base::error::Result;
use crate::base::ids::TaskId;
use crate::enforce::guard::completion;
use crate::run::dispatcher::Dispatcher;
use crate::run::event::EventKind;
use crate::run::shell::Shell;
use crate::run::state::Check;
use crate::run::workspace::pool;
use crate::run::workspace::worktree::Worktree;
use crate::team::Team;

/// One distinct command.
pub struct ClosingCheck<'a> {
    pub command: &'a str,
    timeout: Option<Duration>,
    /// The first task whose `verify` it is. `None` if it is the plan's.
    task: Option<TaskId>,
}

pub struct FailedCheck {
    pub task: Option<TaskId>,
    /// With the end of the output.
    pub failure: String,
    /// Whether it fails the run.
    pub is_fatal: bool,
    /// Only a private run looks for one.
    pub blame: Option<Blame>,
}

pub struct Checker<'d, 'a> {
    pub dispatcher: &'d mut Dispatcher<'a>,
    shell: Shell<'a>,
    /// Where the checks of a private run are made.
    worktree: Option<Worktree<'a>>,
}

impl<'d, 'a> Checker<'d, 'a> {
    pub fn run_all(dispatcher: &'d mut Dispatcher<'a>) -> Result<Vec<FailedCheck>> {
        let run = dispatcher.run;
        let checks = closing_checks(run.team());
        dispatcher.state.checks.clear();
        if checks.is_empty() {
            return Ok(Vec::new());
        }

        let slots = pool::list(run.folder)?;
        let slot = run.is_private().then(|| dispatcher.free_slot(&slots));
        let number = slot
            .as_ref()
            .map_or_else(|| dispatcher.free_number(&slots), |slot| slot.number);
        let mut shell = Shell::new(run, None, number)?;
        if let Some(slot) = &slot {
            shell.move_to(slot);
        }

        let mut checker = Self {
            dispatcher,
            shell,
            worktree: slot.map(|slot| Worktree::new(run, slot)),
        };

        let tip = run
            .is_private()
            .then(|| run.branch().tip(run))
            .transpose()?;
        let mut failed = Vec::new();
        for check in &checks {
            if !run.is_stopped() {
                failed.extend(checker.run_one(check, tip.as_deref())?);
            }
        }
        Ok(failed)
    }

    /// `tip` is the head of the branch of a private run.
    fn run_one(
        &mut self,
        check: &ClosingCheck<'_>,
        tip: Option<&str>,
    ) -> Result<Option<FailedCheck>> {
        let command = check.command.to_owned();
        self.dispatcher.reporter.report(
            None,
            EventKind::CheckStarted {
                command: command.clone(),
            },
        );

        let failure = self.failure_at(check, tip);
        let result = Check {
            command: command.clone(),
            failure: failure.clone(),
        };
        self.dispatcher.state.checks.push(result.clone());
        self.dispatcher
            .reporter
            .report(None, EventKind::Checked(result));

        let Some(failure) = failure else {
            self.dispatcher
                .state
                .passed_at
                .extend(tip.map(|tip| (command, tip.to_owned())));
            return Ok(None);
        };
        let blame = tip.map(|tip| blame::search(self, check, tip)).transpose()?;
        Ok(Some(FailedCheck {
            task: check.task,
            failure,
            is_fatal: tip.is_some() || check.task.is_none(),
            blame: blame.filter(|_| !self.dispatcher.run.is_stopped()),
        }))
    }

    /// Runs a check on a commit, or in a shared run on the checkout. A `setup` that fails there fails the check.
    pub fn failure_at(&mut self, check: &ClosingCheck<'_>, commit: Option<&str>) -> Option<String> {
        let run = self.dispatcher.run;
        let mut root = run.plan().project.repo.root().to_owned();
        let mut fence = None;

        if let (Some(worktree), Some(commit)) = (&mut self.worktree, commit) {
            let tree = run.git.tree_of(commit);
            if let Err(error) = tree.and_then(|tree| worktree.prepare(&self.shell, commit, &tree)) {
                return Some(error.to_string());
            }
            worktree.expect_changes();
            root = worktree.root();
            fence = worktree.fence();
        }

        self.dispatcher.report_pending();
        self.shell
            .verify(check.command, &root, check.timeout, fence)
            .failure
    }
}

/// The plan's `verify` first. In a shared run it must pass, where a task's only warns.
pub fn closing_checks(team: &Team) -> Vec<ClosingCheck<'_>> {
    let mut checks = Vec::new();
    if let Some(command) = &team.settings.verify {
        checks.push(ClosingCheck {
            command,
            timeout: team.settings.timeout,
            task: None,
        });
    }

    for (id, task) in team.tasks.iter_enumerated() {
        if let Some(command) = task.recheck()
            && checks.iter().all(|check| check.command != command)
        {
            checks.push(ClosingCheck {
                command,
                timeout: Some(completion::timeout(team, task)),
                task: Some(id),
            });
        }
    }
    checks
}
