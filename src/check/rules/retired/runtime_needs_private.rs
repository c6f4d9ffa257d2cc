use crate::check::rules::{Check, Rule};
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "runtime-needs-private",
    level: Level::Off,
    summary: "nothing, since each runtime works in every run",
    docs: "\
Every run judges each change with git, whatever its `workspace`. A waiver or a config that names this rule has no effect.",
    check: Check::Retired,
};
