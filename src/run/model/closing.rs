//! What is known of the checks that end a run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::ids::TaskId;
use crate::os::git::CommitId;

/// Whose `verify` a check is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckId {
    Plan,
    Task(TaskId),
}

/// One run of a `verify`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct CheckResult {
    pub command: String,
    /// How it failed, with the end of its output. `None` if it passed.
    pub failure: Option<String>,
}

/// The close of a run, on one tip. It begins afresh when a task starts or the branch moves.
#[derive(Clone, Debug, Default)]
pub struct Closing {
    pub survey: Option<Survey>,
    /// The first result of each closing check on the tip.
    pub results: BTreeMap<CheckId, CheckResult>,
    pub blames: BTreeMap<CheckId, Blame>,
    pub delivery: Option<Delivery>,
}

/// The branch, as it stands once no task can go on.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Survey {
    /// From the base to the tip, with both.
    pub commits: Vec<CommitId>,
    /// The checks that the tip has to pass.
    pub checks: Vec<CheckId>,
}

/// What broke a closing check.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Blame {
    Task {
        task: TaskId,
        commit: CommitId,
    },
    /// A commit that no task made.
    Commit(CommitId),
    NeverPassed,
    Flaky,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// The result is where the plan wants it.
    Made,
    /// The result is only on the branch, since the user has changed these paths in the checkout.
    Obstructed(Vec<String>),
}
