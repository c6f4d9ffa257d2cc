//! The events that a run publishes. `schemas/events.schema.json` describes them.
//!
//! They tell of the facts, and of details that change no state, such as each action of an agent.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{CheckResult, Spending, Strays, Timestamp};
use crate::plan::enums::Workspace;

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
        /// What `allowed_tools` lacks for it.
        #[serde(default)]
        rules: Vec<String>,
    },
    /// A `verify` has ended. Without a task, it is one of the closing checks.
    Checked(CheckResult),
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
    /// The task waits for the user to answer this.
    TaskAsked {
        question: String,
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

impl EventKind {
    /// Whether the event is too small to get a line of progress.
    pub fn is_detail(&self) -> bool {
        match self {
            Self::RunStarted { skipped, .. } => skipped.is_empty(),
            Self::Step { .. }
            | Self::Action { .. }
            | Self::Said { .. }
            | Self::Spent(_)
            | Self::Checked(_)
            | Self::RunEnded { .. } => true,
            _ => false,
        }
    }
}
