use crate::check::rules::{Rule, RuleKind};
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "grant-needs-private",
    level: Level::Off,
    summary: "nothing, since `unowned: grant` works in every run",
    docs: "\
Every run lands changes one at a time, whatever its `workspace`. A waiver or a config that names this rule has no effect.",
    kind: RuleKind::Retired,
};
