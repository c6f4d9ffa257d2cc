//! Findings for a program.

use serde::Serialize;

use super::{Diagnostic, Report, Summary};
use crate::base::escape;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    findings: Vec<&'a Diagnostic>,
    summary: Summary,
}

pub fn render(reports: &[Report]) -> String {
    let findings = reports.iter().flat_map(Report::diagnostics).collect();
    escape::json(&Document {
        version: 1,
        findings,
        summary: Summary::of(reports),
    })
}
