use super::{on_tier, resting_on_kind};
use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::config::Level;
use crate::plan::profile::{DEFAULT_MODEL, Tier};
use crate::team::{Task, Teammate};

pub const RULE: Rule = Rule {
    id: "model-too-weak",
    level: Level::Warning,
    summary: "`haiku` on a task that is hard, security work, `design` or `evaluate`",
    docs: "\
A task is hard when it has `complexity: high`. A mistake in such a task costs more than the smaller model saves.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for teammate in on_tier(context, Tier::Small) {
        let mut tasks = context.team.tasks_of(teammate);
        findings.extend(tasks.find_map(|task| too_hard(teammate, task)));
    }
    findings
}

fn too_hard(teammate: &Teammate, task: &Task) -> Option<Finding> {
    let demand = task.demand()?;
    let model = &teammate.model.name;
    let message = format!(
        "{} runs on `{}`, but its task {} has {demand}",
        backticked(&teammate.name.value),
        model.value,
        backticked(&task.id.value)
    );
    let help =
        format!("use `{DEFAULT_MODEL}` or a larger model, or give the task to another teammate");
    let finding = Finding::new(model.span, message)
        .label("the smallest model")
        .related(task.id.span, "needs more")
        .teammate(&teammate.name)
        .help(help);

    let rests_on_kind = !task.details.security && task.details.complexity.is_none();
    if rests_on_kind {
        Some(resting_on_kind(finding, task))
    } else {
        Some(finding.task(&task.id))
    }
}
