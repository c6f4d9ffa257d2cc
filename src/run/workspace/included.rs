//! Files that git ignores: those that a worktree gets from the checkout, and those that a task leaves in it.

use std::path::Path;
use std::time::SystemTime;

use super::pool::copy_file;
use super::worktree::Worktree;
use crate::base::error::Result;
use crate::os::git::Git;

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

/// The ignored files of a worktree, but for those in a folder that is ignored whole, which holds what a build made.
pub fn loose_ignored(git: &Git) -> Result<Vec<String>> {
    let options = ["--others", "--ignored", "--exclude-standard", "--directory"];
    let listed = git.fields(&[&["ls-files", "-z"], &options[..]].concat())?;
    let (mut folders, mut files): (Vec<String>, Vec<String>) =
        listed.into_iter().partition(|path| path.ends_with('/'));

    // git also lists what is in a folder that ignores itself, such as `.venv`.
    folders.retain(|folder| git.folder().join(folder).join(".gitignore").is_file());
    files.retain(|file| !folders.iter().any(|folder| file.starts_with(folder)));
    Ok(files)
}

/// Copies the loose ignored files that were written since `start` to a folder, since no commit will have them and a later
/// task may overwrite them. Returns their paths.
pub fn rescue(worktree: &Worktree<'_>, start: SystemTime, target: &Path) -> Result<Vec<String>> {
    let mut rescued = Vec::new();
    for path in &worktree.ignored {
        let file = worktree.folder().join(path);
        if written_at(&file).is_some_and(|time| time > start) {
            copy_file(&file, &target.join(path))?;
            rescued.push(path.clone());
        }
    }
    Ok(rescued)
}

/// `None` for anything but a file. One that was unpacked or copied may keep an old time of change.
fn written_at(file: &Path) -> Option<SystemTime> {
    let found = file
        .symlink_metadata()
        .ok()
        .filter(|found| found.is_file())?;
    found.modified().ok().max(found.created().ok())
}
