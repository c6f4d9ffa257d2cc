use std::collections::BTreeSet;

use super::pair_finding;
use crate::base::finding::Finding;
use crate::base::text::{backticked, backticked_list};
use crate::check::rules::{Context, Rule, RuleKind};
use crate::paths::{Intersection, PathSet};
use crate::plan::config::Level;
use crate::team::ownership::WriteSet;

pub const RULE: Rule = Rule {
    id: "case-collision",
    level: Level::Warning,
    summary: "two owners whose paths meet only when letter case is ignored",
    docs: "\
On macOS and Windows, `src/API/a.ts` and `src/api/a.ts` are one file.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    collisions(context).unwrap_or_else(|undecided| vec![*undecided])
}

/// One finding for each two unordered owners whose paths meet in lower case, and do not as they are written.
fn collisions(context: &Context<'_>) -> Result<Vec<Finding>, Box<Finding>> {
    let ownership = context.ownership;
    let has_capitals = ownership
        .sets
        .map(|set| set.included.has_capitals() || set.excluded.has_capitals());
    if !has_capitals.iter().any(|&has| has) {
        return Ok(Vec::new());
    }

    let sets = ownership.sets.map(WriteSet::lowercase);
    let exempt = ownership.overlap_exempt().map(PathSet::lowercase);
    let exempt = exempt.each_ref();
    let overlapping: BTreeSet<_> = context.overlaps.iter().map(|it| it.owners).collect();
    let budget = context.budget;

    let mut findings = Vec::new();
    for owners in ownership.pairs() {
        if overlapping.contains(&owners) || !owners.iter().any(|&owner| has_capitals[owner]) {
            continue;
        }

        let [first, second] = owners.map(|owner| &sets[owner]);
        let intersections =
            first.intersections(&first.included, second, &second.included, &exempt, budget)?;
        if let Some(intersection) = intersections.first()
            && context.relation(owners)?.is_unordered()
        {
            findings.push(finding([first, second], intersection));
        }
    }
    Ok(findings)
}

fn finding([first, second]: [&WriteSet; 2], intersection: &Intersection) -> Finding {
    let names = backticked_list([&first.name, &second.name], "and");
    let path = backticked(&intersection.path);
    let message = format!("where letter case is ignored, {names} may both write {path}");
    let help =
        "spell the name one way, then give it to one owner; macOS and Windows ignore letter case";

    let finding = pair_finding([first, second], intersection, message);
    finding.witness(&intersection.path).help(help)
}
