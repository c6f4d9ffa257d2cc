//! Where a team stands, after all the runs since its last restart.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use strum::Display;

use super::{
    CheckResult, Closing, Evidence, Job, JobId, Outline, Probe, Proof, Rewrite, Slot, Spending,
    Stage, TaskState, Timestamp, Trial,
};
use crate::base::ids::{PerTask, TaskId};
use crate::os::git::{CommitId, Revision};
use crate::team::lineup::Lineup;

#[derive(Clone, Default)]
pub struct RunState {
    pub outline: Outline,
    pub tasks: PerTask<TaskState>,
    /// The tasks that the plan no longer has, by id. One that returns goes on where it was.
    pub retired: BTreeMap<String, TaskState>,
    pub lineup: Lineup,

    /// The commit that the team's work builds on. `None` before the first run.
    pub base: Option<CommitId>,
    /// Where the branch was last seen or put.
    pub tip: Revision,
    /// A move of the branch that may not have been made yet.
    pub rewrite: Option<Rewrite>,
    /// Whether a run of an earlier version put the user's checkout on the branch, where work may then go on landing.
    pub has_switched_checkout: bool,

    pub trial: Trial,
    /// How many worktrees have been lent to tasks. Checks of the whole branch use those above.
    pub slots_lent: usize,
    /// What all tasks have used up, retired ones too.
    pub spent: Spending,
    pub landings: usize,
    /// The results of the closing checks, when they last ran.
    pub checks: Vec<CheckResult>,
    pub next_job: JobId,
    /// When the last fact came.
    pub updated: Timestamp,
    pub run: LatestRun,
}

/// What holds for one run only.
#[derive(Clone, Default)]
pub struct LatestRun {
    pub started: Timestamp,
    /// When the run ended, and whether in success. `None` while it lasts, and if it was killed.
    pub end: Option<(Timestamp, bool)>,
    pub is_stopping: bool,
    /// Why the run cannot succeed, whatever its tasks do.
    pub trouble: Option<String>,
    /// Why the run could not begin, as its trial has found.
    pub refusal: Option<String>,
    /// How often the machine has failed the trial or, after that, a closing job.
    pub breakdowns: usize,

    pub jobs: BTreeMap<JobId, Job>,
    /// The tasks whose work is to land, the next one first.
    pub queue: Vec<TaskId>,
    /// The limit that each runtime is at, by its name.
    pub limits: BTreeMap<String, Limit>,
    /// Whether a probe passed, each time that it ran.
    pub passes: BTreeMap<Probe, Vec<bool>>,
    /// The probes that have run at the close. The trial's has not: it shares its worktree with the hooks.
    pub probed: BTreeSet<Probe>,
    /// The landed tasks whose evidence is yet to be sought.
    pub unproved: BTreeSet<TaskId>,
    /// Whether a check has failed beside another, and then passed alone.
    pub has_collided: bool,
    /// Whether what the hook rewrites at the close has been landed. That is done once, since a hook may rewrite for ever.
    pub has_taken_rewrites: bool,
    pub closing: Closing,
}

/// What holds the tasks of a runtime back.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    Paused(Pause),
    /// Nothing more starts in this run. The text tells the user what to do.
    Halted(String),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Pause {
    pub reason: String,
    pub since: Timestamp,
    pub until: Timestamp,
    /// The length of the last wait, which the next one doubles.
    pub wait: Duration,
    /// The one task that finds out whether the limit has lifted.
    pub probe: Option<TaskId>,
}

/// A task's stage, as users and their programs are told it.
#[derive(Clone, Copy, Debug, PartialEq, Display, Serialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Waiting,
    Running,
    Done,
    /// The task waits for the user's answer.
    Asking,
    Failed,
    /// The task waits on one that has failed.
    Blocked,
    Stopped,
}

impl RunState {
    /// Every task with its id, retired ones too.
    pub fn all_tasks(&self) -> impl Iterator<Item = (&str, &TaskState)> {
        let ids = self.outline.tasks.iter().map(|task| task.id.as_str());
        let retired = self.retired.iter().map(|(id, task)| (id.as_str(), task));
        ids.zip(&self.tasks).chain(retired)
    }

    /// The ids of the tasks that are done, retired ones too.
    pub fn done_ids(&self) -> BTreeSet<&str> {
        let done = self.all_tasks().filter(|(_, task)| task.is_done());
        done.map(|(id, _)| id).collect()
    }

    /// The task that made a commit of the branch.
    pub fn author_of(&self, commit: &CommitId) -> Option<TaskId> {
        self.tasks.position(|task| task.commits.contains(commit))
    }

    pub fn find_task(&self, id: &str) -> Option<TaskId> {
        self.outline.tasks.position(|task| task.id == id)
    }

    pub fn tasks_where(&self, holds: impl Fn(&TaskState) -> bool) -> impl Iterator<Item = TaskId> {
        self.tasks
            .keys()
            .filter(move |&task| holds(&self.tasks[task]))
    }

    /// The tasks that have landed work, in the order in which they last finished.
    pub fn authors(&self) -> Vec<TaskId> {
        let mut authors: Vec<TaskId> = self.tasks_where(|task| !task.wrote.is_empty()).collect();
        authors.sort_by_key(|&task| self.tasks[task].place);
        authors
    }

    /// The worktrees that are kept for tasks.
    pub fn held_slots(&self) -> BTreeSet<Slot> {
        self.all_tasks().filter_map(|(_, task)| task.slot).collect()
    }

    pub fn limit(&self, task: TaskId) -> Option<&Limit> {
        self.run.limits.get(&self.outline.tasks[task].runtime)
    }

    /// Whether a task is the one that finds out if its runtime's limit has lifted.
    pub fn is_probe(&self, task: TaskId) -> bool {
        matches!(self.limit(task), Some(Limit::Paused(pause)) if pause.probe == Some(task))
    }

    pub fn has_retry_left(&self, task: TaskId) -> bool {
        self.tasks[task].in_run.retries_spent < self.outline.tasks[task].retries
    }

    /// The number of the folder that has a task's latest logs.
    pub fn last_log(&self, task: TaskId) -> usize {
        let of_call = self.tasks[task].calls.last().map_or(0, |call| call.log);
        of_call.max(self.outline.tasks[task].last_log)
    }

    /// How much a task's `verify` says of its work. `None` until the task is done.
    pub fn evidence(&self, task: TaskId) -> Option<Evidence> {
        let state = &self.tasks[task];
        state.is_done().then_some(match state.proof {
            Proof::Made | Proof::InCompany => Evidence::Proved,
            _ if self.outline.tasks[task].verify.is_some() => Evidence::Checked,
            _ => Evidence::Unchecked,
        })
    }

    /// Whether the plan has writing tasks, and none of them has changed anything.
    pub fn has_only_idle_writers(&self) -> bool {
        let tasks = self.outline.tasks.iter().zip(&self.tasks);
        let mut writers = tasks.filter(|(planned, _)| planned.writes).peekable();

        // State version 1 recorded neither what a task wrote nor its calls.
        let is_idle = |task: &TaskState| !task.calls.is_empty() && !task.is_accepted;
        writers.peek().is_some()
            && writers.all(|(_, task)| is_idle(task))
            && self.authors().is_empty()
    }

    /// Whether the `pre-commit` hook has failed at the base, or on work that lands all the same.
    pub fn is_hook_owed(&self) -> bool {
        let owes = |task: &TaskState| {
            task.findings.owes_hook || task.candidate().is_some_and(|it| it.findings.owes_hook)
        };
        self.trial.is_hook_red || self.tasks.iter().any(owes)
    }

    pub fn has_checks(&self) -> bool {
        self.outline.verify.is_some() || self.outline.tasks.iter().any(|task| task.verify.is_some())
    }

    pub fn is_success(&self) -> bool {
        matches!(self.run.end, Some((_, true)))
    }

    /// `is_alive` says whether the run's process is still there, which no fact can.
    pub fn statuses(&self, is_alive: bool) -> PerTask<Status> {
        let failed = self.tasks_where(|task| matches!(task.stage, Stage::Failed { .. }));
        let blocked = self.lineup.waiting_on(failed);

        let mut statuses = PerTask::new();
        for (id, task) in self.tasks.iter_enumerated() {
            statuses.push(match task.stage {
                Stage::Waiting if blocked.contains(&id) => Status::Blocked,
                Stage::Waiting => Status::Waiting,
                Stage::Done => Status::Done,
                Stage::Asking(_) => Status::Asking,
                Stage::Failed { .. } => Status::Failed,
                Stage::Stopped(_) => Status::Stopped,
                _ if is_alive => Status::Running,
                _ => Status::Stopped,
            });
        }
        statuses
    }
}
