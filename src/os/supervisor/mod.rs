//! Runs the programs of a headless run, so that nothing they start outlives them, even after `kill -9` of the run.
//!
//! Each [`Job`] runs under a [`keeper`], a second teamplan process that starts it, fences it and ends what it leaves.

mod family;
pub mod keeper;
mod system;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::ControlFlow;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use self::keeper::Keeper;
use self::system::Signal;
use super::sandbox::Fence;

/// How long a program has to act on a request to end.
const GRACE: Duration = Duration::from_secs(2);
/// How often a waiting thread looks for a signal or for output. A child's exit wakes it at once.
const POLL: Duration = Duration::from_millis(50);
/// The most output that a reader is handed at once.
const PIECE_BYTES: usize = 64 * 1024;

/// A program to run, and the bounds that it runs in.
pub struct Job<'a> {
    /// The program, its arguments, its folder and the changes to its environment. Nothing else of it is used.
    pub command: &'a Command,
    /// The file that is its standard input.
    pub input: Option<&'a Path>,
    /// The file to make for its standard output.
    pub output: &'a Path,
    /// The file to make for its standard error, which otherwise goes to `output`.
    pub errors: Option<&'a Path>,
    pub timeout: Option<Duration>,
    pub fence: Option<&'a Fence>,
}

/// Takes a job's standard output piece by piece, and says whether the job should go on.
pub type OutputReader<'a> = dyn FnMut(&[u8]) -> ControlFlow<()> + 'a;

pub struct Supervisor {
    /// Locked for as long as any child holds it open, so that the next run can wait for the last of them.
    children_lock: File,
    /// The signal that stopped the run, or 0.
    signal: Arc<AtomicUsize>,
}

impl Supervisor {
    /// From here on, Ctrl-C stops the children in place of ending this process.
    pub fn for_run(children_lock: File) -> io::Result<Self> {
        // A second Ctrl-C ends the run at once, and leaves the children to their keepers.
        let was_interrupted = Arc::new(AtomicBool::new(false));
        flag::register_conditional_default(SIGINT, Arc::clone(&was_interrupted))?;
        flag::register(SIGINT, was_interrupted)?;

        let signal = Arc::new(AtomicUsize::new(0));
        for number in [SIGINT, SIGTERM] {
            flag::register_usize(number, Arc::clone(&signal), number as usize)?;
        }

        Ok(Self {
            children_lock,
            signal,
        })
    }

    /// Ends every job, and starts no more.
    pub fn stop(&self) {
        self.signal.store(SIGTERM as usize, Ordering::SeqCst);
    }

    /// The signal that stopped the run, if one did.
    pub fn signal(&self) -> Option<u8> {
        let number = u8::try_from(self.signal.load(Ordering::SeqCst)).ok()?;
        (number != 0).then_some(number)
    }

    /// Runs a job until it has ended, with all that it started. `None` if the time ran out or the run was stopped.
    pub fn run(&self, job: &Job) -> io::Result<Option<ExitStatus>> {
        self.watch(job, &mut |_| ControlFlow::Continue(()))
    }

    /// As [`Supervisor::run`], with a reader that may stop the job, which also gives `None`.
    ///
    /// The reader gets all the output, even what the job prints while it is being stopped. It also gets an empty piece
    /// every [`POLL`], so that it can act on silence.
    pub fn watch(&self, job: &Job, reader: &mut OutputReader) -> io::Result<Option<ExitStatus>> {
        File::create(job.output)?;
        if let Some(errors) = job.errors {
            File::create(errors)?;
        }
        if self.signal().is_some() {
            return Ok(None);
        }

        let mut output = File::open(job.output)?;
        let mut keeper = Keeper::start(job, &self.children_lock)?;
        let started = Instant::now();
        loop {
            let printed = keeper.wait(POLL);
            let wish = read_new_output(&mut output, reader)?;
            if let Some(printed) = printed {
                return keeper.finish(&printed);
            }

            let is_late = job.timeout.is_some_and(|limit| started.elapsed() >= limit);
            if wish.is_break() || is_late || self.signal().is_some() {
                keeper.stop();
            }
        }
    }

    /// Sets a command apart, so that it is never stopped halfway and the next run waits for it.
    pub fn set_apart(&self, command: &mut Command) -> io::Result<()> {
        system::lead_a_group(command);
        command.stdin(self.children_lock.try_clone()?);
        Ok(())
    }
}

/// Hands a reader what has been added to a file, and then an empty piece.
fn read_new_output(file: &mut File, reader: &mut OutputReader) -> io::Result<ControlFlow<()>> {
    // The round ends at the present end of the file, or a job that prints without pause could never be stopped.
    let end = file.metadata()?.len();
    let unread = end.saturating_sub(file.stream_position()?);
    let mut new_output = file.take(unread);

    let mut buffer = vec![0; PIECE_BYTES];
    let mut wish = ControlFlow::Continue(());
    loop {
        let length = new_output.read(&mut buffer)?;
        if reader(&buffer[..length]).is_break() {
            wish = ControlFlow::Break(());
        }
        if length == 0 {
            return Ok(wish);
        }
    }
}

/// Runs a program outside a run, with no keeper. `None` if the time ran out, which ends its process group.
pub fn run_with_timeout(command: &mut Command, limit: Duration) -> io::Result<Option<ExitStatus>> {
    system::lead_a_group(command);
    let mut child = command.spawn()?;
    let leader = child.id();

    let (sender, exit) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait()));
    if let Ok(status) = exit.recv_timeout(limit) {
        return status.map(Some);
    }

    // The whole group gets its time, since the child may be only a wrapper.
    system::signal_group(leader, Signal::Terminate);
    wait_until(GRACE, || !system::group_exists(leader));
    system::signal_group(leader, Signal::Kill);
    Ok(None)
}

/// Waits for a condition that no event announces, but no longer than `limit`.
fn wait_until(limit: Duration, mut condition: impl FnMut() -> bool) {
    let started = Instant::now();

    // Most waits are over within a millisecond or two, so the pauses start short.
    let mut pause = Duration::from_millis(1);
    while !condition() && started.elapsed() < limit {
        thread::sleep(pause);
        pause = POLL.min(pause * 2);
    }
}
