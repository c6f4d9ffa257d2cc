//! One finding, ready to print: with its rule, its level, and the lines and columns of its places.

use std::sync::Arc;
use std::{fmt, iter};

use serde::Serialize;

use super::correction::corrected_line;
use crate::base::finding::{Finding, Fix, Severity};
use crate::base::source::{Source, Span};
use crate::check::rules::RatedFinding;

/// One finding. It serialises as an item of `findings` in `check --format json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The rule's id, such as `write-overlap`.
    pub rule: &'static str,
    /// The level, after the config and the plan's waivers.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// How to mend it.
    pub help: Option<String>,
    /// Where it is.
    #[serde(flatten)]
    pub place: Place,
    /// The other places that it involves.
    pub related: Vec<Related>,
    /// The teammates that it is about. The lead is `team-lead`.
    pub teammates: Vec<String>,
    /// A path that shows the problem, such as one that two owners may write.
    pub witness: Option<String>,
    /// The tasks that it is about. In a cycle, each waits on the next and the last on the first.
    pub tasks: Vec<String>,
    #[serde(skip)]
    pub(crate) label: Option<String>,
    #[serde(skip)]
    pub(crate) fix: Option<Fix>,
}

/// A place in a plan.
#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// The name of the plan's [`Source`].
    pub file: String,
    /// From 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
    #[serde(skip)]
    pub(crate) source: Arc<Source>,
    #[serde(skip)]
    pub(crate) span: Span,
}

/// A further place that a finding involves.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Related {
    /// Where it is.
    #[serde(flatten)]
    pub place: Place,
    /// Its part in the finding, in a few words.
    pub label: String,
}

/// A plan that spans lie in.
pub(crate) struct SourceFile<'a> {
    pub source: &'a Arc<Source>,
    /// The id of the pattern that inherited values come from.
    pub pattern: Option<&'a str>,
    /// Where its spans start. Where two plans are compared, those of the second follow those of the first.
    pub offset: usize,
}

impl Diagnostic {
    /// `files` are in the order of their offsets, and the first starts at 0.
    pub(crate) fn new(files: &[SourceFile<'_>], rated: RatedFinding) -> Self {
        let help = help(files, &rated.finding, rated.severity);
        let finding = rated.finding;

        let mut related = Vec::new();
        for (span, label) in finding.related {
            related.push(Related {
                place: place(files, span),
                label: crediting_pattern(files, span, label),
            });
        }

        Self {
            rule: rated.rule.id,
            severity: rated.severity,
            message: crediting_pattern(files, finding.span, finding.message),
            help,
            place: place(files, finding.span),
            related,
            teammates: finding.teammates,
            witness: finding.witness,
            tasks: finding.tasks,
            label: finding.label,
            fix: finding.fix,
        }
    }

    /// The related places that are in another plan.
    pub(super) fn elsewhere(&self) -> impl Iterator<Item = &Related> {
        self.related
            .iter()
            .filter(|related| related.place.file != self.place.file)
    }
}

fn file_of<'a>(files: &'a [SourceFile<'a>], span: Span) -> &'a SourceFile<'a> {
    files
        .iter()
        .rfind(|file| file.offset <= span.start())
        .expect("the first file starts at 0")
}

fn place(files: &[SourceFile<'_>], span: Span) -> Place {
    let file = file_of(files, span);
    Place::new(file.source, span.starting_at(span.start() - file.offset))
}

/// The pattern that a span's value comes from, if the plan does not state it.
fn pattern_behind<'a>(files: &'a [SourceFile<'a>], span: Span) -> Option<&'a str> {
    file_of(files, span).pattern.filter(|_| span.is_inherited())
}

fn crediting_pattern(files: &[SourceFile<'_>], span: Span, text: String) -> String {
    match pattern_behind(files, span) {
        Some(pattern) => format!("{text} (from pattern {pattern})"),
        None => text,
    }
}

/// The rule's own advice, the line as the fix would leave it, and where to look up an inherited value.
fn help(files: &[SourceFile<'_>], finding: &Finding, severity: Severity) -> Option<String> {
    let mut lines = Vec::from_iter(finding.help.clone());

    if let Some(fix) = &finding.fix {
        let source = file_of(files, finding.span).source;
        lines.extend(corrected_line(source, fix, finding.span));
    }

    let related_spans = finding.related.iter().map(|(span, _)| *span);
    let mut spans = iter::once(finding.span).chain(related_spans);
    if severity > Severity::Note
        && let Some(pattern) = spans.find_map(|span| pattern_behind(files, span))
    {
        lines.push(format!(
            "a key that the plan leaves out comes from the pattern; `teamplan patterns {pattern}` shows it"
        ));
    }

    (!lines.is_empty()).then(|| lines.join("\n"))
}

impl Place {
    pub(crate) fn new(source: &Arc<Source>, span: Span) -> Self {
        let (line, column) = source.position(span.start());
        Self {
            file: source.name().to_owned(),
            line,
            column,
            source: Arc::clone(source),
            span,
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
