use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::config::Level;
use crate::team::OwnerSource;

pub const RULE: Rule = Rule {
    id: "unowned-task",
    level: Level::Warning,
    summary: "a task without an owner",
    docs: "\
Any teammate could claim it, whatever its paths. The schedule gives it to the able teammate with the fewest tasks, and
the finding says which.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;

    let mut findings = Vec::new();
    for task in &team.tasks {
        let (OwnerSource::Open, Some(owner)) = (task.claim, task.owner) else {
            continue;
        };

        let name = &team.teammates[owner].name.value;
        let message = format!(
            "task {} has no owner, so the schedule gives it to {}",
            backticked(&task.id.value),
            backticked(name)
        );
        let help = format!("add `owner: {name}`, or name another teammate");
        let finding = Finding::new(task.id.span, message).help(help);
        findings.push(super::of_task(context, finding, task));
    }
    findings
}
