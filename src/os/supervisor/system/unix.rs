//! Signals and process groups. A group is known by the id of its leader, and a target that has ended is no error.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};

use rustix::process::{self, Pid};

use super::Signal;

/// Makes a command start a process group.
pub fn lead_a_group(command: &mut Command) {
    command.process_group(0);
}

/// Moves this process to a session that has no terminal.
pub fn leave_the_terminal() {
    process::setsid().ok();
}

pub fn group_exists(leader: u32) -> bool {
    pid(leader).is_some_and(|leader| process::test_kill_process_group(leader).is_ok())
}

pub fn signal_group(leader: u32, signal: Signal) {
    if let Some(leader) = pid(leader) {
        process::kill_process_group(leader, signal.into()).ok();
    }
}

pub fn signal(id: u32, signal: Signal) {
    if let Some(id) = pid(id) {
        process::kill_process(id, signal.into()).ok();
    }
}

pub fn raw_status(status: ExitStatus) -> i32 {
    status.into_raw()
}

pub fn status_from_raw(raw: i32) -> ExitStatus {
    ExitStatus::from_raw(raw)
}

fn pid(id: u32) -> Option<Pid> {
    Pid::from_raw(id.cast_signed())
}

impl From<Signal> for process::Signal {
    fn from(signal: Signal) -> Self {
        match signal {
            Signal::Interrupt => Self::INT,
            Signal::Terminate => Self::TERM,
            Signal::Kill => Self::KILL,
        }
    }
}
