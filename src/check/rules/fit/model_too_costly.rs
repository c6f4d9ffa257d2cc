use super::{has_only_light_tasks, on_tier};
use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::config::Level;
use crate::plan::profile::Tier;

pub const RULE: Rule = Rule {
    id: "model-too-costly",
    level: Level::Warning,
    summary: "`opus` or `fable` where every task is light",
    docs: "\
A task is light when it has `complexity: low`, or is `docs`, `research` or `command` short of `complexity: high`, and is
not `security`. If the work is harder than that, say so in the task.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for teammate in on_tier(context, Tier::Large) {
        if !has_only_light_tasks(context, teammate) {
            continue;
        }

        let model = &teammate.model.name;
        let message = format!(
            "{} runs on `{}`, but all its tasks are light",
            backticked(&teammate.name.value),
            model.value
        );
        let finding = Finding::new(model.span, message)
            .teammate(&teammate.name)
            .help("use `haiku` or `sonnet`, or mark a task `complexity: high`");
        findings.push(finding);
    }
    findings
}
