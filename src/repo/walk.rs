//! Walks a folder on disk as git would: hidden files count, and ignored ones do not.

use std::path::Path;

use ignore::{DirEntry, Walk, WalkBuilder};

use super::{Repo, WORKTREES};

/// A walk in an order that is the same on every machine.
pub fn walk(folder: &Path) -> Walk {
    builder(folder, &[]).sort_by_file_name(Ord::cmp).build()
}

/// Leaves out whatever has one of the `skipped` names. Its walk is in no order, which is quicker.
pub(super) fn builder(folder: &Path, skipped: &'static [String]) -> WalkBuilder {
    // In a checkout, ignore files above its top do not count. Outside any, they all do.
    let is_in_checkout = folder
        .canonicalize()
        .is_ok_and(|folder| Repo::checkout_above(&folder).is_some());

    let mut builder = WalkBuilder::new(folder);
    builder
        .hidden(false)
        .ignore(false)
        .require_git(is_in_checkout)
        .filter_entry(|entry| !is_left_out(entry, skipped));
    builder
}

fn is_left_out(entry: &DirEntry, skipped: &[String]) -> bool {
    let name = entry.file_name();
    // A worktree is another checkout, with its own copy of every file.
    name == ".git"
        || entry.path().ends_with(WORKTREES)
        || skipped.iter().any(|skipped| name == skipped.as_str())
}
