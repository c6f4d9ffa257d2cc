use super::overlap_finding;
use crate::base::finding::Finding;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::config::Level;
use crate::team::ownership::Relation;

pub const RULE: Rule = Rule {
    id: "write-handoff",
    level: Level::Note,
    summary: "a path that passes from one owner to another",
    docs: "\
The write sets meet, but the owners are ordered (see `write-overlap`), so they never write at once. Removing an edge
can turn this into an overlap.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let help = "nothing to mend: their tasks are in order, so one writes only after the other";

    let mut findings = Vec::new();
    for overlap in context.overlaps {
        if overlap.relation == Relation::Ordered {
            findings.push(overlap_finding(context, overlap, ", in turn").help(help));
        }
    }
    findings
}
