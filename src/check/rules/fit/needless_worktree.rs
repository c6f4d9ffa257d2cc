use super::with_ability;
use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::config::Level;
use crate::plan::enums::Ability;

pub const RULE: Rule = Rule {
    id: "needless-worktree",
    level: Level::Warning,
    summary: "a read-only teammate that asks for a worktree",
    docs: "\
It has nothing to keep apart. Under a lead it would read a copy that lacks the others' uncommitted work. A run gives
each task a worktree anyway, and the key would only keep the result out of your checkout.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for teammate in with_ability(context, Ability::ReadOnly) {
        let Some(isolation) = teammate.launch.isolation else {
            continue;
        };

        let name = backticked(&teammate.name.value);
        let message = format!("{name} only reads, so it has nothing to keep apart");
        let finding = Finding::new(isolation.span, message)
            .teammate(&teammate.name)
            .help("remove `isolation`");
        findings.push(finding);
    }
    findings
}
