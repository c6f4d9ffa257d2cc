//! `teamplan logs`

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::Args;

use super::Exit;
use super::last_run::LastRun;
use crate::base::error::{Error, Result};
use crate::base::escape::loggable;
use crate::base::text::{backticked, backticked_list, nearest};
use crate::check::project::Options;
use crate::run::state::RunStatus;
use crate::watch::logs::Logs;

#[derive(Args)]
pub struct Arguments {
    /// The plan
    plan: PathBuf,
    /// The task's id
    task: String,
    /// Go on printing until the task ends
    #[arg(short, long)]
    follow: bool,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let Some(last_run) = LastRun::find(&arguments.plan, options)? else {
        return Ok(Exit::Failure);
    };
    ensure_known(&arguments.task, &last_run.required_status()?)?;

    let mut logs = Logs::new(&last_run.folder, &arguments.task);
    logs.print(arguments.follow, &mut print_while_read)?;
    Ok(Exit::Success)
}

fn ensure_known(task: &str, run: &RunStatus) -> Result<()> {
    let ids = run.tasks.iter().map(|task| task.id.as_str());
    if ids.clone().any(|id| id == task) {
        return Ok(());
    }

    let hint = match nearest(task, ids.clone()) {
        Some(id) => format!("did you mean {}?", backticked(id)),
        None => format!("it has {}", backticked_list(ids, "and")),
    };
    let task = backticked(task);
    Err(Error::new(format!("the run has no task {task}; {hint}")))
}

/// `output::print` would hide that a reader such as `head` has left, and `--follow` would never end.
fn print_while_read(lines: &str) -> ControlFlow<()> {
    match io::stdout().write_all(loggable(lines).as_bytes()) {
        Ok(()) => ControlFlow::Continue(()),
        Err(_) => ControlFlow::Break(()),
    }
}
