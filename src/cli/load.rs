//! Loads the one plan that a command is given.

use std::path::Path;

use super::output;
use crate::base::error::Result;
use crate::base::escape::printable;
use crate::base::finding::Severity;
use crate::base::source::Source;
use crate::check::Checked;
use crate::check::inputs::read_plan;
use crate::check::project::{Options, Project};
use crate::check::report::{Diagnostic, Report};
use crate::check::rules::{FORMAT_IGNORES, Rule};
use crate::launch::frozen::FrozenPlan;
use crate::os::files::folder_of;

/// When a plan's findings go to standard error.
#[derive(Clone, Copy, PartialEq)]
pub enum ShowFindings {
    Always,
    /// Only if the plan has an error, which stops the command.
    OnError,
    /// As `OnError`, but warnings are always shown.
    Warnings,
    /// As `Warnings`, with the notes on what the format and the runtimes leave out.
    WarningsAndGaps,
}

/// A plan and its project. The copy that a script froze brings its own project.
pub fn open_plan(path: &Path, options: &Options) -> Result<(Project, Source)> {
    if FrozenPlan::is_at(path) {
        return FrozenPlan::load(path, options.format);
    }

    let source = read_plan(path)?;
    let project = Project::open(folder_of(path), options)?;
    Ok((project, source))
}

pub fn check_plan(path: &Path, options: &Options) -> Result<Report> {
    let (project, source) = open_plan(path, options)?;
    Ok(project.check(source))
}

/// The team of the plan at a path. `None` if the plan has an error.
pub fn load_checked(path: &Path, options: &Options, show: ShowFindings) -> Result<Option<Checked>> {
    let report = check_plan(path, options)?;
    Ok(take_checked(report, show))
}

/// The team in a report. `None` if the plan has an error.
pub fn take_checked(mut report: Report, show: ShowFindings) -> Option<Checked> {
    // What a format leaves out takes one line each, and matters only if the command goes on.
    let omissions: Vec<Diagnostic> = report
        .diagnostics
        .extract_if(.., |it| is_omission(it))
        .collect();

    let mut short = Vec::new();
    if show == ShowFindings::Always || report.checked.is_none() {
        output::log_findings(&report);
    } else if show != ShowFindings::OnError {
        let diagnostics = &mut report.diagnostics;
        short.extend(diagnostics.extract_if(.., |it| {
            Rule::find(it.rule).is_some_and(Rule::is_about_target)
        }));
        diagnostics.retain(is_warning);
        output::log_findings(&report);
    }
    let checked = report.checked?;

    short.extend(omissions);
    match show {
        ShowFindings::OnError => short.clear(),
        ShowFindings::Warnings => short.retain(is_warning),
        ShowFindings::Always | ShowFindings::WarningsAndGaps => {}
    }
    short.iter().for_each(say_in_one_line);
    Some(checked)
}

fn is_warning(diagnostic: &Diagnostic) -> bool {
    diagnostic.severity == Severity::Warning
}

fn is_omission(diagnostic: &Diagnostic) -> bool {
    diagnostic.rule == FORMAT_IGNORES.id && diagnostic.severity < Severity::Error
}

fn say_in_one_line(diagnostic: &Diagnostic) {
    let message = &diagnostic.message;

    // Further lines of the help show the mended plan, which needs the excerpt.
    match diagnostic.help.as_ref().and_then(|it| it.lines().next()) {
        Some(help) => say(diagnostic.severity, &format!("{message}; {help}")),
        None => say(diagnostic.severity, message),
    }
}

/// Writes a line such as `note: …` to standard error.
pub fn say(severity: Severity, text: &str) {
    output::log(&format!("{severity}: {}\n", printable(text)));
}
