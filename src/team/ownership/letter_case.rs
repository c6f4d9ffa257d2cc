//! Where letter case is ignored, a new file can take the place of one that its writer may not write.

use super::Ownership;
use crate::base::ids::Owner;
use crate::paths::PathSet;

impl Ownership {
    /// The entry that keeps a path from an owner once letter case is ignored, though it does not match as spelled.
    pub fn withheld_in_other_case(&self, owner: Owner, path: &str) -> Option<&str> {
        let set = &self.sets[owner];
        if set.journal.as_deref() == Some(path) {
            return None;
        }

        if let Some(entry) = find_in_other_case(&self.protected, path) {
            return Some(&self.protections[entry].0);
        }
        if find_in_other_case(&self.journals, path).is_some() {
            return Some(super::JOURNALS);
        }
        if let Some(entry) = find_in_other_case(&set.excluded, path) {
            return Some(&set.entries[entry].text);
        }

        // Two owners whose own entries meet in this way are reported by `case-collision`.
        if set.included.contains(path) {
            return None;
        }
        self.sets.iter_enumerated().find_map(|(_, other)| {
            let entry = find_in_other_case(&other.included, path)?;
            Some(other.entries[entry].text.as_str())
        })
    }
}

/// The number of the entry that matches only if letter case is ignored.
fn find_in_other_case(paths: &PathSet, path: &str) -> Option<usize> {
    if paths.contains(path) {
        return None;
    }
    let lowercase: String = path.chars().flat_map(char::to_lowercase).collect();
    Some(paths.lowercase().find(&lowercase)?.entry)
}
