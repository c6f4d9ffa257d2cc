//! Asks git which paths have changed. Every path starts at the top of the checkout.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::{commit, fields, line};
use crate::base::error::{Error, Result};
use crate::base::text::backticked;

/// The fields of a diff, with both ends of a rename, and undoing any setting that would hide or shorten a path.
pub fn diff(checkout: &Path, arguments: &[&str]) -> Result<Vec<String>> {
    // Without the refresh, a file that was only touched counts as changed.
    let mut all = vec!["-c", "diff.autoRefreshIndex=true", "--no-optional-locks"];
    all.extend(["diff", "-z", "--no-renames", "--no-relative"]);
    all.push("--ignore-submodules=none");
    all.extend(arguments);
    all.push("--");
    fields(checkout, &all)
}

/// The paths that a diff touches.
fn diff_paths(checkout: &Path, arguments: &[&str]) -> Result<Vec<String>> {
    diff(checkout, &[&["--name-only"], arguments].concat())
}

/// Every path that differs from `base` in a commit, in the index or in the working tree.
///
/// Without `base`, the changes are those that are not committed.
pub fn changed_paths(checkout: &Path, base: Option<&str>) -> Result<BTreeSet<String>> {
    let staged = diff_paths(checkout, &["--cached"])?;
    let unstaged = diff_paths(checkout, &[])?;
    let untracked = fields(
        checkout,
        &["ls-files", "--others", "--exclude-standard", "-z"],
    )?;
    let committed = match base {
        Some(base) => committed_paths(checkout, base)?,
        None => Vec::new(),
    };

    Ok([staged, unstaged, untracked, committed]
        .into_iter()
        .flatten()
        .collect())
}

/// What the commits since `base` have changed. What the base gained after the two parted is left out.
pub fn committed_paths(checkout: &Path, base: &str) -> Result<Vec<String>> {
    let fork = fork_point(checkout, base)?;
    diff_paths(checkout, &[&fork, "HEAD"])
}

/// The last commit that `HEAD` and `base` share, or `base` itself if their histories are unrelated.
fn fork_point(checkout: &Path, base: &str) -> Result<String> {
    let tip = commit(checkout, base)?;
    if let Ok(fork) = line(checkout, &["merge-base", &tip, "HEAD"]) {
        return Ok(fork);
    }

    if line(checkout, &["rev-parse", "--is-shallow-repository"])? == "true" {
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
    let mut paths = BTreeSet::from_iter(diff_paths(checkout, &["--cached"])?);

    let merge_head = line(checkout, &["rev-parse", "--git-path", "MERGE_HEAD"])?;
    let other_sides = fs::read_to_string(checkout.join(merge_head)).unwrap_or_default();
    for side in other_sides.lines() {
        let unlike_side = BTreeSet::from_iter(diff_paths(checkout, &["--cached", side])?);
        paths.retain(|path| unlike_side.contains(path));
    }
    Ok(paths)
}
