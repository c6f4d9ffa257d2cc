//! Findings in SARIF 2.1.0, for code scanning services. The structs have the names of the standard's objects. They
//! are for what grows with the findings: with `json!` in their place, a report of many takes twice the memory.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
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

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    tool: Value,
    column_kind: &'static str,
    results: Vec<SarifResult<'a>>,
}

/// A finding.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifResult<'a> {
    rule_id: &'a str,
    rule_index: Option<usize>,
    level: Severity,
    message: Message,
    locations: [Location<'a>; 1],
    related_locations: Vec<RelatedLocation<'a>>,
    properties: ResultProperties<'a>,
}

#[derive(Serialize)]
struct ResultProperties<'a> {
    teammates: &'a [String],
    tasks: &'a [String],
    witness: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location<'a> {
    physical_location: PhysicalLocation<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RelatedLocation<'a> {
    id: usize,
    physical_location: PhysicalLocation<'a>,
    message: Message,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation<'a> {
    artifact_location: ArtifactLocation,
    region: Region<'a>,
}

#[derive(Serialize)]
struct ArtifactLocation {
    uri: String,
}

#[derive(Serialize)]
struct Message {
    text: String,
}

pub fn render(reports: &[Report]) -> String {
    let rules = RULES.iter().map(|(family, rule)| descriptor(family, rule));
    let driver = json!({
        "name": "teamplan",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.collect::<Value>(),
    });

    let regions = Regions::new(reports);
    let diagnostics = reports.iter().flat_map(Report::diagnostics);
    let run = Run {
        tool: json!({"driver": driver}),
        column_kind: "unicodeCodePoints",
        results: diagnostics.map(|found| result(found, &regions)).collect(),
    };

    escape::json(&Log {
        schema: SCHEMA,
        version: "2.1.0",
        runs: [run],
    })
}

fn descriptor(family: &str, rule: &Rule) -> Value {
    let summary = literal(&format!("Reports {}.", rule.summary));
    let docs = literal(rule.docs);
    let first_paragraph = docs.split("\n\n").next().unwrap_or_default();

    json!({
        "id": rule.id,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": text::one_line(first_paragraph)},
        "help": {"text": docs, "markdown": docs},
        "defaultConfiguration": {
            "enabled": rule.level != Level::Off,
            "level": rule.level.severity().unwrap_or(Severity::Note),
        },
        "properties": {"tags": [family]},
    })
}

fn result<'a>(diagnostic: &'a Diagnostic, regions: &'a Regions<'_>) -> SarifResult<'a> {
    let mut lines = vec![literal(&diagnostic.message)];
    let mut related_locations = Vec::new();
    for (related, id) in diagnostic.related.iter().zip(1..) {
        // GitHub shows a related place only where the message links to it.
        let link_text = without_links(&without_placeholders(&related.label));
        lines.push(format!("[{link_text}]({id})"));
        related_locations.push(RelatedLocation {
            id,
            physical_location: physical_location(regions.of(&related.place)),
            message: Message {
                text: literal(&related.label),
            },
        });
    }
    if let Some(help) = &diagnostic.help {
        lines.push(format!("help: {}", literal(help)));
    }

    let physical_location = physical_location(regions.of(&diagnostic.place));
    SarifResult {
        rule_id: diagnostic.rule,
        rule_index: rules::all().position(|rule| rule.id == diagnostic.rule),
        level: diagnostic.severity,
        message: Message {
            text: lines.join("\n"),
        },
        locations: [Location { physical_location }],
        related_locations,
        properties: ResultProperties {
            teammates: &diagnostic.teammates,
            tasks: &diagnostic.tasks,
            witness: diagnostic.witness.as_deref(),
        },
    }
}

fn physical_location(region: Region<'_>) -> PhysicalLocation<'_> {
    let uri = utf8_percent_encode(region.path, ESCAPED_IN_URIS).to_string();
    PhysicalLocation {
        artifact_location: ArtifactLocation { uri },
        region,
    }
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
