use super::with_ability;
use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Check, Context, Rule};
use crate::plan::config::Level;
use crate::plan::enums::Ability;

pub const RULE: Rule = Rule {
    id: "needless-worktree",
    level: Level::Warning,
    summary: "a read-only teammate in a worktree",
    docs: "\
It has nothing to keep apart, and would read a copy that lacks the others' uncommitted work.",
    check: Check::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = with_ability(context, Ability::ReadOnly).filter_map(|teammate| {
        let message = format!(
            "{} only reads, so it needs no worktree",
            backticked(&teammate.name.value)
        );
        Some(
            Finding::new(teammate.launch.isolation?.span, message)
                .teammate(&teammate.name)
                .help("remove `isolation`"),
        )
    });
    findings.collect()
}
