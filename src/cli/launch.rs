//! `teamplan launch`, which a `shell` script runs before it starts the lead.

use std::path::PathBuf;

use clap::Args;

use super::{Exit, output};
use crate::base::error::Result;
use crate::check::project::Options;
use crate::run::preflight::ScriptArgs;
use crate::run::workspace::clean;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    stamp: ScriptArgs,
    /// The script that starts the team, which need not be committed
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let Some(launch) = super::launch(&arguments.stamp, options)? else {
        return Ok(Exit::Failure);
    };
    clean::check_tree(&launch.checked.plan, arguments.script.as_deref())?;
    output::print(&format!("{}\n", launch.settings(None)?))?;
    Ok(Exit::Success)
}
