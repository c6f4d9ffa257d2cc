use super::{resting_on_kind, with_ability};
use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::Key;
use crate::plan::config::Level;
use crate::plan::enums::Ability;

pub const RULE: Rule = Rule {
    id: "writer-without-paths",
    level: Level::Error,
    summary: "a teammate with a writing task and no `exclusive_write`",
    docs: "\
Without paths there is nothing to prove apart, and the guard would deny every write.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for teammate in with_ability(context, Ability::Writes) {
        if teammate.first_path().is_some() || teammate.invalid_keys.has(Key::ExclusiveWrite) {
            continue;
        }

        // A task that is sure to write makes a better case than one whose kind is a guess.
        let tasks = context.team.tasks_of(teammate);
        let writing = tasks.filter(|task| task.writes() && !task.invalid_keys.has(Key::Kind));
        let Some(task) = writing.min_by_key(|task| !task.is_certain()) else {
            continue;
        };

        let message = format!(
            "{} has no `exclusive_write`, but its task {} writes",
            backticked(&teammate.name.value),
            backticked(&task.id.value)
        );
        let finding = Finding::new(teammate.name.span, message)
            .label("has no paths")
            .related(task.kind.span, "writes")
            .teammate(&teammate.name)
            .help("list what it may write under `exclusive_write`");
        findings.push(resting_on_kind(finding, task));
    }
    findings
}
