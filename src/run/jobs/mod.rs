//! Carries out the engine's orders. Each job runs on a thread of its own, from an order to an answer.
//!
//! A job decides nothing about other tasks and never touches the state. Any job can be done again after a kill.

pub mod call;
mod check;
mod closing;
mod context;
mod hooks;
mod judge;
pub mod land;
mod merge;
mod prepare;
mod prove;
mod shell;
mod trial;
mod verify;

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};

pub use self::context::{Context, Message, find_agents};
pub use self::hooks::Hooks;
use super::model::event::EventKind;
use super::model::{Answer, CheckId, Order, Probe, RunState, Slot, TaskState, Trial, Work};
use super::workspace::Repository;
use super::workspace::worktree::Worktree;
use crate::base::error::{Error, Result};
use crate::base::ids::TaskId;
use crate::base::text::shorten;
use crate::check::ResolvedPlan;
use crate::os::git::tree::Changes;
use crate::os::git::{CommitId, Revision};
use crate::team::Task;

/// In characters, of the line of a reviewer's note that a commit quotes.
const LONGEST_NOTE: usize = 200;

const MOST_REPORTS: usize = 30;

/// An order, with a copy of as much of the state as its job needs.
pub struct Assignment {
    order: Order,
    base: CommitId,
    tip: Revision,
    has_switched_checkout: bool,
    trial: Trial,
    /// The digest of what a trial is to try.
    commands: String,
    /// The state of the order's task, if it has one.
    task: TaskState,
    /// The number of that task's folder of logs.
    log: usize,
    /// What each task that it builds on has reported, the nearest first.
    reports: Vec<(TaskId, String)>,
    /// Whether the `pre-commit` hook may be failing on the branch, through no fault of later work.
    is_hook_owed: bool,
    /// Every task with its id, for the jobs that close the run.
    team: Vec<(String, TaskState)>,
    slots_lent: usize,
    has_taken_rewrites: bool,
}

/// What a trial, a run for evidence or a closing check works with. Each borrows a worktree, since it is no step of a task.
struct BranchJob<'a> {
    context: &'a Context<'a>,
    assignment: &'a Assignment,
    slot: Slot,
    is_cancelled: &'a AtomicBool,
}

/// What the job of one task works with.
pub struct TaskJob<'a> {
    context: &'a Context<'a>,
    repository: &'a Repository,
    plan: &'a ResolvedPlan,
    assignment: &'a Assignment,
    id: TaskId,
    planned: &'a Task,
    state: &'a TaskState,
    slot: Slot,
    work: &'a Work,
    is_cancelled: &'a AtomicBool,
}

impl Assignment {
    pub fn new(state: &RunState, order: Order) -> Self {
        let mut assignment = Self {
            base: state.base.clone().unwrap_or_default(),
            tip: state.tip.clone(),
            has_switched_checkout: state.has_switched_checkout,
            trial: state.trial.clone(),
            commands: state.outline.commands.clone(),
            task: TaskState::default(),
            log: 0,
            reports: Vec::new(),
            is_hook_owed: false,
            team: Vec::new(),
            slots_lent: state.slots_lent,
            has_taken_rewrites: state.run.has_taken_rewrites,
            order,
        };

        if let Some(task) = assignment.order.task() {
            assignment.task = state.tasks[task].clone();
            assignment.log = state.last_log(task);
        }
        match assignment.order {
            Order::Call { task } => assignment.reports = reports_for(state, task),
            Order::Verify { .. } => assignment.is_hook_owed = state.is_hook_owed(),
            Order::Prove { task, .. } => assignment.task = state.tasks[task].clone(),
            Order::Survey
            | Order::Deliver
            | Order::Check {
                probe:
                    Probe {
                        check: CheckId::OldTests | CheckId::Hook,
                        ..
                    },
                ..
            } => {
                assignment.team = state
                    .all_tasks()
                    .map(|(id, task)| (id.to_owned(), task.clone()))
                    .collect();
            }
            _ => {}
        }
        assignment
    }
}

/// The reports of all a task's blockers, and then those of their blockers, as far as a prompt has room.
fn reports_for(state: &RunState, task: TaskId) -> Vec<(TaskId, String)> {
    let blockers = |task: TaskId| &state.outline.tasks[task].needs.blockers;
    let mut earlier = blockers(task).clone();

    let mut next = 0;
    while next < earlier.len() && earlier.len() < MOST_REPORTS {
        let new: Vec<TaskId> = blockers(earlier[next])
            .iter()
            .copied()
            .filter(|it| !earlier.contains(it))
            .collect();
        earlier.extend(new.into_iter().take(MOST_REPORTS - earlier.len()));
        next += 1;
    }
    earlier
        .into_iter()
        .map(|task| (task, state.tasks[task].report.clone()))
        .collect()
}

/// Always answers, even after a panic, since the engine waits for that.
pub fn carry_out(
    context: &Context<'_>,
    assignment: &Assignment,
    is_cancelled: &AtomicBool,
) -> Answer {
    let ended = panic::catch_unwind(AssertUnwindSafe(|| {
        dispatch(context, assignment, is_cancelled)
    }));
    let ended = ended.unwrap_or_else(|_| Err(Error::new("teamplan failed unexpectedly")));

    let was_stopped = context.is_stopped() || is_cancelled.load(Ordering::SeqCst);
    match ended {
        // A command that was stopped has not failed.
        Ok(
            Answer::Examined(_)
            | Answer::Rewritten(_)
            | Answer::Checked { .. }
            | Answer::Tried { .. }
            | Answer::Refused(_),
        ) if was_stopped => Answer::Abandoned,
        Err(_)
            if was_stopped && !matches!(assignment.order, Order::Judge { .. } | Order::Survey) =>
        {
            Answer::Abandoned
        }
        Ok(answer) => answer,
        Err(error) => Answer::BrokeDown(error.to_string()),
    }
}

fn dispatch(
    context: &Context<'_>,
    assignment: &Assignment,
    is_cancelled: &AtomicBool,
) -> Result<Answer> {
    let task = &assignment.task;
    let job = |id: TaskId| TaskJob {
        context,
        repository: &context.repository,
        plan: context.plan(),
        assignment,
        id,
        planned: &context.team().tasks[id],
        state: task,
        slot: task.slot.expect("an active task has a slot"),
        work: task.work.as_ref().expect("an active task has work"),
        is_cancelled,
    };
    let in_slot = |slot: &Slot| BranchJob {
        context,
        assignment,
        slot: *slot,
        is_cancelled,
    };

    match &assignment.order {
        Order::Call { task } => call::run(&job(*task)),
        Order::Judge { task } => judge::run(&job(*task)),
        Order::Merge { task, onto, ahead } => merge::run(&job(*task), onto, ahead),
        Order::Verify { task, is_alone } => verify::run(&job(*task), *is_alone),
        Order::Land { task } => land::run(&job(*task)),
        Order::Survey => closing::survey(context, assignment),
        Order::Trial { slot } => trial::run(&in_slot(slot)),
        Order::Prove { task, slot, .. } => prove::run(&in_slot(slot), *task),
        Order::Check { probe, slot, .. } => check::run(&in_slot(slot), probe),
        Order::Deliver => closing::deliver(context, assignment),
    }
}

impl<'a> TaskJob<'a> {
    fn worktree(&self) -> Result<Worktree<'a>> {
        Worktree::open(&self.context.repository, self.slot)
    }

    fn emit(&self, kind: EventKind) {
        self.context.emit(Some(self.id), kind);
    }

    /// Changes to a commit, as work of this task.
    fn work_of(&self, base: &Revision, changes: &Changes) -> Result<Work> {
        self.repository
            .work_of(base, changes, &self.planned.subject)
    }

    /// The body of the task's commit: the agent's report, after the start of what a review has asked for.
    fn commit_body(&self) -> String {
        let report = &self.state.report;
        match &self.state.note {
            Some(note) if self.state.is_amending() => {
                let note = self.context.secrets.mask(note);
                let asked = shorten(note.trim().lines().next().unwrap_or_default(), LONGEST_NOTE);
                format!("Changed after review: {asked}\n\n{report}")
            }
            _ => report.clone(),
        }
    }

    /// The work that is to be verified and to land.
    fn candidate(&self) -> &'a Work {
        &self.state.candidate().expect("the task is merged").work
    }
}
