//! Puts the unfinished work in the worktrees of an old run under refs.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde::Deserialize;

use super::saved::SavedRun;
use crate::base::error::Result;
use crate::check::ResolvedPlan;
use crate::os::files;
use crate::os::git::tree::Changes;
use crate::os::git::{CommitId, is_checkout};
use crate::repo::WORKTREES;
use crate::run::model::{Conflict, Inheritance, Slot, TaskState};
use crate::run::store;
use crate::run::workspace::folder::Folder;
use crate::run::workspace::setup::Setup;
use crate::run::workspace::worktree::{Record, Worktree};
use crate::run::workspace::{Repository, journals, paths};

/// A file of `workspaces/`, in version 2.
#[derive(Deserialize)]
struct SavedSlot {
    number: usize,
    folder: PathBuf,
    git_folder: Option<PathBuf>,
    setup: Option<Setup>,
    work: Option<SavedWork>,
}

#[derive(Deserialize)]
struct SavedWork {
    task: String,
    base: CommitId,
    /// The task's changes, as they were last collected.
    changes: Changes,
    /// Whether the files in the folder are the work, and may be newer than `changes`.
    is_in_folder: bool,
    conflict: Option<Conflict>,
}

pub fn take_over(
    repository: &Repository,
    plan: &ResolvedPlan,
    saved: &SavedRun,
    inheritance: &mut Inheritance,
) -> Result<()> {
    for file in files::paths_in(&repository.state.path().join("workspaces")) {
        if file.extension().is_some_and(|ending| ending == "json") {
            let bytes = fs::read(&file).map_err(|cause| store::damaged(&file, cause))?;
            let slot =
                serde_json::from_slice(&bytes).map_err(|cause| store::damaged(&file, cause))?;
            take_over_slot(repository, plan, slot, inheritance)?;
        }
    }

    for (id, old) in &saved.tasks {
        if let Some((name, task)) = old.worktree.as_ref().zip(inheritance.tasks.get_mut(id))
            && task.work.is_none()
            && !task.is_done()
            && let Some((base, changes)) =
                read_first_worktree(repository, name, &inheritance.tip.commit)?
        {
            give(repository, plan, id, task, &base, changes)?;
        }
    }
    Ok(())
}

/// A worktree of version 2 stays in the pool, with its ignored files.
fn take_over_slot(
    repository: &Repository,
    plan: &ResolvedPlan,
    old: SavedSlot,
    inheritance: &mut Inheritance,
) -> Result<()> {
    let record = Record {
        fresh: None,
        name: files::name_of(&old.folder),
        registration: files::name_of(old.git_folder.as_ref().unwrap_or(&old.folder)),
        setup: old.setup.clone(),
        loan: None,
    };
    record.save(&repository.state, Slot(old.number))?;
    let mut worktree = Worktree::open(repository, Slot(old.number))?;
    let made = old.setup.map(|setup| setup.made).unwrap_or_default();

    let tip = &inheritance.tip.commit;
    let base = old.work.as_ref().map_or(tip, |work| &work.base);
    let is_there = worktree.path().is_dir() && old.git_folder.is_some();
    let in_folder = is_there.then(|| read(&worktree.folder, base)).transpose()?;

    let Some(work) = old.work else {
        return Ok(());
    };
    let task = inheritance.tasks.get_mut(&work.task);
    let Some(task) = task.filter(|task| !task.is_done()) else {
        return Ok(());
    };

    let mut changes = work.changes;
    if let Some(mut found) = in_folder.filter(|_| work.is_in_folder) {
        // What is as `setup` left it is not the task's, unless it was the task's before.
        found.retain(|path, change| made.get(path).is_none_or(|made| made.new != change.new));
        changes.retain(|path, _| made.contains_key(path));
        changes.extend(found);

        let planned = plan.team.find_task(&work.task);
        if let Some(journal) = planned.and_then(|id| plan.team.owner(id).journal()) {
            let root = plan.project.repo.root_in(worktree.path());
            journals::take_back(&repository.state, &root, &journal)?;
        }
        worktree.lend(&work.task)?;
    }

    task.slot = Some(worktree.slot);
    task.conflict = work.conflict;
    give(repository, plan, &work.task, task, &work.base, changes)
}

/// The base and the changes of a worktree of version 1, which had a branch and lay in the checkout. It is left there.
fn read_first_worktree(
    repository: &Repository,
    name: &str,
    tip: &CommitId,
) -> Result<Option<(CommitId, Changes)>> {
    let git = &repository.git;
    let Some(head) = git.commit(&format!("refs/heads/teamplan/{name}"))? else {
        return Ok(None);
    };
    let fork = CommitId(git.line(&["merge-base", &head, tip])?);

    // With a conflict open the files are no work, and the conflict is met again from the commits.
    let path = repository.checkout.join(WORKTREES).join(name);
    let own_git = git.at(&path);
    let merged = if is_checkout(&path) {
        own_git.commit("MERGE_HEAD")?
    } else {
        None
    };
    let has_open_conflict = merged.is_some()
        && (!own_git.line(&["ls-files", "--unmerged"])?.is_empty()
            || own_git.succeeds(&["grep", "--quiet", "^<<<<<<< "])?);
    if !is_checkout(&path) || has_open_conflict {
        let changes = git.diff_trees(&fork, &head)?;
        return Ok(Some((fork, changes)));
    }

    let base = merged.unwrap_or(fork);
    let state = repository.state.path();
    let index = state.join("workspaces").join("first.index");
    let mut changes = read(&Folder::new(repository, &path, index), &base)?;

    // Version 1 saved a stamp of each file that `setup` had changed.
    let stamps = files::read_json(&state.join("worktrees").join(format!("{name}.json")));
    let stamps: BTreeMap<String, String> = stamps.unwrap_or_default();
    changes.retain(|file, _| stamps.get(file) != Some(&files::stamp(&path.join(file))));

    repository.note(format!(
        "the work in `{0}` is taken over; once you need none of its ignored files, `git worktree remove --force {0}` removes it",
        repository.shown(&path)
    ));
    Ok(Some((base, changes)))
}

/// Reads a folder into a new index, and returns how it differs from a commit.
fn read(folder: &Folder, base: &CommitId) -> Result<Changes> {
    files::make_private_folder(files::folder_of(&folder.index))?;
    files::remove_all(&folder.index)?;
    folder.git.run(&["read-tree", base])?;

    // A new index has no times, so every file would be held against a fresh checkout of it.
    folder.git.succeeds(&["update-index", "-q", "--refresh"])?;
    let differences = folder.differences()?;
    let edited = folder.edited(&differences)?;
    folder.take_in(&differences)?;

    let mut changes = folder.git.diff_index(base)?;
    changes.retain(|path, _| edited.contains(path));
    Ok(changes)
}

/// Makes changes a task's unfinished work. Its next try judges them.
pub fn give(
    repository: &Repository,
    plan: &ResolvedPlan,
    id: &str,
    task: &mut TaskState,
    base: &CommitId,
    mut changes: Changes,
) -> Result<()> {
    changes.retain(|path, _| !paths::is_journal(plan, path));
    let work = repository.work_of(&repository.git.revision(base)?, &changes, id)?;
    repository.save_work(id, &work)?;
    task.work = Some(work);
    Ok(())
}
