//! What is saved of one task.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Add;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::text::{dollars, thousands};
use crate::os::git::tree::Changes;
use crate::run::event::Timestamp;
use crate::runtime::{Session, Tokens, Usage};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Record {
    pub stage: Stage,
    pub tries: usize,
    pub seconds: f64,
    #[serde(flatten)]
    pub spent: Spending,
    /// Its last message, capped.
    pub report: String,
    /// Why its last try failed.
    pub failure: Option<String>,
    /// What evaluators hold against its work.
    pub objections: Vec<String>,
    /// What the user said with `--redo`.
    pub note: Option<String>,
    /// Each time that an agent was started on it.
    pub calls: Vec<Call>,
    /// The session of a try that was interrupted.
    pub session: Option<Session>,
    /// Set while the cost of its last call is not in `spent`, or only partly.
    pub unbilled: Option<Unbilled>,
    /// The digest of what the plan said of it when it last started.
    pub text: Option<String>,

    /// The ledger: what it changed, from the top of the checkout. In a worktree, only what has landed.
    pub wrote: Changes,
    /// Its place among the tasks that are done, in the order in which they finished.
    pub order: usize,
    /// Its commits on the team's branch, oldest first.
    pub commits: Vec<String>,
    /// The commit that the branch is about to be moved to.
    pub landing: Option<String>,
    /// The paths that it was given under `unowned: grant`, from the root.
    pub grants: BTreeSet<String>,
    pub strays: Vec<Strays>,
    /// The last run of its `verify`.
    pub check: Option<Check>,

    /// The worktree that holds its work, until that has landed.
    pub workspace: Option<PathBuf>,
    /// The name of the worktree that version 1 kept for it, until the pool has taken that over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worktree: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    #[default]
    Open,
    /// The work has passed, and only has to reach the team's branch.
    Passed,
    Done,
}

/// What agents have used up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Spending {
    /// The dollars that are known. `None` if no call has given a figure.
    pub cost: Option<f64>,
    /// Whether some call gave no figure, so that `cost` is too low.
    pub has_unknown_cost: bool,
    pub tokens: Tokens,
}

/// One start of an agent on a task.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Call {
    pub runtime: String,
    pub model: String,
    /// Where it worked.
    pub folder: PathBuf,
    /// The folder of its logs, from the state folder.
    pub logs: PathBuf,
    pub started: Timestamp,
    /// `None` while it lasts, and after a kill until the next run.
    pub ended: Option<Timestamp>,
}

/// What it takes to read a call's cost from its log, should the run be killed.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Unbilled {
    pub spent_before: Spending,
    pub resumed: Option<Session>,
}

/// Changes outside a task's paths, which were kept off the branch.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Strays {
    /// From the top of the checkout.
    pub paths: Vec<String>,
    /// The git ref of a commit that has them.
    pub kept_in: String,
}

/// One run of a `verify`.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Check {
    pub command: String,
    /// How it failed, with the end of its output. `None` if it passed.
    pub failure: Option<String>,
}

impl From<Usage> for Spending {
    fn from(usage: Usage) -> Self {
        Self {
            cost: usage.dollars,
            has_unknown_cost: usage.dollars.is_none(),
            tokens: usage.tokens,
        }
    }
}

impl Add for Spending {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let figures = [self.cost, other.cost].into_iter().flatten();
        Self {
            cost: figures.reduce(f64::add),
            has_unknown_cost: self.has_unknown_cost || other.has_unknown_cost,
            tokens: self.tokens + other.tokens,
        }
    }
}

/// "$1.50", "at least $1.50", "1,200 tokens", "unknown", or nothing if nothing was used.
impl fmt::Display for Spending {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.cost, self.tokens.total()) {
            (Some(cost), _) if self.has_unknown_cost => write!(out, "at least {}", dollars(cost)),
            (Some(cost), _) => write!(out, "{}", dollars(cost)),
            (None, 0) if self.has_unknown_cost => write!(out, "unknown"),
            (None, 0) => Ok(()),
            (None, tokens) => write!(out, "{} tokens", thousands(tokens)),
        }
    }
}
