//! The headless run: no lead, and one `claude -p` for each task.
//!
//! One thread, the [`Runner`], decides what starts, saves the state and moves the team's branch. Each try at a task is an
//! `Attempt` on a thread of its own, which sends back its outcome.

mod attempt;
mod closing;
pub mod fingerprint;
pub mod frozen;
pub mod preflight;
mod preview;
mod runner;
pub mod scheduler;
pub mod state;
pub mod workspace;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use self::preflight::Preflight;
use self::runner::Runner;
use self::state::{Lock, State};
use self::workspace::baseline::{Baseline, changed_paths, is_output};
use self::workspace::branch::Branch;
use crate::base::error::{Error, Result};
use crate::base::escape::printable_lines;
use crate::base::text::backticked;
use crate::check::ResolvedPlan;
use crate::os::files::working_directory;
use crate::os::process;
use crate::os::supervisor::{Job, Supervisor};
use crate::repo::Repo;

pub use closing::RunSummary;
pub use preview::preview;

/// What the user asks of a run.
pub struct Request<'a> {
    pub claude: &'a Path,
    /// The arguments for Claude Code.
    pub passed_on: &'a [OsString],
    pub jobs: usize,
    pub restart: bool,
    /// The script that started the run.
    pub script: Option<&'a Path>,
    /// Takes each line of progress.
    pub show: fn(&str),
}

/// What stays the same for a whole run, and all its threads share.
pub struct RunContext<'a> {
    launch: &'a Preflight,
    request: &'a Request<'a>,
    /// The top of the checkout that the run was started in.
    checkout: PathBuf,
    /// The client, by a name that holds in any folder.
    claude: PathBuf,
    branch: Option<Branch>,
    children: Supervisor,
    started: Instant,
}

/// Runs every task that is not done, as far as failures and the budget allow.
pub fn run(launch: &Preflight, request: &Request<'_>) -> Result<RunSummary> {
    if cfg!(not(unix)) {
        return Err(Error::new("a headless run needs Linux, macOS or WSL"));
    }
    let plan = &launch.checked.plan;
    let lock = Lock::take(&launch.state, &plan.team.name, || {
        (request.show)("waiting for the last run's children to end\n")
    })?;
    let mut state = request.state(launch)?;
    let children = lock.children_lock.try_clone().and_then(Supervisor::for_run);
    let is_on_path = request.claude.components().count() == 1;
    let site = RunContext {
        launch,
        request,
        checkout: checkout_of(plan),
        claude: if is_on_path {
            request.claude.to_owned()
        } else {
            working_directory()?.join(request.claude)
        },
        branch: Branch::of(&plan.team),
        children: children
            .map_err(|cause| Error::new(format!("cannot watch for Ctrl-C: {cause}")))?,
        started: Instant::now(),
    };
    site.prepare(&mut state)?;
    let mut runner = Runner::new(&site, state);
    runner.run_tasks()?;
    closing::close(runner)
}

impl Request<'_> {
    fn state(&self, launch: &Preflight) -> Result<State> {
        if self.restart {
            Ok(State::default())
        } else {
            State::load(&launch.state)
        }
    }

    /// The plan, the config and the script, from the top of the checkout. Until a task starts, they are the user's.
    fn own_files(&self, plan: &ResolvedPlan) -> BTreeSet<String> {
        let (checkout, default_config) = (
            checkout_of(plan),
            plan.project
                .repo
                .root()
                .join(crate::plan::config::FILE_NAME),
        );
        let files = [
            plan.source.path(),
            Some(plan.project.config_file.as_ref().unwrap_or(&default_config)),
            self.script,
        ];
        let from_top = |file: &Path| {
            Some(
                file.canonicalize()
                    .ok()?
                    .strip_prefix(&checkout)
                    .ok()?
                    .to_str()?
                    .to_owned(),
            )
        };
        let output = changed_paths(&checkout, None)
            .into_iter()
            .flatten()
            .filter(|path| is_output(&checkout.join(path)));
        files
            .into_iter()
            .flatten()
            .filter_map(from_top)
            .chain(output)
            .collect()
    }
}

fn checkout_of(plan: &ResolvedPlan) -> PathBuf {
    let root = plan.project.repo.root();
    Repo::checkout_above(root).unwrap_or(root).to_owned()
}

impl RunContext<'_> {
    fn plan(&self) -> &ResolvedPlan {
        &self.launch.checked.plan
    }

    /// Gets onto the team's branch, if it has one, and notes which changes are there before the team starts.
    fn prepare(&self, state: &mut State) -> Result<()> {
        let (checkout, own_files) = (&self.checkout, self.request.own_files(self.plan()));
        if let Some(branch) = &self.branch {
            branch.enter(
                &self.children,
                checkout,
                branch.entry(checkout, state, &own_files)?,
            )?;
            self.say(&format!("on the branch `{}`", branch.name));
        }
        let base = state
            .base
            .take()
            .filter(|base| workspace::commit::holds(checkout, base));
        state.base = base.or_else(|| crate::os::git::commit(checkout, "HEAD").ok());
        let mut there = changed_paths(checkout, state.base.as_deref())?;
        there.retain(|path| own_files.contains(path) || !state.is_the_teams(path));
        (state.baseline, state.changed) = (Baseline::of(checkout, there), None);
        state.save(&self.launch.state)
    }

    /// Runs the plan's `setup` or a `verify`, whichever `key` says. A failure holds the end of the output.
    fn run_command(
        &self,
        key: &str,
        command: &str,
        folder: &Path,
        timeout: Option<Duration>,
        logs: &Path,
    ) -> Result<()> {
        let log = logs.join(format!("{key}.txt"));
        let run = || {
            let status = self.children.run(&Job {
                command: &process::command(command, folder),
                input: None,
                output: &log,
                errors: None,
                timeout,
                fence: None,
            })?;
            let fault = process::fault(status, timeout);
            fault
                .map(|fault| {
                    Ok(format!(
                        "{fault}\n{}",
                        process::tail(&File::open(&log)?, process::TAIL_BYTES)?
                    ))
                })
                .transpose()
        };
        let fault =
            run().unwrap_or_else(|cause: std::io::Error| Some(format!("cannot be run: {cause}")));
        fault.map_or(Ok(()), |fault| {
            Err(Error::new(format!(
                "the {key} command {} {}",
                backticked(command),
                fault.trim_end()
            )))
        })
    }

    /// A new, numbered folder under `logs/NAME`, so that no log is ever overwritten.
    fn new_logs(&self, name: &str) -> Result<PathBuf> {
        let parent = self.launch.state.join("logs").join(name);
        let mut folders = (1..).map(|serial: usize| parent.join(serial.to_string()));
        let folder = folders
            .find(|folder| !folder.exists())
            .expect("some number is free");
        fs::create_dir_all(&folder).map_err(|cause| Error::file("make", &folder, cause))?;
        Ok(folder)
    }

    /// Shows progress, after the time since the start. Later lines are indented.
    fn say(&self, text: &str) {
        let seconds = self.started.elapsed().as_secs();
        let text = printable_lines(&text.replace("\r\n", "\n")).replace('\n', "\n          ");
        (self.request.show)(&format!(
            "[{:02}:{:02}] {text}\n",
            seconds / 60,
            seconds % 60
        ));
    }

    /// A path as someone at the top of the checkout would type it.
    fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.checkout)
            .unwrap_or(path)
            .display()
            .to_string()
    }
}
