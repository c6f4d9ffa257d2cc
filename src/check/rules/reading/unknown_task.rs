use crate::base::finding::Fault;
use crate::check::rules::{Check, Rule};
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "unknown-task",
    level: Level::Error,
    summary: "a name in `blocked_by` or `blocks` that is not the id of a task",
    docs: "\
Tasks are named by `id`, exactly as typed: `01` and `1` are two ids.",
    check: Check::Fault(Fault::UnknownTask),
};
