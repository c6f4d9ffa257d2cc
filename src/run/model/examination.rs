//! What is found out about a task's work on its way to the branch, and after.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use strum::Display;

use super::Work;
use crate::os::git::tree::Changes;

/// The result of running the project's hooks and a task's `verify` on its candidate.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Examination {
    /// The candidate, with what `setup`, a hook or `verify` has rewritten of it.
    pub work: Work,
    pub outcome: CheckOutcome,
    pub findings: Findings,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckOutcome {
    Passed,
    Failed(String),
    /// The work changes only tests, and they fail. The fault may be in the code that they test.
    TestsFailed(String),
    /// The work passes only with a change to what judges it, so the user has to accept it.
    NeedsAccept(String),
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Findings {
    /// The message that the `commit-msg` hook has passed, if there is such a hook.
    pub message: Option<String>,
    /// Whether the `pre-commit` hook has failed, and has to pass on the team's whole change instead.
    pub owes_hook: bool,
    /// What undoes the changes to old tests and to what runs them, of those that the plan has not asked for.
    pub undo_tests: Changes,
    /// The old tests of which a line was changed or removed with the user's leave.
    pub changed_tests: BTreeSet<String>,
    /// The files that the work imports, if it changes only tests.
    pub under_test: Vec<String>,
}

/// How much a task's `verify` says of its work.
#[derive(Clone, Copy, Debug, PartialEq, Display, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Evidence {
    /// The `verify` passes with the work, and fails without the part that is no test.
    Proved,
    Checked,
    Unchecked,
}

/// How far the search for a landed task's evidence has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Proof {
    /// There is none: the `verify` passes either way, or there is nothing to take away.
    #[default]
    None,
    Due,
    /// The `verify` has failed without the code, beside another check. That stands unless checks are seen to collide.
    InCompany,
    Made,
}

impl CheckOutcome {
    pub fn failure(&self) -> Option<&str> {
        match self {
            Self::Passed => None,
            Self::Failed(reason) | Self::TestsFailed(reason) | Self::NeedsAccept(reason) => {
                Some(reason)
            }
        }
    }
}

impl Findings {
    /// Adds what was found of a task's later commit.
    pub fn extend(&mut self, later: Self) {
        self.owes_hook |= later.owes_hook;
        self.under_test.extend(later.under_test);
        self.changed_tests.extend(later.changed_tests);
        for (path, undo) in later.undo_tests {
            let first = self.undo_tests.entry(path).or_insert(undo.clone());
            first.old = undo.old;
        }
    }
}
