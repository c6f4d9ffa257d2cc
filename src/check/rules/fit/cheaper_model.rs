use super::{has_known_tasks, has_only_light_tasks, on_tier};
use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::config::Level;
use crate::plan::enums::Kind;
use crate::plan::profile::Tier;
use crate::team::Teammate;

pub const RULE: Rule = Rule {
    id: "cheaper-model",
    level: Level::Note,
    summary: "a model where the next smaller one would probably do",
    docs: "\
This is `sonnet` where every task is light, and `opus` where none is `complexity: high`, `security`, `design`,
`refactor` or `evaluate`.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();

    for teammate in on_tier(context, Tier::Standard) {
        if has_only_light_tasks(context, teammate) {
            findings.push(finding(teammate, "haiku", "all its tasks are light"));
        }
    }

    // A large model with only light tasks is left to `model-too-costly`.
    for teammate in on_tier(context, Tier::Large) {
        if has_no_hard_task(context, teammate) && !has_only_light_tasks(context, teammate) {
            findings.push(finding(
                teammate,
                "sonnet",
                "none of its tasks is marked as hard",
            ));
        }
    }

    findings
}

fn has_no_hard_task(context: &Context<'_>, teammate: &Teammate) -> bool {
    let mut tasks = context.team.tasks_of(teammate);
    has_known_tasks(context, teammate)
        && tasks.all(|task| task.demand().is_none() && *task.kind != Kind::Refactor)
}

fn finding(teammate: &Teammate, cheaper: &str, reason: &str) -> Finding {
    let model = &teammate.model.name;
    let message = format!(
        "{} could run on `{cheaper}` in place of `{}`: {reason}",
        backticked(&teammate.name.value),
        model.value
    );

    Finding::new(model.span, message)
        .teammate(&teammate.name)
        .help(format!(
            "set `model: {cheaper}`, or mark a task `complexity: high`"
        ))
}
