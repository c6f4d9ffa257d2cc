//! Peak resident memory of one process.
//!
//! The kernel's figure for a child starts at the size of its parent, and the benchmark has held large plans. So a fresh
//! copy of this program is the parent. Its own size, about 2 MB, is the least that can be reported.

use std::process::{Command, Stdio};

use nix::sys::resource::{UsageWho, getrusage};

/// Makes this program run the rest of its arguments and print their peak in bytes.
pub const FLAG: &str = "--peak-memory-of";

const BYTES_PER_UNIT: nix::libc::c_long = if cfg!(target_os = "macos") { 1 } else { 1024 };

pub fn run_and_report(command: &[String]) {
    let status = Command::new(&command[0])
        .args(&command[1..])
        .stdout(Stdio::null())
        .status()
        .unwrap();
    println!(
        "{}",
        getrusage(UsageWho::RUSAGE_CHILDREN).unwrap().max_rss() * BYTES_PER_UNIT
    );

    assert!(status.code().is_some(), "{command:?} ended with {status}");
}
