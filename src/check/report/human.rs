//! Findings for a person, with the lines that they mark.

use std::fmt;

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, SourceCode};

use super::excerpt::Excerpt;
use super::{Diagnostic, Report, Summary};
use crate::base::escape::{loggable, printable, printable_lines};
use crate::base::finding::Severity;
use crate::base::text::{count, join};

const SHOWN_FINDINGS: usize = 200;
const SHOWN_PLACES: usize = 20;

pub fn render(report: &Report, in_colour: bool) -> String {
    let theme = if in_colour {
        GraphicalTheme::unicode()
    } else {
        GraphicalTheme::unicode_nocolor()
    };
    let handler = GraphicalReportHandler::new_themed(theme)
        .with_context_lines(0)
        .with_wrap_lines(false);
    let mut text = String::new();
    for diagnostic in report.diagnostics.iter().take(SHOWN_FINDINGS) {
        if handler
            .render_report(&mut text, &Drawing::new(diagnostic))
            .is_err()
        {
            text += &super::short::line(diagnostic);
        }
        text.push('\n');
    }
    if let Some(rest) = report
        .diagnostics
        .len()
        .checked_sub(SHOWN_FINDINGS)
        .filter(|&rest| rest > 0)
    {
        let file = printable(report.source.name());
        text += &format!(
            "{file} has {}; `--format short` lists them all\n\n",
            count(rest, "more finding")
        );
    }
    loggable(&text)
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [
            (self.errors, "error"),
            (self.warnings, "warning"),
            (self.notes, "note"),
        ];
        let found = join(
            counts
                .into_iter()
                .filter(|(number, _)| *number > 0)
                .map(|(number, noun)| count(number, noun)),
            "and",
        );
        write!(
            formatter,
            "checked {}: {}",
            count(self.files, "plan"),
            if found.is_empty() {
                "no findings"
            } else {
                &found
            }
        )
    }
}

#[derive(Debug)]
struct Drawing<'a> {
    diagnostic: &'a Diagnostic,
    excerpt: Excerpt,
}

impl<'a> Drawing<'a> {
    fn new(diagnostic: &'a Diagnostic) -> Self {
        let related = diagnostic
            .related
            .iter()
            .map(|related| (&related.place, Some(related.label.as_str())));
        let places: Vec<_> = [(&diagnostic.place, diagnostic.label.as_deref())]
            .into_iter()
            .chain(related)
            .take(SHOWN_PLACES)
            .collect();
        Self {
            diagnostic,
            excerpt: Excerpt::new(&places),
        }
    }
}

impl fmt::Display for Drawing<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Diagnostic {
            severity,
            rule,
            message,
            ..
        } = self.diagnostic;
        write!(formatter, "{severity}[{rule}]: {}", printable(message))
    }
}

impl std::error::Error for Drawing<'_> {}

impl miette::Diagnostic for Drawing<'_> {
    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.diagnostic.severity {
            Severity::Error => miette::Severity::Error,
            Severity::Warning => miette::Severity::Warning,
            Severity::Note => miette::Severity::Advice,
        })
    }

    fn help<'a>(&'a self) -> Option<Box<dyn fmt::Display + 'a>> {
        Some(Box::new(printable_lines(self.diagnostic.help.as_ref()?)))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.excerpt)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.excerpt.labels()))
    }
}
