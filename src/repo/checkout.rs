//! Finds checkouts by their `.git`, without starting git.

use std::path::Path;

use super::Repo;
use crate::os::git;

impl Repo {
    /// The top of the git checkout that holds a folder.
    pub fn checkout_above(folder: &Path) -> Option<&Path> {
        folder.ancestors().find(|folder| git::is_checkout(folder))
    }
}

/// Whether two folders are the tops of checkouts of one repository.
pub(super) fn share_a_repository(one: &Path, other: &Path) -> bool {
    git::common_folder(one).is_some_and(|common| Some(common) == git::common_folder(other))
}
