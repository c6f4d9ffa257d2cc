//! `teamplan launch`, which a `shell` script runs before it starts the lead.

use std::path::PathBuf;

use clap::Args;

use super::script_args::ScriptArgs;
use super::{Exit, output};
use crate::base::error::Result;
use crate::check::project::Options;
use crate::launch::clean_tree;
use crate::plan::target::Format;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    script_args: ScriptArgs,
    /// The script that starts the team, which need not be committed
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let options = options.for_format(Format::Shell);
    let Some(preflight) = arguments.script_args.preflight(&options)? else {
        return Ok(Exit::Failure);
    };
    preflight.ensure_name_is_free()?;
    clean_tree::check_tree(&preflight.checked.plan, arguments.script.as_deref())?;

    output::print(&format!("{}\n", preflight.session_settings()?))?;
    Ok(Exit::Success)
}
