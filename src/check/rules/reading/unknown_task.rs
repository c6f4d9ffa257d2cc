use crate::base::finding::ReadError;
use crate::check::rules::{Rule, RuleKind};
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "unknown-task",
    level: Level::Error,
    summary: "a name in `blocked_by` or `blocks` that is not the id of a task",
    docs: "\
Tasks are named by `id`, exactly as typed: `01` and `1` are two ids.",
    kind: RuleKind::ReadError(ReadError::UnknownTask),
};
