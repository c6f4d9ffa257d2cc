//! Findings as an editor's diagnostics, and their fixes as its code actions.

use std::cmp::Reverse;
use std::iter;
use std::panic::{self, AssertUnwindSafe};

use lsp_types::{CodeActionKind, DiagnosticSeverity, Range};

use super::document::Document;
use super::editor::Editor;
use super::protocol::{self, CodeAction, RelatedInformation};
use crate::base::error::{Error, Result};
use crate::base::escape::printable_lines;
use crate::base::finding::Severity;
use crate::base::source::Span;
use crate::base::yaml;
use crate::check::project::{Options, Project};
use crate::check::report::Diagnostic;
use crate::fix::{self, Fixer, Fixes};

pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.teamplan");

const SHOWN_FINDINGS: usize = 500;
const SHOWN_PLACES: usize = 20;
const OFFERED_FIXES: usize = 20;

/// The findings of a document, in the forms that an editor has declared.
#[derive(Clone, Copy)]
pub struct Findings<'a> {
    pub document: &'a Document,
    pub options: &'a Options,
    pub editor: &'a Editor,
}

impl Findings<'_> {
    /// A plan that cannot be checked gets an error that says why, so that it never looks sound.
    pub fn diagnostics(self) -> Vec<protocol::Diagnostic> {
        let checked = panic::catch_unwind(AssertUnwindSafe(|| self.check()))
            .unwrap_or_else(|_| Err(Error::new("the check failed unexpectedly")));

        checked.unwrap_or_else(|error| {
            let start = self.document.range(Span::default());
            vec![plain_diagnostic(start, Severity::Error, &error.to_string())]
        })
    }

    /// The gravest findings come first, so that none of them is cut off.
    fn check(self) -> Result<Vec<protocol::Diagnostic>> {
        let project = self.document.project(self.options)?;
        let mut findings = project.check(self.document.source.clone()).diagnostics;
        findings.sort_by_key(|finding| Reverse(finding.severity));

        let shown = findings.iter().take(SHOWN_FINDINGS);
        Ok(shown.map(|finding| self.for_editor(finding)).collect())
    }

    /// An editor that takes no related places gets them as lines of the message.
    fn for_editor(self, finding: &Diagnostic) -> protocol::Diagnostic {
        let mut lines = vec![finding.message.clone()];
        let mut places = Vec::new();
        for related in finding.related.iter().take(SHOWN_PLACES) {
            let location = self.document.location(related.place.span);
            let message = printable_lines(&related.label);
            if self.editor.has_related_information {
                places.push(RelatedInformation { location, message });
            } else {
                lines.push(format!("line {}: {message}", location.range.start.line + 1));
            }
        }
        lines.extend(finding.help.clone());

        let range = self.document.range(finding.place.span);
        protocol::Diagnostic {
            code: Some(finding.rule),
            related_information: self.editor.has_related_information.then_some(places),
            ..plain_diagnostic(range, finding.severity, &lines.join("\n"))
        }
    }

    /// The actions for the lines of a range. Fixing all is for editors that ask for it, as they do on saving.
    pub fn actions(self, range: Range, only: Option<&[CodeActionKind]>) -> Vec<CodeAction> {
        // Without literals an action can only name a command, and cannot carry an edit.
        if !self.editor.has_action_literals {
            return Vec::new();
        }
        let Ok(project) = self.document.project(self.options) else {
            return Vec::new();
        };
        let usual = [CodeActionKind::QUICKFIX];
        let wanted = only.unwrap_or(&usual);

        let mut actions = Vec::new();
        if is_among(&CodeActionKind::QUICKFIX, wanted) {
            actions.extend(self.quick_fixes(&project, range));
        }
        if is_among(&FIX_ALL, wanted) {
            actions.extend(fix_all(self.document, &project));
        }
        actions
    }

    fn quick_fixes(self, project: &Project, range: Range) -> Vec<CodeAction> {
        let document = self.document;
        let report = project.check(document.source.clone());
        let root = yaml::parse(&report.source, &mut Vec::new());
        let fixer = Fixer::new(project, &report.source, root.as_ref());

        let first_line = document.source.line_around(document.offset(range.start));
        let last_line = document.source.line_around(document.offset(range.end));
        let fixable = report.diagnostics.iter().filter(|finding| {
            finding.fix.is_some() && has_place_between(finding, first_line.start, last_line.end)
        });

        let mut actions = Vec::new();
        for finding in fixable.take(OFFERED_FIXES) {
            let Some(patch) = fixer.repair(finding) else {
                continue;
            };
            if fix::edited(&report.source, [&patch]).is_none() {
                continue;
            }

            let edits = patch
                .edits
                .iter()
                .map(|(span, text)| document.edit(*span, text));
            actions.push(CodeAction {
                title: printable_lines(&patch.title),
                kind: CodeActionKind::QUICKFIX,
                diagnostics: vec![self.for_editor(finding)],
                is_preferred: self.editor.has_preferred_actions.then_some(patch.is_safe),
                edit: document.workspace_edit(&Vec::from_iter(edits)),
            });
        }
        actions
    }
}

fn plain_diagnostic(range: Range, severity: Severity, message: &str) -> protocol::Diagnostic {
    let severity = match severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
        Severity::Note => DiagnosticSeverity::INFORMATION,
    };
    protocol::Diagnostic {
        range,
        severity,
        code: None,
        source: "teamplan",
        message: printable_lines(message),
        related_information: None,
    }
}

/// Kinds form a tree, in which `source` includes `source.fixAll`.
fn is_among(kind: &CodeActionKind, wanted: &[CodeActionKind]) -> bool {
    wanted
        .iter()
        .any(|wanted| kind.as_str().starts_with(wanted.as_str()))
}

fn has_place_between(finding: &Diagnostic, start: usize, end: usize) -> bool {
    let related = finding.related.iter().map(|related| &related.place);
    let mut places = iter::once(&finding.place).chain(related);
    places.any(|place| place.span.start() <= end && place.span.range().end >= start)
}

fn fix_all(document: &Document, project: &Project) -> Option<CodeAction> {
    let fixed = fix::apply(project, document.source.clone(), Fixes::Safe);
    if fixed.count == 0 {
        return None;
    }

    let whole_text = Span::new(0..document.source.text().len());
    let edit = document.edit(whole_text, fixed.report.source.text());
    Some(CodeAction {
        title: "make every safe fix".to_owned(),
        kind: FIX_ALL,
        diagnostics: Vec::new(),
        is_preferred: None,
        edit: document.workspace_edit(&[edit]),
    })
}
