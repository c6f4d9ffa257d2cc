//! Finding files, and writing them so that a failure loses nothing.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::base::error::{Error, Result};

/// The folder that a file is in, which is `.` for a bare name.
pub fn folder_of(file: &Path) -> &Path {
    file.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

pub fn real_path(path: &Path) -> Result<PathBuf> {
    path.canonicalize()
        .map_err(|cause| Error::file("read", path, cause))
}

pub fn working_directory() -> Result<PathBuf> {
    real_path(
        &env::current_dir()
            .map_err(|cause| Error::new(format!("cannot read the working directory: {cause}")))?,
    )
}

/// Lets whoever may read a file run it.
pub fn make_executable(path: &Path) -> Result<()> {
    #[cfg(unix)]
    if let Some(found) = fs::metadata(path).ok().filter(fs::Metadata::is_file) {
        use std::os::unix::fs::PermissionsExt;
        let mode = found.permissions().mode();
        fs::set_permissions(path, fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))
            .map_err(|cause| Error::file("change the mode of", path, cause))?;
    }
    Ok(())
}

/// Makes a file in one step, and fails if anything has its name.
pub fn create(path: &Path, text: &str) -> Result<()> {
    let write = || {
        let mut file = file_beside(path)?;
        file.write_all(text.as_bytes())?;
        file.persist_noclobber(path)
            .map(drop)
            .map_err(io::Error::from)
    };
    write().map_err(|cause| match cause.kind() {
        ErrorKind::AlreadyExists => Error::file(
            "write",
            path,
            "it exists; move it away, or choose another name",
        ),
        _ => Error::file("write", path, cause),
    })
}

/// A file made in the usual way gets the usual mode, where a temporary one would be private.
fn file_beside(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    tempfile::Builder::new().make_in(folder_of(path), |name| fs::File::create_new(name))
}

/// Replaces a file in one step, so that a failure leaves it as it was. It keeps its mode, and a link stays a link.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|found| !found.is_file()) {
            return fs::write(path, bytes);
        }
        let mut file = file_beside(&target)?;
        file.write_all(bytes)?;
        if let Some(existing) = existing {
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.persist(target).map(drop).map_err(io::Error::from)
    };
    write().map_err(|cause| Error::file("write", path, cause))
}

/// [`replace`], in a folder that may not be there yet.
pub fn save(file: &Path, text: &str) -> Result<()> {
    let folder = folder_of(file);
    fs::create_dir_all(folder).map_err(|cause| Error::file("make", folder, cause))?;
    replace(file, text.as_bytes())
}
