use super::overlap_finding;
use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Check, Context, Rule};
use crate::plan::config::Level;
use crate::team::ownership::Relation;

pub const RULE: Rule = Rule {
    id: "merge-overlap",
    level: Level::Note,
    summary: "a path that two owners write in separate checkouts",
    docs: "\
One of the two is in a worktree, so neither overwrites the other, but the merge may conflict.",
    check: Check::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = context.overlaps.iter().filter_map(|overlap| {
        let Relation::Isolated(owner) = overlap.relation else {
            return None;
        };
        let help = format!(
            "{} is in a worktree, so no write is lost, but its merge may conflict",
            backticked(&context.ownership.sets[owner].name)
        );
        Some(overlap_finding(context, overlap, ", in separate checkouts").help(help))
    });
    findings.collect()
}
