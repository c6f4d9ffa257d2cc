use crate::base::finding::ReadError;
use crate::check::rules::{Rule, RuleKind};
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "bad-path",
    level: Level::Error,
    summary: "an entry that is not a path or glob relative to the repository root",
    docs: "\
Refused: an absolute path, `~`, `..`, `**` inside a name, an unclosed brace or bracket, an empty entry or segment, a
placeholder such as `<name>`, `$ROOT` or `...`, a list's dash, and a note after the path. `src/a.ts (new)` would name a
file that nobody else claims, and so hide an overlap. Put the note in a `#` comment.",
    kind: RuleKind::ReadError(ReadError::BadPath),
};
