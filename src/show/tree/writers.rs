//! Who may write a file, as the page colours it.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::base::ids::{Owner, PerOwner};
use crate::check::Checked;
use crate::show::roster::Sharing;
use crate::team::ownership::Ownership;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Writers {
    kind: Kind,
    /// Positions in the page's lists of names and colours, in the order in which the owners write.
    owners: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Owned,
    Handoff,
    Shared,
    Generated,
    Protected,
    Unowned,
}

pub struct WriterLookup<'a> {
    ownership: &'a Ownership,
    write_order: &'a PerOwner<usize>,
    /// The pairs of owners that share a path and may be at work at the same time.
    unordered: BTreeSet<[Owner; 2]>,
}

impl<'a> WriterLookup<'a> {
    pub fn new(checked: &'a Checked, write_order: &'a PerOwner<usize>) -> Self {
        let overlaps = checked.overlaps.iter();
        let unordered = overlaps.filter(|overlap| Sharing::of(overlap) != Sharing::Handoff);

        Self {
            ownership: &checked.plan.ownership,
            write_order,
            unordered: unordered.map(|overlap| overlap.owners).collect(),
        }
    }

    pub fn writers(&self, path: &str) -> Writers {
        if self.ownership.is_generated(path) {
            return Writers {
                kind: Kind::Generated,
                owners: Vec::new(),
            };
        }

        let mut owners = self.ownership.writers(path);
        let kind = match owners.len() {
            0 if self.ownership.protection(path).is_some() => Kind::Protected,
            0 => Kind::Unowned,
            1 => Kind::Owned,
            _ if self.has_unordered_pair(&owners) => Kind::Shared,
            _ => Kind::Handoff,
        };

        owners.sort_by_key(|&owner| self.write_order[owner]);
        let positions = owners.iter().map(|&owner| self.write_order.position(owner));
        Writers {
            kind,
            owners: positions.collect(),
        }
    }

    fn has_unordered_pair(&self, owners: &[Owner]) -> bool {
        let mut pairs = self.unordered.iter();
        pairs.any(|pair| pair.iter().all(|owner| owners.contains(owner)))
    }
}
