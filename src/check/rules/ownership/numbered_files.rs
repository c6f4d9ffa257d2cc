use std::collections::BTreeSet;

use super::pair_finding;
use crate::base::finding::Finding;
use crate::base::ids::Owner;
use crate::base::text::{backticked, backticked_list};
use crate::check::rules::{Check, Context, Rule};
use crate::paths::{Glob, Intersection, PathSet, child, split_last};
use crate::plan::config::Level;
use crate::team::ownership::out_of_budget;

pub const RULE: Rule = Rule {
    id: "numbered-files",
    level: Level::Warning,
    summary: "two owners who may each add the next number in one folder",
    docs: "\
Two migrations or decision records numbered `0004` have different names, so they neither overlap nor conflict in a
merge, and they break whatever reads them in order. Give the folder to one owner, order the two, or give each a range
such as `db/00{10..19}_*`.",
    check: Check::Team(check),
};

/// A longer number is a date or a time, which two writers will not share.
const LONGEST_NUMBER: usize = 6;
/// The most items to look through under a path that two owners share.
const WALKED: usize = 500;

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for folder in shared_folders(context) {
        let Some(next) = next_name(context, &folder) else {
            continue;
        };
        match racing_pairs(context, &folder, &next) {
            Ok(pairs) => findings.extend(pairs),
            Err(undecided) => return vec![*undecided],
        }
    }
    findings
}

/// The folders in which more than one owner might write.
fn shared_folders(context: &Context<'_>) -> BTreeSet<String> {
    let sets = &context.ownership.sets;
    let globs = sets
        .iter()
        .flat_map(|set| set.granted.members())
        .map(|member| &member.glob);
    let is_numbered =
        |glob: &Glob| !glob.is_literal() || number(split_last(glob.text()).1).is_some();
    let named: BTreeSet<&str> = globs
        .filter(|glob| is_numbered(glob))
        .map(|glob| glob.folder())
        .collect();
    let is_shared = |folder: &&str| {
        context.repo.is_folder(folder) == Some(true) && {
            let inside = Glob::starting(&child(folder, ""), "*");
            sets.iter()
                .filter(|set| set.granted.may_meet(&inside))
                .nth(1)
                .is_some()
        }
    };
    let intersections = context
        .overlaps
        .iter()
        .filter(|overlap| overlap.relation.is_unordered())
        .flat_map(|overlap| &overlap.intersections);
    let trees: BTreeSet<&str> = intersections
        .filter(|meeting| !meeting.ours.glob.is_literal() && !meeting.theirs.glob.is_literal())
        .map(super::common_folder)
        .collect();
    let below = trees
        .into_iter()
        .flat_map(|tree| context.walk(tree, WALKED))
        .filter(|item| item.is_folder)
        .map(|item| item.name);
    named
        .into_iter()
        .filter(is_shared)
        .map(str::to_owned)
        .chain(below)
        .collect()
}

/// How the next name starts, in a folder where at least two names are numbered: `0004_` after `0003_orders.sql`.
fn next_name(context: &Context<'_>, folder: &str) -> Option<String> {
    let items = context.repo.list(folder);
    let numbered: Vec<(&str, &str, char)> =
        items.iter().filter_map(|item| number(&item.name)).collect();
    let value = |digits: &str| digits.parse::<u32>().unwrap_or(0);
    let &(letter, digits, separator) =
        numbered.iter().max_by_key(|(_, digits, _)| value(digits))?;
    let has_predecessor = numbered
        .iter()
        .any(|(_, other, _)| value(other) + 1 == value(digits));
    has_predecessor.then(|| {
        format!(
            "{letter}{:0width$}{separator}",
            value(digits) + 1,
            width = digits.len()
        )
    })
}

/// The parts of `0003_` or `V3_` at the start of a name.
fn number(name: &str) -> Option<(&str, &str, char)> {
    let (letter, rest) = name.split_at(usize::from(name.starts_with('V')));
    let (digits, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    let separator = rest.chars().next().filter(|c| matches!(c, '_' | '-'))?;
    let is_date = rest[1..].starts_with(|c: char| c.is_ascii_digit());
    ((1..=LONGEST_NUMBER).contains(&digits.len()) && !is_date)
        .then_some((letter, digits, separator))
}

fn racing_pairs(
    context: &Context<'_>,
    folder: &str,
    next: &str,
) -> Result<Vec<Finding>, Box<Finding>> {
    let (team, ownership) = (context.team, context.ownership);
    let new_files: PathSet = ["*", "*/**"]
        .into_iter()
        .map(|rest| Glob::starting(&child(folder, next), rest))
        .collect();
    let mut adders: Vec<(Owner, Intersection)> = Vec::new();
    for (owner, set) in ownership.sets.iter_enumerated() {
        let excluded = [&ownership.overlap_exempt()[..], &[&set.excluded]].concat();
        let intersections = set
            .granted
            .intersections(&new_files, &excluded, context.budget);
        let intersections =
            intersections.map_err(|(undecided, _)| out_of_budget(set.span(&undecided)))?;
        // `**/*.test.ts` can match a numbered name, but only an entry for such files will be used to add one.
        let is_like_the_others = |meeting: &Intersection| {
            let glob = &meeting.ours.glob;
            let ending = glob
                .suffix()
                .find('.')
                .map_or("", |dot| &glob.suffix()[dot..]);
            glob.folder().starts_with(folder)
                || context
                    .repo
                    .list(folder)
                    .iter()
                    .any(|item| item.name.ends_with(ending))
        };
        adders.extend(
            intersections
                .into_iter()
                .find(is_like_the_others)
                .map(|meeting| (owner, meeting)),
        );
    }
    let mut findings = Vec::new();
    for (at, (second, theirs)) in adders.iter().enumerate() {
        for (first, ours) in &adders[..at] {
            if ownership
                .relation(team, context.client, [*first, *second], context.budget)?
                .is_unordered()
            {
                let sets = [*first, *second].map(|owner| &ownership.sets[owner]);
                let names = backticked_list(sets.map(|set| &set.name), "and");
                let message = format!(
                    "{names} may each add a file numbered {} to {}",
                    backticked(&next[..next.len() - 1]),
                    backticked(folder)
                );
                let meeting = Intersection {
                    theirs: theirs.ours.clone(),
                    ..ours.clone()
                };
                let help = "give the folder to one owner, order the two with `blocked_by`, or give each its own numbers";
                findings.push(pair_finding(sets, &meeting, message).help(help));
            }
        }
    }
    Ok(findings)
}
