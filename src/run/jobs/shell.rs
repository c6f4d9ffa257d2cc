//! Runs the plan's `setup` and `verify`, and the project's hooks, for one job, with the variables of its task and its worktree.

use std::env;
use std::ffi::OsString;
use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tempfile::TempDir;

use super::{BranchJob, Context, TaskJob};
use crate::base::error::{Error, Result};
use crate::base::ids::TaskId;
use crate::base::text::backticked;
use crate::enforce::guard::completion;
use crate::os::sandbox::Fence;
use crate::os::supervisor::Job;
use crate::os::{files, process};
use crate::run::model::Work;
use crate::run::model::event::{EventKind, Step};
use crate::run::workspace::environment;
use crate::run::workspace::worktree::Worktree;
use crate::runtime::claude::preflight::config_to_close;

/// The time limit of `setup`, a hook and the plan's `verify`, in a plan with no `timeout`.
const DEFAULT_TIMEOUT: Duration = Duration::from_hours(1);

/// How a command has failed.
pub struct Failure {
    /// What happened, with the end of the output.
    pub text: String,
    /// `None` if the command was stopped.
    pub status: Option<ExitStatus>,
}

/// A command to run with `sh`.
pub struct Command<'a> {
    /// What its log is named after.
    pub key: &'a str,
    /// What a message calls it.
    pub name: &'a str,
    pub text: &'a str,
    pub folder: &'a Path,
    pub timeout: Duration,
    pub fence: Option<Fence>,
}

pub struct Shell<'a> {
    pub context: &'a Context<'a>,
    /// The task that events are about. A closing check has none, though it may have a task's variables.
    task: Option<TaskId>,
    pub logs: PathBuf,
    /// The folder that answers to the plan's root.
    pub root: PathBuf,
    /// What the agent and the commands get beside the run's own environment.
    pub env: Vec<(String, OsString)>,
    /// How long `setup`, a hook or the plan's `verify` may take.
    pub timeout: Duration,
    temp_folder: TempDir,
    is_cancelled: &'a AtomicBool,
}

impl<'a> Shell<'a> {
    pub fn of_task(job: &TaskJob<'a>, worktree: &Worktree<'_>) -> Result<Self> {
        let state = &job.repository.state;
        let logs = state.call_logs(&job.planned.id, job.assignment.log.max(1));

        let mut shell = Self::new(job.context, worktree, logs, job.is_cancelled)?;
        shell.task = Some(job.id);
        shell.name_task(job.id);
        Ok(shell)
    }

    /// The shell of a job that is no step of a task. Its logs go into a new folder under `logs/+KIND`, since no task's
    /// name starts with `+`.
    pub(super) fn of_run(job: &BranchJob<'a>, worktree: &Worktree<'_>, kind: &str) -> Result<Self> {
        let all_logs = job.context.repository.state.logs();
        let logs = files::new_numbered_folder(&all_logs.join(format!("+{kind}")))?;
        Self::new(job.context, worktree, logs, job.is_cancelled)
    }

    fn new(
        context: &'a Context<'a>,
        worktree: &Worktree<'_>,
        logs: PathBuf,
        is_cancelled: &'a AtomicBool,
    ) -> Result<Self> {
        files::make_folder(&logs)?;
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
            timeout: context.team().settings.timeout.unwrap_or(DEFAULT_TIMEOUT),
            temp_folder,
            is_cancelled,
        };
        shell.env.extend_from_slice(&context.env);
        if let Some(python) = context.python_for(worktree) {
            let changed = shell.env.iter().find(|(name, _)| name == "PATH");
            let path = changed
                .map(|(_, path)| path.clone())
                .or(env::var_os("PATH"));
            shell
                .env
                .extend(python.variables(&path.unwrap_or_default()));
        }

        shell.set("SCCACHE_SERVER_UDS", shell.temp_folder().join("sccache"));
        shell.set("TEAMPLAN_SLOT", worktree.slot.to_string());
        shell.set("TEAMPLAN_PORT", port.to_string());
        shell.set("TMPDIR", shell.temp_folder().to_owned());
        Ok(shell)
    }

    /// Adds the variables that name a task and its owner.
    pub fn name_task(&mut self, task: TaskId) {
        let team = self.context.team();
        self.set("TEAMPLAN_TEAMMATE", &team.owner(task).name.value);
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
        let mut fence = self.context.is_fenced.then(|| worktree.fence())?;
        fence.open.push(self.temp_folder().to_owned());
        let client = &self.context.preflight.installed;
        fence.closed.extend(config_to_close(client));
        Some(fence)
    }

    pub fn announce(&self, step: Step) {
        if self.task.is_some() {
            self.context.emit(self.task, EventKind::Step { step });
        }
    }

    /// `setup` is not fenced, since it may install tools. What it does to git is gone when it ends.
    pub fn setup(
        &self,
        text: &str,
        worktree: &Worktree<'_>,
        work: &Work,
    ) -> Result<Option<Failure>> {
        self.announce(Step::Setup);
        let config =
            environment::copy_of_global_config(&worktree.repository.git, self.temp_folder())?;
        let command = Command {
            key: "setup",
            name: &format!("the setup command {}", backticked(text)),
            text,
            folder: &self.root,
            timeout: self.timeout,
            fence: None,
        };

        let variable = [("GIT_CONFIG_GLOBAL", config.as_path())];
        worktree.with_private_git(&self.temp_folder().join("git"), work, || {
            self.run_with(&command, &variable)
        })
    }

    /// Runs the `verify` of a task, if it has one.
    pub fn verify_task(&self, task: TaskId, worktree: &Worktree<'_>) -> Result<Option<Failure>> {
        let (team, planned) = (self.context.team(), &self.context.team().tasks[task]);
        let command = planned.details.verify.as_ref();
        command.map_or(Ok(None), |command| {
            self.verify(command, worktree, completion::timeout(team, planned))
        })
    }

    pub fn verify(
        &self,
        text: &str,
        worktree: &Worktree<'_>,
        timeout: Duration,
    ) -> Result<Option<Failure>> {
        self.announce(Step::Verify);
        let failure = self.run(&Command {
            key: "verify",
            name: &format!("the verify command {}", backticked(text)),
            text,
            folder: &self.root,
            timeout,
            fence: self.fence(worktree),
        })?;
        worktree.absorb()?;
        Ok(failure)
    }

    /// Runs a command of the trial's own, which asks whether a program is there.
    pub fn search(&self, text: &str) -> Result<Option<Failure>> {
        self.run(&Command {
            key: "programs",
            name: "the search for programs",
            text,
            folder: &self.root,
            timeout: self.timeout,
            fence: None,
        })
    }

    /// An error means that the command could not be run at all.
    pub fn run(&self, command: &Command<'_>) -> Result<Option<Failure>> {
        self.run_with(command, &[])
    }

    fn run_with(
        &self,
        command: &Command<'_>,
        variables: &[(&str, &Path)],
    ) -> Result<Option<Failure>> {
        let cannot_run =
            |cause: io::Error| Error::new(format!("{} cannot be run: {cause}", command.name));
        let mut program = process::command(command.text, command.folder);
        program
            .envs(self.env.iter().cloned())
            .envs(variables.iter().copied());
        let job = Job {
            command: &program,
            input: None,
            output: &self.new_log(command.key),
            errors: None,
            timeout: Some(command.timeout),
            fence: command.fence.as_ref(),
        };

        let status = self.context.supervisor.watch(&job, &mut |_| {
            if self.is_cancelled.load(Ordering::SeqCst) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        let status = status.map_err(cannot_run)?;
        let Some(fault) = process::fault(status, job.timeout) else {
            return Ok(None);
        };

        let output = process::tail_of(job.output);
        let text = format!("{} {fault}\n{}", command.name, output.map_err(cannot_run)?);
        Ok(Some(Failure {
            text: self.context.secrets.mask(text.trim_end()),
            status,
        }))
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
