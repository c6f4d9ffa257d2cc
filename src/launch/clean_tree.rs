//! The check that a checkout holds none of the user's changes, which a team with worktrees needs.
//!
//! A worktree starts from a commit, so it would lack them, and a task's commit in the checkout could take them.

use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::base::text::backticked_list;
use crate::check::ResolvedPlan;
use crate::enforce::audit;
use crate::os::files::real_path;
use crate::os::git;

/// The check for a team with a lead. The plan and the `script` that starts the team need no commit.
pub fn check_tree(plan: &ResolvedPlan, script: Option<&Path>) -> Result<()> {
    if !plan.has_worktrees() {
        return Ok(());
    }

    let repo = &plan.project.repo;
    let checkout = audit::checkout(repo, repo.root())?;
    ensure_commit(&checkout)?;

    let own_files: Vec<PathBuf> = [script, plan.source.path()]
        .into_iter()
        .flatten()
        .flat_map(real_path)
        .collect();
    ensure_clean(&checkout, "a team", |path| {
        let file = checkout.join(path);
        own_files.contains(&file) || !matches!(repo.worktree_at(&file), Ok(None))
    })
}

pub fn ensure_commit(checkout: &Path) -> Result<()> {
    if git::commit(checkout, "HEAD").is_ok() {
        return Ok(());
    }
    Err(Error::new(
        "a worktree starts from a commit, and this repository has none; make one first",
    ))
}

/// Refuses any uncommitted change that is not exempt. `subject` is what needs the clean tree, such as "a run".
pub fn ensure_clean(
    checkout: &Path,
    subject: &str,
    is_exempt: impl Fn(&str) -> bool,
) -> Result<()> {
    let mut dirty = git::status_paths(checkout)?;
    dirty.retain(|path| !is_exempt(path));
    if dirty.is_empty() {
        return Ok(());
    }

    let files = backticked_list(&dirty, "and");
    Err(Error::new(format!(
        "{subject} with worktrees needs a clean tree; commit, stash or remove {files}"
    )))
}
