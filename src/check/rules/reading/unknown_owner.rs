use crate::base::finding::ReadError;
use crate::check::rules::{Rule, RuleKind};
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "unknown-owner",
    level: Level::Error,
    summary: "a task whose `owner` is not a teammate",
    docs: "\
The client accepts any owner, and nobody then does the task. The lead coordinates and owns no task.",
    kind: RuleKind::ReadError(ReadError::UnknownOwner),
};
