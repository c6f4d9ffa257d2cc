//! One line for each finding, as compilers print them.

use super::{Diagnostic, Report};
use crate::base::escape::{loggable, printable};

pub fn render(reports: &[Report]) -> String {
    reports
        .iter()
        .flat_map(Report::diagnostics)
        .map(line)
        .collect()
}

pub fn line(diagnostic: &Diagnostic) -> String {
    let Diagnostic {
        place,
        severity,
        rule,
        message,
        ..
    } = diagnostic;
    let elsewhere: String = diagnostic
        .elsewhere()
        .map(|related| format!(" (see {})", related.place))
        .collect();
    loggable(&printable(&format!(
        "{place}: {severity}[{rule}]: {message}{elsewhere}"
    ))) + "\n"
}
