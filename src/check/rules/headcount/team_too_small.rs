use crate::base::finding::Finding;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::Key;
use crate::plan::config::Level;
use crate::plan::enums::Workspace;

pub const RULE: Rule = Rule {
    id: "team-too-small",
    level: Level::Warning,
    summary: "a team of one",
    docs: "\
One teammate pays for a lead and a task list, and gains nothing in parallel. A plan with `workspace: private` is not
reported: it is for `teamplan run`, which has no lead, and verifies the work of one agent as it does a team's.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    let is_private = team.workspace() == Workspace::Private;
    if team.teammates.len() != 1 || is_private || team.invalid_keys.has(Key::Teammates) {
        return Vec::new();
    }

    let finding = Finding::new(team.roster, "the team has only one teammate");
    vec![finding.help("do the work in one session, or split it between two teammates")]
}
