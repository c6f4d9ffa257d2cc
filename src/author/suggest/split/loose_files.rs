//! Finds an owner for each file of the work that no role fits.

use std::cmp::Reverse;

use super::Member;
use crate::author::suggest::entry::{DraftEntry, any_holds, outermost};
use crate::author::suggest::input::PlanningInput;
use crate::author::suggest::tree::shared_segments;
use crate::author::suggest::work::is_placeholder;
use crate::paths::split_last;

/// Past this many loose files, their folders are handed out in place of each one.
const MOST_LISTED: usize = 8;

/// Each loose file goes to the teammate whose paths are nearest.
pub fn hand_out(members: &mut [Member<'_>], input: &PlanningInput) {
    let manifests = input.survey.root_manifests();
    let is_owned = |file: &str| members.iter().any(|it| any_holds(&it.entries, file));
    let mut loose = Vec::from_iter(input.files.iter());
    loose.retain(|file| !manifests.contains(&file.as_str()) && !is_owned(file));

    let are_many = loose.len() > MOST_LISTED;
    let mut entries: Vec<DraftEntry> = loose
        .iter()
        .map(|file| entry_for(file, are_many, input))
        .collect();
    entries.dedup_by(|later, earlier| earlier.covers(later));

    for entry in outermost(entries) {
        let nearest = members
            .iter_mut()
            .rev()
            .filter(|member| member.writes() && !member.has_fixed_paths())
            .max_by_key(|member| nearness(member, &entry));
        if let Some(member) = nearest {
            let entry = entry.guessed("the work touches it, and no role fits it");
            member.entries.push(entry);
        }
    }
}

fn entry_for(file: &str, are_many: bool, input: &PlanningInput) -> DraftEntry {
    let (folder, _) = split_last(file);
    if is_placeholder(file) {
        return DraftEntry::folder(folder);
    }
    if !are_many || folder.is_empty() {
        return DraftEntry::file(file);
    }

    input
        .features
        .iter()
        .flat_map(|feature| &feature.entries)
        .find(|entry| entry.holds(file))
        .cloned()
        .unwrap_or_else(|| DraftEntry::folder(folder))
}

/// A teammate is nearer if the path has its name, then if they share more folders, then if it has fewer entries.
fn nearness(member: &Member<'_>, loose: &DraftEntry) -> impl Ord + use<> {
    let has_name = loose.base.contains(&member.name);
    let shared = member
        .entries
        .iter()
        .map(|entry| shared_segments(&entry.base, &loose.base))
        .max();
    (has_name, shared, Reverse(member.entries.len()))
}
