//! Holds the slices that the model proposes against each other, and against the code's imports.

use std::collections::BTreeSet;

use super::Findings;
use super::answer::{Answer, MOST_SLICES, ProposedSlice};
use crate::author::suggest::cut::{Facts, Role};
use crate::base::text::{backticked, backticked_list};
use crate::plan::profile::name_from;

/// A slice, and the ids of all that it waits on, directly or not.
pub struct Placed<'a> {
    pub slice: &'a ProposedSlice,
    waits_on: BTreeSet<&'a str>,
}

/// The answer's slices, each after those that it waits on. `declared` has the commands that a slice may pick.
pub fn prove<'a>(
    answer: &'a Answer,
    declared: &[String],
    facts: &Facts<'_>,
) -> Result<Vec<Placed<'a>>, Findings> {
    let mut findings = malformed(answer, declared);
    if !findings.is_empty() {
        return Err(findings);
    }

    let placed = in_order(&answer.slices)?;
    for (at, one) in placed.iter().enumerate() {
        findings.extend(callers_left_out(one.slice, facts));
        for earlier in placed[..at].iter().map(|it| it.slice) {
            if !one.waits_on.contains(&*earlier.id) {
                findings.extend(
                    clash(one.slice, earlier, facts).or_else(|| clash(earlier, one.slice, facts)),
                );
            } else if has_only_tests(one.slice) && has_untested_source(earlier) {
                findings.push(format!(
                    "{} has only tests, and {} has none; put each test in the slice whose code it shows to work",
                    backticked(&one.slice.id),
                    backticked(&earlier.id)
                ));
            }
        }
    }
    if findings.is_empty() {
        Ok(placed)
    } else {
        Err(findings)
    }
}

fn malformed(answer: &Answer, declared: &[String]) -> Findings {
    let slices = &answer.slices;
    let mut findings = Vec::new();
    if slices.len() > MOST_SLICES {
        findings.push(format!(
            "it has {} slices, and may have {MOST_SLICES}",
            slices.len()
        ));
    }
    for file in &answer.files {
        findings.push(format!("{} is in no slice", backticked(&file.path)));
    }

    for (at, slice) in slices.iter().enumerate() {
        let mut report =
            |problem: &str| findings.push(format!("the slice {} {problem}", backticked(&slice.id)));
        if name_from(&slice.id).as_ref() != Some(&slice.id) {
            report("needs an `id` of letters, digits and dashes");
        }
        if slices[..at]
            .iter()
            .any(|it| it.id.eq_ignore_ascii_case(&slice.id))
        {
            report("has the `id` of another");
        }
        if slice.files.is_empty() || slice.subject.trim().is_empty() {
            report("needs `files` and a `subject`");
        }
        for id in slice
            .after
            .iter()
            .filter(|id| slices.iter().all(|it| it.id != **id))
        {
            report(&format!(
                "comes after {}, which is no slice",
                backticked(id)
            ));
        }
        for command in slice.commands.iter().filter(|it| !declared.contains(it)) {
            report(&format!(
                "picks {}, which the project does not declare",
                backticked(command)
            ));
        }
    }
    findings
}

fn in_order(slices: &[ProposedSlice]) -> Result<Vec<Placed<'_>>, Findings> {
    let mut placed: Vec<Placed<'_>> = Vec::new();
    let mut waiting = Vec::from_iter(slices);
    while !waiting.is_empty() {
        let is_placed = |id: &String| placed.iter().any(|it| it.slice.id == *id);
        let Some(ready) = waiting.iter().position(|it| it.after.iter().all(is_placed)) else {
            let ids = backticked_list(waiting.iter().map(|it| &it.id), "and");
            return Err(vec![format!(
                "`after` has a cycle among {ids}; merge the slices that need each other"
            )]);
        };

        let slice = waiting.remove(ready);
        let mut waits_on = BTreeSet::new();
        for blocker in placed
            .iter()
            .filter(|it| slice.after.contains(&it.slice.id))
        {
            waits_on.insert(&*blocker.slice.id);
            waits_on.extend(&blocker.waits_on);
        }
        placed.push(Placed { slice, waits_on });
    }
    Ok(placed)
}

/// Why a slice cannot run at the same time as another: it writes or uses one of the other's files.
fn clash(slice: &ProposedSlice, other: &ProposedSlice, facts: &Facts<'_>) -> Option<String> {
    let (id, other_id) = (backticked(&slice.id), backticked(&other.id));
    let cause = slice.files.iter().find_map(|file| {
        let path = backticked(&file.path);
        if writes(other, &file.path) {
            return Some(format!("both write {path}"));
        }
        let used = facts
            .uses(&file.path)
            .into_iter()
            .find(|it| writes(other, it))?;
        Some(format!("{path} uses {}", backticked(used)))
    })?;
    Some(format!(
        "{id} and {other_id} would run at the same time, and {cause}; put {id} after {other_id}, or merge them"
    ))
}

/// A slice that breaks a name must mend every use of it, or it could not pass its own check.
fn callers_left_out(slice: &ProposedSlice, facts: &Facts<'_>) -> Findings {
    let mut findings = Vec::new();
    for file in slice.files.iter().filter(|file| !file.breaks.is_empty()) {
        // Callers write `total`, and not `Cart.total` or `Cart::total`.
        let names = file
            .breaks
            .iter()
            .filter_map(|it| it.rsplit(['.', ':']).next());
        let names: Vec<&str> = names.collect();
        let mut callers = facts.callers(&file.path, &names);
        callers.retain(|caller| !writes(slice, caller));
        if !callers.is_empty() {
            findings.push(format!(
                "{} breaks {}, which is also named in {}; add each of those to its `files`, and say so if one needs no change",
                backticked(&slice.id),
                backticked_list(names, "or"),
                backticked_list(callers, "and")
            ));
        }
    }
    findings
}

fn writes(slice: &ProposedSlice, path: &str) -> bool {
    slice.files.iter().any(|file| file.path == path)
}

fn roles(slice: &ProposedSlice) -> BTreeSet<Role> {
    slice
        .files
        .iter()
        .map(|file| Role::of(&file.path))
        .collect()
}

fn has_only_tests(slice: &ProposedSlice) -> bool {
    roles(slice).is_subset(&[Role::Test, Role::Fixture].into())
}

/// Rust may keep its tests in its sources.
fn has_untested_source(slice: &ProposedSlice) -> bool {
    let roles = roles(slice);
    let is_rust = slice.files.iter().any(|file| file.path.ends_with(".rs"));
    roles.contains(&Role::Source) && !roles.contains(&Role::Test) && !is_rust
}
