use crate::base::finding::Finding;
use crate::base::text::code;
use crate::check::rules::{Check, Context, Rule};
use crate::plan::config::Level;
use crate::team::Claim;

pub const RULE: Rule = Rule {
    id: "idle-teammate",
    level: Level::Warning,
    summary: "a teammate without a task",
    docs: "\
It is not spawned, and its paths stay closed to everyone else.",
    check: Check::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    if team.tasks.iter().any(|task| task.claim == Claim::Broken) {
        return Vec::new();
    }
    let idle = team
        .teammates
        .iter()
        .filter(|teammate| teammate.tasks.is_empty() && !teammate.unread.has("tasks"));
    let findings = idle.map(|teammate| {
        Finding::new(
            teammate.name.span,
            format!(
                "{} has no task, so it is not spawned",
                code(&teammate.name.value)
            ),
        )
        .teammate(&teammate.name)
        .help("give it a task, or remove it")
    });
    findings.collect()
}
