//! Where git keeps a repository, read from the disk without starting git.

use std::fs;
use std::path::{Path, PathBuf};

use crate::os::platform;

/// Whether a folder is the top of a checkout. A `.git` that git would pass over, such as an empty one, does not count.
pub fn is_checkout(folder: &Path) -> bool {
    own_folder(folder).is_some()
}

/// The git folder with a checkout's own `HEAD` and index.
pub fn own_folder(checkout: &Path) -> Option<PathBuf> {
    let dot_git = checkout.join(".git");
    if fs::metadata(&dot_git).ok()?.is_dir() {
        return is_git_folder(&dot_git).then_some(dot_git);
    }

    // In a linked worktree or a submodule, `.git` is a file that names the folder.
    let pointer = fs::read_to_string(dot_git).ok()?;
    Some(checkout.join(pointer.strip_prefix("gitdir:")?.trim()))
}

/// The git folder that all the worktrees of a repository share, with no link in its path.
pub fn common_folder(checkout: &Path) -> Option<PathBuf> {
    let own = own_folder(checkout)?;
    let to_common = fs::read_to_string(own.join("commondir")).unwrap_or_default();
    platform::canonical(&own.join(to_common.trim())).ok()
}

pub(super) fn is_git_folder(folder: &Path) -> bool {
    // The git folder of a linked worktree has no objects, and names the folder that does.
    has(folder, "HEAD") && (has(folder, "objects") || has(folder, "commondir"))
}

fn has(folder: &Path, name: &str) -> bool {
    folder.join(name).symlink_metadata().is_ok()
}
