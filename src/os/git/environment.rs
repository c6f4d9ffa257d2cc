//! The variables that git hands to its hooks and aliases. They outrank `git -C`, so inherited ones would send every
//! command to the repository that started us.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::layout;

pub(super) const INDEX_VARIABLE: &str = "GIT_INDEX_FILE";

/// What places a repository, and what changes the meaning of a pathspec. The settings of `git -c` are left, since a
/// user may give `safe.directory` or an identity that way.
const REDIRECTING_VARIABLES: [&str; 14] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_COMMON_DIR",
    INDEX_VARIABLE,
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_GRAFT_FILE",
    "GIT_SHALLOW_FILE",
    "GIT_PREFIX",
    "GIT_LITERAL_PATHSPECS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
];

/// Has a program, and any git that it starts, work on the repository around its own folder.
pub fn forget_inherited_repository(program: &mut Command) {
    for name in REDIRECTING_VARIABLES {
        program.env_remove(name);
    }
}

/// The index that `GIT_INDEX_FILE` names, if it is meant for this checkout. In a hook, it holds what `git commit -a`
/// or `git commit PATH` is about to commit.
pub(super) fn inherited_index(checkout: &Path) -> Option<PathBuf> {
    let index = checkout.join(env::var_os(INDEX_VARIABLE)?);
    let folder = index.parent()?.canonicalize().ok()?;

    let is_for_checkout = if layout::is_git_folder(&folder) {
        folder == layout::own_folder(checkout)?.canonicalize().ok()?
    } else {
        // An index that someone made elsewhere goes with the folder that they called us in.
        let here = Path::new(".").canonicalize().ok()?;
        here.starts_with(checkout.canonicalize().ok()?)
    };
    is_for_checkout.then_some(index)
}
