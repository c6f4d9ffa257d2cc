use crate::base::finding::Finding;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "team-too-large",
    level: Level::Error,
    summary: "a team of 10 or more",
    docs: "\
Coordination grows with the square of the headcount, and each teammate is paid for. Merge teammates, or run the work as
two plans. `max_teammates` in `teamplan.toml` sets any maximum up to 10. The lead is not counted.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let size = context.team.teammates.len();
    let maximum = context.config.max_teammates;
    if size <= maximum {
        return Vec::new();
    }

    let message = format!("the team has {size} teammates, and the maximum is {maximum}");
    let help = "merge teammates, or split the work into plans that run one after another";
    vec![Finding::new(context.team.roster, message).help(help)]
}
