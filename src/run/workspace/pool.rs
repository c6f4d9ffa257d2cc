//! Where the worktrees of a checkout lie: outside it, so that no tool that runs in one finds the checkout's files.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::base::error::{Error, Result};
use crate::launch::fingerprint::digest;
use crate::os::files;

/// The folder that has the pools of all checkouts, below a folder for state.
const POOLS: &str = "teamplan/workspaces";

pub struct Pool {
    checkout: PathBuf,
    folder: OnceLock<Option<PathBuf>>,
}

impl Pool {
    pub fn of(checkout: &Path) -> Self {
        Self {
            checkout: checkout.to_owned(),
            folder: OnceLock::new(),
        }
    }

    /// The pool's folder, which is made on first use. It is named after the checkout's path, so a copy has its own.
    pub fn folder(&self) -> Result<&Path> {
        let folder = self.folder.get_or_init(|| self.make());
        folder.as_deref().ok_or_else(|| {
            Error::new("there is no place for worktrees; set `XDG_STATE_HOME` to a folder outside the checkout")
        })
    }

    /// In the first folder for state that can be written and is not in the checkout.
    fn make(&self) -> Option<PathBuf> {
        let candidates = [
            env::var_os("XDG_STATE_HOME").map(PathBuf::from),
            env::home_dir().map(|home| home.join(".local/state")),
            Some(env::temp_dir()),
        ];
        let repository = self.checkout.file_name().unwrap_or_default().display();
        let name = format!(
            "{repository}-{}",
            &digest(&self.checkout.to_string_lossy())[..8]
        );

        let tops = candidates
            .into_iter()
            .flatten()
            .map(|folder| folder.join(POOLS));
        let mut usable = tops.filter(|top| top.is_absolute() && !top.starts_with(&self.checkout));
        usable.find_map(|top| {
            let folder = top.join(&name);
            files::make_private_folder(&top).ok()?;
            files::make_private_folder(&folder).ok()?;
            files::real_path(&folder).ok()
        })
    }
}

/// Whether a folder is in a worktree of any pool.
pub fn is_inside(folder: &Path) -> bool {
    folder.ancestors().any(|above| above.ends_with(POOLS))
}
