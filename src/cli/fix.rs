//! `teamplan check --fix`, `--unsafe-fixes` and `--diff`

use std::io::{self, IsTerminal};

use clap::Args;
use similar::TextDiff;

use super::{Exit, output};
use crate::base::error::{Error, Result};
use crate::base::escape::{printable, printable_lines};
use crate::base::source::Source;
use crate::base::text::count;
use crate::check::project::Project;
use crate::check::report::Report;
use crate::fix::{self, Fixed, Fixes};
use crate::os::files;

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
        None => print_plan_text(&mended.bytes())?,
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
    print_plan_text(unified.as_bytes())?;
    Ok(Exit::Failure)
}

/// The text with its byte order mark, so that `patch` finds the first line. A diff of UTF-16 is only for reading.
fn text_to_diff(source: &Source) -> String {
    String::from_utf8(source.bytes()).unwrap_or_else(|_| source.text().to_owned())
}

/// A program gets the bytes as they are, and a terminal nothing that it would obey.
fn print_plan_text(bytes: &[u8]) -> Result<()> {
    if !io::stdout().is_terminal() {
        return output::print(bytes);
    }
    let text = Source::new("", bytes).text().replace("\r\n", "\n");
    output::print(&printable_lines(&text))
}
