use super::{misfit_paths, misfit_task, with_ability};
use crate::base::finding::Finding;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::config::Level;
use crate::plan::enums::Ability;

pub const RULE: Rule = Rule {
    id: "read-only-writes",
    level: Level::Error,
    summary: "a read-only teammate with `exclusive_write` or a writing task",
    docs: "\
`Explore`, `Plan` and custom agents without write tools are meant to read. The client gives an `Explore` teammate
`Write` all the same, so nothing else would stop it. Use `general-purpose`, or give the work to another teammate.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for teammate in with_ability(context, Ability::ReadOnly) {
        findings.extend(misfit_paths(teammate, "read-only"));
        for task in context.team.tasks_of(teammate).filter(|task| task.writes()) {
            findings.extend(misfit_task(teammate, task, "read-only", "writes"));
        }
    }
    findings
}
