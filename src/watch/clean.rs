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

    remove_logs(folder, &spared_logs)?;
    let which_logs = if spared_logs.is_empty() {
        "the"
    } else {
        "the other"
    };
    lines.push(format!(
        "Removed {} and {which_logs} logs of the team {}. Its branch and its report stay.\n",
        count(removed, "workspace"),
        backticked(request.team),
    ));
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

fn remove_logs(folder: &StateFolder, spared: &BTreeSet<String>) -> Result<()> {
    if spared.is_empty() {
        return remove_all(&folder.logs());
    }

    for entry in fs::read_dir(folder.logs()).into_iter().flatten().flatten() {
        if !spared.contains(entry.file_name().to_string_lossy().as_ref()) {
            remove_all(&entry.path())?;
        }
    }
    Ok(())
}
