//! Runs the plan's `setup` and `verify` for one try, or for the closing checks.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;

use super::RunContext;
use super::event::{EventKind, Step};
use super::state::{Check, file_name};
use super::workspace::environment;
use super::workspace::pool::Slot;
use crate::base::error::{Error, Result};
use crate::base::ids::TaskId;
use crate::base::text::backticked;
use crate::os::process;
use crate::os::sandbox::Fence;
use crate::os::supervisor::Job;

/// The name under `logs/` for the closing checks. No task's name starts with `+`.
const CLOSING: &str = "+closing";

pub struct Shell<'a> {
    run: &'a RunContext<'a>,
    task: Option<TaskId>,
    /// A folder for this try alone.
    pub logs: PathBuf,
    /// What the agent and the commands get beside the run's own environment.
    pub env: Vec<(String, OsString)>,
    temp_folder: TempDir,
}

impl<'a> Shell<'a> {
    /// `slot` is a number that nothing else which is running has.
    pub fn new(run: &'a RunContext<'a>, task: Option<TaskId>, slot: usize) -> Result<Self> {
        let team = run.team();
        let name = task.map_or(CLOSING.to_owned(), |task| file_name(&team.tasks[task].id));
        let logs = run.folder.new_logs(&name)?;

        let temp_folder = TempDir::with_prefix("teamplan-")
            .map_err(|cause| Error::new(format!("cannot make a temporary folder: {cause}")))?;
        let port = run.ports.take();
        let port = port.map_err(|cause| Error::new(format!("cannot find a free port: {cause}")))?;

        let mut shell = Self {
            run,
            task,
            logs,
            env: Vec::new(),
            temp_folder,
        };
        shell.set("TEAMPLAN_SLOT", slot.to_string());
        shell.set("TEAMPLAN_PORT", port.to_string());
        if run.is_private() {
            shell.set("TMPDIR", shell.temp_folder().to_owned());
        }
        if let Some(task) = task {
            shell.set(
                "TEAMPLAN_TEAMMATE",
                &team.teammates[team.owner_of(task)].name.value,
            );
            shell.set("TEAMPLAN_TASK", team.tasks[task].id.replace('\0', ""));
        }
        Ok(shell)
    }

    /// Points the variables that name the checkout's dependencies at those of a worktree.
    pub fn move_to(&mut self, worktree: &Slot) {
        self.env.extend(environment::for_worktree(
            &self.run.checkout,
            &worktree.folder,
        ));
    }

    fn set(&mut self, variable: &str, value: impl Into<OsString>) {
        self.env.push((variable.to_owned(), value.into()));
    }

    pub fn temp_folder(&self) -> &Path {
        self.temp_folder.path()
    }

    /// A workspace's fence, with the temporary folder open.
    pub fn widen(&self, fence: Option<Fence>) -> Option<Fence> {
        let mut fence = fence?;
        fence.open.push(self.temp_folder().to_owned());
        Some(fence)
    }

    pub fn emit(&self, kind: EventKind) {
        self.run.emit(self.task, kind);
    }

    /// It is not fenced, since it may set git up.
    pub fn setup(&self, command: &str, folder: &Path) -> Result<()> {
        self.emit(EventKind::Step { step: Step::Setup });

        let timeout = self.run.team().settings.timeout;
        match self.failure("setup", command, folder, timeout, None) {
            Some(failure) => Err(Error::new(failure)),
            None => Ok(()),
        }
    }

    pub fn verify(
        &self,
        command: &str,
        folder: &Path,
        timeout: Option<Duration>,
        fence: Option<Fence>,
    ) -> Check {
        let fence = self.widen(fence);
        Check {
            command: command.to_owned(),
            failure: self.failure("verify", command, folder, timeout, fence.as_ref()),
        }
    }

    /// Runs a command, which the plan has under `key`. A failure holds the end of its output.
    fn failure(
        &self,
        key: &str,
        text: &str,
        folder: &Path,
        timeout: Option<Duration>,
        fence: Option<&Fence>,
    ) -> Option<String> {
        let mut command = process::command(text, folder);
        command.envs(self.env.iter().cloned());
        let job = Job {
            command: &command,
            input: None,
            output: &self.new_log(key),
            errors: None,
            timeout,
            fence,
        };

        let fault = self
            .fault(&job)
            .unwrap_or_else(|cause| Some(format!("cannot be run: {cause}")))?;
        Some(format!(
            "the {key} command {} {}",
            backticked(text),
            fault.trim_end()
        ))
    }

    fn fault(&self, job: &Job<'_>) -> io::Result<Option<String>> {
        let status = self.run.supervisor.run(job)?;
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
