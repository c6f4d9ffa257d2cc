//! Finds the JSON of a verdict in an evaluator's report.

use serde_json::Value;

use super::{LONGEST_COMPLAINT, MARKER};
use crate::base::text::shorten;

/// The one verdict in a report, or why there is none.
pub fn verdict_json(report: &str) -> Result<Value, String> {
    let text = match bare_json(report) {
        Some(json) => json,
        None => from_marker(report)?,
    };
    let Some(start) = text.find('{') else {
        return Err(format!("no JSON object follows `{MARKER}`"));
    };
    let text = &text[start..];

    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let verdict = values
        .next()
        .transpose()
        .map_err(|cause| format!("the verdict is not valid JSON: {cause}"))?;

    let (json, after) = text.split_at(values.byte_offset());
    if after.contains("\"per_criterion\"") {
        return Err(format!("more than one verdict follows `{MARKER}`"));
    }

    // JSON's `Value` keeps the last of two keys, so a second `blockers` would erase the first. YAML's refuses them.
    if let Err(cause) = serde_json::from_str::<serde_yaml::Value>(json) {
        let message = format!("the verdict is ambiguous: {cause}");
        return Err(shorten(&message, LONGEST_COMPLAINT).into_owned());
    }
    Ok(verdict.unwrap_or_default())
}

/// The report without its code fence, if it is one JSON object and nothing else.
fn bare_json(report: &str) -> Option<&str> {
    let unfenced = report.trim().trim_matches('`').trim_start_matches("json");
    let is_object =
        unfenced.trim_start().starts_with('{') && serde_json::from_str::<Value>(unfenced).is_ok();
    is_object.then_some(unfenced)
}

/// The report from its marker on.
///
/// The last marker that starts a line counts. A verdict may speak of the marker, but never at the start of a line,
/// since no JSON string holds a line break.
fn from_marker(report: &str) -> Result<&str, String> {
    let mut markers = report.rmatch_indices(MARKER).map(|(at, _)| at);
    let on_own_line = markers.find(|&at| starts_line(report, at));

    match on_own_line.or_else(|| report.find(MARKER)) {
        Some(at) => Ok(&report[at..]),
        None => Err(format!(
            "there is no verdict: it is not JSON, and no line says `{MARKER}`"
        )),
    }
}

/// Whether only blanks and Markdown's decoration stand before an offset on its line.
fn starts_line(text: &str, offset: usize) -> bool {
    let mut before = text[..offset].chars().rev().take_while(|&c| c != '\n');
    before.all(|c| c.is_whitespace() || "`*#>".contains(c))
}
