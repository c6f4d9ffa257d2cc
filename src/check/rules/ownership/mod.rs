//! Whether each path has one writer at a time.

pub mod ambiguous_path;
pub mod case_collision;
pub mod merge_overlap;
pub mod numbered_files;
pub mod path_typo;
pub mod protected_path;
pub mod read_during_write;
pub mod shallow_glob;
pub mod unowned_file;
pub mod write_handoff;
pub mod write_overlap;

use super::Context;
use crate::base::finding::Finding;
use crate::base::ids::Owner;
use crate::base::text::{backticked, backticked_list, count};
use crate::paths::{Intersection, MOST_MEETINGS};
use crate::team::ownership::{Overlap, WriteSet};

pub const TITLE: &str = "Ownership";

/// How many files to look through for a real witness. A plan that passes should not wait for a long walk.
const WALKED_FOR_ERROR: usize = 200_000;
const WALKED_FOR_NOTE: usize = 200;

/// Marks the two entries of a meeting.
fn pair_finding(
    [first, second]: [&WriteSet; 2],
    meeting: &Intersection,
    message: String,
) -> Finding {
    Finding::new(second.span(&meeting.theirs), message)
        .label(second.label(&meeting.theirs))
        .related(first.span(&meeting.ours), first.label(&meeting.ours))
        .teammate(&first.name)
        .teammate(&second.name)
}

/// "`a` and `b` may both write `path`", and then `manner`.
fn overlap_finding(context: &Context<'_>, overlap: &Overlap, manner: &str) -> Finding {
    let sets = overlap.owners.map(|owner| &context.ownership.sets[owner]);
    let meeting = &overlap.intersections[0];
    let witness = existing_file(context, overlap).unwrap_or_else(|| meeting.path.clone());
    let further = match overlap.intersections.len() {
        1 => String::new(),
        MOST_MEETINGS => format!(
            " (and at least {} more pairs of their entries meet)",
            MOST_MEETINGS - 1
        ),
        2 => " (and 1 more pair of their entries meets)".to_owned(),
        all => format!(
            " (and {} of their entries meet)",
            count(all - 1, "more pair")
        ),
    };
    let names = backticked_list(sets.map(|set| &set.name), "and");
    pair_finding(
        sets,
        meeting,
        format!(
            "{names} may both write {}{manner}{further}",
            backticked(&witness)
        ),
    )
    .witness(witness)
}

/// A file in the repository that the two marked entries share.
fn existing_file(context: &Context<'_>, overlap: &Overlap) -> Option<String> {
    let (ownership, meeting) = (context.ownership, &overlap.intersections[0]);
    if meeting.ours.glob.is_literal()
        && meeting.theirs.glob.is_literal()
        && context.repo.is_folder(&meeting.path) == Some(false)
    {
        return None;
    }
    let [first, second] = overlap.owners.map(|owner| &ownership.sets[owner]);
    let is_shared = |path: &String| {
        let is_in = |set: &WriteSet, entry: usize| {
            set.granted.matches_entry(entry, path) && !set.excluded.contains(path)
        };
        is_in(first, meeting.ours.entry)
            && is_in(second, meeting.theirs.entry)
            && !ownership
                .overlap_exempt()
                .iter()
                .any(|set| set.contains(path))
    };
    let most = if overlap.relation.is_unsafe() {
        WALKED_FOR_ERROR
    } else {
        WALKED_FOR_NOTE
    };
    let literal = [&meeting.ours, &meeting.theirs]
        .into_iter()
        .find(|member| member.glob.is_literal());
    let folder = literal.map_or_else(|| common_folder(meeting), |member| member.glob.text());
    context
        .walk(folder, most)
        .filter(|item| !item.is_folder)
        .map(|item| item.name)
        .find(is_shared)
}

/// The deepest folder that holds every path that the two globs share.
fn common_folder(meeting: &Intersection) -> &str {
    std::cmp::max_by_key(
        meeting.ours.glob.folder(),
        meeting.theirs.glob.folder(),
        |folder| folder.len(),
    )
}

/// What `find` says of each pair of owners that do not overlap and are not ordered.
fn unordered_pairs(
    context: &Context<'_>,
    find: impl Fn([Owner; 2]) -> Result<Option<Finding>, Box<Finding>>,
) -> Vec<Finding> {
    let overlapping: std::collections::BTreeSet<[Owner; 2]> = context
        .overlaps
        .iter()
        .map(|overlap| overlap.owners)
        .collect();
    let judge = |owners: [Owner; 2]| -> Result<Option<Finding>, Box<Finding>> {
        let Some(finding) = find(owners)? else {
            return Ok(None);
        };
        let relation =
            context
                .ownership
                .relation(context.team, context.client, owners, context.budget)?;
        Ok(relation.is_unordered().then_some(finding))
    };
    let findings = context
        .ownership
        .pairs()
        .filter(|owners| !overlapping.contains(owners))
        .map(judge)
        .filter_map(Result::transpose);
    findings
        .collect::<Result<_, _>>()
        .unwrap_or_else(|undecided| vec![*undecided])
}
