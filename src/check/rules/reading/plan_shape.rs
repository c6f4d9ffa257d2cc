use crate::base::finding::ReadError;
use crate::check::rules::{Rule, RuleKind};
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "plan-shape",
    level: Level::Error,
    summary: "an unknown, duplicate or missing key, or a value of the wrong type",
    docs: "\
A misspelt `exclusive_write` would leave a teammate with no paths and the plan with no overlap, so no key is ignored.
Start a key of your own with `x-`. A plan needs `team_name`, and either `teammates` or a `pattern`.",
    kind: RuleKind::ReadError(ReadError::Shape),
};
