//! The check that a checkout holds none of the user's changes, which a lead's team with worktrees needs.
//!
//! A worktree starts from a commit, so it would lack them, and a commit of the lead's in the checkout could take them.

use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::base::text::backticked_list;
use crate::check::ResolvedPlan;
use crate::enforce::audit;
use crate::os::files::real_path;
use crate::os::git::{self, Git};

pub const NO_COMMIT: &str =
    "a worktree starts from a commit, and this repository has none; make one first";

/// The plan and the `script` that starts the team need no commit.
pub fn check_tree(plan: &ResolvedPlan, script: Option<&Path>) -> Result<()> {
    if !plan.has_worktrees() {
        return Ok(());
    }

    let repo = &plan.project.repo;
    let checkout = audit::checkout(repo, repo.root())?;
    let mut dirty = git::status_paths(&checkout)?;
    if Git::new(&checkout).commit("HEAD")?.is_none() {
        return Err(Error::new(NO_COMMIT));
    }

    let own_files: Vec<PathBuf> = [script, plan.source.path()]
        .into_iter()
        .flatten()
        .flat_map(real_path)
        .collect();
    dirty.retain(|path| {
        let file = checkout.join(path);
        !own_files.contains(&file) && matches!(repo.worktree_at(&file), Ok(None))
    });
    if dirty.is_empty() {
        return Ok(());
    }

    let files = backticked_list(&dirty, "and");
    Err(Error::new(format!(
        "a team with worktrees needs a clean tree; commit, stash or remove {files}"
    )))
}
