//! What an owner may do to a path. The guard, the audit and the runner all go by this answer.

use super::order::{PairOrder, full_order};
use super::{Access, Ownership};
use crate::base::ids::Owner;
use crate::paths::StepBudget;
use crate::team::Team;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Permission {
    /// The owner may write it.
    Owned,
    /// A tool that the owner runs may change it, and the owner may not edit it.
    Generated,
    /// Nobody has it, and no rule of the plan covers it.
    Unowned,
    Protected,
    /// It is another's, or the owner's agent type cannot write.
    Forbidden,
}

impl Ownership {
    /// `path` is normalised and relative to the root.
    pub fn permission(&self, team: &Team, owner: Owner, path: &str) -> Permission {
        match self.access(owner, path) {
            Access::OwnJournal => Permission::Owned,
            Access::Protected(_) => Permission::Protected,
            Access::OthersJournal => Permission::Forbidden,
            Access::Included(_) if self.is_contested(team, owner, path) => Permission::Generated,
            Access::Included(_) => Permission::Owned,
            _ if self.is_generated(path) => Permission::Generated,
            Access::Outside | Access::Excluded(_) if self.writers(path).is_empty() => {
                Permission::Unowned
            }
            Access::Outside | Access::Excluded(_) | Access::ReadOnly => Permission::Forbidden,
        }
    }

    /// Whether a path is exempt from the proof of overlap, and another of its owners may be at work at the same time.
    fn is_contested(&self, team: &Team, owner: Owner, path: &str) -> bool {
        if !self.exempt.contains(path) {
            return false;
        }

        let budget = StepBudget::default();
        let mut others = self.writers(path);
        others.retain(|&other| other != owner);
        others
            .into_iter()
            .any(|other| full_order(team, [owner, other], &budget) != Ok(PairOrder::Ordered))
    }
}
