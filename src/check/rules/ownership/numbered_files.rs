use std::collections::BTreeSet;

use crate::base::finding::Finding;
use crate::base::ids::Owner;
use crate::base::text::{backticked, backticked_list};
use crate::check::rules::{Context, Rule, RuleKind};
use crate::paths::{Glob, Numbering, PathSet, SetGlob, child, split_last};
use crate::plan::config::Level;
use crate::team::ownership::{WriteSet, out_of_budget};

pub const RULE: Rule = Rule {
    id: "numbered-files",
    level: Level::Warning,
    summary: "two owners who may each add the next number in one folder",
    docs: "\
Two migrations or decision records numbered `0004` have different names, so they neither overlap nor conflict in a
merge, and they break whatever reads them in order. Give the folder to one owner, order the two, or give each a range
such as `db/00{10..19}_*`.",
    kind: RuleKind::Team(check),
};

/// The most items to look through under a path that two owners share.
const WALKED: usize = 500;

/// An owner that may add the next numbered file.
struct Adder {
    owner: Owner,
    member: SetGlob,
}

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut folders = folders_named_by_several(context);
    folders.extend(folders_under_overlaps(context));

    let mut findings = Vec::new();
    for folder in folders {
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

/// The folders that an entry names, and in which more than one owner might write.
fn folders_named_by_several(context: &Context<'_>) -> BTreeSet<String> {
    let sets = &context.ownership.sets;

    let mut named = BTreeSet::new();
    for member in sets.iter().flat_map(|set| set.included.members()) {
        let glob = &member.glob;
        if !glob.is_literal() || Numbering::of(split_last(glob.text()).1).is_some() {
            named.insert(glob.folder());
        }
    }

    let mut shared = BTreeSet::new();
    for folder in named {
        if context.repo.is_folder(folder) != Some(true) {
            continue;
        }

        let inside = Glob::starting(&child(folder, ""), "*");
        let mut writers = sets.iter().filter(|set| set.included.may_meet(&inside));
        if writers.nth(1).is_some() {
            shared.insert(folder.to_owned());
        }
    }
    shared
}

/// The folders inside the trees that two unordered owners share.
fn folders_under_overlaps(context: &Context<'_>) -> Vec<String> {
    let mut trees = BTreeSet::new();
    for overlap in context.overlaps {
        if !overlap.relation.is_unordered() {
            continue;
        }

        for intersection in &overlap.intersections {
            if !intersection.ours.glob.is_literal() && !intersection.theirs.glob.is_literal() {
                trees.insert(super::common_folder(intersection));
            }
        }
    }

    let items = trees
        .into_iter()
        .flat_map(|tree| context.walk(tree, WALKED));
    items
        .filter(|item| item.is_folder)
        .map(|item| item.name)
        .collect()
}

/// How the next name starts, in a folder where at least two names are numbered: `0004_` after `0003_orders.sql`.
fn next_name(context: &Context<'_>, folder: &str) -> Option<String> {
    let items = context.repo.list(folder);
    let numbered: Vec<Numbering<'_>> = items
        .iter()
        .filter_map(|item| Numbering::of(&item.name))
        .collect();

    let last = numbered.iter().max_by_key(|name| name.value())?;
    let has_predecessor = numbered.iter().any(|name| name.value() + 1 == last.value());
    has_predecessor.then(|| last.successor())
}

/// One finding for each two unordered owners that may add a name that starts with `next`.
fn racing_pairs(
    context: &Context<'_>,
    folder: &str,
    next: &str,
) -> Result<Vec<Finding>, Box<Finding>> {
    let adders = adders(context, folder, next)?;

    let mut findings = Vec::new();
    for (position, second) in adders.iter().enumerate() {
        for first in &adders[..position] {
            let relation = context.relation([first.owner, second.owner])?;
            if relation.is_unordered() {
                findings.push(finding(context, [first, second], folder, next));
            }
        }
    }
    Ok(findings)
}

fn adders(context: &Context<'_>, folder: &str, next: &str) -> Result<Vec<Adder>, Box<Finding>> {
    let ownership = context.ownership;
    let start = child(folder, next);
    let new_files = PathSet::from_iter(["*", "*/**"].map(|rest| Glob::starting(&start, rest)));

    let mut adders = Vec::new();
    for (owner, set) in ownership.sets.iter_enumerated() {
        let mut excluded = ownership.overlap_exempt().to_vec();
        excluded.push(&set.excluded);
        let intersections = set
            .included
            .intersections(&new_files, &excluded, context.budget)
            .map_err(|(undecided, _)| out_of_budget(set.span(&undecided)))?;

        let mut members = intersections.into_iter().map(|it| it.ours);
        let likely = members.find(|member| is_for_such_files(context, &member.glob, folder));
        adders.extend(likely.map(|member| Adder { owner, member }));
    }
    Ok(adders)
}

/// `**/*.test.ts` can match a numbered name, but only an entry for the folder or its kind of file will add one.
fn is_for_such_files(context: &Context<'_>, glob: &Glob, folder: &str) -> bool {
    if glob.folder().starts_with(folder) {
        return true;
    }

    let suffix = glob.suffix();
    let ending = suffix.find('.').map_or("", |dot| &suffix[dot..]);
    let items = context.repo.list(folder);
    items.iter().any(|item| item.name.ends_with(ending))
}

fn finding(context: &Context<'_>, adders: [&Adder; 2], folder: &str, next: &str) -> Finding {
    let sets = adders.map(|adder| &context.ownership.sets[adder.owner]);
    let globs = adders.map(|adder| &adder.member);

    let names = backticked_list(sets.map(|set| &set.name), "and");
    let number = backticked(&next[..next.len() - 1]);
    let folder = backticked(folder);
    let message = format!("{names} may each add a file numbered {number} to {folder}");

    WriteSet::pair_finding(sets, globs, message).help(
        "give the folder to one owner, order the two with `blocked_by`, or give each its own numbers",
    )
}
