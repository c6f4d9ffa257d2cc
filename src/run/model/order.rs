//! What the engine can order a job to do. Orders name commits and numbers, and never a folder.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{CheckId, Timestamp};
use crate::base::ids::TaskId;
use crate::os::git::{CommitId, Revision};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct JobId(pub u64);

/// The number of a worktree in the pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Slot(pub usize);

/// A task's changes, as one commit on top of another. With no changes, the two are the same.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Work {
    pub base: Revision,
    pub head: Revision,
}

/// The job of a task finds the rest of what it needs in that task's state.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// Start the task's agent on its work.
    Call { task: TaskId },
    /// Add what has changed in the task's worktree to its work, and hold that against the plan.
    Judge { task: TaskId },
    /// Move the task's work onto a commit: the tip, or the candidate that is to land before it.
    Merge { task: TaskId, onto: Revision },
    /// Run the task's `verify` on its candidate.
    Verify { task: TaskId, is_alone: bool },
    /// Commit the task's candidate on the branch.
    Land { task: TaskId },
    /// Read the branch as it stands.
    Survey,
    /// Run a closing check on a commit of the branch.
    Check {
        check: CheckId,
        commit: CommitId,
        slot: Slot,
    },
    /// Make sure that the branch is still what was checked, and put its work where the plan wants it.
    Deliver,
}

/// An order that has no answer yet.
#[derive(Clone, Debug)]
pub struct Job {
    pub order: Order,
    pub started: Timestamp,
    pub is_cancelled: bool,
    /// Whether it runs a `verify`, and another has run meanwhile. The two may have got in each other's way.
    pub had_company: bool,
}

impl Work {
    pub fn none_on(base: Revision) -> Self {
        Self {
            head: base.clone(),
            base,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.base.tree == self.head.tree
    }
}

impl Order {
    pub fn task(&self) -> Option<TaskId> {
        match *self {
            Self::Call { task }
            | Self::Judge { task }
            | Self::Merge { task, .. }
            | Self::Verify { task, .. }
            | Self::Land { task } => Some(task),
            Self::Survey | Self::Check { .. } | Self::Deliver => None,
        }
    }

    pub fn runs_verify(&self) -> bool {
        matches!(self, Self::Verify { .. } | Self::Check { .. })
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}
