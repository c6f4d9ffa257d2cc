//! What one process uses up, with all its children.
//!
//! The kernel's figure for a child's memory starts at the size of its parent, and the benchmark has held large plans. So a
//! fresh copy of this program is the parent. Its own size, about 2 MB, is the least that can be reported.

use std::fs;
use std::io::{self, Write};
use std::process::{self, Command};
use std::time::{Duration, Instant};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde::{Deserialize, Serialize};

/// Makes this program run the rest of its arguments, and print their [`Usage`] after their own output.
pub const FLAG: &str = "--usage-of";

const BYTES_PER_UNIT: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Usage {
    pub time: Duration,
    pub peak_bytes: u64,
    /// In user and in system mode.
    pub cpu: Duration,
    /// To files and to pipes. Only Linux counts them.
    pub bytes_written: Option<u64>,
}

pub fn run_and_report(command: &[String]) -> ! {
    let start = Instant::now();
    let status = Command::new(&command[0])
        .args(&command[1..])
        .status()
        .unwrap();
    let time = start.elapsed();

    let children = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap();
    let cpu = children.user_time() + children.system_time();
    let usage = Usage {
        time,
        peak_bytes: children.max_rss() as u64 * BYTES_PER_UNIT,
        cpu: Duration::from_micros(cpu.num_microseconds() as u64),
        bytes_written: bytes_written(),
    };

    print!("\n{}", serde_json::to_string(&usage).unwrap());
    io::stdout().flush().unwrap();
    process::exit(
        status
            .code()
            .unwrap_or_else(|| panic!("{command:?} ended with {status}")),
    )
}

/// The count of this process, which holds those of the children that it has waited for.
pub fn bytes_written() -> Option<u64> {
    let counts = fs::read_to_string("/proc/self/io").ok()?;
    let count = counts
        .lines()
        .find_map(|line| line.strip_prefix("wchar: "))?;
    count.parse().ok()
}
