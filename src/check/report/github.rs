//! Findings as workflow commands, which GitHub Actions shows beside the lines that they mark.

use super::regions::{Region, Regions};
use super::{Diagnostic, Report};
use crate::base::escape::printable_lines;
use crate::base::finding::Severity;

pub fn render(reports: &[Report]) -> String {
    let regions = Regions::new(reports);
    reports
        .iter()
        .flat_map(Report::diagnostics)
        .map(|diagnostic| annotations(diagnostic, &regions))
        .collect()
}

/// One at the finding, and a notice at each of its places in another plan.
fn annotations(diagnostic: &Diagnostic, regions: &Regions<'_>) -> String {
    let Diagnostic {
        rule,
        message,
        place,
        related,
        ..
    } = diagnostic;
    let cite = |place, label: &str| {
        let Region {
            path,
            start: (line, column),
            ..
        } = regions.of(place);
        format!("\n{path}:{line}:{column}: {label}")
    };
    let level = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let mut text = message.clone();
    text.extend(
        related
            .iter()
            .map(|related| cite(&related.place, &related.label)),
    );
    text.extend(diagnostic.help.iter().map(|help| format!("\nhelp: {help}")));
    let mut commands = command(level, &regions.of(place), rule, &text);
    for related in diagnostic.elsewhere() {
        commands += &command(
            "notice",
            &regions.of(&related.place),
            rule,
            &(related.label.clone() + &cite(place, message)),
        );
    }
    commands
}

fn command(level: &str, region: &Region<'_>, rule: &str, text: &str) -> String {
    let Region {
        path,
        start: (line, column),
        end: (end_line, end_column),
    } = region;
    let file = escape(path).replace(':', "%3A").replace(',', "%2C");
    // GitHub takes columns only for a mark on one line.
    let end = if line == end_line {
        format!("col={column},endColumn={end_column}")
    } else {
        format!("endLine={end_line}")
    };
    format!(
        "::{level} file={file},line={line},{end},title=teamplan ({rule})::{}\n",
        escape(text)
    )
}

/// The runner takes one command from a line, so text without a line end cannot start another.
fn escape(text: &str) -> String {
    printable_lines(
        &text
            .replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A"),
    )
}
