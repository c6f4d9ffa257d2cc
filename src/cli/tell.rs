//! `teamplan tell`

use std::path::PathBuf;

use clap::Args;

use super::last_run::LastRun;
use super::{Exit, output};
use crate::base::error::{Error, Result};
use crate::base::escape::{printable, quote};
use crate::base::text::{backticked, no_such_task};
use crate::check::project::Options;
use crate::run::notes;
use crate::runtime;

#[derive(Args)]
pub struct Arguments {
    /// The plan
    plan: PathBuf,
    /// The task's id
    task: String,
    /// What to tell it
    #[arg(allow_hyphen_values = true)]
    text: String,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let Arguments { plan, task, text } = arguments;
    let Some(last_run) = LastRun::find(plan, options)? else {
        return Ok(Exit::Failure);
    };
    let plan = last_run.checked()?.plan;
    let run = runtime::command(&plan, "run");

    if plan.team.find_task(task).is_none() {
        let ids = plan.team.tasks.iter().map(|task| task.id.as_str());
        return Err(Error::new(format!(
            "the plan has {}",
            no_such_task(task, ids)
        )));
    }
    if text.trim().is_empty() {
        return Err(Error::new("the note is empty"));
    }
    let saved = last_run.saved()?;
    if saved.is_some_and(|saved| {
        saved
            .state()
            .all_tasks()
            .any(|(id, it)| id == task && it.is_done())
    }) {
        let amend = format!("{run} --amend={} --note=TEXT", quote(task));
        return Err(Error::new(format!(
            "{} is done; to have its work changed, use `{amend}`",
            backticked(task)
        )));
    }

    notes::send(&last_run.folder, task, text)?;
    let when = if last_run.folder.is_run_alive() {
        "in the run that is under way".to_owned()
    } else {
        format!("with `{run}`")
    };
    output::print(&format!(
        "{}\n",
        printable(&format!("{} gets that {when}.", backticked(task)))
    ))?;
    Ok(Exit::Success)
}
