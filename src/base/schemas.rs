//! The JSON Schemas in `schemas/`.

use jsonschema::ValidationError;
use serde_json::Value;

pub const PLAN: &str = include_str!("../../schemas/plan.schema.json");
/// Where `new` saves that schema, from the root. Editors need it in a file, as it is published at no address.
pub const SCHEMA_FILE: &str = ".teamplan/plan.schema.json";
pub const PATTERN: &str = include_str!("../../schemas/pattern.schema.json");
pub const VERDICT: &str = include_str!("../../schemas/verdict.schema.json");

/// Every schema, by its name. The first is the default.
pub const ALL: &[(&str, &str)] = &[
    ("plan", PLAN),
    ("pattern", PATTERN),
    ("config", include_str!("../../schemas/config.schema.json")),
    (
        "findings",
        include_str!("../../schemas/findings.schema.json"),
    ),
    ("show", include_str!("../../schemas/show.schema.json")),
    (
        "sequence",
        include_str!("../../schemas/sequence.schema.json"),
    ),
    (
        "suggestion",
        include_str!("../../schemas/suggestion.schema.json"),
    ),
    ("verdict", VERDICT),
    ("events", include_str!("../../schemas/events.schema.json")),
    ("status", include_str!("../../schemas/status.schema.json")),
];

/// Each way in which a value departs from one of the schemas.
pub fn faults(schema: &str, value: &Value) -> Vec<String> {
    let schema = serde_json::from_str(schema).expect("a test reads every schema");
    let validator = jsonschema::draft7::new(&schema).expect("a test compiles every schema");
    validator.iter_errors(value).map(describe).collect()
}

fn describe(error: ValidationError<'_>) -> String {
    match error.instance_path().as_str() {
        "" => error.to_string(),
        place => format!("{place}: {error}"),
    }
}
