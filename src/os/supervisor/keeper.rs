//! The keeper: a process between the run and one job, which ends all that the job started.
//!
//! It is a process of its own so that it survives `kill -9` of the run, and so that every orphan that it adopts is
//! known to be this job's. The run holds a [`Keeper`], and the process runs [`serve`]. They talk through its streams:
//!
//! - Standard input brings one line of [`Instructions`]. Its end means "stop", whether the run closed it or died.
//! - Standard output takes one [`JobEnd`], when the last process of the job has gone.
//! - Standard error is the run's lock on its children, which is thus held until then.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::family::{Family, Mark};
use super::{Job, POLL, system};
use crate::os::git;
use crate::os::sandbox::{self, Fence};

/// The hidden command that calls [`serve`].
pub const COMMAND: &str = "keep-job";

/// A [`Job`], less the folder and the environment, which the keeper inherits. `OsString` need not be Unicode in JSON.
#[derive(Serialize, Deserialize)]
struct Instructions {
    program: OsString,
    arguments: Vec<OsString>,
    input: Option<OsString>,
    output: OsString,
    errors: OsString,
    fence: Option<FencePaths>,
    mark: Mark,
}

#[derive(Serialize, Deserialize)]
struct FencePaths {
    closed: Vec<OsString>,
    open: Vec<OsString>,
}

#[derive(Serialize, Deserialize)]
enum JobEnd {
    /// The job ended by itself, with this status in the system's own form.
    Exited(i32),
    Stopped,
    /// The job could not be started, for this reason.
    NotStarted(String),
}

/// The run's end of a keeper. Dropping it stops the job, and waits until it has gone.
pub(super) struct Keeper {
    process: Child,
    mark: Mark,
    /// Gets what the keeper printed, once it has ended.
    ending: Receiver<String>,
}

impl Keeper {
    pub fn start(job: &Job, children_lock: &File) -> io::Result<Self> {
        let instructions = Instructions::new(job)?;
        let line = serde_json::to_string(&instructions)? + "\n";

        let mut process = keeper_command(job.command)?
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(children_lock.try_clone()?)
            .spawn()?;
        let input = process.stdin.as_mut().expect("the input is piped");
        let output = process.stdout.take().expect("the output is piped");

        // A keeper that died before it read its instructions gives no outcome, which `finish` reports.
        input.write_all(line.as_bytes()).ok();

        let (sender, ending) = mpsc::channel();
        thread::spawn(move || sender.send(io::read_to_string(output).unwrap_or_default()));
        Ok(Self {
            process,
            mark: instructions.mark,
            ending,
        })
    }

    /// What the keeper printed, if it has ended within `limit`.
    pub fn wait(&self, limit: Duration) -> Option<String> {
        match self.ending.recv_timeout(limit) {
            Err(RecvTimeoutError::Timeout) => None,
            printed => Some(printed.unwrap_or_default()),
        }
    }

    /// Asks for the job to be stopped.
    pub fn stop(&mut self) {
        self.process.stdin = None;
    }

    /// How the job of a keeper that has ended went. `None` if it was stopped.
    pub fn finish(mut self, printed: &str) -> io::Result<Option<ExitStatus>> {
        let keeper_status = self.process.wait()?;

        match serde_json::from_str(printed) {
            Ok(JobEnd::Exited(raw)) => Ok(Some(system::status_from_raw(raw))),
            Ok(JobEnd::Stopped) => Ok(None),
            Ok(JobEnd::NotStarted(reason)) => Err(io::Error::other(reason)),
            Err(_) => {
                Family::without_keeper(&self.mark).end();
                let problem = format!("the process that watched over it died ({keeper_status})");
                Err(io::Error::other(problem))
            }
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.stop();
        self.process.wait().ok();
    }
}

/// The command that starts a keeper in a job's folder and environment.
fn keeper_command(job: &Command) -> io::Result<Command> {
    let mut keeper = Command::new(system::own_binary()?);
    keeper.arg(COMMAND);
    git::forget_inherited_repository(&mut keeper);

    if let Some(folder) = job.get_current_dir() {
        // Some programs believe `PWD` over their real folder, and would write to the checkout.
        keeper.env("PWD", path::absolute(folder)?);
        keeper.current_dir(folder);
    }
    for (name, value) in job.get_envs() {
        match value {
            Some(value) => keeper.env(name, value),
            None => keeper.env_remove(name),
        };
    }
    Ok(keeper)
}

impl Instructions {
    fn new(job: &Job) -> io::Result<Self> {
        let output = absolute(job.output)?;
        let errors = absolute(job.errors.unwrap_or(job.output))?;

        let mut fence = None;
        if let Some(Fence { closed, open }) = job.fence {
            let closed = all_absolute(closed)?;
            let mut open = all_absolute(open)?;
            // `>/dev/stderr` opens the file behind the stream anew.
            open.extend([output.clone(), errors.clone()]);
            fence = Some(FencePaths { closed, open });
        }

        Ok(Self {
            program: job.command.get_program().to_owned(),
            arguments: job.command.get_args().map(OsStr::to_owned).collect(),
            input: job.input.map(absolute).transpose()?,
            output,
            errors,
            fence,
            mark: Mark::new(),
        })
    }

    /// Starts the job, in a process group of its own.
    fn spawn(&self) -> io::Result<Child> {
        let input = match &self.input {
            Some(path) => File::open(path)?.into(),
            None => Stdio::null(),
        };

        let mut command = Command::new(&self.program);
        command
            .args(&self.arguments)
            .stdin(input)
            .stdout(File::options().append(true).open(&self.output)?)
            .stderr(File::options().append(true).open(&self.errors)?);
        self.mark.put_on(&mut command);
        system::lead_a_group(&mut command);

        let Some(paths) = &self.fence else {
            return command.spawn();
        };
        let fence = Fence {
            closed: paths.closed.iter().map(PathBuf::from).collect(),
            open: paths.open.iter().map(PathBuf::from).collect(),
        };
        sandbox::spawn(&fence, &mut command)
    }
}

/// A path that means the same in the keeper's folder.
fn absolute(path: &Path) -> io::Result<OsString> {
    Ok(path::absolute(path)?.into_os_string())
}

fn all_absolute(paths: &[PathBuf]) -> io::Result<Vec<OsString>> {
    paths.iter().map(|path| absolute(path)).collect()
}

/// The whole life of a keeper process.
pub fn serve() -> io::Result<()> {
    // With no terminal, a prompt for a password fails at once, and only the run hears Ctrl-C.
    system::leave_the_terminal();

    let must_stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        flag::register(signal, Arc::clone(&must_stop))?;
    }

    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let instructions: Instructions = serde_json::from_str(&line)?;

    let stop_at_end_of_input = Arc::clone(&must_stop);
    thread::spawn(move || {
        io::copy(&mut io::stdin(), &mut io::sink()).ok();
        stop_at_end_of_input.store(true, Ordering::SeqCst);
    });

    let outcome = keep(&instructions, &must_stop);
    let outcome = outcome.unwrap_or_else(|cause| JobEnd::NotStarted(cause.to_string()));

    // The run may have died, and then nobody is left to tell.
    serde_json::to_writer(io::stdout(), &outcome).ok();
    Ok(())
}

/// Runs the job until it ends or must stop, and then ends its family.
fn keep(instructions: &Instructions, must_stop: &AtomicBool) -> io::Result<JobEnd> {
    let adopts_orphans = system::adopt_orphans();
    let child = instructions.spawn()?;
    let leader = child.id();

    let (sender, exit) = mpsc::channel();
    let reaper = thread::spawn(move || system::reap(child, &sender));
    let family = Family::of_this_keeper(&instructions.mark, adopts_orphans.then_some(reaper));

    let outcome = loop {
        if let Ok(status) = exit.recv_timeout(POLL) {
            break JobEnd::Exited(system::raw_status(status));
        }
        if must_stop.load(Ordering::SeqCst) {
            family.interrupt(leader);
            break JobEnd::Stopped;
        }
    };

    family.end();
    Ok(outcome)
}
