//! `teamplan clean`

use std::path::PathBuf;

use clap::Args;

use super::last_run::LastRun;
use super::{Exit, output};
use crate::base::error::Result;
use crate::check::project::Options;
use crate::run::clean::{self, Request};

#[derive(Args)]
pub struct Arguments {
    /// The plan
    plan: PathBuf,
    /// Also remove the worktrees whose work has not landed
    #[arg(long)]
    force: bool,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let Some(last_run) = LastRun::find(&arguments.plan, options)? else {
        return Ok(Exit::Failure);
    };
    if !last_run.folder.path().exists() {
        let team = &last_run.team;
        output::print(&format!(
            "The team `{team}` has not run here, so there is nothing to remove.\n"
        ))?;
        return Ok(Exit::Success);
    }

    let account = clean::clean(&Request {
        team: &last_run.team,
        root: last_run.project.repo.root(),
        plan: &|| last_run.checked(),
        is_forced: arguments.force,
    })?;
    output::print(&account)?;
    Ok(Exit::Success)
}
