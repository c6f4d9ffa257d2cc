//! The submodules of a worktree, and other repositories inside it.

use std::path::Path;

use super::{OWN_IDENTITY, Repository};
use crate::base::error::Result;
use crate::base::text::backticked;
use crate::os::git::tree::{Changes, Entry, SUBMODULE_MODE};
use crate::os::git::{Git, is_checkout};

/// Puts each submodule of a tree at its commit. With `clears`, the changes to its files go to its stash.
pub fn check_out(repository: &Repository, folder: &Path, tree: &str, clears: bool) -> Result<()> {
    let git = repository.git.at(folder);
    check_out_from(&git, &repository.checkout, tree, clears)
}

/// `source` is the user's checkout of the same repository.
fn check_out_from(git: &Git, source: &Path, tree: &str, clears: bool) -> Result<()> {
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

        if clears {
            let stash = ["stash", "push", "--quiet", "--include-untracked"];
            own.clone().with_settings(&OWN_IDENTITY).run(&stash)?;
        }
        if own.commit("HEAD")?.as_deref() != Some(&entry.id) {
            fetch(&own, users.folder(), &entry.id)?;
            own.run(&["checkout", "--quiet", "--force", "--detach", &entry.id])?;
        }
        check_out_from(&own, users.folder(), &entry.id, clears)?;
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

/// The changes to files inside the submodules of the index, which no tree of the worktree shows.
pub fn status(git: &Git) -> Result<String> {
    if !git.folder().join(".gitmodules").exists() {
        return Ok(String::new());
    }

    let mut lines = Vec::new();
    for entry in git.fields(&["ls-files", "-z", "--stage"])? {
        let submodule = entry.strip_prefix(SUBMODULE_MODE);
        let Some((_, path)) = submodule.and_then(|rest| rest.split_once('\t')) else {
            continue;
        };
        let folder = git.folder().join(path);
        if is_checkout(&folder) {
            let changed = git.at(&folder).lines(&["status", "--porcelain"])?;
            let files = changed.iter().filter_map(|line| line.get(3..));
            lines.extend(files.map(|file| format!("{path}/{file}")));
        }
    }
    Ok(lines.join("\n"))
}

/// Why changes cannot be committed, if they name a repository whose commit exists nowhere else. A tree holds only the
/// id, so the commit would be lost.
pub fn unpublished(
    repository: &Repository,
    folder: &Path,
    changes: &Changes,
) -> Result<Option<String>> {
    for (path, change) in changes {
        let Some(entry) = change.new.as_ref().filter(|entry| entry.is_submodule()) else {
            continue;
        };
        let own = repository.git.at(&folder.join(path));
        let users = repository.git.at(&repository.checkout.join(path));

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
            return Ok(Some(format!(
                "{} is a git repository with commits that exist only in this worktree; \
                 push them, or remove its `.git` to commit its files",
                backticked(path)
            )));
        }
    }
    Ok(None)
}

fn listed(git: &Git, tree: &str) -> Result<Vec<(String, Entry)>> {
    if !git.folder().join(".gitmodules").exists() {
        return Ok(Vec::new());
    }

    let entries = git.entries(tree)?.into_iter();
    Ok(entries.filter(|(_, entry)| entry.is_submodule()).collect())
}
