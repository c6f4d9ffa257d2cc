//! `teamplan emit`

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;

use super::load::{ShowFindings, load_checked};
use super::{Exit, choices, is_standard_input, output};
use crate::base::error::Result;
use crate::base::escape;
use crate::check::Checked;
use crate::check::project::Options;
use crate::emit::lead::{LeadSession, runbook};
use crate::emit::{headless, managed, shell, workflow};
use crate::os::files;
use crate::plan::target::Format;

#[derive(Args)]
pub struct Arguments {
    /// The plan; `-` is standard input
    plan: PathBuf,
    /// What to print
    #[arg(long, value_parser = choices::described::<Format>(), default_value = "text")]
    format: Format,
    /// Write to a file in place of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Agree to a team of 5 or more without being asked
    #[arg(long)]
    confirm_size: bool,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let file = output::destination(arguments.output.as_deref(), &arguments.plan)?;
    let options = options.for_format(arguments.format);
    let Some(checked) = load_checked(&arguments.plan, &options, ShowFindings::Always)? else {
        return Ok(Exit::Failure);
    };
    if !is_size_agreed(&checked, arguments.confirm_size, &arguments.plan) {
        return Ok(Exit::Failure);
    }
    let text = match arguments.format {
        Format::Text => checked.sequence().to_string(),
        Format::Json => escape::json(&checked.sequence()),
        Format::Markdown => runbook::render(&checked, LeadSession::Plain),
        Format::Shell => shell::render(&checked)?,
        Format::Headless => headless::render(&checked)?,
        Format::Workflow => workflow::render(&checked)?,
        Format::ManagedAgents => managed::render(&checked)?,
    };
    output::deliver(file, &text)?;
    if let Some(script) = file.filter(|_| text.starts_with("#!")) {
        files::make_executable(script)?;
    }
    Ok(Exit::Success)
}

/// Whether the user agrees to the team's size, where that has to be asked. If not, it prints the error.
pub fn is_size_agreed(checked: &Checked, has_flag: bool, plan: &Path) -> bool {
    let is_agreed = !checked.needs_confirmation() || has_flag || is_confirmed(checked, plan);
    if !is_agreed {
        output::log(
            "error: the team's size is not confirmed; pass `--confirm-size` to agree to it\n",
        );
    }
    is_agreed
}

/// Asks, if there is someone at a terminal to ask.
fn is_confirmed(checked: &Checked, plan: &Path) -> bool {
    if is_standard_input(plan) || !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return false;
    }
    output::log(&format!(
        "Go on with {} teammates? [y/N] ",
        checked.plan.team.teammates.len()
    ));
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).is_ok()
        && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}
