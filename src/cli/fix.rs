//! `teamplan check --fix`, `--unsafe-fixes` and `--diff`

use std::env;
use std::io::{self, IsTerminal};

use clap::Args;
use similar::TextDiff;

use super::{Exit, output};
use crate::base::ci_log;
use crate::base::error::{Error, Result};
use crate::base::escape::{printable, printable_lines};
use crate::base::source::Source;
use crate::base::text::count;
use crate::check::project::Project;
use crate::check::report::Report;
use crate::fix::{self, Fixed, Fixes};
use crate::os::{files, platform};

/// What most CI systems set, and what Azure Pipelines and TeamCity set in its place.
const CI_VARIABLES: [&str; 4] = ["CI", "GITHUB_ACTIONS", "TF_BUILD", "TEAMCITY_VERSION"];

#[derive(Args)]
#[group(id = "fixing")]
pub struct Arguments {
    /// Make the fixes that cannot change a plan's meaning, and report what is left
    #[arg(long)]
    fix: bool,
    /// Like --fix, with the fixes that guess what was meant
    #[arg(long)]
    unsafe_fixes: bool,
    /// Print the fixes as a diff, and change no file
    #[arg(long)]
    diff: bool,
}

impl Arguments {
    /// Checks a plan, after the fixes that were asked for. A file that is left unfixed raises `exit`.
    pub fn check(&self, project: &Project, source: Source, exit: &mut Exit) -> Report {
        if !self.is_on() {
            return project.check(source);
        }

        let fixes = if self.unsafe_fixes {
            Fixes::All
        } else {
            Fixes::Safe
        };
        let fixed = fix::apply(project, source.clone(), fixes);
        let delivered = if self.diff {
            print_diff(&source, &fixed)
        } else {
            save(&source, &fixed)
        };
        let outcome = delivered.unwrap_or_else(|error| output::fail(&error));
        *exit = outcome.max(*exit);

        // If the file is as it was, so are its findings.
        if outcome == Exit::Success {
            fixed.report
        } else {
            project.check(source)
        }
    }

    /// Whether standard output holds a diff or a mended plan, which leaves standard error for the findings.
    pub fn takes_output(&self, reads_standard_input: bool) -> bool {
        self.diff || (self.is_on() && reads_standard_input)
    }

    fn is_on(&self) -> bool {
        self.fix || self.unsafe_fixes || self.diff
    }
}

/// Puts the mended plan where the original came from: in its file, or on standard output.
fn save(original: &Source, fixed: &Fixed) -> Result<Exit> {
    let mended = &fixed.report.source;
    match original.path() {
        None if original.damage.is_some() => {
            return Err(Error::new(
                "cannot fix standard input: it is too large, or not text",
            ));
        }
        None => print_mended_plan(mended)?,
        Some(_) if fixed.count == 0 => {}
        Some(path) if !path.is_file() => {
            let cause = "it is not a regular file; pass `-` to fix a stream";
            return Err(Error::file("fix", path, cause));
        }
        Some(path) => files::replace(path, &mended.bytes())?,
    }

    if fixed.count > 0 {
        let name = printable(original.name());
        output::log(&format!(
            "{name}: fixed {}\n",
            count(fixed.count, "finding")
        ));
    }
    Ok(Exit::Success)
}

/// Fails if there is anything to fix.
fn print_diff(original: &Source, fixed: &Fixed) -> Result<Exit> {
    if fixed.count == 0 {
        return Ok(Exit::Success);
    }

    // `patch` ends a name at a space, unless a tab follows it.
    let mut name = printable(original.name()).into_owned();
    if name.contains(' ') {
        name.push('\t');
    }

    let old = text_to_diff(original);
    let new = text_to_diff(&fixed.report.source);
    let diff = TextDiff::from_lines(&old, &new);
    let unified = diff.unified_diff().header(&name, &name).to_string();

    // `patch` needs the bytes as they are, but a pipe may lead to a CI log.
    if platform::is_stdout_a_file() {
        output::print_raw(unified.as_bytes())?;
    } else {
        print_for_reading(&unified)?;
    }
    Ok(Exit::Failure)
}

/// The text with its byte order mark, so that `patch` finds the first line. A diff of UTF-16 is only for reading.
fn text_to_diff(source: &Source) -> String {
    String::from_utf8(source.bytes()).unwrap_or_else(|_| source.text().to_owned())
}

/// An editor pipes a plan through `--fix -` and saves what comes out, so outside CI a pipe gets the very bytes.
fn print_mended_plan(plan: &Source) -> Result<()> {
    let is_in_ci = CI_VARIABLES.iter().any(|name| env::var_os(name).is_some());
    let would_command_a_log =
        is_in_ci && !platform::is_stdout_a_file() && !ci_log::command_marks(plan.text()).is_empty();
    if would_command_a_log {
        output::log(
            "warning: the plan holds a CI log command, which is printed with an escape; redirect to a file to keep it\n",
        );
    }

    if would_command_a_log || io::stdout().is_terminal() {
        return print_for_reading(plan.text());
    }
    output::print_raw(&plan.bytes())
}

fn print_for_reading(text: &str) -> Result<()> {
    if io::stdout().is_terminal() {
        return output::print(&printable_lines(&text.replace("\r\n", "\n")));
    }
    output::print(text)
}
