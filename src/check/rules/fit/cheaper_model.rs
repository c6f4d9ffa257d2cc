use super::{has_only_light_tasks, on_tier};
use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Check, Context, Rule};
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
    check: Check::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let is_light = |teammate: &&Teammate| has_only_light_tasks(context, teammate);
    let is_ordinary = |teammate: &&Teammate| {
        let mut tasks = context.team.tasks_of(teammate);
        super::has_known_tasks(context, teammate)
            && tasks.all(|task| task.demand().is_none() && *task.kind != Kind::Refactor)
    };
    let standard = on_tier(context, Tier::Standard)
        .filter(is_light)
        .map(|teammate| finding(teammate, "haiku", "all its tasks are light"));
    let large = on_tier(context, Tier::Large)
        .filter(|teammate| !is_light(teammate))
        .filter(is_ordinary);
    standard
        .chain(
            large
                .map(|teammate| finding(teammate, "sonnet", "none of its tasks is marked as hard")),
        )
        .collect()
}

fn finding(teammate: &Teammate, cheaper: &str, reason: &str) -> Finding {
    let (name, model) = (&teammate.name.value, &teammate.model.name);
    Finding::new(
        model.span,
        format!(
            "{} could run on `{cheaper}` in place of `{}`: {reason}",
            backticked(name),
            model.value
        ),
    )
    .teammate(name)
    .help(format!(
        "set `model: {cheaper}`, or mark a task `complexity: high`"
    ))
}
