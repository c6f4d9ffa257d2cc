//! What the engine can order a job to do. Orders name commits and numbers, and never a folder.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Probe, Timestamp};
use crate::base::ids::TaskId;
use crate::os::git::Revision;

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
    Merge {
        task: TaskId,
        onto: Revision,
        /// The tasks whose work `onto` has on top of the tip, in the order in which they are to land.
        ahead: Vec<TaskId>,
    },
    /// Run the project's hooks and the task's `verify` on its candidate.
    Verify { task: TaskId, is_alone: bool },
    /// Commit the task's candidate on the branch.
    Land { task: TaskId },
    /// Try the plan's commands on the tip, before any agent is called.
    Trial { slot: Slot },
    /// Run a landed task's `verify` without the part of its work that is no test.
    Prove {
        task: TaskId,
        slot: Slot,
        is_alone: bool,
    },
    /// Read the branch as it stands.
    Survey,
    Check {
        probe: Probe,
        slot: Slot,
        is_alone: bool,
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
    /// The task whose next step this is.
    pub fn task(&self) -> Option<TaskId> {
        match *self {
            Self::Call { task }
            | Self::Judge { task }
            | Self::Merge { task, .. }
            | Self::Verify { task, .. }
            | Self::Land { task } => Some(task),
            _ => None,
        }
    }

    pub fn runs_verify(&self) -> bool {
        matches!(
            self,
            Self::Verify { .. } | Self::Prove { .. } | Self::Check { .. }
        )
    }

    /// Whether no other `verify` may run beside this one.
    pub fn is_alone(&self) -> bool {
        matches!(
            self,
            Self::Verify { is_alone: true, .. }
                | Self::Prove { is_alone: true, .. }
                | Self::Check { is_alone: true, .. }
        )
    }

    /// The worktree that the job borrows, if it has none of a task's.
    pub fn slot(&self) -> Option<Slot> {
        match *self {
            Self::Trial { slot } | Self::Prove { slot, .. } | Self::Check { slot, .. } => {
                Some(slot)
            }
            _ => None,
        }
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}
