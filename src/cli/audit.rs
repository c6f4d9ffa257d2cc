//! `teamplan audit`

use std::path::{Path, PathBuf};

use clap::Args;

use super::{Exit, TextOrJson, check_plan, named_owner, output, unless_at_fault};
use crate::base::error::Result;
use crate::base::escape;
use crate::check::inputs::staged::Staged;
use crate::check::project::Options;
use crate::enforce::audit::{self, Audit};
use crate::os::files::working_directory;

#[derive(Args)]
pub struct Arguments {
    /// The plan; `-` is standard input
    plan: PathBuf,
    /// Also audit what was committed since this revision
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Audit only what is staged, against the plan as it is in git's index
    #[arg(long, conflicts_with = "base")]
    staged: bool,
    /// Hold every change against this teammate's paths, in place of anyone's
    #[arg(long, value_name = "NAME")]
    teammate: Option<String>,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let staged = if arguments.staged {
        Staged::around(Path::new("."), options)?.check(&arguments.plan)?
    } else {
        None
    };
    let report = staged.map_or_else(|| check_plan(&arguments.plan, options), Ok)?;
    let Some(checked) = unless_at_fault(report) else {
        return Ok(Exit::Failure);
    };
    let plan = &checked.plan;
    let teammate = arguments
        .teammate
        .as_deref()
        .map(|name| named_owner(plan, name))
        .transpose()?;
    let checkout = audit::checkout(&plan.project.repo, &working_directory()?)?;
    let changed = match arguments.staged {
        true => crate::os::git::staged_paths(&checkout)?,
        false => crate::os::git::changed_paths(&checkout, arguments.base.as_deref())?,
    };
    let audit = Audit::new(plan, &checkout, &changed, teammate);
    output::print(&match arguments.format {
        TextOrJson::Text => audit.to_string(),
        TextOrJson::Json => escape::json(&audit),
    })?;
    Ok(if audit.stray.is_empty() {
        Exit::Success
    } else {
        Exit::Failure
    })
}
