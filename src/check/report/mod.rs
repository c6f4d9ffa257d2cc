//! Findings with their lines and columns, and the forms in which they are printed.

mod correction;
mod diagnostic;
mod excerpt;
pub(crate) mod github;
pub(crate) mod human;
pub(crate) mod json;
mod regions;
pub(crate) mod sarif;
pub(crate) mod short;

use std::cmp::Reverse;
use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::Serialize;

pub(crate) use diagnostic::SourceFile;
pub use diagnostic::{Diagnostic, Place, Related};

use super::Checked;
use super::rules::{self, RatedFinding};
use crate::base::finding::{Finding, Severity};
use crate::base::source::Source;

/// All that was found in one plan. It displays as `teamplan check` prints it, without colour.
#[derive(Debug)]
pub struct Report {
    pub(crate) source: Arc<Source>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) checked: Option<Checked>,
}

/// How many plans were checked, and how many findings of each level they have.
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
        mut findings: Vec<RatedFinding>,
        pattern: Option<&str>,
        checked: Option<Checked>,
    ) -> Self {
        findings.sort_by_key(|rated| (rated.finding.span.start(), Reverse(rated.severity)));

        // A mistake in a YAML anchor is found once for each alias, and is reported once.
        let mut seen = FxHashSet::default();
        findings.retain(|rated| seen.insert((rated.finding.span, rated.finding.message.clone())));

        let files = [SourceFile {
            source,
            pattern,
            offset: 0,
        }];
        let diagnostics = findings
            .into_iter()
            .map(|rated| Diagnostic::new(&files, rated));
        Self {
            source: Arc::clone(source),
            diagnostics: diagnostics.collect(),
            checked,
        }
    }

    /// The report on a plan that could not be read far enough for the rules to run.
    pub(crate) fn of_read_errors(source: &Arc<Source>, errors: Vec<Finding>) -> Self {
        let findings = errors.into_iter().map(rules::rate_read_error).collect();
        Self::new(source, findings, None, None)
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

impl Summary {
    pub fn of(reports: &[Report]) -> Self {
        let mut summary = Self {
            files: reports.len(),
            ..Self::default()
        };

        for diagnostic in reports.iter().flat_map(Report::diagnostics) {
            match diagnostic.severity {
                Severity::Error => summary.errors += 1,
                Severity::Warning => summary.warnings += 1,
                Severity::Note => summary.notes += 1,
            }
        }
        summary
    }
}
