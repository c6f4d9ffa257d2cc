//! What the run remembers of one worktree. It is in the state folder, where no agent writes, and holds no absolute path.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::escape;
use crate::launch::StateFolder;
use crate::os::files;
use crate::os::git::TreeId;
use crate::run::model::Slot;
use crate::run::workspace::setup::Setup;

#[derive(Deserialize, Serialize)]
pub struct Record {
    /// The name of the worktree's folder in the pool.
    pub name: String,
    /// The name of its folder under git's `worktrees/`.
    pub registration: String,
    pub setup: Option<Setup>,
    /// Without one, a change in the folder is no task's work.
    pub loan: Option<Loan>,
    #[serde(default)]
    pub fresh: Option<Fresh>,
}

/// Says that nothing but `setup` and checks that passed has run in the worktree since it was emptied.
#[derive(Deserialize, Serialize)]
pub struct Fresh {
    pub tree: TreeId,
    /// The ignored files that it had after `setup`, but for dependencies and caches.
    pub ignored: BTreeSet<String>,
}

/// A stretch in which a change in the folder is a task's work, be it the agent's or the user's.
#[derive(Clone, Deserialize, Serialize)]
pub struct Loan {
    pub task: String,
    /// The paths that have been changed during the loan, and that the index has taken in.
    pub edited: BTreeSet<String>,
    /// Those of them that are `.gitignore` files that hide themselves.
    pub hidden: BTreeSet<String>,
    /// An ignored file that is newer than this has not been rescued.
    pub since: SystemTime,
    /// What git said of the files in the submodules when the loan began.
    pub submodule_status: String,
}

impl Record {
    /// A folder that is there already is not ours to reuse, so the worktree gets another name.
    pub fn new(pool: &Path, team: &str, slot: Slot) -> Self {
        let mut name = format!("{team}.{slot}");
        while pool.join(&name).exists() {
            name.push('_');
        }

        Self {
            registration: name.clone(),
            name,
            setup: None,
            loan: None,
            fresh: None,
        }
    }

    /// A record that cannot be read costs only a new worktree, and the old one is left alone.
    pub fn load(state: &StateFolder, slot: Slot) -> Option<Self> {
        let record: Self = files::read_json(&Self::file(state, slot, "json"))?;
        let is_name = |name: &str| Path::new(name).file_name().is_some_and(|last| last == name);
        (is_name(&record.name) && is_name(&record.registration)).then_some(record)
    }

    pub fn save(&self, state: &StateFolder, slot: Slot) -> Result<()> {
        files::save(&Self::file(state, slot, "json"), &escape::json(self))
    }

    pub fn file(state: &StateFolder, slot: Slot, ending: &str) -> PathBuf {
        records(state).join(format!("{slot}.{ending}"))
    }

    /// Has `setup` run again before the worktree is next used.
    pub fn forget_setup(&mut self) {
        if let Some(last) = &mut self.setup {
            last.command = None;
        }
    }
}

/// The slots that have a worktree, by number.
pub fn slots(state: &StateFolder) -> BTreeSet<Slot> {
    let entries = files::entries(&records(state));
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    names
        .filter_map(|name| name.strip_suffix(".json")?.parse().ok())
        .map(Slot)
        .collect()
}

fn records(state: &StateFolder) -> PathBuf {
    state.path().join("worktrees")
}
