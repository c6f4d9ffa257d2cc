//! What happens in a run. Every view of a run is drawn from these events.

use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::state::{Check, Spending, Strays};
use crate::plan::enums::Workspace;

/// A moment, in milliseconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Timestamp(pub u64);

/// One line of `events.jsonl`. Its text may be an agent's, and is not escaped.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct RunEvent {
    pub time: Timestamp,
    /// The task that it is about, by its id in the plan.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    #[serde(flatten)]
    pub kind: EventKind,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum EventKind {
    RunStarted {
        team: String,
        workspace: Workspace,
        branch: Option<String>,
        /// The tasks that an earlier run finished.
        skipped: Vec<String>,
    },
    /// Something for the user to know.
    Note {
        message: String,
    },
    /// Something that the user may have to act on.
    Warning {
        message: String,
    },
    /// Sent after a minute in which no line of progress was due.
    StillRunning {
        tasks: Vec<String>,
    },

    TaskStarted {
        owner: String,
        subject: String,
        runtime: String,
        model: String,
        /// Which try this is, from 1. A try that goes on after a limit keeps its number.
        attempt: usize,
        logs: PathBuf,
    },
    /// The task has moved on to another part of its try.
    Step {
        step: Step,
    },
    /// The agent used a tool.
    Action {
        tool: String,
        target: String,
    },
    Said {
        text: String,
    },
    /// What all the task's tries have cost so far.
    Spent(Spending),
    /// A call of the agent's was denied.
    Denied {
        call: String,
    },
    /// A `verify` has ended. Without a task, it is one of the closing checks.
    Checked(Check),
    StraysSetAside(Strays),
    /// The task will be tried again, and has spent a retry.
    TaskRetried {
        reason: String,
    },
    /// The task will go on later, and has spent no retry.
    TaskInterrupted {
        reason: String,
    },
    /// The task, an evaluation, has not passed the work of these tasks.
    SentBack {
        tasks: Vec<String>,
        reason: String,
    },
    /// The task was done, and is to be done again.
    TaskReopened {
        reason: String,
    },
    TaskDone {
        commit: Option<String>,
        /// How many files it changed.
        files: usize,
    },
    TaskFailed {
        reason: String,
    },
    TaskStopped,

    /// Nothing starts on a runtime until a limit lifts.
    Paused {
        runtime: String,
        reason: String,
        until: Timestamp,
    },
    /// A closing check has begun.
    CheckStarted {
        command: String,
    },
    RunEnded {
        is_success: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Step {
    Setup,
    Agent,
    Verify,
    /// The work has passed, and is on its way to the team's branch.
    Landing,
}

impl Timestamp {
    pub fn now() -> Self {
        SystemTime::now().into()
    }

    /// Zero if `earlier` is later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0))
    }
}

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Self {
        let since_1970 = time.duration_since(UNIX_EPOCH).unwrap_or_default();
        Self(since_1970.as_millis().try_into().unwrap_or(u64::MAX))
    }
}
