//! Findings with their lines and columns, and the forms in which they are printed.

mod excerpt;
pub(crate) mod github;
pub(crate) mod human;
pub(crate) mod json;
mod regions;
pub(crate) mod sarif;
pub(crate) mod short;

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::Checked;
use super::rules::{self, RatedFinding};
use crate::base::finding::{Finding, Fix, Severity};
use crate::base::source::{Source, Span};
use crate::base::yaml;

/// The most characters of a corrected line to show on either side of the correction.
const CORRECTION_MARGIN: usize = 80;

/// All that was found in one plan. It displays as `teamplan check` prints it, without colour.
#[derive(Debug)]
pub struct Report {
    pub(crate) source: Arc<Source>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) checked: Option<Checked>,
}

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

#[derive(Debug, Default, Serialize)]
pub(crate) struct Summary {
    pub files: usize,
    pub errors: usize,
    pub warnings: usize,
    pub notes: usize,
}

impl Report {
    /// `pattern` is the id of the pattern that inherited values come from.
    pub(crate) fn new(
        source: &Arc<Source>,
        mut judged: Vec<RatedFinding>,
        pattern: Option<&str>,
        checked: Option<Checked>,
    ) -> Self {
        judged.sort_by_key(|judged| {
            (
                judged.finding.span.start(),
                std::cmp::Reverse(judged.severity),
            )
        });
        // A mistake in an anchor is met once for each alias.
        let mut seen = rustc_hash::FxHashSet::default();
        judged.retain(|RatedFinding { finding, .. }| {
            seen.insert((finding.span, finding.message.clone()))
        });
        let homes = [SourceFile {
            source,
            pattern,
            offset: 0,
        }];
        let diagnostics = judged
            .into_iter()
            .map(|judged| Diagnostic::new(&homes, judged))
            .collect();
        Self {
            source: Arc::clone(source),
            diagnostics,
            checked,
        }
    }

    pub(crate) fn of_read_errors(source: &Arc<Source>, faults: Vec<Finding>) -> Self {
        Self::new(
            source,
            faults.into_iter().map(rules::rate_read_error).collect(),
            None,
            None,
        )
    }

    /// The findings, in source order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The team, if the plan has no error.
    pub fn checked(&self) -> Option<&Checked> {
        self.checked.as_ref()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&human::render(self, false))
    }
}

impl Diagnostic {
    pub(crate) fn new(
        homes: &[SourceFile<'_>],
        RatedFinding {
            rule,
            severity,
            finding,
        }: RatedFinding,
    ) -> Self {
        let home = |span: Span| {
            homes
                .iter()
                .rfind(|home| home.offset <= span.start())
                .expect("the first starts at 0")
        };
        let place = |span: Span| {
            Place::new(
                home(span).source,
                span.starting_at(span.start() - home(span).offset),
            )
        };
        let pattern = |span: Span| home(span).pattern.filter(|_| span.is_inherited());
        let credit = |text: String, span: Span| match pattern(span) {
            Some(pattern) => format!("{text} (from pattern {pattern})"),
            None => text,
        };
        let related = |(span, label): (Span, String)| Related {
            place: place(span),
            label: credit(label, span),
        };
        let mut help: Vec<String> = finding.help.into_iter().collect();
        help.extend(
            finding
                .fix
                .as_ref()
                .and_then(|fix| corrected_line(home(finding.span).source, fix, finding.span)),
        );
        let mut spans = [finding.span]
            .into_iter()
            .chain(finding.related.iter().map(|(span, _)| *span));
        if let Some(pattern) = spans
            .find_map(pattern)
            .filter(|_| severity > Severity::Note)
        {
            help.push(format!(
                "a key that the plan leaves out comes from the pattern; `teamplan patterns {pattern}` shows it"
            ));
        }
        Self {
            rule: rule.id,
            severity,
            message: credit(finding.message, finding.span),
            help: (!help.is_empty()).then(|| help.join("\n")),
            place: place(finding.span),
            related: finding.related.into_iter().map(related).collect(),
            teammates: finding.teammates,
            witness: finding.witness,
            tasks: finding.tasks,
            label: finding.label,
            fix: finding.fix,
        }
    }

    /// The related places that are in another plan.
    fn elsewhere(&self) -> impl Iterator<Item = &Related> {
        self.related
            .iter()
            .filter(|related| related.place.file != self.place.file)
    }
}

/// The marked line as it reads once the fix is made.
fn corrected_line(source: &Source, fix: &Fix, marked: Span) -> Option<String> {
    let written = &source.text()[marked.range()];
    let (span, replacement) = match fix {
        Fix::Quote => (marked, yaml::quoted(written)),
        Fix::Value { text, .. } => (marked, yaml::scalar_like(written, text)),
        Fix::Edits { edits, .. } => edits
            .iter()
            .find(|(span, _)| span.start() == marked.start())?
            .clone(),
        Fix::CarveOut { .. } => return None,
    };
    let (line, edit) = (source.line_around(marked.start()), span.range());
    let (before, after) = (
        source.text().get(line.start..edit.start)?,
        source.text().get(edit.end..line.end)?,
    );
    let cut = before
        .char_indices()
        .nth_back(CORRECTION_MARGIN)
        .map(|(at, _)| format!("…{}", &before[at..]));
    let after = crate::base::text::shorten(after, CORRECTION_MARGIN);
    let replacement =
        crate::base::text::shorten(&replacement, crate::base::limits::ENTRY_CHARACTERS);
    Some(format!(
        "{} │ {}{replacement}{after}",
        source.position(edit.start).0,
        cut.as_deref().unwrap_or(before)
    ))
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

impl Summary {
    pub fn of(reports: &[Report]) -> Self {
        let count = |severity| {
            reports
                .iter()
                .flat_map(Report::diagnostics)
                .filter(|found| found.severity == severity)
                .count()
        };
        Self {
            files: reports.len(),
            errors: count(Severity::Error),
            warnings: count(Severity::Warning),
            notes: count(Severity::Note),
        }
    }
}
