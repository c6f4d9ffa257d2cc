//! `--restart`: forgets the state, and loses nothing that was written.

use crate::base::error::Result;
use crate::base::text::backticked;
use crate::launch::file_name;
use crate::os::git::CommitId;
use crate::run::model::{RunState, Slot, TaskState};
use crate::run::store::Writer;
use crate::run::workspace::Repository;
use crate::run::workspace::worktree::{self, Worktree};
use crate::run::{migration, store};

/// Begins a new state, and keeps the one that cannot be read, since it may still be of use to someone.
pub fn set_state_aside(repository: &Repository) -> Result<Writer> {
    let folder = store::set_aside(&repository.state, &migration::OLD_FILES)?;
    repository.note(format!(
        "the old state cannot be read, and is kept in `{}`",
        repository.shown(&folder)
    ));

    // Only the refs now tell of its unfinished work, and the next tries would move them.
    let listing = [
        "for-each-ref",
        "--format=%(objectname)",
        &repository.reference("work"),
    ];
    for commit in repository.git.lines(&listing)? {
        repository.keep("replaced", &CommitId(commit))?;
    }
    Writer::create(&repository.state, Vec::new())
}

pub fn begin_afresh(repository: &Repository, last: &RunState) -> Result<Writer> {
    for (id, task) in last.all_tasks() {
        set_work_aside(repository, id, task)?;
    }
    remove_worktrees(repository, |_| true)?;
    Writer::create(&repository.state, Vec::new())
}

/// Keeps a task's unfinished work under a ref that no later try moves.
pub fn set_work_aside(repository: &Repository, id: &str, task: &TaskState) -> Result<()> {
    if let Some(work) = task.work.as_ref().filter(|work| !work.is_empty()) {
        let kind = format!("replaced/{}", file_name(id));
        let kept_in = repository.keep(&kind, &work.head.commit)?;
        repository.note(format!(
            "{} starts afresh, and its unfinished work is kept in `{kept_in}`",
            backticked(id)
        ));
    }
    Ok(())
}

/// A worktree may hold ignored files of a try that is discarded, which could sway a later check.
pub fn remove_worktrees(repository: &Repository, is_to_go: impl Fn(&Slot) -> bool) -> Result<()> {
    let slots = worktree::slots(&repository.state);
    for slot in slots.into_iter().filter(is_to_go) {
        let worktree = Worktree::open(repository, slot)?;
        worktree.keep_edits()?;
        worktree.remove()?;
    }
    Ok(())
}
