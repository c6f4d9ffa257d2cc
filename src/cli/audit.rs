//! `teamplan audit`

use std::path::PathBuf;

use clap::Args;

use super::{Exit, TextOrJson, checked_quietly, named_owner, output};
use crate::audit::{self, Audit};
use crate::error::Result;
use crate::project::{Options, working_directory};
use crate::words;

#[derive(Args)]
pub struct Arguments {
    /// The plan; `-` is standard input
    plan: PathBuf,
    /// Also audit what was committed since this revision
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Hold every change against this teammate's paths, in place of anyone's
    #[arg(long, value_name = "NAME")]
    teammate: Option<String>,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let Some(checked) = checked_quietly(&arguments.plan, options)? else { return Ok(Exit::PlanAtFault) };
    let plan = &checked.plan;
    let teammate = arguments.teammate.as_deref().map(|name| named_owner(plan, name)).transpose()?;
    let checkout = audit::checkout(&plan.project.repo, &working_directory()?)?;
    let audit = Audit::new(plan, &checkout, &audit::changed_paths(&checkout, arguments.base.as_deref())?, teammate);
    output::print(&match arguments.format {
        TextOrJson::Text => audit.to_string(),
        TextOrJson::Json => words::json(&audit),
    })?;
    Ok(if audit.stray.is_empty() { Exit::Fine } else { Exit::PlanAtFault })
}
