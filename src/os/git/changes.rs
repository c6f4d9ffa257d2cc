//! Asks git which paths have changed. Every path starts at the top of the checkout.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use super::{CommitId, Git, command, hidden, output, split_fields, staged_command};
use crate::base::error::{Error, Result};
use crate::base::text::backticked;

/// The fields of a diff, with both ends of a rename, and undoing any setting that would hide or shorten a path.
///
/// `git` is a command for the checkout, which has been told the index to read.
pub(super) fn diff(git: Command, checkout: &Path, arguments: &[&str]) -> Result<Vec<String>> {
    // Without the refresh, a file that was only touched counts as changed.
    let mut all = vec!["-c", "diff.autoRefreshIndex=true", "--no-optional-locks"];
    all.extend(["-c", "diff.relative=false"]);
    all.extend(["diff", "-z", "--no-renames", "--ignore-submodules=none"]);
    all.extend(arguments);
    all.push("--");

    match output(git, &all) {
        Ok(printed) => Ok(split_fields(&printed)),
        Err(cause) => {
            // Where git will not use the repository, `git diff` only prints its usage.
            ensure_usable(checkout)?;
            Err(cause.into())
        }
    }
}

/// The fields of a diff of what the next commit holds.
pub fn staged_diff(checkout: &Path, arguments: &[&str]) -> Result<Vec<String>> {
    let arguments = [&["--cached"], arguments].concat();
    diff(staged_command(checkout), checkout, &arguments)
}

/// Every path that differs from `base` in a commit, in the index or in the working tree, even if git was told not to
/// look at it.
///
/// Without `base`, the changes are those that are not committed.
pub fn changed_paths(checkout: &Path, base: Option<&str>) -> Result<BTreeSet<String>> {
    let mut paths = status_paths(checkout)?;
    paths.extend(hidden::changed_paths(checkout)?);
    if let Some(base) = base {
        paths.extend(committed_paths(checkout, base)?);
    }
    Ok(paths)
}

/// The paths that `git status` shows, which are those that a user can commit, stash or remove.
pub fn status_paths(checkout: &Path) -> Result<BTreeSet<String>> {
    // Unlike `git diff`, this does not write the user's index when a file was only touched.
    let entries = Git::new(checkout).fields(&[
        "status",
        "--porcelain",
        "-z",
        "--no-renames",
        "--untracked-files=all",
        "--ignore-submodules=none",
    ])?;

    // An entry is two letters, a space and the path.
    let paths = entries.iter().filter_map(|entry| entry.get(3..));
    Ok(paths.map(str::to_owned).collect())
}

/// What the commits since `base` have changed. What the base gained after the two parted is left out, and so is a file
/// that is the same on both.
fn committed_paths(checkout: &Path, base: &str) -> Result<Vec<String>> {
    let unlike = |commit: &str| {
        diff(
            command(checkout),
            checkout,
            &["--name-only", commit, "HEAD"],
        )
    };

    let mut paths = unlike(&fork_point(checkout, base)?)?;
    let unlike_base = BTreeSet::from_iter(unlike(base)?);
    paths.retain(|path| unlike_base.contains(path));
    Ok(paths)
}

/// The last commit that `HEAD` and `base` share, though `base` may have it reworded or rebased. It is `base` itself if
/// their histories are unrelated.
pub fn fork_point(checkout: &Path, base: &str) -> Result<CommitId> {
    let git = Git::new(checkout);
    let Some(tip) = git.commit(base)? else {
        ensure_usable(checkout)?;
        return Err(unknown_revision(base));
    };
    if let Some(fork) = git.ask(&["merge-base", &tip, "HEAD"])? {
        // git marks a commit with `=` if the other side has one that makes the same change.
        let range = format!("{tip}...HEAD");
        let marked = git.history(&["--cherry-mark", "--right-only", &range])?;
        let copies = marked.iter().map_while(|commit| commit.strip_prefix('='));
        return Ok(CommitId(match copies.last() {
            Some(copy) if git.holds(copy, &fork)? => copy.to_owned(),
            _ => fork,
        }));
    }

    if git.line(&["rev-parse", "--is-shallow-repository"])? == "true" {
        return Err(Error::new(format!(
            "this clone is too shallow to show where it left {}; \
             run `git fetch --unshallow`, or check out with `fetch-depth: 0`",
            backticked(base)
        )));
    }
    Ok(tip)
}

/// Every path that the next commit changes. In a merge, what comes unchanged from another side is left out.
pub fn staged_paths(checkout: &Path) -> Result<BTreeSet<String>> {
    let mut paths = BTreeSet::from_iter(staged_diff(checkout, &["--name-only"])?);

    let merge_head = Git::new(checkout).line(&["rev-parse", "--git-path", "MERGE_HEAD"])?;
    let other_sides = fs::read_to_string(checkout.join(merge_head)).unwrap_or_default();
    for side in other_sides.lines() {
        let unlike_side = BTreeSet::from_iter(staged_diff(checkout, &["--name-only", side])?);
        paths.retain(|path| unlike_side.contains(path));
    }
    Ok(paths)
}

/// Fails with the cause if git will not work in a folder at all. Some commands hide that behind another error.
fn ensure_usable(folder: &Path) -> Result<()> {
    Git::new(folder).run(&["rev-parse", "--git-dir"]).map(drop)
}

fn unknown_revision(revision: &str) -> Error {
    let mut message = format!("git knows no commit called {}", backticked(revision));
    if revision.contains("..") {
        message.push_str("; name one revision, and not a range");
    }
    Error::new(message)
}
