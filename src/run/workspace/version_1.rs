//! Takes a worktree that a run of state version 1 kept in the checkout into the pool, with the work that it holds.

use std::fs;
use std::path::Path;

use super::baseline::Baseline;
use super::journals::Journals;
use super::pool::{Slot, Work};
use super::setup::Setup;
use super::worktree::Worktree;
use crate::base::error::Result;
use crate::os::git::tree::Changes;
use crate::os::git::{Git, is_checkout};
use crate::repo::WORKTREES;
use crate::run::RunContext;

/// Fills a new slot. `None` if nothing is left of the worktree `name`, which also had a branch.
pub fn adopt(run: &RunContext<'_>, task: &str, name: &str, mut slot: Slot) -> Result<Option<Slot>> {
    let Some(head) = run.git.commit(&format!("refs/heads/teamplan/{name}"))? else {
        return Ok(None);
    };
    let base = run
        .git
        .line(&["merge-base", &head, &run.branch().reference()])?;
    let mut work = Work {
        task: task.to_owned(),
        changes: run.git.diff_trees(&base, &head)?,
        base,
        is_in_folder: false,
        conflict: None,
        submodule_status: String::new(),
        journals: Journals::default(),
    };

    // With a conflict open, the folder stays as it is, and the conflict is met again from the commits.
    let old = run.git.at(&run.checkout.join(WORKTREES).join(name));
    if is_checkout(old.folder()) && !has_open_conflict(&old)? {
        work.base = old.commit("MERGE_HEAD")?.unwrap_or(work.base);
        work.is_in_folder = true;

        // git moves neither across file systems nor with submodules. The worktree then serves this one task where it is.
        let from = old.folder().to_string_lossy();
        if !run
            .git
            .succeeds(&["worktree", "move", &from, &slot.folder.to_string_lossy()])?
        {
            slot.folder = old.folder().to_owned();
        }
        let git_folder = run
            .git
            .at(&slot.folder)
            .line(&["rev-parse", "--absolute-git-dir"])?;
        slot.git_folder = Some(git_folder.into());
        slot.work = Some(work.clone());
        slot.save(run.folder)?;

        slot.setup = last_setup(run, name, &slot, &work.base)?;
    }

    slot.work = Some(work);
    slot.save(run.folder)?;
    Ok(Some(slot))
}

fn has_open_conflict(git: &Git) -> Result<bool> {
    if git.commit("MERGE_HEAD")?.is_none() {
        return Ok(false);
    }

    let has_unmerged = !git.line(&["ls-files", "--unmerged"])?.is_empty();
    Ok(has_unmerged || git.succeeds(&["grep", "--quiet", "^<<<<<<< "])?)
}

/// Version 1 saved a stamp of each file that `setup` had changed.
fn last_setup(run: &RunContext<'_>, name: &str, slot: &Slot, base: &str) -> Result<Option<Setup>> {
    let file = run
        .folder
        .path()
        .join("worktrees")
        .join(format!("{name}.json"));
    let Some(stamps) = read_stamps(&file) else {
        return Ok(None);
    };

    let snapshot = Worktree::new(run, slot.clone()).snapshot(base)?;
    let mut made: Changes = run.git.diff_trees(base, &snapshot)?;
    made.retain(|path, _| !stamps.is_written(&slot.folder, path));

    // What `setup` installed may name the folder that the worktree was in, so it runs again.
    Ok(Some(Setup {
        command: None,
        tree: base.to_owned(),
        made,
    }))
}

fn read_stamps(file: &Path) -> Option<Baseline> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}
