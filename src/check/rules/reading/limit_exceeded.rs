use crate::base::finding::ReadError;
use crate::check::rules::{Rule, RuleKind};
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "limit-exceeded",
    level: Level::Error,
    summary: "a plan that is too large, or a comparison that could not be decided",
    docs: "\
Each limit keeps a check quick. A comparison that runs out of work is reported here and never passed. Start entries
with a folder, and avoid long runs of `?` after a `*`.",
    kind: RuleKind::ReadError(ReadError::Limit),
};
