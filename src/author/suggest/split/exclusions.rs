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

/// An entry, and the position of the member that has it.
struct Claim {
    member: usize,
    entry: DraftEntry,
}

/// Wherever two teammates' entries intersect, the stronger entry is taken out of the other teammate's paths.
pub fn separate(members: &mut [Member<'_>]) {
    let claims = weakest_first(members);
    for (position, weaker) in claims.iter().enumerate() {
        for stronger in &claims[position + 1..] {
            let needs_exclusion = stronger.member != weaker.member
                && weaker.entry.intersects(&stronger.entry)
                && !excludes(&members[weaker.member], &stronger.entry)
                && !excludes(&members[stronger.member], &weaker.entry);
            if needs_exclusion {
                let entry = stronger.entry.clone();
                let owner = members[stronger.member].name.clone();
                members[weaker.member]
                    .excluded
                    .push(Exclusion { entry, owner });
            }
        }
    }

    for member in members {
        member.excluded.sort_by_key(Exclusion::text);
    }
}

fn weakest_first(members: &[Member<'_>]) -> Vec<Claim> {
    let mut claims = Vec::new();
    for (at, member) in members.iter().enumerate() {
        for entry in member.entries.iter().cloned() {
            claims.push(Claim { member: at, entry });
        }
    }

    claims.sort_by_key(|claim| {
        let strength = strength(&members[claim.member], &claim.entry);
        (strength, Reverse(claim.member))
    });
    claims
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
