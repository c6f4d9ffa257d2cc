use super::{resting_on_kind, with_ability};
use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Check, Context, Rule};
use crate::plan::Key;
use crate::plan::config::Level;
use crate::plan::enums::Ability;

pub const RULE: Rule = Rule {
    id: "writer-without-paths",
    level: Level::Error,
    summary: "a teammate with a writing task and no `exclusive_write`",
    docs: "\
Without paths there is nothing to prove apart, and the guard would deny every write.",
    check: Check::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let writers = with_ability(context, Ability::Writes);
    let pathless = writers.filter(|teammate| {
        teammate.first_path().is_none() && !teammate.invalid_keys.has(Key::ExclusiveWrite)
    });
    let findings = pathless.filter_map(|teammate| {
        let writing = context
            .team
            .tasks_of(teammate)
            .filter(|task| task.writes() && !task.invalid_keys.has(Key::Kind));
        let task = writing.min_by_key(|task| !task.is_certain())?;
        let message = format!(
            "{} has no `exclusive_write`, but its task {} writes",
            backticked(&teammate.name.value),
            backticked(&task.id.value)
        );
        let finding = Finding::new(teammate.name.span, message)
            .label("has no paths")
            .related(task.kind.span, "writes");
        Some(resting_on_kind(
            finding
                .teammate(&teammate.name)
                .help("list what it may write under `exclusive_write`"),
            task,
        ))
    });
    findings.collect()
}
