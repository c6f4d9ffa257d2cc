use super::overlap_finding;
use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::config::Level;
use crate::team::ownership::Relation;

pub const RULE: Rule = Rule {
    id: "merge-overlap",
    level: Level::Note,
    summary: "a path that two owners write in separate checkouts",
    docs: "\
One of the two has `isolation: worktree`, so neither overwrites the other, but the merge may conflict. A run gives each
task a worktree, and takes the key to accept the overlap, as a waiver of `write-overlap` does.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for overlap in context.overlaps {
        let Relation::Isolated(owner) = overlap.relation else {
            continue;
        };

        let name = backticked(&context.ownership.sets[owner].name);
        let help =
            format!("{name} is in a worktree, so no write is lost, but its merge may conflict");
        findings.push(overlap_finding(context, overlap, ", in separate checkouts").help(help));
    }
    findings
}
