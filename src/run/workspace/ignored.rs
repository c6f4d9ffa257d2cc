//! The files that git ignores in a worktree, which no commit will have.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::SystemTime;

use ignore::WalkBuilder;

use super::checkout::path_in;
use crate::base::error::Result;
use crate::os::files;
use crate::os::git::Git;
use crate::repo::kinds;

/// Files by which a folder says that it is a cache or a Python environment, whatever its name.
const MARKS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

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

/// The ignored files that could be source or its build: all but the dependencies and the caches.
pub fn files_of_project(git: &Git) -> Result<BTreeSet<String>> {
    let top = git.folder().to_owned();
    let entries = entries(git)?;
    let is_installed = move |path: &Path| {
        let inside = path.strip_prefix(&top).unwrap_or(path).join("x");
        kinds::is_installed(&inside.to_string_lossy())
            || MARKS.iter().any(|mark| path.join(mark).is_file())
    };

    let mut files = BTreeSet::new();
    for entry in entries.iter().map(|entry| git.folder().join(entry)) {
        if entry
            .ancestors()
            .take_while(|above| *above != git.folder())
            .any(&is_installed)
            || entry.is_symlink()
        {
            continue;
        }

        let is_installed = is_installed.clone();
        let mut walk = WalkBuilder::new(entry);
        walk.standard_filters(false)
            .filter_entry(move |found| !is_installed(found.path()));
        let found = walk.build().flatten().filter(|it| it.path().is_file());
        files.extend(found.filter_map(|it| path_in(git.folder(), it.path())));
    }
    Ok(files)
}

/// Those of some paths that the ignore rules of a checkout match, whether or not they exist there.
pub fn among<'a>(git: &Git, paths: impl IntoIterator<Item = &'a String>) -> Result<Vec<String>> {
    // git refuses the whole list for one path that leads through a link, or that it takes for a pattern.
    let askable = paths
        .into_iter()
        .filter(|path| files::non_folder_above(git.folder(), path).is_none());
    let asked: Vec<String> = askable.map(|path| format!("./{path}")).collect();
    if asked.is_empty() {
        return Ok(Vec::new());
    }

    let matched = git.ask_with(&["check-ignore", "--no-index", "-z", "--stdin"], &asked)?;
    Ok(matched
        .unwrap_or_default()
        .iter()
        .map(|path| path["./".len()..].to_owned())
        .collect())
}

/// When a file was put there. One that was unpacked or copied may keep an older time of change.
pub fn written_at(file: &Path) -> Option<SystemTime> {
    let found = file
        .symlink_metadata()
        .ok()
        .filter(|found| found.is_file())?;
    found.modified().ok().max(found.created().ok())
}
