use super::{misfit_paths, misfit_task, with_ability};
use crate::base::finding::Finding;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::config::Level;
use crate::plan::enums::{Ability, Kind};

pub const RULE: Rule = Rule {
    id: "shell-only-work",
    level: Level::Error,
    summary: "a `Bash` teammate with `exclusive_write`, or with a task that is not `command`",
    docs: "\
`Bash` is for builds, test runs and scripts. Use `general-purpose` for anything else.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for teammate in with_ability(context, Ability::ShellOnly) {
        findings.extend(misfit_paths(teammate, "shell-only"));

        for task in context.team.tasks_of(teammate) {
            let needs = if task.writes() {
                "writes"
            } else if *task.kind != Kind::Command {
                "is not a command"
            } else {
                continue;
            };
            findings.extend(misfit_task(teammate, task, "shell-only", needs));
        }
    }
    findings
}
