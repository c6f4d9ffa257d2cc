//! What is known of the checks that begin and end a run.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::ids::TaskId;
use crate::os::git::CommitId;

/// A check of the whole branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckId {
    /// The plan's `verify`. Without one, `setup` alone.
    Plan,
    Task(TaskId),
    /// The `pre-commit` hook, on the team's whole change.
    Hook,
    /// The plan's `verify`, with the old tests put back that tasks have changed unasked.
    OldTests,
}

/// One run of a check, in a worktree that has nothing but a commit and what `setup` makes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Probe {
    pub check: CheckId,
    pub commit: CommitId,
    /// Later commits to lay over it, with which its authors have mended what they broke.
    pub mends: Vec<CommitId>,
    /// The task whose ignored files to lay over it.
    pub with_ignored_of: Option<TaskId>,
}

/// What has been tried at the base, before any agent was called.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Trial {
    /// The digest of the plan's commands.
    pub commands: String,
    /// Whether `setup` cannot work until some task has written a manifest.
    pub is_setup_awaited: bool,
    /// Whether the `pre-commit` hook fails with no change at all.
    pub is_hook_red: bool,
    /// How long it took to make a worktree and set it up.
    pub setup_time: Duration,
}

impl Probe {
    pub fn plain(check: CheckId, commit: &CommitId) -> Self {
        Self {
            check,
            commit: commit.clone(),
            mends: Vec::new(),
            with_ignored_of: None,
        }
    }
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
    /// The checks that have failed beside another, and are to run again alone.
    pub in_doubt: BTreeSet<CheckId>,
    /// The ignored files that the tasks' worktrees have and a new one lacks, as a failed check has listed them.
    pub only_in_pool: Vec<String>,
    pub blames: BTreeMap<CheckId, Blame>,
    pub delivery: Option<Delivery>,
}

impl Closing {
    /// The first check that has failed, and that nothing is blamed for yet.
    pub fn unexplained_failure(&self) -> Option<CheckId> {
        let mut checks = self.results.keys().copied();
        checks
            .find(|check| self.results[check].failure.is_some() && !self.blames.contains_key(check))
    }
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
    /// The check turned red when this task added only tests, so the fault is taken to be in the code.
    Tests(TaskId),
    /// The check needs ignored files that this task wrote, or that lay in its worktree.
    Ignored {
        task: TaskId,
        paths: Vec<String>,
    },
    /// These tasks have changed old tests that fail as they were.
    ChangedTests(Vec<TaskId>),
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
