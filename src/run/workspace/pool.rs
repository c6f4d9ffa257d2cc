//! The worktrees of a team, which lie outside the checkout and serve one task after another.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::{Deserialize, Serialize};

use super::journals::Journals;
use super::setup::Setup;
use crate::base::error::{Error, Result};
use crate::base::escape;
use crate::launch::fingerprint::digest;
use crate::os::files;
use crate::os::git::Git;
use crate::os::git::tree::Changes;
use crate::run::state::StateFolder;

/// The folder that has the pools of all repositories, below a folder for state.
const POOLS: &str = "teamplan/workspaces";

/// What is saved of one worktree. It is in the state folder, where no agent writes.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Slot {
    pub number: usize,
    pub folder: PathBuf,
    /// The worktree's own git directory. `None` until the worktree is whole.
    pub git_folder: Option<PathBuf>,
    pub setup: Option<Setup>,
    pub work: Option<Work>,
}

/// A task's work that has not landed.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Work {
    pub task: String,
    /// The commit that it builds on.
    pub base: String,
    /// As they were last collected.
    pub changes: Changes,
    /// Whether the files in the folder are the work. If not, they are in use for something else, and `changes` is.
    pub is_in_folder: bool,
    /// A conflict that no agent has dealt with yet.
    pub conflict: Option<Conflict>,
    /// What git said of the files in the submodules before the agent began.
    pub submodule_status: String,
    pub journals: Journals,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Conflict {
    pub paths: Vec<String>,
    pub reason: String,
    /// The part of the work that gave way.
    pub patch: String,
}

/// Where a team's new worktrees go.
pub struct Pool {
    /// The folder that has every pool.
    pub top: PathBuf,
    of_repository: PathBuf,
    team: String,
}

impl Pool {
    /// In the first folder for state that can be written and is not in the checkout.
    pub fn open(checkout: &Path, team: &str) -> Result<Self> {
        let candidates = [
            env::var_os("XDG_STATE_HOME").map(PathBuf::from),
            env::home_dir().map(|home| home.join(".local/state")),
            Some(env::temp_dir()),
        ];

        let repository = checkout.file_name().unwrap_or_default().display();
        let name = format!("{repository}-{}", &digest(&checkout.to_string_lossy())[..8]);
        for folder in candidates.into_iter().flatten() {
            let top = folder.join(POOLS);
            if top.is_absolute()
                && !top.starts_with(checkout)
                && fs::create_dir_all(top.join(&name)).is_ok()
            {
                let top = files::real_path(&top)?;
                return Ok(Self {
                    of_repository: top.join(name),
                    top,
                    team: team.to_owned(),
                });
            }
        }

        Err(Error::new(
            "there is no place for worktrees; set `XDG_STATE_HOME` to a folder outside the checkout",
        ))
    }

    /// A slot with no worktree yet. A folder that is there already is not ours to reuse, so it gets another name.
    pub fn new_slot(&self, number: usize) -> Slot {
        let mut name = format!("{}.{number}", self.team);
        while self.of_repository.join(&name).exists() {
            name.push('_');
        }

        Slot {
            number,
            folder: self.of_repository.join(name),
            git_folder: None,
            setup: None,
            work: None,
        }
    }
}

/// Whether a folder is in a worktree of any pool.
pub fn is_inside(folder: &Path) -> bool {
    folder.ancestors().any(|above| above.ends_with(POOLS))
}

/// The slots of a team, by number.
pub fn list(state: &StateFolder) -> Result<Vec<Slot>> {
    let mut slots = Vec::new();
    for entry in fs::read_dir(records(state)).into_iter().flatten().flatten() {
        let file = entry.path();
        if file.extension().is_some_and(|ending| ending == "json") {
            let bytes = fs::read(&file).map_err(|cause| Error::file("read", &file, cause))?;
            let slot: Slot = serde_json::from_slice(&bytes)
                .map_err(|cause| Error::file("read", &file, cause))?;
            slots.push(slot);
        }
    }

    slots.sort_by_key(|slot| slot.number);
    Ok(slots)
}

fn records(state: &StateFolder) -> PathBuf {
    state.path().join("workspaces")
}

impl Slot {
    /// The task whose work in it has not landed.
    pub fn task(&self) -> Option<&str> {
        self.work.as_ref().map(|work| work.task.as_str())
    }

    pub fn save(&self, state: &StateFolder) -> Result<()> {
        files::save(&self.file(state, "json"), &escape::json(self))
    }

    /// The index that the run keeps of the worktree. The agent has another.
    pub fn index(&self, state: &StateFolder) -> PathBuf {
        self.file(state, "index")
    }

    /// Deletes the worktree with all that is in it.
    pub fn remove(&self, state: &StateFolder, checkout: &Path) -> Result<()> {
        remove_all(&self.folder)?;

        // git forgets a worktree whose folder is gone. It fails if it has forgotten it already.
        let folder = self.folder.to_string_lossy();
        Git::new(checkout, None)
            .succeeds(&["worktree", "remove", "--force", "--force", &folder])?;

        remove_all(&self.index(state))?;
        remove_all(&self.file(state, "json"))
    }

    fn file(&self, state: &StateFolder, ending: &str) -> PathBuf {
        records(state).join(format!("{}.{ending}", self.number))
    }
}

/// Removes a file or a folder, if it is there.
pub fn remove_all(path: &Path) -> Result<()> {
    let removed: io::Result<()> = match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(cause) => Err(cause),
    };

    match removed {
        Err(cause) if cause.kind() != ErrorKind::NotFound => {
            Err(Error::file("remove", path, cause))
        }
        _ => Ok(()),
    }
}

/// Copies a file to a folder that may not be there yet. Whatever has the name goes first, so no link is followed.
pub fn copy_file(source: &Path, target: &Path) -> Result<()> {
    let cannot_write = |cause| Error::file("write", target, cause);

    fs::create_dir_all(files::folder_of(target)).map_err(cannot_write)?;
    remove_all(target)?;
    fs::copy(source, target).map_err(cannot_write)?;
    Ok(())
}
