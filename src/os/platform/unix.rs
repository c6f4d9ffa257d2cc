//! Files and paths on Linux and macOS.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use same_file::Handle;

use super::windows_path;

/// The absolute path of something that exists, with no link or `..` in it.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

pub(super) fn place(folder: &Path, given: &Path) -> Result<PathBuf, &'static str> {
    // This is what a program on Windows hands to a teamplan in WSL.
    if windows_path::is_absolute(&given.to_string_lossy()) {
        return Err("it is a Windows path, and this teamplan is not a Windows program");
    }
    Ok(folder.join(given))
}

/// An absolute path whose links have been followed has no other form here.
pub fn true_name(path: PathBuf) -> io::Result<PathBuf> {
    Ok(path)
}

/// Lets whoever may read a file run it.
pub fn make_executable(path: &Path) -> io::Result<()> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Ok(());
    }

    let mode = metadata.permissions().mode();
    let read_bits = mode & 0o444;
    let execute_bits = read_bits >> 2;
    fs::set_permissions(path, fs::Permissions::from_mode(mode | execute_bits))
}

pub fn is_executable(file: &fs::Metadata) -> bool {
    file.permissions().mode() & 0o100 != 0
}

/// Gives a folder's owner every right to it, and others none.
pub fn keep_to_owner(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, fs::Permissions::from_mode(0o700))
}

pub fn link(destination: &Path, name: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(destination, name)
}

/// Whether standard output was sent to a file, which no terminal or CI runner reads.
pub fn is_stdout_a_file() -> bool {
    let metadata = Handle::stdout().and_then(|stdout| stdout.as_file().metadata());
    metadata.is_ok_and(|metadata| metadata.is_file())
}

/// Whether a terminal will now obey the escapes for colours.
pub fn enable_colours() -> bool {
    true
}
