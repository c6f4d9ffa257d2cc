use crate::base::finding::ReadError;
use crate::check::rules::{Rule, RuleKind};
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "duplicate-name",
    level: Level::Error,
    summary: "two teammates with one name in any letter case, or two tasks with one id",
    docs: "\
The client renames the second `alpha` to `alpha-2` without a word, and its tasks and messages then go to the first.",
    kind: RuleKind::ReadError(ReadError::DuplicateName),
};
