//! The path dialect: reading an entry, matching a path, and deciding whether two sets of paths intersect.

mod automaton;
mod braces;
mod brackets;
mod budget;
mod entry;
mod folders;
mod glob;
mod index;
mod numbering;
mod prose;
mod search;
mod set;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

pub use brackets::Exists;
pub use budget::{StepBudget, Undecided};
pub use entry::{BadEntry, PathEntry, split_list, with_single_stars};
pub use folders::{Folders, Reading, is_known_file};
pub use glob::Glob;
pub use numbering::Numbering;
pub use set::{Intersection, MOST_INTERSECTIONS, PathSet, SetGlob};

/// The form in which paths compare.
pub fn nfc(path: &str) -> Cow<'_, str> {
    if path.is_ascii() {
        path.into()
    } else {
        path.nfc().collect::<String>().into()
    }
}

/// A name inside a folder. The root is the empty folder.
pub fn child(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.to_owned()
    } else {
        format!("{folder}/{name}")
    }
}

/// The folder and the last segment of a path.
pub fn split_last(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// A folder, and each one above it. The last is the root.
pub fn upwards(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| {
        (!folder.is_empty()).then(|| split_last(folder).0)
    })
}

/// The folders that hold a path, nearest first. The last is the root, which is empty.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    upwards(split_last(path).0)
}
