//! Findings as an editor's diagnostics, and their fixes as its code actions.

use std::cmp::Reverse;
use std::iter;
use std::panic::{self, AssertUnwindSafe};

use lsp_types::{
    CodeAction, CodeActionKind, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString,
    Range,
};

use super::document::Document;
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

/// A plan that cannot be checked gets an error that says why, so that it never looks sound.
pub fn diagnostics(document: &Document, options: &Options) -> Vec<lsp_types::Diagnostic> {
    let checked = panic::catch_unwind(AssertUnwindSafe(|| check(document, options)))
        .unwrap_or_else(|_| Err(Error::new("the check failed unexpectedly")));

    checked.unwrap_or_else(|error| {
        let start = document.range(Span::default());
        vec![plain_diagnostic(start, Severity::Error, &error.to_string())]
    })
}

/// The gravest findings come first, so that none of them is cut off.
fn check(document: &Document, options: &Options) -> Result<Vec<lsp_types::Diagnostic>> {
    let report = document.project(options)?.check(document.source.clone());
    let mut findings = report.diagnostics;
    findings.sort_by_key(|finding| Reverse(finding.severity));

    let shown = findings.iter().take(SHOWN_FINDINGS);
    Ok(shown.map(|finding| for_editor(document, finding)).collect())
}

fn plain_diagnostic(range: Range, severity: Severity, message: &str) -> lsp_types::Diagnostic {
    let severity = match severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
        Severity::Note => DiagnosticSeverity::INFORMATION,
    };
    lsp_types::Diagnostic {
        range,
        severity: Some(severity),
        source: Some("teamplan".to_owned()),
        message: printable_lines(message),
        ..lsp_types::Diagnostic::default()
    }
}

fn for_editor(document: &Document, finding: &Diagnostic) -> lsp_types::Diagnostic {
    let message = match &finding.help {
        Some(help) => format!("{}\n{help}", finding.message),
        None => finding.message.clone(),
    };

    let mut related_information = Vec::new();
    for related in finding.related.iter().take(SHOWN_PLACES) {
        related_information.push(DiagnosticRelatedInformation {
            location: document.location(related.place.span),
            message: printable_lines(&related.label),
        });
    }

    lsp_types::Diagnostic {
        code: Some(NumberOrString::String(finding.rule.to_owned())),
        related_information: Some(related_information),
        ..plain_diagnostic(
            document.range(finding.place.span),
            finding.severity,
            &message,
        )
    }
}

/// The actions for the lines of a range. Fixing all is for editors that ask for it, as they do on saving.
pub fn actions(
    document: &Document,
    options: &Options,
    range: Range,
    only: Option<&[CodeActionKind]>,
) -> Vec<CodeAction> {
    let Ok(project) = document.project(options) else {
        return Vec::new();
    };
    let usual = [CodeActionKind::QUICKFIX];
    let wanted = only.unwrap_or(&usual);

    let mut actions = Vec::new();
    if is_among(&CodeActionKind::QUICKFIX, wanted) {
        actions.extend(quick_fixes(document, &project, range));
    }
    if is_among(&FIX_ALL, wanted) {
        actions.extend(fix_all(document, &project));
    }
    actions
}

/// Kinds form a tree, in which `source` includes `source.fixAll`.
fn is_among(kind: &CodeActionKind, wanted: &[CodeActionKind]) -> bool {
    wanted
        .iter()
        .any(|wanted| kind.as_str().starts_with(wanted.as_str()))
}

fn quick_fixes(document: &Document, project: &Project, range: Range) -> Vec<CodeAction> {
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
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![for_editor(document, finding)]),
            is_preferred: Some(patch.is_safe),
            edit: Some(document.workspace_edit(edits.collect())),
            ..CodeAction::default()
        });
    }
    actions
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
        kind: Some(FIX_ALL),
        edit: Some(document.workspace_edit(vec![edit])),
        ..CodeAction::default()
    })
}
