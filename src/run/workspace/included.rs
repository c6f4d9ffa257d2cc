//! Files that git ignores: those that a worktree gets from the checkout, and those that a task leaves in it.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::pool::copy_file;
use super::worktree::Worktree;
use crate::base::error::Result;

/// Patterns, as in `.gitignore`, of the ignored files that each worktree needs.
const LIST: &str = ".worktreeinclude";

/// Copies the files of `.worktreeinclude` from the checkout.
pub fn copy(worktree: &Worktree<'_>) -> Result<()> {
    let run = worktree.run;
    if !run.checkout.join(LIST).is_file() {
        return Ok(());
    }

    let list = format!("--exclude-from={LIST}");
    let named = run
        .git
        .fields(&["ls-files", "-z", "--others", "--ignored", &list])?;

    // A file that is not ignored here too would pass for the task's work.
    let git = worktree.own_git();
    for path in named {
        let source = run.checkout.join(&path);
        if source.is_file() && git.succeeds(&["check-ignore", "--quiet", "--", &path])? {
            copy_file(&source, &worktree.folder().join(&path))?;
        }
    }
    Ok(())
}

/// Copies the ignored files that were written since `start` to a folder, since no commit will have them and a later task
/// may overwrite them. A folder that is ignored whole holds what a build made, and is left. Returns whether there were any.
pub fn rescue(worktree: &Worktree<'_>, start: SystemTime, target: &Path) -> Result<bool> {
    let options = ["--others", "--ignored", "--exclude-standard", "--directory"];
    let listed = worktree
        .own_git()
        .fields(&[&["ls-files", "-z"], &options[..]].concat())?;

    let mut has_any = false;
    for path in listed {
        let file: PathBuf = worktree.folder().join(&path);
        if written_at(&file).is_some_and(|time| time > start) {
            copy_file(&file, &target.join(path))?;
            has_any = true;
        }
    }
    Ok(has_any)
}

/// `None` for anything but a file. One that was unpacked or copied may keep an old time of change.
fn written_at(file: &Path) -> Option<SystemTime> {
    let found = file
        .symlink_metadata()
        .ok()
        .filter(|found| found.is_file())?;
    found.modified().ok().max(found.created().ok())
}
