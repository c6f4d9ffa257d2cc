use crate::base::finding::Finding;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::Key;
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "team-too-small",
    level: Level::Warning,
    summary: "a team of one",
    docs: "\
One teammate pays for a lead and a task list, and gains nothing in parallel.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    if team.teammates.len() != 1 || team.invalid_keys.has(Key::Teammates) {
        return Vec::new();
    }

    let finding = Finding::new(team.roster, "the team has only one teammate");
    vec![finding.help("do the work in one session, or split it between two teammates")]
}
