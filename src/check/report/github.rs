//! Findings as workflow commands, which GitHub Actions shows beside the lines that they mark.

use super::regions::{Region, Regions};
use super::{Diagnostic, Report};
use crate::base::escape::{loggable, printable_lines};
use crate::base::finding::Severity;

pub fn render(reports: &[Report]) -> String {
    let regions = Regions::new(reports);
    reports
        .iter()
        .flat_map(Report::diagnostics)
        .map(|diagnostic| annotations(diagnostic, &regions))
        .collect()
}

/// One annotation at the finding, and a notice at each of its places in another plan.
fn annotations(diagnostic: &Diagnostic, regions: &Regions<'_>) -> String {
    let region = regions.of(&diagnostic.place);
    let level = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };

    let mut lines = vec![diagnostic.message.clone()];
    for related in &diagnostic.related {
        lines.push(citation(&regions.of(&related.place), &related.label));
    }
    if let Some(help) = &diagnostic.help {
        lines.push(format!("help: {help}"));
    }
    let mut commands = command(level, &region, diagnostic.rule, &lines.join("\n"));

    for related in diagnostic.elsewhere() {
        let text = format!(
            "{}\n{}",
            related.label,
            citation(&region, &diagnostic.message)
        );
        commands += &command(
            "notice",
            &regions.of(&related.place),
            diagnostic.rule,
            &text,
        );
    }
    commands
}

fn citation(region: &Region<'_>, text: &str) -> String {
    format!(
        "{}:{}:{}: {text}",
        region.path, region.start_line, region.start_column
    )
}

fn command(level: &str, region: &Region<'_>, rule: &str, text: &str) -> String {
    let file = escape(region.path).replace(':', "%3A").replace(',', "%2C");
    let line = region.start_line;
    // GitHub takes columns only for a mark on one line.
    let end = if line == region.end_line {
        format!(
            "col={},endColumn={}",
            region.start_column, region.end_column
        )
    } else {
        format!("endLine={}", region.end_line)
    };
    let text = loggable(&escape(text));

    format!("::{level} file={file},line={line},{end},title=teamplan ({rule})::{text}\n")
}

/// The runner takes one command from a line, so text without a line end cannot start another.
fn escape(text: &str) -> String {
    let on_one_line = text
        .replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A");
    printable_lines(&on_one_line)
}
