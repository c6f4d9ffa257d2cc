use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Check, Context, Rule};
use crate::plan::Key;
use crate::plan::config::Level;
use crate::team::OwnerSource;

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
    if team
        .tasks
        .iter()
        .any(|task| task.claim == OwnerSource::Broken)
    {
        return Vec::new();
    }
    let idle = team
        .teammates
        .iter()
        .filter(|teammate| teammate.tasks.is_empty() && !teammate.invalid_keys.has(Key::Tasks));
    let findings = idle.map(|teammate| {
        Finding::new(
            teammate.name.span,
            format!(
                "{} has no task, so it is not spawned",
                backticked(&teammate.name.value)
            ),
        )
        .teammate(&teammate.name)
        .help("give it a task, or remove it")
    });
    findings.collect()
}
