//! The files that git ignores in a worktree, which no commit will have.

use std::path::Path;
use std::time::SystemTime;

use crate::base::error::Result;
use crate::os::files;
use crate::os::git::Git;

pub fn is_ignore_file(path: &str) -> bool {
    Path::new(path).ends_with(".gitignore")
}

/// What git ignores in a checkout. A folder that is ignored whole is one entry, which ends in `/`.
pub fn entries(git: &Git) -> Result<Vec<String>> {
    let options = ["--others", "--ignored", "--exclude-standard", "--directory"];
    git.fields(&[&["ls-files", "-z"], &options[..]].concat())
}

/// The ignored files, but for those in a folder that is ignored whole, which holds what a build made.
pub fn loose_files(git: &Git) -> Result<Vec<String>> {
    let (mut folders, mut files): (Vec<String>, Vec<String>) = entries(git)?
        .into_iter()
        .partition(|path| path.ends_with('/'));

    // git also lists what is in a folder that ignores itself, such as `.venv`.
    folders.retain(|folder| git.folder().join(folder).join(".gitignore").is_file());
    files.retain(|file| !folders.iter().any(|folder| file.starts_with(folder)));
    Ok(files)
}

/// Copies the loose files that were written since `start` to a folder, since a later task may overwrite them. Returns
/// their paths.
pub fn rescue(git: &Git, start: SystemTime, target: &Path) -> Result<Vec<String>> {
    let mut paths = loose_files(git)?;
    paths.retain(|path| written_at(&git.folder().join(path)).is_some_and(|time| time > start));

    for path in &paths {
        files::copy(&git.folder().join(path), &target.join(path))?;
    }
    Ok(paths)
}

/// When a file was put there. One that was unpacked or copied may keep an older time of change.
pub fn written_at(file: &Path) -> Option<SystemTime> {
    let found = file
        .symlink_metadata()
        .ok()
        .filter(|found| found.is_file())?;
    found.modified().ok().max(found.created().ok())
}
