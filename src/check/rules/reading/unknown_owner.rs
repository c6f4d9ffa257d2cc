use crate::config::Level;
use crate::finding::Fault;
use crate::rules::{Check, Rule};

pub const RULE: Rule = Rule {
    id: "unknown-owner",
    level: Level::Error,
    summary: "a task whose `owner` is not a teammate",
    docs: "\
The client accepts any owner, and nobody then does the task. The lead coordinates and owns no task.",
    check: Check::Fault(Fault::UnknownOwner),
};
