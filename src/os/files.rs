//! Finding files, and writing them so that a failure loses nothing.

use serde::de::DeserializeOwned;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, fs};

use ignore::WalkBuilder;
use tempfile::NamedTempFile;

use super::platform;
use crate::base::error::{Error, Result};

/// The folder that a file is in, which is `.` for a bare name.
pub fn folder_of(file: &Path) -> &Path {
    file.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// The last part of a path, or nothing.
pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

/// The absolute path of something that exists, with no link or `..` in it.
pub fn real_path(path: &Path) -> Result<PathBuf> {
    platform::canonical(path).map_err(|cause| Error::file("read", path, cause))
}

pub fn working_directory() -> Result<PathBuf> {
    let folder = env::current_dir()
        .map_err(|cause| Error::new(format!("cannot read the working directory: {cause}")))?;
    real_path(&folder)
}

/// Lets whoever may read a file run it.
pub fn make_executable(path: &Path) -> Result<()> {
    platform::make_executable(path).map_err(|cause| Error::file("change the mode of", path, cause))
}

/// Makes a file in one step, and fails if anything has its name.
pub fn create(path: &Path, text: &str) -> Result<()> {
    let draft = draft_beside(path, text.as_bytes());
    let made = draft.and_then(|draft| Ok(draft.persist_noclobber(path)?));
    made.map(drop).map_err(|cause| match cause.kind() {
        ErrorKind::AlreadyExists => name_is_taken(path),
        _ => Error::file("write", path, cause),
    })
}

/// Fails now if [`create`] would find the name taken.
pub fn ensure_new(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(_) => Err(name_is_taken(path)),
        Err(_) => Ok(()),
    }
}

fn name_is_taken(path: &Path) -> Error {
    let cause = "it exists; move it away, or choose another name";
    Error::file("write", path, cause)
}

/// Replaces a file in one step, so that a failure leaves it as it was. It keeps its mode, and a link stays a link.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    write_over(path, bytes).map_err(|cause| Error::file("write", path, cause))
}

/// [`replace`], in a folder that may not be there yet.
pub fn save(file: &Path, text: &str) -> Result<()> {
    make_folder(folder_of(file))?;
    replace(file, text.as_bytes())
}

pub fn make_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(|cause| Error::file("make", folder, cause))
}

/// Makes a folder that only its owner can enter, or makes it so if it is there.
pub fn make_private_folder(folder: &Path) -> Result<()> {
    let made = fs::create_dir_all(folder).and_then(|()| platform::keep_to_owner(folder));
    made.map_err(|cause| Error::file("make", folder, cause))
}

/// Makes a folder in `parent` whose name is the lowest number that is free.
pub fn new_numbered_folder(parent: &Path) -> Result<PathBuf> {
    let mut folders = (1..).map(|number: usize| parent.join(number.to_string()));
    let folder = folders
        .find(|folder| !folder.exists())
        .expect("some number is free");

    make_folder(&folder)?;
    Ok(folder)
}

/// Removes a file or a folder, if it is there. A folder that is closed to writing, as in Go's cache, is opened first.
pub fn remove_all(path: &Path) -> Result<()> {
    let removed = match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            open_folders(path);
            fs::remove_dir_all(path)
        }),
        Ok(_) => fs::remove_file(path),
        Err(cause) => Err(cause),
    };

    match removed {
        Err(cause) if !matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Err(Error::file("remove", path, cause))
        }
        _ => Ok(()),
    }
}

/// Removes the file at a path from `top`, and the folders that this leaves empty, since git has none.
pub fn remove_with_folders(top: &Path, path: &str) -> Result<()> {
    remove_all(&top.join(path))?;
    let mut above = path
        .rmatch_indices('/')
        .map(|(end, _)| top.join(&path[..end]));
    above.try_for_each(fs::remove_dir).ok();
    Ok(())
}

/// A folder that cannot be opened is left for the removal to report.
fn open_folders(folder: &Path) {
    platform::keep_to_owner(folder).ok();
    for entry in entries(folder) {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            open_folders(&entry.path());
        }
    }
}

/// Copies a file with its time of change, or a link as a link. Whatever has the target's name goes first.
pub fn copy(source: &Path, target: &Path) -> Result<()> {
    let cannot_write = |cause| Error::file("write", target, cause);
    fs::create_dir_all(folder_of(target)).map_err(cannot_write)?;
    remove_all(target)?;

    if let Ok(destination) = fs::read_link(source) {
        return platform::link(&destination, target).map_err(cannot_write);
    }
    fs::copy(source, target).map_err(cannot_write)?;
    let time = modified(source).unwrap_or_else(SystemTime::now);
    fs::File::open(target)
        .and_then(|copy| copy.set_modified(time))
        .map_err(cannot_write)
}

/// As [`copy`], but it takes one step where it can, and then the source is gone.
pub fn move_file(source: &Path, target: &Path) -> Result<()> {
    let moved = fs::create_dir_all(folder_of(target)).and_then(|()| fs::rename(source, target));
    moved.or_else(|_| copy(source, target))
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    path.symlink_metadata()
        .and_then(|found| found.modified())
        .ok()
}

/// A text that any write to a file alters.
pub fn stamp(path: &Path) -> String {
    let Ok(found) = path.symlink_metadata() else {
        return "absent".to_owned();
    };
    let time = found.modified().unwrap_or(UNIX_EPOCH);
    let age = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    format!("{} bytes at {}", found.len(), age.as_nanos())
}

/// What is right inside a folder, in no order. One that cannot be listed has nothing.
pub fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// The paths of the [`entries`] of a folder.
pub fn paths_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    entries(folder).map(|entry| entry.path())
}

/// The entries of a folder whose names are numbers, in no order.
pub fn numbers_in(folder: &Path) -> impl Iterator<Item = usize> + use<> {
    entries(folder).filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// What a JSON file holds. `None` if it is missing or damaged.
pub fn read_json<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

/// Every file and link in a folder and the folders inside it, hidden and ignored ones too.
pub fn below(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkBuilder::new(folder)
        .standard_filters(false)
        .build()
        .flatten();
    let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    files.map(ignore::DirEntry::into_path)
}

/// The first part of a path from `top` that should be a folder, and is a file or a link.
pub fn non_folder_above<'a>(top: &Path, path: &'a str) -> Option<&'a str> {
    let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
    folders.find(|folder| {
        top.join(folder)
            .symlink_metadata()
            .is_ok_and(|found| !found.is_dir())
    })
}

fn write_over(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A device or a pipe, such as `/dev/stdout`, must be written and not replaced.
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|it| !it.is_file()) {
        return fs::write(path, bytes);
    }

    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let draft = draft_beside(&target, bytes)?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.persist(target)?;
    Ok(())
}

/// A temporary file that holds `bytes`, in the folder of `path`, so that a rename can put it in place.
fn draft_beside(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    // `File::create_new` gives the usual mode, where `tempfile` alone would make the file private.
    let mut draft =
        tempfile::Builder::new().make_in(folder_of(path), |name| fs::File::create_new(name))?;
    draft.write_all(bytes)?;
    Ok(draft)
}
