//! Finding files, and writing them so that a failure loses nothing.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use tempfile::NamedTempFile;

use super::platform;
use crate::base::error::{Error, Result};

/// The folder that a file is in, which is `.` for a bare name.
pub fn folder_of(file: &Path) -> &Path {
    file.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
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
    write_new(path, text.as_bytes()).map_err(|cause| match cause.kind() {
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
    let folder = folder_of(file);
    fs::create_dir_all(folder).map_err(|cause| Error::file("make", folder, cause))?;
    replace(file, text.as_bytes())
}

fn write_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    draft_beside(path, bytes)?.persist_noclobber(path)?;
    Ok(())
}

fn write_over(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A device or a pipe, such as `/dev/stdout`, must be written and not replaced.
    let existing = fs::metadata(path).ok();
    if existing
        .as_ref()
        .is_some_and(|metadata| !metadata.is_file())
    {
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
