//! Whether one owner may write one path.

use super::Ownership;
use crate::base::ids::Owner;
use crate::base::text::{backticked, backticked_list};
use crate::paths::{SetGlob, child};

/// Whether an owner may write a path, with the entry that decides it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access<'a> {
    Included(&'a str),
    OwnJournal,
    Protected(&'a str),
    OthersJournal,
    Excluded(&'a str),
    /// Its agent type cannot write.
    ReadOnly,
    Outside,
}

impl Access<'_> {
    pub fn is_allowed(self) -> bool {
        matches!(self, Self::Included(_) | Self::OwnJournal)
    }
}

/// Ownership is of files, so a folder is judged by a new file in it.
pub fn as_file(path: &str, is_folder: bool) -> String {
    if is_folder {
        child(path, "x")
    } else {
        path.to_owned()
    }
}

impl Ownership {
    /// `path` is normalised and relative to the root.
    pub fn access(&self, owner: impl Into<Owner>, path: &str) -> Access<'_> {
        let owner = owner.into();
        let set = &self.sets[owner];
        if set.journal.as_deref() == Some(path) {
            return Access::OwnJournal;
        }

        if let Some(entry) = self.protection(path) {
            return Access::Protected(entry);
        }
        if self.journals.contains(path) {
            return Access::OthersJournal;
        }
        if !set.can_write {
            return Access::ReadOnly;
        }

        let included = set.included.find(path);
        let Some(included) = included.or_else(|| self.in_new_folder(owner, path)) else {
            return Access::Outside;
        };
        match set.excluded.find(path) {
            Some(excluded) => Access::Excluded(&set.entries[excluded.entry].text),
            None => Access::Included(&set.entries[included.entry].text),
        }
    }

    /// The entry that was taken for a file, and holds the path if it is a folder. The proof of overlap has not seen
    /// that reading, so it counts only where no other owner has the path in any reading.
    fn in_new_folder(&self, owner: Owner, path: &str) -> Option<&SetGlob> {
        let member = self.sets[owner].if_folders.find(path)?;

        let mut others = self.sets.iter_enumerated().filter(|&(it, _)| it != owner);
        let is_contested = others.any(|(_, set)| {
            (set.included.contains(path) || set.if_folders.contains(path))
                && !set.excluded.contains(path)
        });
        (!is_contested).then_some(member)
    }

    /// Everyone who may write a path.
    pub fn writers(&self, path: &str) -> Vec<Owner> {
        self.sets
            .owners()
            .filter(|&owner| self.access(owner, path).is_allowed())
            .collect()
    }

    /// The entry that protects a path.
    pub fn protection(&self, path: &str) -> Option<&str> {
        let member = self.protected.find(path)?;
        let (entry, _) = &self.protections[member.entry];
        Some(entry)
    }

    /// Whether tools may rewrite a path, whoever runs them. No protected path or journal is generated.
    pub fn is_generated(&self, path: &str) -> bool {
        self.generated.contains(path)
            && !self.protected.contains(path)
            && !self.journals.contains(path)
    }

    /// Completes "`the/path` …" with who may write it, or why nobody may.
    pub fn describe_owner(&self, path: &str) -> String {
        let writers = self.writers(path);
        if !writers.is_empty() {
            let names = writers.iter().map(|&owner| &self.sets[owner].name);
            return format!("belongs to {}", backticked_list(names, "and"));
        }

        for (owner, set) in self.sets.iter_enumerated() {
            match self.access(owner, path) {
                Access::Protected(entry) => {
                    return format!("is protected by {}", backticked(entry));
                }
                Access::OthersJournal => {
                    return "is the journal of no teammate that writes".to_owned();
                }
                Access::Excluded(entry) => {
                    let entry = backticked(entry);
                    let name = backticked(&set.name);
                    return format!("has no owner: {entry} takes it from {name}");
                }
                _ => {}
            }
        }
        "has no owner: no entry grants it".to_owned()
    }
}
