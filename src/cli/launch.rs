//! `teamplan launch`, which a `shell` script runs before it starts the lead.

use super::script_args::ScriptArgs;
use super::{Exit, output};
use crate::base::error::Result;
use crate::check::project::Options;
use crate::launch::clean_tree;
use crate::plan::target::Format;

pub fn run(arguments: &ScriptArgs, options: &Options) -> Result<Exit> {
    let options = options.for_format(Format::Shell);
    let Some(preflight) = arguments.preflight(&options)? else {
        return Ok(Exit::Failure);
    };
    preflight.ensure_name_is_free()?;
    clean_tree::check_tree(&preflight.checked.plan, arguments.script.as_deref())?;

    output::print(&format!("{}\n", preflight.session_settings()?))?;
    Ok(Exit::Success)
}
