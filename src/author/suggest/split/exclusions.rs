//! Adds the `!` entries that keep the teammates of a split apart.

use std::cmp::Reverse;

use super::Member;
use crate::author::suggest::entry::{DraftEntry, Shape};
use crate::plan::enums::RepoArea;

/// Paths that are taken out of one teammate's entries, because another owns them.
pub struct Exclusion {
    pub entry: DraftEntry,
    pub owner: String,
}

impl Exclusion {
    pub fn text(&self) -> String {
        format!("!{}", self.entry.text())
    }
}

/// Wherever two teammates' entries intersect, the stronger entry is taken out of the other teammate's paths.
pub fn separate(members: &mut [Member<'_>]) {
    // Each entry comes with the position of the member that has it.
    let mut claims = Vec::new();
    for (at, member) in members.iter().enumerate() {
        claims.extend(member.entries.iter().map(|entry| (at, entry.clone())));
    }
    claims.sort_by_key(|(at, entry)| (strength(&members[*at], entry), Reverse(*at)));

    for (position, (loser, weaker)) in claims.iter().enumerate() {
        for (winner, stronger) in &claims[position + 1..] {
            let needs_exclusion = winner != loser
                && weaker.intersects(stronger)
                && !excludes(&members[*loser], stronger)
                && !excludes(&members[*winner], weaker);
            if needs_exclusion {
                let entry = stronger.clone();
                let owner = members[*winner].name.clone();
                members[*loser].excluded.push(Exclusion { entry, owner });
            }
        }
    }

    for member in members {
        member.excluded.sort_by_key(Exclusion::text);
    }
}

/// A pattern's fixed paths beat all others. Then come single files, docs, tests, wildcards, and deeper folders.
fn strength(member: &Member<'_>, entry: &DraftEntry) -> impl Ord + use<> {
    (
        member.has_fixed_paths(),
        entry.shape == Shape::File,
        member.fits(RepoArea::Docs),
        member.fits(RepoArea::Tests),
        entry.shape,
        entry.base.len(),
    )
}

fn excludes(member: &Member<'_>, entry: &DraftEntry) -> bool {
    let mut exclusions = member.excluded.iter();
    exclusions.any(|exclusion| exclusion.entry.covers(entry))
}
