//! Windows has no signals or process groups, so a process is killed at once, with the tree of processes below it.

use std::os::windows::process::ExitStatusExt;
use std::process::{Command, ExitStatus};

use super::Signal;

pub fn lead_a_group(_command: &mut Command) {}

pub fn leave_the_terminal() {}

pub fn group_exists(_leader: u32) -> bool {
    false
}

pub fn signal_group(leader: u32, request: Signal) {
    signal(leader, request);
}

pub fn signal(id: u32, _signal: Signal) {
    let mut taskkill = Command::new("taskkill");
    taskkill.args(["/F", "/T", "/PID", &id.to_string()]);
    taskkill.output().ok();
}

pub fn raw_status(status: ExitStatus) -> i32 {
    status.code().expect("every status on Windows is a code")
}

pub fn status_from_raw(raw: i32) -> ExitStatus {
    ExitStatus::from_raw(raw.cast_unsigned())
}
