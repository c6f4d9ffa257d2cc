//! Loads the one plan that a command is given.

use std::io;
use std::path::Path;

use super::output;
use crate::base::error::Result;
use crate::base::source::Source;
use crate::check::Checked;
use crate::check::inputs::read_plan;
use crate::check::project::{Options, Project};
use crate::check::report::{Report, human};
use crate::os::files::folder_of;
use crate::run::frozen::FrozenPlan;

/// When a plan's findings go to standard error.
#[derive(Clone, Copy, PartialEq)]
pub enum ShowFindings {
    Always,
    /// Only if the plan has an error, which stops the command.
    OnError,
}

/// A plan and its project. The copy that a script froze brings its own project.
pub fn open_plan(path: &Path, options: &Options) -> Result<(Project, Source)> {
    if FrozenPlan::is_at(path) {
        return FrozenPlan::load(path);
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
pub fn take_checked(report: Report, show: ShowFindings) -> Option<Checked> {
    if show == ShowFindings::Always || report.checked.is_none() {
        let in_colour = output::in_colour(&io::stderr());
        output::log(&human::render(&report, in_colour));
    }
    report.checked
}
