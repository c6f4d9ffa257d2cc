use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::Key;
use crate::plan::config::Level;
use crate::team::OwnerSource;

pub const RULE: Rule = Rule {
    id: "idle-teammate",
    level: Level::Warning,
    summary: "a teammate without a task",
    docs: "\
It is not spawned, and its paths stay closed to everyone else.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;

    // A task whose owner could not be read may be meant for any teammate.
    if team.tasks.iter().any(|it| it.claim == OwnerSource::Broken) {
        return Vec::new();
    }

    let mut findings = Vec::new();
    for teammate in &team.teammates {
        if !teammate.tasks.is_empty() || teammate.invalid_keys.has(Key::Tasks) {
            continue;
        }

        let name = backticked(&teammate.name.value);
        let message = format!("{name} has no task, so it is not spawned");
        let finding = Finding::new(teammate.name.span, message)
            .teammate(&teammate.name)
            .help("give it a task, or remove it");
        findings.push(finding);
    }
    findings
}
