//! Findings in SARIF 2.1.0, for code scanning services.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::regions::{Region, Regions};
use super::{Diagnostic, Report};
use crate::base::finding::Severity;
use crate::base::{escape, text};
use crate::check::rules::{self, RULES, Rule};
use crate::plan::config::Level;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_URIS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

pub fn render(reports: &[Report]) -> String {
    let regions = Regions::new(reports);
    let results: Vec<Value> = reports
        .iter()
        .flat_map(Report::diagnostics)
        .map(|found| result(found, &regions))
        .collect();
    let rules: Vec<Value> = RULES
        .iter()
        .map(|(family, rule)| descriptor(family, rule))
        .collect();
    let driver = json!({"name": "teamplan", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    let run =
        json!({"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results});
    escape::json(&json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}))
}

fn descriptor(family: &str, rule: &Rule) -> Value {
    let (summary, docs) = (
        literal(&format!("Reports {}.", rule.summary)),
        literal(rule.docs),
    );
    let level = rule.level.severity().unwrap_or(Severity::Note);
    json!({
        "id": rule.id,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": text::one_line(docs.split("\n\n").next().unwrap_or_default())},
        "help": {"text": docs, "markdown": docs},
        "defaultConfiguration": {"enabled": rule.level != Level::Off, "level": level},
        "properties": {"tags": [family]},
    })
}

fn result(diagnostic: &Diagnostic, regions: &Regions<'_>) -> Value {
    let mut lines = vec![literal(&diagnostic.message)];
    let mut related_locations = Vec::new();
    for (related, id) in diagnostic.related.iter().zip(1..) {
        // GitHub shows a related place only where the message links to it.
        lines.push(format!(
            "[{}]({id})",
            without_links(&without_placeholders(&related.label))
        ));
        let (place, label) = (
            location(&regions.of(&related.place)),
            literal(&related.label),
        );
        related_locations
            .push(json!({"id": id, "physicalLocation": place, "message": {"text": label}}));
    }
    lines.extend(
        diagnostic
            .help
            .iter()
            .map(|help| format!("help: {}", literal(help))),
    );
    json!({
        "ruleId": diagnostic.rule,
        "ruleIndex": rules::all().position(|rule| rule.id == diagnostic.rule),
        "level": diagnostic.severity,
        "message": {"text": lines.join("\n")},
        "locations": [{"physicalLocation": location(&regions.of(&diagnostic.place))}],
        "relatedLocations": related_locations,
        "properties": {"teammates": diagnostic.teammates, "tasks": diagnostic.tasks, "witness": diagnostic.witness},
    })
}

fn location(Region { path, start, end }: &Region<'_>) -> Value {
    json!({
        "artifactLocation": {"uri": utf8_percent_encode(path, ESCAPED_IN_URIS).to_string()},
        "region": {"startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1},
    })
}

/// Text that a reader shows as it is. In a message, `{0}` is a placeholder and `[text](target)` a link.
fn literal(text: &str) -> String {
    let text = without_placeholders(text);
    if text.contains("](") {
        without_links(&text)
    } else {
        text
    }
}

fn without_placeholders(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn without_links(text: &str) -> String {
    text.replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]")
}
