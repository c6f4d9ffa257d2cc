//! `teamplan run`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::emit::is_size_agreed;
use super::progress::Progress;
use super::script_args::ScriptArgs;
use super::{Exit, TextOrJson, output};
use crate::author::runnable;
use crate::base::error::Result;
use crate::check::project::Options;
use crate::plan::enums::Workspace;
use crate::plan::runtimes::RuntimeId;
use crate::plan::target::Format;
use crate::run::{self, Redo, Request};
use crate::watch::closing;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    script_args: ScriptArgs,
    /// Run at most this many tasks at once [default: one for each teammate]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Forget which tasks are done, and what they cost
    #[arg(long)]
    restart: bool,
    /// Do this task again, and then what builds on it
    #[arg(long, value_name = "TASK", conflicts_with = "restart")]
    redo: Option<String>,
    /// Tell the task of `--redo` this
    #[arg(
        long,
        value_name = "TEXT",
        requires = "redo",
        allow_hyphen_values = true
    )]
    note: Option<String>,
    /// Take this task as it stands, with its changes to old tests or its new text; may be repeated
    #[arg(long, value_name = "TASK", conflicts_with = "restart")]
    accept: Vec<String>,
    /// Leave out the project's commit hooks
    #[arg(long)]
    no_hooks: bool,
    /// Sleep until a rate limit or a spent quota lifts, in place of stopping
    #[arg(long)]
    wait: bool,
    /// Where the result goes, in place of the plan's `workspace`
    #[arg(long, value_enum, value_name = "KIND")]
    workspace: Option<WorkspaceKind>,
    /// Let agents write outside their worktrees
    #[arg(long)]
    no_fence: bool,
    /// The agent program for teammates that name none, in place of the plan's `runtime`
    #[arg(long, value_name = "NAME")]
    runtime: Option<RuntimeId>,
    /// How to show progress; `teamplan schema events` describes the lines of JSON
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
    /// Agree to a team of 5 or more without being asked
    #[arg(long)]
    confirm_size: bool,
    /// The script that starts this run, which need not be committed
    #[arg(long, value_name = "FILE", hide = true)]
    script: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum WorkspaceKind {
    /// Onto the team's branch
    Private,
    /// Also into this checkout, uncommitted, once the whole run has passed
    Shared,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let script_args = &arguments.script_args;
    let options = Options {
        workspace: arguments.workspace.map(Workspace::from),
        runtime: arguments.runtime,
        ..options.for_format(Format::Headless)
    };
    let Some(preflight) = script_args.preflight(&options)? else {
        return Ok(Exit::Failure);
    };

    // A script's plan has been through this when it was emitted.
    let is_emitted = script_args.fingerprint.is_some();
    if !is_emitted
        && !is_size_agreed(
            &preflight.checked,
            arguments.confirm_size,
            &script_args.plan,
        )
    {
        return Ok(Exit::Failure);
    }

    let progress = Progress::new(arguments.format, &preflight.state);
    let request = Request {
        claude: &script_args.claude(),
        passed_on: &script_args.passed_on,
        jobs: arguments.jobs.map(usize::from),
        restart: arguments.restart,
        redo: arguments.redo.as_deref().map(|task| Redo {
            task,
            note: arguments.note.as_deref(),
        }),
        accept: &arguments.accept,
        runs_hooks: !arguments.no_hooks,
        usual_setup: &|| runnable::usual_setup(&preflight.checked.plan.project.repo),
        wait: arguments.wait,
        wants_fence: !arguments.no_fence,
        script: arguments.script.as_deref(),
        report: &|event| progress.show(event),
    };
    if script_args.dry_run {
        output::print(&run::preview(&preflight, &request)?)?;
        return Ok(Exit::Success);
    }

    let ended = run::run(&preflight, &request)?;
    progress.finish(&closing::render(&preflight.checked.plan, &ended.state)?)?;
    if let Some(signal) = ended.signal {
        // Ending by the signal tells a calling shell to stop too.
        signal_hook::low_level::emulate_default_handler(signal.into()).ok();
    }
    Ok(Exit::success_if(ended.state.is_success()))
}

impl From<WorkspaceKind> for Workspace {
    fn from(kind: WorkspaceKind) -> Self {
        match kind {
            WorkspaceKind::Private => Self::Private,
            WorkspaceKind::Shared => Self::Shared,
        }
    }
}
