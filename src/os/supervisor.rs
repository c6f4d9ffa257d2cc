//! Runs the programs of a run so that none outlives it, even after `kill -9`.

use std::fs::File;
use std::io;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// Leads a child's process group. Its input is a pipe that only the run holds, so `read` returns when the run dies.
const WATCHDOG: &str = "trap '' TERM; read -r _; kill -s TERM 0; sleep 2; kill -s KILL 0";
/// How long a child has to end its own children.
const GRACE: Duration = Duration::from_secs(2);
/// How often a waiting thread looks for a signal. A child's exit wakes it at once.
const POLL: Duration = Duration::from_millis(50);

pub struct Supervisor {
    /// Locked for as long as any child holds it open, so that the next run can wait for the last of them.
    children_lock: File,
    /// The signal that stopped the run, or 0.
    signal: Arc<AtomicUsize>,
}

impl Supervisor {
    /// From here on, Ctrl-C stops the children in place of ending this process.
    pub fn new(children_lock: File) -> io::Result<Self> {
        let (signal, is_repeated) = (Arc::<AtomicUsize>::default(), Arc::default());
        // A second Ctrl-C ends the run at once, and leaves the children to their keepers.
        flag::register_conditional_default(SIGINT, Arc::clone(&is_repeated))?;
        flag::register(SIGINT, is_repeated)?;
        for number in [SIGINT, SIGTERM] {
            flag::register_usize(number, Arc::clone(&signal), number as usize)?;
        }
        Ok(Self {
            children_lock,
            signal,
        })
    }

    pub fn stop(&self) {
        self.signal.store(SIGTERM as usize, Ordering::SeqCst);
    }

    /// The signal that stopped the run, if one did.
    pub fn signal(&self) -> Option<u8> {
        u8::try_from(self.signal.load(Ordering::SeqCst))
            .ok()
            .filter(|&number| number != 0)
    }

    /// Runs a command, then ends whatever it left behind. `None` if the time ran out or the run was stopped.
    pub fn run(
        &self,
        command: &mut Command,
        timeout: Option<Duration>,
    ) -> io::Result<Option<ExitStatus>> {
        if self.signal().is_some() {
            return Ok(None);
        }
        let mut keeper = Command::new("sh");
        keeper
            .args(["-c", WATCHDOG])
            .stdin(Stdio::piped())
            .stdout(self.children_lock.try_clone()?)
            .stderr(Stdio::null());
        let mut keeper = group::join(&mut keeper, 0).spawn()?;
        let status = group::join(command, keeper.id())
            .spawn()
            .and_then(|child| self.watch(child, &mut keeper, timeout));
        if keeper.try_wait()?.is_none() {
            group::end(keeper.id(), true);
            keeper.wait()?;
        }
        status
    }

    /// Sets a command apart, so that it is never stopped halfway and the next run waits for it.
    pub fn run_uninterrupted(&self, command: &mut Command) -> io::Result<()> {
        group::join(command, 0).stdin(self.children_lock.try_clone()?);
        Ok(())
    }

    fn watch(
        &self,
        mut child: Child,
        keeper: &mut Child,
        timeout: Option<Duration>,
    ) -> io::Result<Option<ExitStatus>> {
        // Some programs, such as `timeout`, start a group of their own.
        let groups = [keeper.id(), child.id()];
        let (started, (sender, exit)) = (Instant::now(), mpsc::channel());
        thread::spawn(move || sender.send(child.wait()));
        while self.signal().is_none() && timeout.is_none_or(|timeout| started.elapsed() < timeout) {
            if let Ok(status) = exit.recv_timeout(POLL) {
                return status.map(Some);
            }
        }
        groups.iter().for_each(|&leader| group::end(leader, false));
        // The whole group gets its time, since the child may be only a wrapper. The keeper would outstay it.
        keeper.kill()?;
        keeper.wait()?;
        let asked = Instant::now();
        while asked.elapsed() < GRACE && groups.into_iter().any(group::exists) {
            thread::sleep(POLL);
        }
        groups.iter().for_each(|&leader| group::end(leader, true));
        Ok(None)
    }
}

#[cfg(unix)]
mod group {
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

    /// A `leader` of 0 starts a new group.
    pub fn join(command: &mut Command, leader: u32) -> &mut Command {
        command.process_group(leader.cast_signed())
    }

    pub fn exists(leader: u32) -> bool {
        Pid::from_raw(leader.cast_signed())
            .is_some_and(|leader| test_kill_process_group(leader).is_ok())
    }

    pub fn end(leader: u32, by_force: bool) {
        let signal = if by_force { Signal::KILL } else { Signal::TERM };
        Pid::from_raw(leader.cast_signed()).map(|leader| kill_process_group(leader, signal));
    }
}

/// `teamplan run` refuses to start without process groups. This only lets the rest of the crate build.
#[cfg(not(unix))]
mod group {
    use std::process::Command;

    pub fn join(command: &mut Command, _leader: u32) -> &mut Command {
        command
    }

    pub fn exists(_leader: u32) -> bool {
        false
    }

    pub fn end(_leader: u32, _by_force: bool) {}
}
