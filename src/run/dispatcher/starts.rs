//! Starts the two parts of a try: the work, and the landing.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::scheduler::Phase;
use super::{Dispatcher, Threads, Try};
use crate::base::error::Result;
use crate::base::ids::TaskId;
use crate::prompt::History;
use crate::run::attempt::{Attempt, Orders};
use crate::run::context::runtime_name;
use crate::run::event::{EventKind, Timestamp};
use crate::run::shell::Shell;
use crate::run::start::text_of;
use crate::run::state::{Call, Stage, Unbilled};
use crate::run::workspace::checkout::Checkout;
use crate::run::workspace::isolated::Isolated;
use crate::run::workspace::pool::{self, Slot};
use crate::run::workspace::{Workspace, is_isolated, judge};

/// Tasks that begin and end this close together count as ending at once.
const TIE: Duration = Duration::from_millis(100);

impl<'a> Dispatcher<'a> {
    pub(super) fn start_work(&mut self, threads: &mut Threads<'_, 'a>, now: Instant) -> Result<()> {
        if self.run.is_stopped() || self.tie_ends(now).is_some() {
            return Ok(());
        }

        let plan = self.run.plan();
        let spent = self.state.spent().cost.unwrap_or_default();
        let tasks = self.scheduler.startable(self.request.jobs, |task| {
            let is_paid_for = self
                .budget
                .as_ref()
                .is_none_or(|budget| budget.can_pay(task, spent));
            is_paid_for && self.limits.admit(runtime_name(plan, task), task, now)
        });

        let mut has_failed = false;
        for (place, &task) in tasks.iter().enumerate() {
            if self
                .budget
                .as_ref()
                .is_some_and(|budget| !budget.can_pay(task, spent))
            {
                self.limits.lift(runtime_name(plan, task), task);
                continue;
            }

            match self.new_attempt(task) {
                Ok(attempt) => {
                    let budget = self
                        .budget
                        .as_mut()
                        .map(|budget| budget.allot(task, spent, tasks.len() - place));
                    let orders = self.orders(task, budget);
                    self.note_start(&attempt)?;
                    threads.spawn(attempt, |attempt| attempt.work(orders));
                }
                Err(error) => {
                    self.limits.lift(runtime_name(plan, task), task);
                    self.fail(task, error.to_string());
                    has_failed = true;
                }
            }
        }

        // A task that could not start has left room for another.
        if has_failed {
            return self.start_work(threads, now);
        }
        Ok(())
    }

    /// Landings go one at a time.
    pub(super) fn start_landing(&mut self, threads: &mut Threads<'_, 'a>) -> Result<()> {
        while self.scheduler.tasks_in(Phase::Landing).next().is_none()
            && let Some(task) = self.next_to_land()
        {
            let waiting = self
                .tries
                .get_mut(&task)
                .and_then(|current| current.attempt.take());
            match waiting.map_or_else(|| self.new_attempt(task), Ok) {
                Ok(attempt) => {
                    self.scheduler.phases[task] = Phase::Landing;
                    self.save()?;

                    let report = self.record_mut(task).report.clone();
                    threads.spawn(attempt, move |attempt| attempt.land(&report));
                }
                Err(error) => self.fail(task, error.to_string()),
            }
        }
        Ok(())
    }

    /// When something may start that cannot start now, without any task having ended.
    pub(super) fn next_start(&self, now: Instant) -> Option<Instant> {
        let is_wanted =
            !self.run.is_stopped() && !self.scheduler.startable(usize::MAX, |_| true).is_empty();
        let times = [self.tie_ends(now), self.limits.next_end(now)];
        times.into_iter().flatten().min().filter(|_| is_wanted)
    }

    /// If a task that others wait on is tied with the last to finish, a freed teammate should not take lesser work first.
    fn tie_ends(&self, now: Instant) -> Option<Instant> {
        let (began, finished) = self.last_done?;
        let graph = &self.run.team().graph;

        let is_tied = self.tries.iter().any(|(&task, other)| {
            let apart = other.began.max(began) - other.began.min(began);
            apart < TIE && graph.dependents(task).next().is_some()
        });
        Some(finished + TIE).filter(|&end| is_tied && now < end)
    }

    /// A commit in the checkout goes first, since it may be what a merge is waiting for.
    fn next_to_land(&self) -> Option<TaskId> {
        let passed = self.scheduler.tasks_in(Phase::Passed);
        passed
            .filter(|&task| !self.would_disturb(task))
            .min_by_key(|&task| is_isolated(self.run.team(), task))
    }

    /// Whether a task at work in the checkout may be writing a file that this one would bring into it.
    fn would_disturb(&self, task: TaskId) -> bool {
        let plan = self.run.plan();
        let attempt = self
            .tries
            .get(&task)
            .and_then(|current| current.attempt.as_ref());
        let Some(attempt) = attempt.filter(|_| is_isolated(&plan.team, task)) else {
            return false;
        };

        let mut working = self.scheduler.tasks_in(Phase::Working);
        working.any(|other| {
            let mut changes = attempt.workspace.changes().iter();
            !is_isolated(&plan.team, other)
                && changes.any(|(path, change)| judge::may_change(plan, other, path, change))
        })
    }

    fn new_attempt(&mut self, task: TaskId) -> Result<Attempt<'a>> {
        let run = self.run;
        let slots = pool::list(run.folder)?;

        let slot = is_isolated(run.team(), task).then(|| {
            self.slot_of(task, &slots)
                .unwrap_or_else(|| self.free_slot(&slots))
        });
        let number = slot
            .as_ref()
            .map_or_else(|| self.free_number(&slots), |slot| slot.number);
        let mut shell = Shell::new(run, Some(task), number)?;

        let workspace: Box<dyn Workspace + 'a> = match slot {
            Some(slot) => {
                let tip = run.branch().tip(run)?;
                slot.save(run.folder)?;
                self.record_mut(task).workspace = Some(slot.folder.clone());
                shell.move_to(&slot);
                Box::new(Isolated::new(run, task, slot, tip))
            }
            None => {
                let changes = self.record_mut(task).wrote.clone();
                Box::new(Checkout::new(
                    run,
                    task,
                    changes,
                    self.unfinished_beside(task),
                ))
            }
        };

        let current = Try {
            slot: number,
            began: Instant::now(),
            began_at: Timestamp::now(),
            spent_before: self.record_mut(task).spent,
            attempt: None,
        };
        self.tries.insert(task, current);

        Ok(Attempt {
            run,
            task,
            shell,
            workspace,
            is_verified: false,
        })
    }

    /// A worktree that holds no work and is kept for no task, or else a new one.
    pub fn free_slot(&self, slots: &[Slot]) -> Slot {
        let records = self.state.tasks.values();
        let kept: Vec<_> = records
            .filter_map(|record| record.workspace.as_ref())
            .collect();

        let free = slots.iter().find(|slot| {
            slot.work.is_none()
                && !kept.contains(&&slot.folder)
                && !slot.folder.starts_with(&self.run.checkout)
        });
        free.cloned()
            .unwrap_or_else(|| self.run.pool().new_slot(self.free_number(slots)))
    }

    /// The lowest number that no worktree and no running task has.
    pub fn free_number(&self, slots: &[Slot]) -> usize {
        let mut taken: BTreeSet<usize> = slots.iter().map(|slot| slot.number).collect();
        taken.extend(self.tries.values().map(|current| current.slot));
        (0..)
            .find(|number| !taken.contains(number))
            .expect("some number is free")
    }

    /// The paths of the checkout in which other tasks have left work that is not finished.
    fn unfinished_beside(&self, task: TaskId) -> BTreeSet<String> {
        let own = self.run.team().tasks[task].id.as_str();

        let mut paths = BTreeSet::new();
        for (id, record) in &self.state.tasks {
            if id != own && record.is_open_in_checkout() {
                paths.extend(record.wrote.keys().cloned());
            }
        }
        paths
    }

    fn orders(&self, task: TaskId, budget: Option<f64>) -> Orders {
        let record = self.record(task).cloned().unwrap_or_default();

        let mut reports = Vec::new();
        for blocker in &self.run.team().tasks[task].blockers {
            let report = self
                .record(blocker.value)
                .map(|record| record.report.clone());
            reports.push(report.unwrap_or_default());
        }

        let history = History {
            reports,
            was_tried: record.tries > 0,
            has_earlier_work: !record.wrote.is_empty() || record.note.is_none(),
            failure: record.failure,
            objections: record.objections,
            note: record.note,
            news: None,
            verify_script: self
                .run
                .preflight
                .verify_script(task)
                .map(|script| script.command()),
        };
        Orders {
            history,
            budget,
            session: record.session,
            landed: record.wrote,
        }
    }

    fn note_start(&mut self, attempt: &Attempt<'a>) -> Result<()> {
        let run = self.run;
        let task = attempt.task;
        let planned = &run.team().tasks[task];
        let owner = &run.team().teammates[run.team().owner_of(task)];
        let runtime = runtime_name(run.plan(), task);
        let logs = &attempt.shell.logs;
        let folder = attempt.workspace.root();

        for evaluation in self.scheduler.verdicts_on(task) {
            self.scheduler.phases[evaluation] = Phase::Waiting;
            self.record_mut(evaluation).stage = Stage::Open;
        }

        let goes_on = self.interrupted.contains(&task);
        self.interrupted.retain(|&other| other != task);
        self.scheduler.phases[task] = Phase::Working;

        let record = self.record_mut(task);
        record.stage = Stage::Open;
        record.tries += usize::from(!goes_on);
        record.text = Some(text_of(run.team(), task));
        record.unbilled = Some(Unbilled {
            spent_before: record.spent,
            resumed: record
                .session
                .clone()
                .filter(|session| session.can_resume_in(&folder)),
        });
        record.calls.push(Call {
            runtime: runtime.to_owned(),
            model: owner.model_in_run().to_owned(),
            folder,
            logs: logs
                .strip_prefix(run.folder.path())
                .unwrap_or(logs)
                .to_owned(),
            started: Timestamp::now(),
            ended: None,
        });

        let started = EventKind::TaskStarted {
            owner: owner.name.value.clone(),
            subject: planned.subject.value.clone(),
            runtime: runtime.to_owned(),
            model: owner.model_in_run().to_owned(),
            attempt: record.tries,
            logs: logs.clone(),
        };
        self.save()?;
        self.reporter.report(Some(task), started);
        Ok(())
    }
}
