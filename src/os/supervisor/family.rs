//! Finds and ends every process that a job started, whatever group or session it has moved to.

use std::collections::HashSet;
use std::process::{self, Command};
use std::thread::JoinHandle;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::system::{self, Process, Signal};
use super::{GRACE, wait_until};

/// The variable that holds a job's [`Mark`].
const MARK_VARIABLE: &str = "TEAMPLAN_JOB";
/// How long a keeper gives its reaper to find that the job left nothing, before it searches.
const REAPER_PATIENCE: Duration = Duration::from_millis(3);
/// How long SIGTERM has to work.
const TERMINATE_GRACE: Duration = Duration::from_secs(1);
/// When to give up on a process that SIGKILL does not end: another user's, or one that is stuck on a device.
const KILL_LIMIT: Duration = Duration::from_secs(5);

/// A value in a job's environment that no other job has. It gives away an orphan that the keeper did not adopt.
#[derive(Serialize, Deserialize)]
pub struct Mark(String);

impl Mark {
    pub fn new() -> Self {
        Self(format!("{}-{:016x}", process::id(), fastrand::u64(..)))
    }

    pub fn put_on(&self, command: &mut Command) {
        command.env(MARK_VARIABLE, &self.0);
    }
}

/// The processes of a job: those below its keeper, and those that bear its mark or are below one that does.
pub struct Family<'a> {
    mark: &'a Mark,
    keeper: Option<u32>,
    /// Where the keeper adopts orphans, the thread that reaps them. Its end proves that the family has gone.
    reaper: Option<JoinHandle<()>>,
}

impl<'a> Family<'a> {
    pub fn of_this_keeper(mark: &'a Mark, reaper: Option<JoinHandle<()>>) -> Self {
        Self {
            mark,
            keeper: Some(process::id()),
            reaper,
        }
    }

    /// What can still be found of a job whose keeper was killed.
    pub fn without_keeper(mark: &'a Mark) -> Self {
        Self {
            mark,
            keeper: None,
            reaper: None,
        }
    }

    /// Does to a process group what Ctrl-C would, and gives it time. A client reports its cost on this signal alone.
    pub fn interrupt(&self, leader: u32) {
        system::signal_group(leader, Signal::Interrupt);

        // The whole group gets its time, since the leader may be only a wrapper.
        wait_until(GRACE, || {
            let mut members = self.members().into_iter();
            !members.any(|member| member.group == leader && !member.ignores_interrupt)
        });
    }

    /// Asks every member to end, and kills those that do not.
    pub fn end(&self) {
        wait_until(REAPER_PATIENCE, || self.has_gone());
        if self.has_gone() {
            return;
        }

        self.signal(Signal::Terminate);
        wait_until(TERMINATE_GRACE, || self.has_gone());

        // A member can start another between the search and the signal, so this goes round until none is left.
        wait_until(KILL_LIMIT, || {
            self.signal(Signal::Kill);
            self.has_gone()
        });
    }

    fn has_gone(&self) -> bool {
        match &self.reaper {
            Some(reaper) => reaper.is_finished(),
            None => self.members().is_empty(),
        }
    }

    fn signal(&self, signal: Signal) {
        // Parents go first. A shell whose command was ended before it would go on to its next command.
        let mut members = self.members();
        let ids: HashSet<u32> = members.iter().map(|member| member.id).collect();
        members.sort_by_key(|member| (ids.contains(&member.parent), member.id));

        for member in members {
            system::signal(member.id, signal);
        }
    }

    /// The living members.
    fn members(&self) -> Vec<Process> {
        let mut others = system::processes(MARK_VARIABLE, &self.mark.0);
        let mut parents: HashSet<u32> = self.keeper.into_iter().collect();

        let mut members = Vec::new();
        loop {
            let generation: Vec<Process> = others
                .extract_if(.., |other| {
                    other.is_marked || parents.contains(&other.parent)
                })
                .collect();
            if generation.is_empty() {
                return members;
            }

            parents.extend(generation.iter().map(|member| member.id));
            members.extend(generation);
        }
    }
}
