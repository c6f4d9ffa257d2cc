//! Finds the pattern of the catalog that a cut follows.

use std::sync::Arc;

use super::outline::Outline;
use crate::author::draft::Draft;
use crate::author::suggest::input::{PlanningInput, WorkArea};
use crate::plan::enums::RepoArea;
use crate::plan::patterns::{Catalog, OrderRule, Pattern};

/// The pattern, and why. A project's own patterns have roles and paths of their own, so none is chosen here.
pub fn choose(outline: &Outline<'_>, input: &PlanningInput) -> (Arc<Pattern>, String) {
    let mut patterns = Catalog::default().all();
    patterns.retain(|pattern| follows(outline, pattern));

    if let Some(pattern) = patterns.iter().find(|pattern| pattern.independent) {
        let because = "No teammate's files import another's, so nobody waits for anybody.";
        return (Arc::clone(pattern), because.to_owned());
    }

    // Of a pattern's rules, only those count whose parts of the repository each have a teammate.
    let rules = patterns.iter().flat_map(|pattern| {
        let rules = pattern.suggest_when.iter();
        rules.map(move |rule| (pattern, rule))
    });
    let heaviest = rules
        .filter(|(_, rule)| rule.touches.len() > 1 && are_apart(&rule.touches, outline, input))
        .max_by_key(|(_, rule)| rule.weight);
    if let Some((pattern, rule)) = heaviest {
        let because = rule.because.as_ref().unwrap_or(&pattern.use_when);
        return (Arc::clone(pattern), because.clone());
    }

    let loosest = patterns.iter().min_by_key(|pattern| pattern.order.len());
    let pattern = loosest.expect("a built-in pattern has no order rule, and takes any cut");
    let because =
        "Each teammate has a part of the code, and waits only for what that part imports.";
    (Arc::clone(pattern), because.to_owned())
}

/// Each teammate's share, as a work area.
pub fn areas(outline: &Outline<'_>, draft: &Draft, input: &PlanningInput) -> Vec<WorkArea> {
    let mut areas = Vec::new();
    for (owner, teammate) in draft.teammates.iter().enumerate() {
        let files = named_files(outline, owner);
        let mut kinds = files.iter().filter_map(|file| input.kind_of(file));
        let main = kinds.find(|&kind| is_mostly_in(kind, &files, input));
        areas.push(WorkArea {
            name: teammate.name.clone(),
            kind: main.unwrap_or(RepoArea::Code),
            files: files.len(),
        });
    }
    areas
}

fn follows(outline: &Outline<'_>, pattern: &Pattern) -> bool {
    (pattern.size.min..=pattern.size.max).contains(&outline.teammates)
        && !(pattern.independent && outline.has_handovers())
        && pattern.order.iter().all(|rule| keeps(outline, rule))
}

/// Asks for more than `check` does: that each task of the rule's kind waits on all that the rule puts before it.
fn keeps(outline: &Outline<'_>, rule: &OrderRule) -> bool {
    let tasks = &outline.tasks;
    let mut earlier: Vec<usize> = (0..tasks.len()).collect();
    earlier.retain(|&at| rule.after.contains(&tasks[at].kind()));

    let mut later = tasks.iter().filter(|task| task.kind() == rule.kind);
    later.all(|task| earlier.iter().all(|at| task.waits_on.contains(at)))
}

/// Whether each area is most of the work of a different teammate.
fn are_apart(areas: &[RepoArea], outline: &Outline<'_>, input: &PlanningInput) -> bool {
    let mut free: Vec<usize> = (0..outline.teammates).collect();
    for &area in areas {
        let mut owners = free.iter();
        match owners.position(|&owner| is_mostly_in(area, &named_files(outline, owner), input)) {
            Some(at) => free.remove(at),
            None => return false,
        };
    }
    true
}

fn is_mostly_in(area: RepoArea, files: &[&str], input: &PlanningInput) -> bool {
    let inside = files.iter().filter(|file| input.survey.is_in(area, file));
    inside.count() * 2 > files.len()
}

fn named_files<'a>(outline: &Outline<'a>, owner: usize) -> Vec<&'a str> {
    let pieces = outline.pieces_of(owner).into_iter();
    pieces
        .flat_map(|piece| &piece.changes)
        .filter(|change| change.is_certain())
        .map(|change| change.file.as_str())
        .collect()
}
