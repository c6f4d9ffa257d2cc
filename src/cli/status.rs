//! `teamplan status`

use std::io;
use std::path::PathBuf;

use clap::Args;

use super::last_run::LastRun;
use super::{Exit, TextOrJson, output};
use crate::base::error::Result;
use crate::check::project::Options;
use crate::run::model::RunState;
use crate::watch::status::StatusView;

#[derive(Args)]
pub struct Arguments {
    /// The plan
    plan: PathBuf,
    /// What to print; `teamplan schema status` describes the JSON
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let Some(last_run) = LastRun::find(&arguments.plan, options)? else {
        return Ok(Exit::Failure);
    };
    let saved = last_run.saved()?;
    let planned;
    let view = match &saved {
        Some(run) => StatusView::new(run, last_run.project.repo.root()),
        None => {
            planned = RunState::before_any_run(last_run.outline()?);
            StatusView::before_any_run(&planned)
        }
    };

    match arguments.format {
        TextOrJson::Text => output::print(&view.text(output::in_colour(&io::stdout())))?,
        TextOrJson::Json => output::print(&view.json())?,
    }
    Ok(Exit::Success)
}
