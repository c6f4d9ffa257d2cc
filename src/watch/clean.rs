//! Removes a team's workspaces and logs, for `teamplan clean`. Its branch and the record of its tasks stay.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::base::error::Result;
use crate::base::escape::printable_lines;
use crate::base::text::{backticked, count};
use crate::os::git::Git;
use crate::run::state::{State, StateFolder, file_name};
use crate::run::workspace::pool::{self, Slot, remove_all};

pub struct Request<'a> {
    pub team: &'a str,
    pub checkout: &'a Path,
    pub folder: &'a StateFolder,
    /// Also remove work that has not landed.
    pub is_forced: bool,
}

/// Says what was removed, and what was spared.
pub fn clean(request: &Request<'_>) -> Result<String> {
    let folder = request.folder;
    let _lock = folder.lock(|| {})?;

    let mut lines = Vec::new();
    let mut spared_logs = BTreeSet::new();
    let mut removed = 0;
    for slot in pool::list(folder)? {
        if let Some(task) = slot.task().filter(|_| !request.is_forced) {
            lines.push(spared(task, &slot.folder));
            spared_logs.insert(file_name(task));
            continue;
        }

        lines.extend(keep_loose_commit(request, &slot)?);
        slot.remove(folder, request.checkout)?;
        removed += 1;
    }

    // The next run takes these over, and only then are they in the pool.
    for (task, record) in &State::load(folder)?.tasks {
        if record.worktree.is_some() {
            lines.push(format!(
                "Spared the worktree that an older teamplan made for task {}.",
                backticked(task)
            ));
            spared_logs.insert(file_name(task));
        }
    }

    let logs = remove_logs(folder, &spared_logs)?;
    lines.push(account(request.team, removed, logs));
    Ok(printable_lines(&lines.join("\n")))
}

fn spared(task: &str, workspace: &Path) -> String {
    format!(
        "Spared the work of task {}, which has not landed, in `{}`; `--force` removes it.",
        backticked(task),
        workspace.display()
    )
}

/// A commit that someone made in a workspace is on no branch, so removing the workspace would lose it.
fn keep_loose_commit(request: &Request<'_>, slot: &Slot) -> Result<Option<String>> {
    let Some(git_folder) = &slot.git_folder else {
        return Ok(None);
    };
    let Ok(head) = fs::read_to_string(git_folder.join("HEAD")) else {
        return Ok(None);
    };
    let commit = head.trim();
    if !commit.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Ok(None);
    }

    let git = Git::new(request.checkout, None);
    let holders = git.line(&["for-each-ref", "--count=1", "--contains", commit])?;
    if !holders.is_empty() {
        return Ok(None);
    }

    let name = format!("refs/teamplan/{}/cleaned/{commit}", request.team);
    git.run(&["update-ref", &name, commit])?;
    Ok(Some(format!(
        "Kept a commit that was made in a workspace as `{name}`."
    )))
}

/// Returns whether there were any to remove.
fn remove_logs(folder: &StateFolder, spared: &BTreeSet<String>) -> Result<bool> {
    let mut has_removed = false;
    for entry in fs::read_dir(folder.logs()).into_iter().flatten().flatten() {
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

fn account(team: &str, workspaces: usize, has_removed_logs: bool) -> String {
    let team = backticked(team);
    let removed = match (workspaces, has_removed_logs) {
        (0, false) => {
            return format!(
                "The team {team} has nothing more to remove.
"
            );
        }
        (0, true) => "logs".to_owned(),
        (_, false) => count(workspaces, "workspace"),
        (_, true) => count(workspaces, "workspace") + " and logs",
    };
    format!(
        "Removed {removed} of the team {team}. Its branch and its report stay.
"
    )
}
