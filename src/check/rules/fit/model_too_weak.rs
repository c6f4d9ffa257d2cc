use super::{on_tier, resting_on_kind};
use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Check, Context, Rule};
use crate::plan::config::Level;
use crate::plan::profile::{DEFAULT_MODEL, Tier};

pub const RULE: Rule = Rule {
    id: "model-too-weak",
    level: Level::Warning,
    summary: "`haiku` on a task that is hard, security work, `design` or `evaluate`",
    docs: "\
A task is hard when it has `complexity: high`. A mistake in such a task costs more than the smaller model saves.",
    check: Check::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = on_tier(context, Tier::Small).filter_map(|teammate| {
        let (task, demand) = context
            .team
            .tasks_of(teammate)
            .find_map(|task| Some((task, task.demand()?)))?;
        let (name, model) = (&teammate.name.value, &teammate.model.name);
        let message = format!(
            "{} runs on `{}`, but its task {} has {demand}",
            backticked(name),
            model.value,
            backticked(&task.id.value)
        );
        let finding = Finding::new(model.span, message)
            .label("the smallest model")
            .related(task.id.span, "needs more")
            .teammate(name);
        let finding = finding.help(format!(
            "use `{DEFAULT_MODEL}` or a larger model, or give the task to another teammate"
        ));
        let rests_on_kind = !task.details.security && task.details.complexity.is_none();
        Some(if rests_on_kind {
            resting_on_kind(finding, task)
        } else {
            finding.task(&task.id)
        })
    });
    findings.collect()
}
