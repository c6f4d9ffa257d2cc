//! Findings as an editor's diagnostics, and their fixes as its code actions.

use std::panic::{self, AssertUnwindSafe};

use lsp_types::{
    CodeActionKind, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString,
    Range, TextEdit,
};
use serde_json::{Value, json};

use super::document::Document;
use crate::base::error::Error;
use crate::base::escape::printable_lines;
use crate::base::finding::Severity;
use crate::base::source::Span;
use crate::base::yaml;
use crate::check::project::{Options, Project};
use crate::check::report::{Diagnostic, Related};
use crate::fix::{self, Fixer, Fixes};

pub const QUICK_FIX: &str = "quickfix";
pub const FIX_ALL: &str = "source.fixAll.teamplan";

const SHOWN_FINDINGS: usize = 500;
const SHOWN_PLACES: usize = 20;
const OFFERED_FIXES: usize = 20;

/// A plan that cannot be checked gets an error that says why, so that it never looks sound.
pub fn of(document: &Document, options: &Options) -> Vec<lsp_types::Diagnostic> {
    let check = || {
        let mut found = document
            .project(options)?
            .check(document.source.clone())
            .diagnostics;
        found.sort_by_key(|diagnostic| std::cmp::Reverse(diagnostic.severity));
        Ok(found
            .iter()
            .take(SHOWN_FINDINGS)
            .map(|diagnostic| for_editor(document, diagnostic))
            .collect())
    };
    let checked = panic::catch_unwind(AssertUnwindSafe(check))
        .unwrap_or_else(|_| Err(Error::new("the check failed unexpectedly")));
    checked.unwrap_or_else(|error| {
        vec![plain(
            document.range(Span::default()),
            Severity::Error,
            &error.to_string(),
        )]
    })
}

fn plain(range: Range, severity: Severity, message: &str) -> lsp_types::Diagnostic {
    let severity = match severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
        Severity::Note => DiagnosticSeverity::INFORMATION,
    };
    lsp_types::Diagnostic::new(
        range,
        Some(severity),
        None,
        Some("teamplan".to_owned()),
        printable_lines(message),
        None,
        None,
    )
}

fn for_editor(document: &Document, diagnostic: &Diagnostic) -> lsp_types::Diagnostic {
    let message: Vec<&str> = [diagnostic.message.as_str()]
        .into_iter()
        .chain(diagnostic.help.as_deref())
        .collect();
    let related = |related: &Related| DiagnosticRelatedInformation {
        location: Location::new(document.uri.clone(), document.range(related.place.span)),
        message: printable_lines(&related.label),
    };
    lsp_types::Diagnostic {
        code: Some(NumberOrString::String(diagnostic.rule.to_owned())),
        related_information: Some(
            diagnostic
                .related
                .iter()
                .take(SHOWN_PLACES)
                .map(related)
                .collect(),
        ),
        ..plain(
            document.range(diagnostic.place.span),
            diagnostic.severity,
            &message.join("\n"),
        )
    }
}

/// The actions for the lines of a range. Fixing all is for editors that ask for it, as they do on saving.
pub fn actions(
    document: &Document,
    options: &Options,
    range: Range,
    only: Option<&[CodeActionKind]>,
) -> Vec<Value> {
    let Ok(project) = document.project(options) else {
        return Vec::new();
    };
    let is_wanted = |kind: &str| {
        only.map_or(kind == QUICK_FIX, |only| {
            only.iter().any(|wanted| kind.starts_with(wanted.as_str()))
        })
    };
    let mut actions = if is_wanted(QUICK_FIX) {
        quick_fixes(document, &project, range)
    } else {
        Vec::new()
    };
    actions.extend(
        is_wanted(FIX_ALL)
            .then(|| fix_all(document, &project))
            .flatten(),
    );
    actions
}

fn quick_fixes(document: &Document, project: &Project, range: Range) -> Vec<Value> {
    let report = project.check(document.source.clone());
    let root = yaml::parse(&report.source, &mut Vec::new());
    let mender = Fixer::new(project, &report.source, root.as_ref());
    let line = |position| document.source.line_around(document.offset(position));
    let (start, end) = (line(range.start).start, line(range.end).end);
    let is_in_range = |diagnostic: &&Diagnostic| {
        let mut places = diagnostic
            .related
            .iter()
            .map(|related| &related.place)
            .chain([&diagnostic.place]);
        diagnostic.fix.is_some()
            && places.any(|place| place.span.start() <= end && place.span.range().end >= start)
    };
    let action = |diagnostic: &Diagnostic| {
        let repair = mender
            .repair(diagnostic)
            .filter(|repair| fix::edited(&report.source, [repair]).is_some())?;
        Some(json!({
            "title": printable_lines(&repair.title),
            "kind": QUICK_FIX,
            "diagnostics": [for_editor(document, diagnostic)],
            "isPreferred": repair.is_safe,
            "edit": changes(document, repair.edits.iter().map(|(span, text)| document.edit(*span, text)).collect()),
        }))
    };
    report
        .diagnostics
        .iter()
        .filter(is_in_range)
        .take(OFFERED_FIXES)
        .filter_map(action)
        .collect()
}

fn fix_all(document: &Document, project: &Project) -> Option<Value> {
    let fixed = fix::apply(project, document.source.clone(), Fixes::Safe);
    let edit = document.edit(
        Span::new(0..document.source.text().len()),
        fixed.report.source.text(),
    );
    (fixed.count > 0)
        .then(|| json!({"title": "make every safe fix", "kind": FIX_ALL, "edit": changes(document, vec![edit])}))
}

fn changes(document: &Document, edits: Vec<TextEdit>) -> Value {
    json!({"changes": {document.uri.as_str(): edits}})
}
