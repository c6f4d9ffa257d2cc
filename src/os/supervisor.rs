//! Runs child programs: with a time limit and, in a headless run, so that none outlives the run, even after `kill -9`.

use std::fs::File;
use std::io;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// The script of the watchdog, which leads a child's process group and ends it when the run dies.
///
/// Its input is a pipe that only the run holds, so `read` returns at that moment.
const WATCHDOG: &str = "trap '' TERM; read -r _; kill -s TERM 0; sleep 2; kill -s KILL 0";
/// How long a child has to end its own children.
const GRACE: Duration = Duration::from_secs(2);
/// How often a waiting thread looks for a signal. A child's exit wakes it at once.
const POLL: Duration = Duration::from_millis(50);

/// The default supervisor only keeps time limits. [`Supervisor::for_run`] also ties each child's life to the run's.
#[derive(Default)]
pub struct Supervisor {
    /// Locked for as long as any child holds it open, so that the next run can wait for the last of them.
    children_lock: Option<File>,
    /// The signal that stopped the run, or 0.
    signal: Arc<AtomicUsize>,
}

impl Supervisor {
    /// From here on, Ctrl-C stops the children in place of ending this process.
    pub fn for_run(children_lock: File) -> io::Result<Self> {
        // A second Ctrl-C ends the run at once, and leaves the children to their watchdogs.
        let was_interrupted = Arc::new(AtomicBool::new(false));
        flag::register_conditional_default(SIGINT, Arc::clone(&was_interrupted))?;
        flag::register(SIGINT, was_interrupted)?;

        let signal = Arc::new(AtomicUsize::new(0));
        for number in [SIGINT, SIGTERM] {
            flag::register_usize(number, Arc::clone(&signal), number as usize)?;
        }

        Ok(Self {
            children_lock: Some(children_lock),
            signal,
        })
    }

    /// Ends every child, and starts no more.
    pub fn stop(&self) {
        self.signal.store(SIGTERM as usize, Ordering::SeqCst);
    }

    /// The signal that stopped the run, if one did.
    pub fn signal(&self) -> Option<u8> {
        let number = u8::try_from(self.signal.load(Ordering::SeqCst)).ok()?;
        (number != 0).then_some(number)
    }

    /// Runs a command in a process group of its own. `None` if the time ran out or the run was stopped.
    ///
    /// In a run, whatever the command left behind in that group is ended with it.
    pub fn run(
        &self,
        command: &mut Command,
        timeout: Option<Duration>,
    ) -> io::Result<Option<ExitStatus>> {
        if self.signal().is_some() {
            return Ok(None);
        }
        let Some(children_lock) = &self.children_lock else {
            let child = group::join(command, group::NEW).spawn()?;
            return self.watch(child, None, timeout);
        };

        let mut watchdog = start_watchdog(children_lock)?;
        let status = group::join(command, watchdog.id())
            .spawn()
            .and_then(|child| self.watch(child, Some(&mut watchdog), timeout));

        if watchdog.try_wait()?.is_none() {
            group::kill(watchdog.id());
            watchdog.wait()?;
        }
        status
    }

    /// Sets a command apart, so that it is never stopped halfway and the next run waits for it.
    pub fn run_uninterrupted(&self, command: &mut Command) -> io::Result<()> {
        group::join(command, group::NEW);
        if let Some(children_lock) = &self.children_lock {
            command.stdin(children_lock.try_clone()?);
        }
        Ok(())
    }

    /// Waits for a child, and ends it if the time runs out or the run is stopped first.
    fn watch(
        &self,
        mut child: Child,
        watchdog: Option<&mut Child>,
        timeout: Option<Duration>,
    ) -> io::Result<Option<ExitStatus>> {
        // The child counts as a leader too, since some programs, such as `timeout`, start a group of their own.
        let mut leaders = vec![child.id()];
        leaders.extend(watchdog.as_deref().map(Child::id));

        let started = Instant::now();
        let (sender, exit) = mpsc::channel();
        thread::spawn(move || sender.send(child.wait()));
        while self.signal().is_none() && timeout.is_none_or(|limit| started.elapsed() < limit) {
            if let Ok(status) = exit.recv_timeout(POLL) {
                return status.map(Some);
            }
        }

        end_groups(&leaders, watchdog)?;
        Ok(None)
    }
}

fn start_watchdog(children_lock: &File) -> io::Result<Child> {
    let mut watchdog = Command::new("sh");
    watchdog
        .args(["-c", WATCHDOG])
        .stdin(Stdio::piped())
        .stdout(children_lock.try_clone()?)
        .stderr(Stdio::null());
    group::join(&mut watchdog, group::NEW).spawn()
}

/// Asks process groups to end, and kills what is left after [`GRACE`].
fn end_groups(leaders: &[u32], watchdog: Option<&mut Child>) -> io::Result<()> {
    for &leader in leaders {
        group::terminate(leader);
    }

    // The watchdog ignores the request, and would make its group last the whole grace.
    if let Some(watchdog) = watchdog {
        watchdog.kill()?;
        watchdog.wait()?;
    }

    // The whole group gets its time, since the child may be only a wrapper.
    let asked = Instant::now();
    while asked.elapsed() < GRACE && leaders.iter().copied().any(group::exists) {
        thread::sleep(POLL);
    }

    for &leader in leaders {
        group::kill(leader);
    }
    Ok(())
}

/// Process groups, each known by the id of its leader.
#[cfg(unix)]
mod group {
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

    /// In place of a leader, starts a new group.
    pub const NEW: u32 = 0;

    pub fn join(command: &mut Command, leader: u32) -> &mut Command {
        command.process_group(leader.cast_signed())
    }

    pub fn exists(leader: u32) -> bool {
        Pid::from_raw(leader.cast_signed())
            .is_some_and(|leader| test_kill_process_group(leader).is_ok())
    }

    pub fn terminate(leader: u32) {
        send(leader, Signal::TERM);
    }

    pub fn kill(leader: u32) {
        send(leader, Signal::KILL);
    }

    /// A group that has ended already is no error.
    fn send(leader: u32, signal: Signal) {
        if let Some(leader) = Pid::from_raw(leader.cast_signed()) {
            kill_process_group(leader, signal).ok();
        }
    }
}

/// Windows has no process groups, so a child is ended with the tree of processes below it.
#[cfg(not(unix))]
mod group {
    use std::process::Command;

    pub const NEW: u32 = 0;

    pub fn join(command: &mut Command, _leader: u32) -> &mut Command {
        command
    }

    pub fn exists(_leader: u32) -> bool {
        false
    }

    pub fn terminate(_leader: u32) {}

    pub fn kill(leader: u32) {
        let mut taskkill = Command::new("taskkill");
        taskkill.args(["/F", "/T", "/PID", &leader.to_string()]);
        taskkill.output().ok();
    }
}
