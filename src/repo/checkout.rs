//! Finds checkouts by their `.git`, without starting git.

use std::fs;
use std::path::{Path, PathBuf};

use super::Repo;

impl Repo {
    /// The top of the git checkout that holds a folder.
    pub fn checkout_above(folder: &Path) -> Option<&Path> {
        folder
            .ancestors()
            .find(|folder| folder.join(".git").exists())
    }
}

/// Whether two folders are the tops of checkouts of one repository.
pub(super) fn share_a_repository(one: &Path, other: &Path) -> bool {
    common_git_folder(one).is_some_and(|common| Some(common) == common_git_folder(other))
}

/// The git folder that all the worktrees of a repository share.
fn common_git_folder(checkout: &Path) -> Option<PathBuf> {
    let dot_git = checkout.join(".git");
    if fs::metadata(&dot_git).ok()?.is_dir() {
        return dot_git.canonicalize().ok();
    }

    // In a linked worktree, `.git` is a file that names the worktree's own git folder.
    let pointer = fs::read_to_string(dot_git).ok()?;
    let own_folder = checkout.join(pointer.strip_prefix("gitdir:")?.trim());
    let to_common = fs::read_to_string(own_folder.join("commondir")).unwrap_or_default();
    own_folder.join(to_common.trim()).canonicalize().ok()
}
