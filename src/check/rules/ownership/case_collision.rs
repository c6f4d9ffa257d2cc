use super::{pair_finding, unordered_pairs};
use crate::base::finding::Finding;
use crate::base::text::{backticked, backticked_list};
use crate::check::rules::{Check, Context, Rule};
use crate::paths::PathSet;
use crate::plan::config::Level;
use crate::team::ownership::WriteSet;

pub const RULE: Rule = Rule {
    id: "case-collision",
    level: Level::Warning,
    summary: "two owners whose paths meet only when letter case is ignored",
    docs: "\
On macOS and Windows, `src/API/a.ts` and `src/api/a.ts` are one file.",
    check: Check::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let ownership = context.ownership;
    let has_capitals = ownership
        .sets
        .map(|set| set.granted.has_capitals() || set.excluded.has_capitals());
    if !has_capitals.iter().any(|&has| has) {
        return Vec::new();
    }
    let sets = ownership.sets.map(WriteSet::lowercase);
    let overlap_exempt = ownership.overlap_exempt().map(PathSet::lowercase);
    unordered_pairs(context, |owners| {
        if !owners.iter().any(|&owner| has_capitals[owner]) {
            return Ok(None);
        }
        let [first, second] = owners.map(|owner| &sets[owner]);
        let intersections = first.intersections(
            &first.granted,
            second,
            &second.granted,
            &overlap_exempt.each_ref(),
            context.budget,
        )?;
        Ok(intersections.first().map(|meeting| {
            let names = backticked_list([&first.name, &second.name], "and");
            let message = format!("where letter case is ignored, {names} may both write {}", backticked(&meeting.path));
            let help = "spell the name one way, then give it to one owner; macOS and Windows ignore letter case";
            pair_finding([first, second], meeting, message).witness(&meeting.path).help(help)
        }))
    })
}
