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
    let mut text = format!(
        "{}: {}[{}]: {}",
        diagnostic.place, diagnostic.severity, diagnostic.rule, diagnostic.message
    );
    for related in diagnostic.elsewhere() {
        text += &format!(" (see {})", related.place);
    }

    loggable(&printable(&text)) + "\n"
}
