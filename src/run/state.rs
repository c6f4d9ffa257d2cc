//! What one run leaves for the next, and the lock that keeps two apart.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::fingerprint::digest;
use super::workspace::baseline::Baseline;
use crate::base::error::{Error, Result};
use crate::base::escape;
use crate::os::files;

const FILE_NAME: &str = "run.json";
const VERSION: u64 = 1;

#[derive(Debug, Deserialize, Serialize)]
pub struct State {
    version: u64,
    /// The commit that the first run began at.
    pub base: Option<String>,
    /// The head of the team's branch, once a task's work is on it.
    pub landed: Option<String>,
    /// The changes that are not the team's.
    pub baseline: Baseline,
    /// The paths that the team had changed when the last run closed. `None` during a run, and so after a killed one.
    pub changed: Option<BTreeSet<String>>,
    /// By id, which is all that stays of a task when the plan changes.
    pub tasks: BTreeMap<String, Record>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Record {
    pub stage: SavedStatus,
    pub tries: usize,
    pub seconds: f64,
    /// In dollars.
    pub cost: f64,
    /// Its last message, capped.
    pub report: String,
    /// Why its last try failed.
    pub failure: Option<String>,
    /// What evaluators hold against its work.
    pub objections: Vec<String>,
    /// The name of its worktree, until that is removed.
    pub worktree: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SavedStatus {
    #[default]
    Open,
    /// The work has passed, and only has to reach the team's branch.
    Passed,
    Done,
}

impl Default for State {
    fn default() -> Self {
        let (baseline, tasks) = Default::default();
        Self {
            version: VERSION,
            base: None,
            landed: None,
            baseline,
            changed: Some(BTreeSet::new()),
            tasks,
        }
    }
}

impl State {
    pub fn load(folder: &Path) -> Result<Self> {
        let file = folder.join(FILE_NAME);
        let unreadable = |cause: String| {
            Error::file("read", &file, format!("{cause}; `--restart` starts afresh"))
        };
        let saved: Value = match fs::read(&file) {
            Ok(bytes) => {
                serde_json::from_slice(&bytes).map_err(|cause| unreadable(cause.to_string()))?
            }
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            Err(cause) => return Err(Error::file("read", &file, cause)),
        };
        match saved["version"].as_u64() {
            Some(other) if other != VERSION => Err(unreadable(format!(
                "it has version {other} and this teamplan reads version {VERSION}, so use the teamplan that wrote it"
            ))),
            _ => Self::deserialize(saved).map_err(|cause| unreadable(cause.to_string())),
        }
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        files::save(&folder.join(FILE_NAME), &escape::json(self))
    }

    /// The dollars that every run since the last restart has spent.
    pub fn cost(&self) -> f64 {
        self.tasks
            .values()
            .fold(0.0, |sum, record| sum + record.cost)
    }

    /// Whether an earlier run may have changed a path.
    pub fn is_the_teams(&self, path: &str) -> bool {
        self.changed.as_ref().map_or_else(
            || !self.baseline.has(path),
            |changed| changed.contains(path),
        )
    }

    /// Whether an uncommitted change can be the team's. After a kill, that takes a task that was begun in the checkout.
    pub fn is_unfinished_work(&self, path: &str) -> bool {
        let is_open_here =
            |record: &Record| record.stage != SavedStatus::Done && record.worktree.is_none();
        self.is_the_teams(path) && (self.changed.is_some() || self.tasks.values().any(is_open_here))
    }
}

/// The system lets go of a lock when its last holder ends, so none is ever stale.
pub struct Lock {
    _run: File,
    /// For the run's children to hold.
    pub children_lock: File,
}

impl Lock {
    /// `on_wait` is called if the children of a killed run are still ending.
    pub fn take(folder: &Path, team: &str, on_wait: impl FnOnce()) -> Result<Self> {
        let take = || -> io::Result<Option<Self>> {
            let open = |name| {
                File::options()
                    .read(true)
                    .append(true)
                    .create(true)
                    .open(folder.join(name))
            };
            let (run, children_lock) = (open("run.lock")?, open("children.lock")?);
            match run.try_lock() {
                Err(TryLockError::WouldBlock) => return Ok(None),
                taken => taken?,
            }
            if children_lock.try_lock().is_err() {
                on_wait();
                children_lock.lock()?;
            }
            Ok(Some(Self {
                _run: run,
                children_lock,
            }))
        };
        let running = || {
            Error::new(format!(
                "the team `{team}` is already running here; wait for that run, or stop it"
            ))
        };
        take()
            .map_err(|cause| Error::file("lock", folder, cause))?
            .ok_or_else(running)
    }
}

/// A task's id in a form that every file system and git can use as a name. Different ids give different names.
pub fn file_name(id: &str) -> String {
    const LONGEST: usize = 40;
    let plain = |c: char| {
        if c.is_ascii_alphanumeric() || c == '-' {
            c.to_ascii_lowercase()
        } else {
            '_'
        }
    };
    let name: String = id.chars().map(plain).take(LONGEST).collect();
    if name == id {
        name
    } else {
        format!("{name}+{}", &digest(id)[..8])
    }
}
