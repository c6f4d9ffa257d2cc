use super::{pair_finding, unordered_pairs};
use crate::base::finding::Finding;
use crate::base::text::{backticked, backticked_list};
use crate::check::rules::{Context, Rule, RuleKind};
use crate::paths::PathSet;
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
    let ownership = context.ownership;
    let has_capitals = ownership
        .sets
        .map(|set| set.included.has_capitals() || set.excluded.has_capitals());
    if !has_capitals.iter().any(|&has| has) {
        return Vec::new();
    }

    let sets = ownership.sets.map(WriteSet::lowercase);
    let exempt = ownership.overlap_exempt().map(PathSet::lowercase);

    unordered_pairs(context, |owners| {
        if !owners.iter().any(|&owner| has_capitals[owner]) {
            return Ok(None);
        }

        let lowercase_sets = owners.map(|owner| &sets[owner]);
        collision(context, lowercase_sets, &exempt.each_ref())
    })
}

/// The sets and `exempt` are in lower case.
fn collision(
    context: &Context<'_>,
    [first, second]: [&WriteSet; 2],
    exempt: &[&PathSet],
) -> Result<Option<Finding>, Box<Finding>> {
    let budget = context.budget;
    let intersections =
        first.intersections(&first.included, second, &second.included, exempt, budget)?;
    let Some(intersection) = intersections.first() else {
        return Ok(None);
    };

    let names = backticked_list([&first.name, &second.name], "and");
    let path = backticked(&intersection.path);
    let message = format!("where letter case is ignored, {names} may both write {path}");
    let help =
        "spell the name one way, then give it to one owner; macOS and Windows ignore letter case";

    let finding = pair_finding([first, second], intersection, message);
    Ok(Some(finding.witness(&intersection.path).help(help)))
}
