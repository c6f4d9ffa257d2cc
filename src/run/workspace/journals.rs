//! The journals of a private run. They stay off the team's branch, and pass from task to task through the state folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::judge;
use super::pool::copy_file;
use super::worktree::Worktree;
use crate::base::error::Result;
use crate::base::ids::TaskId;
use crate::launch::fingerprint::digest;
use crate::os::git::tree::Changes;
use crate::run::RunContext;

/// The digest of each journal that a worktree had when its agent began, by its path from the root.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Journals(BTreeMap<String, String>);

impl Journals {
    /// Puts every journal that the run has in a worktree.
    pub fn hand_out(worktree: &Worktree<'_>) -> Result<Self> {
        let mut digests = BTreeMap::new();
        for path in all(worktree.run) {
            let saved = folder(worktree.run).join(&path);
            let file = worktree.root().join(&path);
            if saved.is_file() {
                copy_file(&saved, &file)?;
            }
            digests.extend(digest_of(&file).map(|digest| (path, digest)));
        }
        Ok(Self(digests))
    }

    /// Saves the journal of a task's owner, and takes the journals out of its changes. One of another's that the task has
    /// written stays in, as the stray that it is.
    pub fn take_back(
        &self,
        worktree: &Worktree<'_>,
        task: TaskId,
        changes: &mut Changes,
    ) -> Result<()> {
        let run = worktree.run;
        let team = run.team();
        let own = team.teammates[team.owner_of(task)].journal();

        let mut settled = Vec::new();
        for path in all(run) {
            let file = worktree.root().join(&path);
            let is_own = own.as_ref() == Some(&path);
            let is_written = digest_of(&file).is_some_and(|now| self.0.get(&path) != Some(&now));

            if is_own && is_written {
                copy_file(&file, &folder(run).join(&path))?;
            }
            if is_own || !is_written {
                settled.push(path);
            }
        }

        changes.retain(|path, _| {
            judge::from_root(run.plan(), path).is_none_or(|path| !settled.contains(&path))
        });
        Ok(())
    }
}

/// The folder that stands for the root.
pub fn folder(run: &RunContext<'_>) -> PathBuf {
    run.folder.path().join("journals")
}

fn all(run: &RunContext<'_>) -> Vec<String> {
    let teammates = run.team().teammates.iter();
    teammates
        .filter_map(|teammate| teammate.journal())
        .collect()
}

fn digest_of(file: &Path) -> Option<String> {
    // Reading a pipe would never end.
    let bytes = file.is_file().then(|| fs::read(file))?.ok()?;
    Some(digest(&String::from_utf8_lossy(&bytes)))
}
