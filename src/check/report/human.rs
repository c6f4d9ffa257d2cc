//! Findings for a person, with the lines that they mark.

use std::fmt;

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, SourceCode};

use super::excerpt::{Excerpt, Mark};
use super::{Diagnostic, Report, Summary, short};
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
        let drawn = handler.render_report(&mut text, &Drawing::new(diagnostic));
        if drawn.is_err() {
            text += &short::line(diagnostic);
        }
        text.push('\n');
    }

    let left_out = report.diagnostics.len().saturating_sub(SHOWN_FINDINGS);
    if left_out > 0 {
        let file = printable(report.source.name());
        let more = count(left_out, "more finding");
        text += &format!("{file} has {more}; `--format short` lists them all\n\n");
    }
    loggable(&text)
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let levels = [
            (self.errors, "error"),
            (self.warnings, "warning"),
            (self.notes, "note"),
        ];
        let mut counts = Vec::new();
        for (number, level) in levels {
            if number > 0 {
                counts.push(count(number, level));
            }
        }

        let plans = count(self.files, "plan");
        if counts.is_empty() {
            write!(formatter, "checked {plans}: no findings")
        } else {
            write!(formatter, "checked {plans}: {}", join(counts, "and"))
        }
    }
}

/// A finding in the form that miette draws.
#[derive(Debug)]
struct Drawing<'a> {
    diagnostic: &'a Diagnostic,
    excerpt: Excerpt,
}

impl<'a> Drawing<'a> {
    fn new(diagnostic: &'a Diagnostic) -> Self {
        let mut marks = vec![Mark {
            place: &diagnostic.place,
            label: diagnostic.label.as_deref(),
            is_primary: true,
        }];
        for related in diagnostic.related.iter().take(SHOWN_PLACES - 1) {
            marks.push(Mark {
                place: &related.place,
                label: Some(&related.label),
                is_primary: false,
            });
        }

        Self {
            diagnostic,
            excerpt: Excerpt::new(&marks),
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
