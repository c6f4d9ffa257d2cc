//! What differs between Unix and Windows in files and paths. `unix` and `windows` hold the same functions.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;
// Only text goes in and out, so its tests run on every system.
#[cfg_attr(unix, allow(dead_code))]
mod windows_path;

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

#[cfg(unix)]
use unix as current;
#[cfg(windows)]
use windows as current;

pub use current::{
    canonical, enable_colours, is_executable, is_stdout_a_file, keep_to_owner, link,
    make_executable, true_name,
};

use crate::base::error::{Error, Result};

/// The absolute path that `given` names from an absolute folder. It fails if programs would disagree on that.
pub fn place(folder: &Path, given: &Path) -> Result<PathBuf> {
    let text = given.to_string_lossy();
    let placed = if text.contains('\0') {
        Err("it holds a NUL")
    } else if text.starts_with("~/") || text.starts_with(r"~\") {
        Err("some programs read `~` as the home folder, and others as a name")
    } else {
        current::place(folder, given)
    };
    placed.map_err(|cause| Error::file("place", given, cause))
}

/// A path with `/` between its names, as git, a shell and a plan all take it.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// Whether the file system of a checkout takes `a` and `A` for one name.
///
/// That is the default on macOS and Windows, but either can be set otherwise, and Linux can mount their disks.
pub fn ignores_case(checkout: &Path) -> bool {
    if checkout.join(".GIT").symlink_metadata().is_ok() {
        return true;
    }
    cfg!(any(windows, target_os = "macos")) && !checkout.join(".git").exists()
}
