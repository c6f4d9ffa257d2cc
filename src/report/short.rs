//! One line for each finding, as compilers print them.

use super::{Diagnostic, Report};
use crate::words::printable;

pub fn render(reports: &[Report]) -> String {
    reports.iter().flat_map(Report::diagnostics).map(line).collect()
}

pub fn line(Diagnostic { place, severity, rule, message, .. }: &Diagnostic) -> String {
    format!("{}\n", printable(&format!("{place}: {severity}[{rule}]: {message}")))
}
