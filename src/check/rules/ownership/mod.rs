//! Whether each path has one writer at a time.

pub mod ambiguous_brackets;
pub mod ambiguous_path;
pub mod case_collision;
pub mod excluded_entry;
pub mod generated_overlap;
pub mod handoff_race;
pub mod ignored_file;
pub mod linked_path;
pub mod merge_overlap;
pub mod numbered_files;
pub mod path_typo;
pub mod protected_path;
pub mod read_during_write;
pub mod removed_path;
pub mod send_back_overwrite;
pub mod shallow_glob;
pub mod unowned_file;
pub mod write_handoff;
pub mod write_overlap;

use std::cmp::max_by_key;

use super::Context;
use crate::base::finding::Finding;
use crate::base::source::Span;
use crate::base::text::{backticked, backticked_list, count};
use crate::paths::{
    Intersection, MOST_INTERSECTIONS, PathEntry, PathSet, SetGlob, StepBudget, Undecided,
};
use crate::team::ownership::{Overlap, WriteSet};

pub const TITLE: &str = "Ownership";

/// How many files to look through for a real witness. A plan that passes should not wait for a long walk.
const WALKED_FOR_ERROR: usize = 200_000;
const WALKED_FOR_NOTE: usize = 200;

/// What the plan and the config protect. Only an entry of the plan has a place.
fn protected_entries<'a>(
    context: &Context<'a>,
) -> impl Iterator<Item = (&'a PathEntry, Option<Span>)> + use<'a> {
    let of_plan = context.team.settings.protected.iter();
    let of_config = context.config.stated_protected().iter();
    of_plan
        .map(|entry| (&entry.value, Some(entry.span)))
        .chain(of_config.map(|entry| (entry, None)))
}

/// A finding that marks an entry, or the team's name for an entry of the config.
fn entry_finding(context: &Context<'_>, place: Option<Span>, message: String) -> Finding {
    match place {
        Some(span) => Finding::new(span, message),
        None => Finding::new(
            context.team.name.span,
            format!("in the config's `protected`, {message}"),
        ),
    }
}

/// A finding that marks the two entries of an intersection.
fn pair_finding(sets: [&WriteSet; 2], intersection: &Intersection, message: String) -> Finding {
    WriteSet::pair_finding(sets, [&intersection.ours, &intersection.theirs], message)
}

/// "`a` and `b` may both write `path`", and then `manner`.
fn overlap_finding(context: &Context<'_>, overlap: &Overlap, manner: &str) -> Finding {
    let sets = overlap.owners.map(|owner| &context.ownership.sets[owner]);
    let intersection = &overlap.intersections[0];
    let witness = existing_file(context, overlap).unwrap_or_else(|| intersection.path.clone());

    let names = backticked_list(sets.map(|set| &set.name), "and");
    let path = backticked(&witness);
    let others = other_pairs(overlap.intersections.len());
    let message = format!("{names} may both write {path}{manner}{others}");

    pair_finding(sets, intersection, message).witness(witness)
}

/// What a message adds when it shows only the first of `total` pairs of entries.
fn other_pairs(total: usize) -> String {
    let others = total - 1;

    match total {
        1 => String::new(),
        2 => " (and 1 more pair of their entries meets)".to_owned(),
        MOST_INTERSECTIONS => format!(" (and at least {others} more pairs of their entries meet)"),
        _ => format!(
            " (and {} of their entries meet)",
            count(others, "more pair")
        ),
    }
}

/// A file in the repository that the two marked entries share.
fn existing_file(context: &Context<'_>, overlap: &Overlap) -> Option<String> {
    let intersection = &overlap.intersections[0];
    let ours = &intersection.ours.glob;
    let theirs = &intersection.theirs.glob;

    // Two entries that name one existing file have their witness already.
    if ours.is_literal()
        && theirs.is_literal()
        && context.repo.is_folder(&intersection.path) == Some(false)
    {
        return None;
    }

    let folder = match [ours, theirs].into_iter().find(|glob| glob.is_literal()) {
        Some(literal) => literal.text(),
        None => common_folder(intersection),
    };
    let most = if overlap.relation.is_unsafe() {
        WALKED_FOR_ERROR
    } else {
        WALKED_FOR_NOTE
    };

    let mut files = context.files(folder, most);
    files.find(|path| is_shared(context, overlap, path))
}

/// Whether both marked entries of an overlap give a path to their owners.
fn is_shared(context: &Context<'_>, overlap: &Overlap, path: &str) -> bool {
    let ownership = context.ownership;
    let intersection = &overlap.intersections[0];

    let entries = [intersection.ours.entry, intersection.theirs.entry];
    for (owner, entry) in overlap.owners.into_iter().zip(entries) {
        let set = &ownership.sets[owner];
        if !set.included.matches_entry(entry, path) || set.excluded.contains(path) {
            return false;
        }
    }

    let exempt = ownership.overlap_exempt();
    !exempt.iter().any(|set| set.contains(path))
}

/// The deepest folder that holds every path that the two globs share.
fn common_folder(intersection: &Intersection) -> &str {
    let ours = intersection.ours.glob.folder();
    let theirs = intersection.theirs.glob.folder();
    max_by_key(ours, theirs, |folder| folder.len())
}

/// Whether `outer` holds every path of one entry's globs.
fn lies_within(
    members: &[SetGlob],
    outer: &PathSet,
    budget: &StepBudget,
) -> Result<bool, Undecided> {
    for (position, member) in members.iter().enumerate() {
        // `.claude/agents` also stands for a file of that name, which nobody means.
        let next = members.get(position + 1);
        let folder_of_next = next.and_then(|next| next.glob.text().strip_suffix("/**"));
        if folder_of_next == Some(member.glob.text()) {
            continue;
        }

        if PathSet::find_outside(&member.glob, &[outer], budget)?.is_some() {
            return Ok(false);
        }
    }
    Ok(true)
}
