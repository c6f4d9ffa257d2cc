//! The folder under `.git/worktrees/` by which git knows a worktree, and which holds the agent's `HEAD` and index.
//!
//! A copy of a checkout has copies of these folders, which still name the worktrees of the original. So none is used or
//! removed unless it names the folder in this checkout's own pool.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Record;
use crate::base::error::{Error, Result};
use crate::os::files;
use crate::os::git::{self, Git};
use crate::run::workspace::{Repository, pool};

/// What a merge, a rebase, a sparse checkout or a killed git leaves in the folder. A new worktree inherits the last two.
const LEFTOVERS: [&str; 12] = [
    "BISECT_LOG",
    "CHERRY_PICK_HEAD",
    "HEAD.lock",
    "MERGE_HEAD",
    "MERGE_MSG",
    "REVERT_HEAD",
    "index.lock",
    "rebase-apply",
    "rebase-merge",
    "sequencer",
    "config.worktree",
    "info/sparse-checkout",
];

/// git cannot list the worktrees while it is adding one.
static WORKTREE_LIST: Mutex<()> = Mutex::new(());

pub fn lock_list() -> MutexGuard<'static, ()> {
    WORKTREE_LIST.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Registration {
    pub folder: PathBuf,
}

impl Registration {
    pub fn of(repository: &Repository, record: &Record) -> Self {
        Self {
            folder: repository
                .common_git_folder
                .join("worktrees")
                .join(&record.registration),
        }
    }

    /// Makes a worktree with no files, and returns the name that git has given its registration.
    pub fn add(repository: &Repository, worktree: &Path, head: &str) -> Result<String> {
        // Forced twice, git takes back a worktree whose folder is gone, even one that it had locked to make it.
        let options = ["--force", "--force", "--detach", "--no-checkout"];
        let path = worktree.to_string_lossy();
        let git = repository
            .git
            .clone()
            .with_settings(&["worktree.useRelativePaths=false"]);

        let _list = lock_list();
        git.run(&[&["worktree", "add"], &options[..], &[&path, head]].concat())?;

        let folder = git::own_folder(worktree).unwrap_or_default();
        Ok(files::name_of(&folder))
    }

    fn worktree(&self) -> Option<PathBuf> {
        let link = fs::read_to_string(self.folder.join("gitdir")).ok()?;
        Some(Path::new(link.trim_end()).parent()?.to_owned())
    }

    pub fn is_of(&self, worktree: &Path) -> bool {
        self.worktree().as_deref() == Some(worktree)
    }

    pub fn remove_if_of(&self, worktree: &Path) -> Result<()> {
        let _list = lock_list();
        if self.is_of(worktree) {
            files::remove_all(&self.folder)?;
        }
        Ok(())
    }

    /// Moves the worktree of a checkout that has itself been moved into its new pool. Returns whether it has.
    pub fn follow_checkout(&self, target: &Path) -> Result<bool> {
        let Some(old) = self.worktree().filter(|old| pool::is_inside(old)) else {
            return Ok(false);
        };

        // After a copy, the worktree still leads to the git folder of the original.
        let is_ours =
            git::own_folder(&old).is_some_and(|known| known == self.folder || !known.exists());
        if !is_ours || fs::rename(&old, target).is_err() {
            return Ok(false);
        }

        self.link(target)?;
        files::save(
            &self.folder.join("gitdir"),
            &format!("{}/.git\n", target.display()),
        )?;
        Ok(true)
    }

    /// `git` works in the worktree.
    pub fn reset(&self, git: &Git, head: &str) -> Result<()> {
        self.link(git.folder())?;
        for name in LEFTOVERS {
            files::remove_all(&self.folder.join(name))?;
        }
        let found = fs::read_to_string(self.folder.join("HEAD")).unwrap_or_default();
        if found.trim_end() != head {
            git.run(&["update-ref", "--no-deref", "HEAD", head])?;
        }

        if self.folder.join("reftable").is_dir() {
            let deletions = ["delete CHERRY_PICK_HEAD", "", "delete REVERT_HEAD", ""];
            git.feed(&["update-ref", "-z", "--stdin"], deletions)?;
        }
        Ok(())
    }

    /// Gives the agent's git a copy of an index, in one step: half an index would stop the user's `git gc`.
    pub fn set_index(&self, index: &Path) -> Result<()> {
        // The copy keeps the time of the index, by which git tells which files it has to read again.
        let draft = self.folder.join("index.draft");
        files::copy(index, &draft)?;
        files::move_file(&draft, &self.folder.join("index"))
    }

    /// Has the worktree's `.git` lead here, whatever has taken its place.
    pub fn link(&self, worktree: &Path) -> Result<()> {
        let link = worktree.join(".git");
        if !link.symlink_metadata().is_ok_and(|found| found.is_file()) {
            files::remove_all(&link)?;
        }
        fs::write(&link, format!("gitdir: {}\n", self.folder.display()))
            .map_err(|cause| Error::file("write", &link, cause))
    }
}
