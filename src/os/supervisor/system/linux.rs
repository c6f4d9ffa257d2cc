//! On Linux a keeper adopts the orphans of its job, so that none can be missed.

use std::ffi::OsStr;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, ExitStatus};
use std::sync::mpsc::Sender;

use procfs::process::all_processes;
use rustix::io::retry_on_intr;
use rustix::process::{Pid, WaitOptions, getpid, set_child_subreaper, wait};
use signal_hook::consts::SIGINT;

use super::Process;

/// This program, even if its file has been replaced since it started.
pub fn own_binary() -> io::Result<PathBuf> {
    Ok(PathBuf::from("/proc/self/exe"))
}

/// Makes this process the parent of every orphan below it, and says whether that worked.
pub fn adopt_orphans() -> bool {
    set_child_subreaper(Some(getpid())).is_ok()
}

/// Sends the status of a child when it exits, and returns when this process has no child left.
pub fn reap(child: Child, exit: &Sender<ExitStatus>) {
    while let Ok(Some((id, status))) = retry_on_intr(|| wait(WaitOptions::empty())) {
        if id == Pid::from_child(&child) {
            exit.send(ExitStatus::from_raw(status.as_raw())).ok();
        }
    }
}

/// Every process that has not ended. Those with `variable` set to `value` are marked.
pub fn processes(variable: &str, value: &str) -> Vec<Process> {
    let mut processes = Vec::new();

    // A process can end while it is being read, so an error only means that it is not there.
    for entry in all_processes().into_iter().flatten().flatten() {
        let Ok(stat) = entry.stat() else {
            continue;
        };
        // A process whose first thread has ended looks like a zombie while its other threads go on.
        if stat.state == 'Z' && stat.num_threads == 1 {
            continue;
        }

        let environment = entry.environ().unwrap_or_default();
        let found = environment.get(OsStr::new(variable));
        processes.push(Process {
            id: stat.pid.cast_unsigned(),
            parent: stat.ppid.cast_unsigned(),
            group: stat.pgrp.cast_unsigned(),
            is_marked: found.is_some_and(|found| found == value),
            ignores_interrupt: stat.sigignore & (1 << (SIGINT - 1)) != 0,
        });
    }
    processes
}
