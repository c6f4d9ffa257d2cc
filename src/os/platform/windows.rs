//! Files and paths on Windows.

use std::path::{Path, PathBuf};
use std::{env, io};

use winapi_util::{HandleRef, file};

use super::windows_path;

/// The absolute path of something that exists, with no link or `..` in it.
///
/// It has no `\\?\`, which git and Bash do not take. The standard library adds that again where a path is long.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    let verbatim = path.canonicalize()?;
    Ok(match verbatim.to_str() {
        Some(text) => windows_path::without_prefix(text).into(),
        None => verbatim,
    })
}

pub(super) fn place(folder: &Path, given: &Path) -> Result<PathBuf, &'static str> {
    let (Some(folder), Some(given)) = (folder.to_str(), given.to_str()) else {
        return Err("it is not Unicode");
    };
    windows_path::place(folder, given).map(PathBuf::from)
}

/// An absolute path without its short names, such as `PROGRA~1`, and with a mapped drive as what it stands for.
pub fn true_name(path: PathBuf) -> io::Result<PathBuf> {
    for existing in path.ancestors() {
        if let Ok(mut real) = canonical(existing) {
            real.extend(path.components().skip(existing.components().count()));
            return Ok(real);
        }
    }
    Err(io::Error::other("its drive or share cannot be reached"))
}

/// Windows has no mode for that.
pub fn make_executable(_path: &Path) -> io::Result<()> {
    Ok(())
}

pub fn is_executable(_file: &std::fs::Metadata) -> bool {
    false
}

/// A folder inherits its rights here, and those in a user's profile are theirs alone.
pub fn keep_to_owner(_folder: &Path) -> io::Result<()> {
    Ok(())
}

pub fn link(destination: &Path, name: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_file(destination, name)
}

/// Whether standard output was sent to a file, which no terminal or CI runner reads.
pub fn is_stdout_a_file() -> bool {
    file::typ(HandleRef::stdout()).is_ok_and(|kind| kind.is_disk())
}

/// Whether a terminal will now obey the escapes for colours. A console has to be asked, and Git Bash's is none.
pub fn enable_colours() -> bool {
    anstyle_query::windows::enable_ansi_colors() == Some(true) || env::var_os("TERM").is_some()
}
