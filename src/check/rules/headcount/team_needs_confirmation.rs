use super::CONFIRMATION_SIZE;
use crate::base::finding::Finding;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "team-needs-confirmation",
    level: Level::Warning,
    summary: "a team of 5 or more",
    docs: "\
A team of this size costs enough that a person should agree to it. `emit` asks on a terminal, and otherwise needs
`--confirm-size`.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let size = context.team.teammates.len();
    if !(CONFIRMATION_SIZE..=context.config.max_teammates).contains(&size) {
        return Vec::new();
    }

    let message = format!("a team of {size} needs a person's confirmation");
    let help = "use 2 to 4 teammates, or confirm when `teamplan emit` asks; off a terminal, pass `--confirm-size`";
    vec![Finding::new(context.team.roster, message).help(help)]
}
