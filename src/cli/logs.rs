//! `teamplan logs`

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::Args;

use super::Exit;
use super::last_run::LastRun;
use crate::base::error::{Error, Result};
use crate::base::escape::loggable;
use crate::base::text::no_such_task;
use crate::check::project::Options;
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
    let run = last_run.required()?;
    let task = &arguments.task;
    if run.state().find_task(task).is_none() {
        let ids = run.state().outline.tasks.iter().map(|it| it.id.as_str());
        let problem = no_such_task(task, ids);
        return Err(Error::new(format!("the run has {problem}")));
    }

    Logs::new(run, task.clone()).print(arguments.follow, &mut print_while_read)?;
    Ok(Exit::Success)
}

/// `output::print` would hide that a reader such as `head` has left, and `--follow` would never end.
fn print_while_read(lines: &str) -> ControlFlow<()> {
    match io::stdout().write_all(loggable(lines).as_bytes()) {
        Ok(()) => ControlFlow::Continue(()),
        Err(_) => ControlFlow::Break(()),
    }
}
