//! What one run leaves for the next, and for whoever asks about it.

mod record;
mod status;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;

use serde::{Deserialize, Serialize};

pub use crate::launch::{StateFolder, file_name};
pub use record::{Call, Check, Record, Spending, Stage, Strays, Unbilled};
pub use status::{RunStatus, Status, TaskStatus};

use super::workspace::baseline::Baseline;
use super::workspace::judge;
use crate::base::error::{Error, Result};
use crate::base::escape;
use crate::base::ids::TaskId;
use crate::check::ResolvedPlan;
use crate::os::files;
use crate::os::git::tree::{Changes, accumulate};
use crate::plan::enums::Workspace;

const FILE_NAME: &str = "run.json";
/// Version 2 only adds to version 1, whose reader would take a private run for a shared one.
const VERSION: u64 = 2;

#[derive(Debug, Deserialize, Serialize)]
pub struct State {
    version: u64,
    #[serde(default = "shared")]
    pub workspace: Workspace,
    /// The plan's `description` in the last run. Empty if it had none, and `None` if that is not known.
    #[serde(default)]
    pub goal: Option<String>,
    /// The commit that the first run began at.
    pub base: Option<String>,
    /// The head of the team's branch, once a task's work is on it.
    pub landed: Option<String>,
    /// The changes in a shared checkout that are not the team's.
    pub baseline: Baseline,
    /// The paths that the team had changed in a shared checkout when the last run closed. `None` during any run, and so
    /// after a killed one.
    pub changed: Option<BTreeSet<String>>,
    /// By id, which is all that stays of a task when the plan changes.
    pub tasks: BTreeMap<String, Record>,
    /// The checks that the last run closed with.
    #[serde(default)]
    pub checks: Vec<Check>,
    /// For each `verify`, the last commit of the team's branch on which it passed.
    #[serde(default)]
    pub passed_at: BTreeMap<String, String>,
}

/// All that can be read of a state whose version is unknown.
#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

fn shared() -> Workspace {
    Workspace::Shared
}

impl Default for State {
    fn default() -> Self {
        Self {
            version: VERSION,
            workspace: Workspace::Shared,
            goal: None,
            base: None,
            landed: None,
            baseline: Baseline::default(),
            changed: Some(BTreeSet::new()),
            tasks: BTreeMap::new(),
            checks: Vec::new(),
            passed_at: BTreeMap::new(),
        }
    }
}

impl State {
    /// A state with no tasks, if no run has left one.
    pub fn load(folder: &StateFolder) -> Result<Self> {
        let file = folder.path().join(FILE_NAME);
        let bytes = match fs::read(&file) {
            Ok(bytes) => bytes,
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            Err(cause) => return Err(Error::file("read", &file, cause)),
        };

        Self::parse(&bytes).map_err(|cause| {
            Error::file("read", &file, format!("{cause}; `--restart` starts afresh"))
        })
    }

    fn parse(bytes: &[u8]) -> std::result::Result<Self, String> {
        let Versioned { version } =
            serde_json::from_slice(bytes).map_err(|cause| cause.to_string())?;
        if !(1..=VERSION).contains(&version) {
            return Err(format!(
                "it has version {version} and this teamplan reads up to version {VERSION}, \
                 so use the teamplan that wrote it"
            ));
        }

        let state: Self = serde_json::from_slice(bytes).map_err(|cause| cause.to_string())?;
        Ok(Self {
            version: VERSION,
            ..state
        })
    }

    pub fn save(&self, folder: &StateFolder) -> Result<()> {
        files::save(&folder.path().join(FILE_NAME), &escape::json(self))
    }

    /// What every run since the last restart has used up.
    pub fn spent(&self) -> Spending {
        let records = self.tasks.values();
        records.fold(Spending::default(), |sum, record| sum + record.spent)
    }

    /// Notes that a task has finished, perhaps with a commit that is now on the team's branch.
    pub fn mark_done(&mut self, task: &str, commit: Option<String>) {
        let last = self.tasks.values().map(|record| record.order).max();
        self.landed = commit.clone().or(self.landed.take());

        let record = self.tasks.entry(task.to_owned()).or_default();
        record.stage = Stage::Done;
        record.order = last.unwrap_or_default() + 1;
        record.commits.extend(commit);
        record.landing = None;
        record.note = None;
        record.objections.clear();
    }

    pub fn was_killed(&self) -> bool {
        self.changed.is_none()
    }

    /// Whether an earlier run may have changed a path of a shared checkout.
    pub fn is_the_teams(&self, path: &str) -> bool {
        match &self.changed {
            Some(changed) => changed.contains(path),
            None => !self.baseline.has(path),
        }
    }

    /// Whether an uncommitted change can be the team's. After a kill, that takes a task that was begun in the checkout.
    pub fn is_unfinished_work(&self, path: &str) -> bool {
        let mut records = self.tasks.values();
        self.is_the_teams(path) && (!self.was_killed() || records.any(Record::is_open_in_checkout))
    }
}

impl Record {
    /// Adds changes that have landed from a worktree to the ledger.
    pub fn add_landed(&mut self, plan: &ResolvedPlan, task: TaskId, changes: Changes) {
        for (path, change) in &changes {
            if judge::is_grant(plan, task, path, change) {
                self.grants.extend(judge::from_root(plan, path));
            }
        }
        accumulate(&mut self.wrote, changes);
    }

    /// Opens the task again, as one that has written nothing. What it has cost still counts.
    pub fn forget_work(&mut self) {
        self.stage = Stage::Open;
        self.wrote.clear();
        self.commits.clear();
        self.grants.clear();
        self.check = None;
    }

    /// Whether the task was begun in a shared checkout, and is not done.
    pub fn is_open_in_checkout(&self) -> bool {
        let has_worktree = self.workspace.is_some() || self.worktree.is_some();
        self.tries > 0 && self.stage != Stage::Done && !has_worktree
    }
}
