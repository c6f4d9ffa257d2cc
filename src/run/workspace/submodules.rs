//! The submodules of a worktree, and other repositories inside it.

use std::path::Path;

use crate::base::error::{Error, Result};
use crate::base::text::backticked;
use crate::os::git::tree::{Changes, Entry};
use crate::os::git::{Git, is_checkout};
use crate::run::RunContext;

/// Puts each submodule of a tree at its commit.
pub fn check_out(run: &RunContext<'_>, folder: &Path, tree: &str) -> Result<()> {
    check_out_from(&run.git.at(folder), &run.checkout, tree)
}

/// `source` is the user's checkout of the same repository.
fn check_out_from(git: &Git, source: &Path, tree: &str) -> Result<()> {
    for (path, entry) in listed(git, tree)? {
        let own = git.at(&git.folder().join(&path));
        let users = git.at(&source.join(&path));

        if !is_checkout(own.folder()) && is_checkout(users.folder()) {
            clone(&users, own.folder())?;
        }
        if !is_checkout(own.folder()) {
            // The user does without this one, so the task may too. It may well be out of reach.
            let update = ["submodule", "update", "--init", "--recursive", "--", &path];
            git.succeeds(&update)?;
            continue;
        }

        if own.commit("HEAD")?.as_ref() != Some(&entry.id) {
            fetch(&own, users.folder(), &entry.id)?;
            own.run(&["checkout", "--quiet", "--force", "--detach", &entry.id])?;
        }
        check_out_from(&own, users.folder(), &entry.id)?;
    }
    Ok(())
}

/// Clones the user's copy, which needs no network and has commits that are not pushed yet.
fn clone(users: &Git, target: &Path) -> Result<()> {
    users.run(&["clone", "--quiet", "--", ".", &target.to_string_lossy()])?;

    if let Some(url) = users.ask(&["remote", "get-url", "origin"])? {
        users
            .at(target)
            .run(&["config", "remote.origin.url", &url])?;
    }
    Ok(())
}

/// A commit that cannot be had is left to the checkout that follows to report.
fn fetch(git: &Git, users: &Path, commit: &str) -> Result<()> {
    for remote in [&users.to_string_lossy(), "origin"] {
        if git.commit(commit)?.is_none() {
            git.succeeds(&["fetch", "--quiet", remote, commit])?;
        }
    }
    Ok(())
}

/// Stages the commit that each submodule is at. `git add` may pass over one that has `ignore = all`.
pub fn add(git: &Git, base: &str) -> Result<()> {
    let mut paths: Vec<String> = listed(git, base)?
        .into_iter()
        .map(|(path, _)| path)
        .collect();
    paths.retain(|path| is_checkout(&git.folder().join(path)));

    if !paths.is_empty() {
        git.feed(&["update-index", "--add", "-z", "--stdin"], paths)?;
    }
    Ok(())
}

/// The changes to files inside the submodules, which no tree of the worktree shows.
pub fn status(git: &Git, base: &str) -> Result<String> {
    let mut lines = Vec::new();
    for (path, _) in listed(git, base)? {
        let folder = git.folder().join(&path);
        if is_checkout(&folder) {
            let changed = git.at(&folder).lines(&["status", "--porcelain"])?;
            let files = changed.iter().filter_map(|line| line.get(3..));
            lines.extend(files.map(|file| format!("{path}/{file}")));
        }
    }
    Ok(lines.join("\n"))
}

/// Refuses a repository whose commit exists nowhere else. A tree holds only its id, so the commit would be lost.
pub fn ensure_published(run: &RunContext<'_>, folder: &Path, changes: &Changes) -> Result<()> {
    for (path, change) in changes {
        let Some(entry) = change.new.as_ref().filter(|entry| entry.is_submodule()) else {
            continue;
        };
        let own = run.git.at(&folder.join(path));
        let users = run.git.at(&run.checkout.join(path));

        let unpushed = [
            "rev-list",
            "--max-count=1",
            &entry.id,
            "--not",
            "--remotes",
            "--tags",
        ];
        let is_safe = !is_checkout(own.folder())
            || own.ask(&unpushed)?.is_some_and(|found| found.is_empty())
            || is_checkout(users.folder()) && users.commit(&entry.id)?.is_some();
        if !is_safe {
            return Err(Error::new(format!(
                "{} is a git repository with commits that exist only in this worktree; \
                 push them, or remove its `.git` to commit its files",
                backticked(path)
            )));
        }
    }
    Ok(())
}

fn listed(git: &Git, tree: &str) -> Result<Vec<(String, Entry)>> {
    if !git.folder().join(".gitmodules").exists() {
        return Ok(Vec::new());
    }

    let entries = git.entries(tree)?.into_iter();
    Ok(entries.filter(|(_, entry)| entry.is_submodule()).collect())
}
