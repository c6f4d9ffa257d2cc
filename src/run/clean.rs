//! Removes a team's worktrees and logs, for `teamplan clean`. Its branch and the record of its tasks stay.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::mpsc;

use super::model::Fact;
use super::model::event::EventKind;
use super::start;
use super::workspace::Repository;
use super::workspace::worktree::{self, Worktree};
use crate::base::error::Result;
use crate::base::escape::printable_lines;
use crate::base::text::{backticked, count};
use crate::check::Checked;
use crate::launch::{StateFolder, file_name};
use crate::os::files::{self, remove_all};

pub struct Request<'a> {
    pub team: &'a str,
    pub root: &'a Path,
    /// Gives the plan, which only a state of an earlier version needs.
    pub plan: &'a dyn Fn() -> Result<Checked>,
    /// Also remove the worktrees of work that has not landed.
    pub is_forced: bool,
}

/// Says what was removed, and what was spared.
pub fn clean(request: &Request<'_>) -> Result<String> {
    let (sender, notes) = mpsc::channel();
    let repository = Repository::open(request.root, request.team, None, move |kind| {
        drop(sender.send(kind))
    })?;
    let _lock = repository.state.lock(|| {})?;
    let mut facts = start::load(&repository, request.plan)?;

    let mut lines = Vec::new();
    let mut spared_logs = BTreeSet::new();
    let mut removed = 0;
    for slot in worktree::slots(&repository.state) {
        let worktree = Worktree::open(&repository, slot)?;
        let holder = facts
            .state
            .all_tasks()
            .find(|(_, task)| task.slot == Some(slot));
        if let Some((id, _)) = holder.filter(|_| !request.is_forced && worktree.has_files()) {
            lines.push(format!(
                "Spared the work of task {}, which has not landed, in `{}`; `--force` removes it.",
                backticked(id),
                worktree.path().display()
            ));
            spared_logs.insert(file_name(id));
            continue;
        }

        lines.extend(keep_loose_commit(&worktree)?);
        worktree.keep_edits()?;
        if let Some((id, task)) = holder.filter(|_| request.is_forced) {
            start::set_work_aside(&repository, id, task)?;
            facts.record(Fact::WorktreeRemoved(slot))?;
        }
        worktree.remove()?;
        removed += 1;
    }

    for note in notes.try_iter() {
        if let EventKind::Note { message } | EventKind::Warning { message } = note {
            lines.push(format!("note: {message}"));
        }
    }
    let logs = remove_logs(&repository.state, &spared_logs)?;
    lines.push(account(request.team, removed, logs));
    Ok(printable_lines(&(lines.join("\n") + "\n")))
}

/// A commit that someone made in a worktree is on no branch, so removing the worktree would lose it.
fn keep_loose_commit(worktree: &Worktree<'_>) -> Result<Option<String>> {
    let repository = worktree.repository;
    let head = worktree.head()?;
    let made_here = worktree.commits_made_here()?;
    let Some(commit) = head.filter(|head| made_here.contains(head)) else {
        return Ok(None);
    };
    let first_ref = ["for-each-ref", "--count=1", "--contains", &commit];
    if !repository.git.line(&first_ref)?.is_empty() {
        return Ok(None);
    }

    let kept_in = repository.keep("cleaned", &commit)?;
    Ok(Some(format!(
        "Kept a commit that was made in a worktree as `{kept_in}`."
    )))
}

/// Returns whether there were any to remove.
fn remove_logs(folder: &StateFolder, spared: &BTreeSet<String>) -> Result<bool> {
    let mut has_removed = false;
    for entry in files::entries(&folder.logs()) {
        if !spared.contains(entry.file_name().to_string_lossy().as_ref()) {
            remove_all(&entry.path())?;
            has_removed = true;
        }
    }

    if spared.is_empty() {
        remove_all(&folder.logs())?;
    }
    Ok(has_removed)
}

fn account(team: &str, worktrees: usize, has_removed_logs: bool) -> String {
    let team = backticked(team);
    let removed = match (worktrees, has_removed_logs) {
        (0, false) => return format!("The team {team} has nothing more to remove."),
        (0, true) => "logs".to_owned(),
        (_, false) => count(worktrees, "worktree"),
        (_, true) => count(worktrees, "worktree") + " and logs",
    };
    format!("Removed {removed} of the team {team}. Its branch and its report stay.")
}
