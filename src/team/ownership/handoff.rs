//! The pairs of teammates whom a sound plan lets write one path.

use super::{GeneratedOverlap, Overlap, Ownership, Relation};
use crate::base::ids::{Owner, TeammateId};

/// Two teammates that the guard lets write one path, in turn or in separate checkouts.
#[derive(Debug)]
pub struct Handoff {
    pub owners: [TeammateId; 2],
    /// A path that both may write.
    pub path: String,
    /// False if only a worktree keeps the two apart.
    pub is_ordered: bool,
}

impl Handoff {
    /// The other of the two, if this is one of them.
    pub fn partner_of(&self, teammate: TeammateId) -> Option<TeammateId> {
        match self.owners {
            [first, second] if first == teammate => Some(second),
            [first, second] if second == teammate => Some(first),
            _ => None,
        }
    }
}

impl Ownership {
    /// Each pair once.
    pub fn handoffs(&self, overlaps: &[Overlap], generated: &[GeneratedOverlap]) -> Vec<Handoff> {
        let mut handoffs = Vec::new();

        for overlap in overlaps {
            let is_ordered = overlap.relation == Relation::Ordered;
            if is_ordered || matches!(overlap.relation, Relation::Isolated(_)) {
                let path = &overlap.intersections[0].path;
                handoffs.extend(self.handoff(overlap.owners, path, is_ordered));
            }
        }
        for overlap in generated.iter().filter(|overlap| overlap.is_ordered) {
            handoffs.extend(self.handoff(overlap.owners, &overlap.intersection.path, true));
        }

        handoffs.sort_by_key(|handoff| handoff.owners);
        handoffs.dedup_by_key(|handoff| handoff.owners);
        handoffs
    }

    /// `None` if one of the two is the lead, or is of a type that cannot write.
    fn handoff(&self, owners: [Owner; 2], path: &str, is_ordered: bool) -> Option<Handoff> {
        let [first, second] = owners;
        let handoff = Handoff {
            owners: [first.teammate()?, second.teammate()?],
            path: path.to_owned(),
            is_ordered,
        };

        (self.sets[first].can_write && self.sets[second].can_write).then_some(handoff)
    }
}
