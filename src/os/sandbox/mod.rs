//! The fence, which keeps a program and all that it starts from writing in some folders.

#[cfg(target_os = "linux")]
mod closed_folders;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(all(test, target_os = "linux"))]
mod tests;
#[cfg(not(target_os = "linux"))]
mod unsupported;
#[cfg(target_os = "linux")]
mod usual_folders;

use std::io;
use std::path::PathBuf;
use std::process::{Child, Command};

#[cfg(target_os = "linux")]
use linux as system;
#[cfg(not(target_os = "linux"))]
use unsupported as system;

pub use system::is_available;

/// Everything may be written but `closed`, and within that, `open`. Reading is never held back.
///
/// Nothing can be made, removed or renamed directly in a folder above a closed one.
pub struct Fence {
    /// Folders, which need not exist yet.
    pub closed: Vec<PathBuf>,
    /// Files and folders. One that does not exist when the program starts stays closed.
    pub open: Vec<PathBuf>,
}

impl Fence {
    /// Starts a program inside the fence, or fails. This process stays outside.
    pub(super) fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        system::spawn(self, command)
    }
}
