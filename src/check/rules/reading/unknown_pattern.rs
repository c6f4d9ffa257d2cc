use crate::base::finding::ReadError;
use crate::check::rules::{Rule, RuleKind};
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "unknown-pattern",
    level: Level::Error,
    summary: "a pattern that does not exist, or a `role` that the pattern lacks",
    docs: "\
`teamplan patterns` lists the patterns, and `teamplan patterns A` shows the roles of one. A teammate needs no role: one
without a role takes nothing from the pattern.",
    kind: RuleKind::ReadError(ReadError::UnknownPattern),
};
