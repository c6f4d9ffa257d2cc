//! Finds checkouts by their `.git`, without starting git.

use std::path::Path;

use super::Repo;
use super::spelling::is_same_folder;
use crate::os::git;

impl Repo {
    /// The top of the git checkout that holds a folder.
    pub fn checkout_above(folder: &Path) -> Option<&Path> {
        folder.ancestors().find(|folder| git::is_checkout(folder))
    }
}

/// Whether two folders are the tops of checkouts of one repository.
pub(super) fn share_a_repository(one: &Path, other: &Path) -> bool {
    let Some(common) = git::common_folder(one) else {
        return false;
    };
    git::common_folder(other).is_some_and(|others| is_same_folder(&common, &others))
}
