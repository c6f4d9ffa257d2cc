//! Runs the plan's `setup` and `verify` for one job, with the variables of its task and its worktree.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tempfile::TempDir;

use super::{Context, TaskJob};
use crate::base::error::{Error, Result};
use crate::base::ids::TaskId;
use crate::base::text::backticked;
use crate::os::process;
use crate::os::sandbox::Fence;
use crate::os::supervisor::Job;
use crate::run::model::event::{EventKind, Step};
use crate::run::workspace::environment;
use crate::run::workspace::worktree::Worktree;

pub struct Shell<'a> {
    pub context: &'a Context<'a>,
    /// The task that events are about. A closing check has none, though it may have a task's variables.
    task: Option<TaskId>,
    pub logs: PathBuf,
    /// The folder that answers to the plan's root.
    pub root: PathBuf,
    /// What the agent and the commands get beside the run's own environment.
    pub env: Vec<(String, OsString)>,
    temp_folder: TempDir,
    is_cancelled: &'a AtomicBool,
}

impl<'a> Shell<'a> {
    pub fn of_task(job: &TaskJob<'a>, worktree: &Worktree<'_>) -> Result<Self> {
        let state = &job.context.repository.state;
        let logs = state.call_logs(&job.planned.id, job.assignment.log.max(1));

        let mut shell = Self::new(job.context, worktree, logs, job.is_cancelled)?;
        shell.task = Some(job.id);
        shell.name_task(job.id);
        Ok(shell)
    }

    pub fn new(
        context: &'a Context<'a>,
        worktree: &Worktree<'_>,
        logs: PathBuf,
        is_cancelled: &'a AtomicBool,
    ) -> Result<Self> {
        fs::create_dir_all(&logs).map_err(|cause| Error::file("make", &logs, cause))?;
        let temp_folder = TempDir::with_prefix("teamplan-")
            .map_err(|cause| Error::new(format!("cannot make a temporary folder: {cause}")))?;
        let port = context.ports.of(worktree.slot.0);
        let port = port.map_err(|cause| Error::new(format!("cannot find a free port: {cause}")))?;

        let mut shell = Self {
            context,
            task: None,
            logs,
            root: context.root_in(worktree),
            env: environment::for_worktree(&context.repository.checkout, worktree.path()),
            temp_folder,
            is_cancelled,
        };
        shell.set("TEAMPLAN_SLOT", worktree.slot.to_string());
        shell.set("TEAMPLAN_PORT", port.to_string());
        shell.set("TMPDIR", shell.temp_folder().to_owned());
        Ok(shell)
    }

    /// Adds the variables that name a task and its owner.
    pub fn name_task(&mut self, task: TaskId) {
        let team = self.context.team();
        self.set(
            "TEAMPLAN_TEAMMATE",
            &team.teammates[team.owner_of(task)].name.value,
        );
        self.set("TEAMPLAN_TASK", team.tasks[task].id.replace('\0', ""));
    }

    fn set(&mut self, variable: &str, value: impl Into<OsString>) {
        self.env.push((variable.to_owned(), value.into()));
    }

    pub fn temp_folder(&self) -> &Path {
        self.temp_folder.path()
    }

    /// A worktree's fence, with the temporary folder open.
    pub fn fence(&self, worktree: &Worktree<'_>) -> Option<Fence> {
        let mut fence = self.context.fence(worktree)?;
        fence.open.push(self.temp_folder().to_owned());
        Some(fence)
    }

    pub fn announce(&self, step: Step) {
        if self.task.is_some() {
            self.context.emit(self.task, EventKind::Step { step });
        }
    }

    /// Returns the failure, if there is one. `setup` is not fenced, since it may set git up.
    pub fn setup(&self, command: &str) -> Result<Option<String>> {
        self.announce(Step::Setup);
        self.failure("setup", command, self.context.team().settings.timeout, None)
    }

    /// Returns the failure, if there is one.
    pub fn verify(
        &self,
        command: &str,
        worktree: &Worktree<'_>,
        timeout: Option<Duration>,
    ) -> Result<Option<String>> {
        self.announce(Step::Verify);
        let failure = self.failure("verify", command, timeout, self.fence(worktree).as_ref())?;
        worktree.absorb()?;
        Ok(failure)
    }

    /// Runs a command, which the plan has under `key`. A failure holds the end of its output, and an error means that the
    /// command could not be run at all.
    fn failure(
        &self,
        key: &str,
        text: &str,
        timeout: Option<Duration>,
        fence: Option<&Fence>,
    ) -> Result<Option<String>> {
        let mut command = process::command(text, &self.root);
        command.envs(self.env.iter().cloned());
        let job = Job {
            command: &command,
            input: None,
            output: &self.new_log(key),
            errors: None,
            timeout,
            fence,
        };

        let name = format!("the {key} command {}", backticked(text));
        let fault = self
            .fault(&job)
            .map_err(|cause| Error::new(format!("{name} cannot be run: {cause}")))?;
        Ok(fault.map(|fault| format!("{name} {}", fault.trim_end())))
    }

    fn fault(&self, job: &Job<'_>) -> io::Result<Option<String>> {
        let status = self.context.supervisor.watch(job, &mut |_| {
            if self.is_cancelled.load(Ordering::SeqCst) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        let Some(fault) = process::fault(status, job.timeout) else {
            return Ok(None);
        };

        let output = process::tail(&File::open(job.output)?, process::TAIL_BYTES)?;
        Ok(Some(format!("{fault}\n{output}")))
    }

    /// `KEY.txt`, then `KEY.2.txt` and so on.
    fn new_log(&self, key: &str) -> PathBuf {
        let mut log = self.logs.join(format!("{key}.txt"));
        let mut serial = 1;
        while log.exists() {
            serial += 1;
            log = self.logs.join(format!("{key}.{serial}.txt"));
        }
        log
    }
}
