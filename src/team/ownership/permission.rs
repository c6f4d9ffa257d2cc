//! What an owner may do to a path. The guard, the audit and the runner all go by this answer.

use super::order::{PairOrder, full_order};
use super::overlap::is_isolated;
use super::{Access, Ownership};
use crate::base::ids::Owner;
use crate::paths::{Folders, Reading, StepBudget};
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
        self.exempt.contains(path) && !self.unordered_writers(team, owner, path).is_empty()
    }

    /// Who else may be writing a path in the same checkout, if the owner has it only below a name that looks like a
    /// file's, such as `src/Billing`. That folder may be newer than the proof of overlap, which then took it for a file.
    pub fn rivals_below_name(&self, team: &Team, owner: Owner, path: &str) -> Vec<Owner> {
        let set = &self.sets[owner];

        let mut entries = set.entries.iter().enumerate();
        let is_proved = entries.any(|(position, entry)| {
            set.included.matches_entry(position, path)
                && entry.globs.iter().any(|glob| {
                    let may_be_folder =
                        Folders::default().read(glob, |_| None) == Reading::FileOrFolder;
                    glob.matches(path) || (may_be_folder && glob.below().matches(path))
                })
        });
        if is_proved || is_isolated(team, owner) {
            return Vec::new();
        }

        let mut rivals = self.unordered_writers(team, owner, path);
        rivals.retain(|&rival| !is_isolated(team, rival));
        rivals
    }

    /// The other owners of a path whose tasks are not all in order with this one's.
    fn unordered_writers(&self, team: &Team, owner: Owner, path: &str) -> Vec<Owner> {
        let budget = StepBudget::default();
        let mut others = self.writers(path);
        others.retain(|&other| {
            other != owner && full_order(team, [owner, other], &budget) != Ok(PairOrder::Ordered)
        });
        others
    }
}
