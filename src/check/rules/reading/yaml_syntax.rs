use crate::base::finding::ReadError;
use crate::check::rules::{Rule, RuleKind};
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "yaml-syntax",
    level: Level::Error,
    summary: "text that is not YAML, a tag, an unknown alias or a second document",
    docs: "\
YAML gives `*`, `!`, `{` and `[` meanings of their own, so a glob that starts with one needs quotes:
`- \"**/*.ts\"`, `- \"!src/gen/**\"`. Inside `[…]`, so does any glob with braces or brackets. An unquoted `!src/gen/**` is
valid YAML, and other tools drop it without a word. The finding shows the corrected line.",
    kind: RuleKind::ReadError(ReadError::Syntax),
};
