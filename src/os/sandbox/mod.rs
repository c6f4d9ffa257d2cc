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

use std::path::PathBuf;

#[cfg(target_os = "linux")]
use linux as system;
#[cfg(not(target_os = "linux"))]
use unsupported as system;

pub use system::{is_available, spawn};

/// Everything may be written but `closed`, and within that, `open`. Reading is never held back.
///
/// Nothing can be made, removed or renamed directly in a folder above a closed one.
pub struct Fence {
    /// Folders, which need not exist yet. A file among them is closed only where it could not be replaced either.
    pub closed: Vec<PathBuf>,
    /// Files and folders. One that does not exist when the program starts stays closed.
    pub open: Vec<PathBuf>,
}
