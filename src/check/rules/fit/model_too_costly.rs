use super::{has_only_light_tasks, on_tier};
use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Check, Context, Rule};
use crate::plan::config::Level;
use crate::plan::profile::Tier;

pub const RULE: Rule = Rule {
    id: "model-too-costly",
    level: Level::Warning,
    summary: "`opus` or `fable` where every task is light",
    docs: "\
A task is light when it has `complexity: low`, or is `docs`, `research` or `command` short of `complexity: high`, and is
not `security`. If the work is harder than that, say so in the task.",
    check: Check::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let costly =
        on_tier(context, Tier::Large).filter(|teammate| has_only_light_tasks(context, teammate));
    let findings = costly.map(|teammate| {
        let (name, model) = (&teammate.name.value, &teammate.model.name);
        Finding::new(
            model.span,
            format!(
                "{} runs on `{}`, but all its tasks are light",
                backticked(name),
                model.value
            ),
        )
        .teammate(name)
        .help("use `haiku` or `sonnet`, or mark a task `complexity: high`")
    });
    findings.collect()
}
