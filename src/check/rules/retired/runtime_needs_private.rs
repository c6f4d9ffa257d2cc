use crate::check::rules::{Rule, RuleKind};
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "runtime-needs-private",
    level: Level::Off,
    summary: "nothing, since each runtime works in every run",
    docs: "\
Every run judges each change with git, whatever its `workspace`. A waiver or a config that names this rule has no effect.",
    kind: RuleKind::Retired,
};
