//! Tells the team's changes from those that were in a checkout before it began.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::UNIX_EPOCH;

use same_file::Handle;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::repo::WORKTREES;

/// Changed paths, from the top of a checkout, each with a stamp that a write to it alters.
#[derive(Debug, Default, Deserialize, Serialize)]
pub struct Baseline(BTreeMap<String, String>);

impl Baseline {
    pub fn of(checkout: &Path, paths: impl IntoIterator<Item = String>) -> Self {
        let mut stamps = BTreeMap::new();
        for path in paths {
            let stamp = stamp(checkout, &path);
            stamps.insert(path, stamp);
        }
        Self(stamps)
    }

    pub fn has(&self, path: &str) -> bool {
        self.0.contains_key(path)
    }

    /// What differs from `base`, or is not committed, and has been written since the baseline was taken.
    pub fn changes(&self, checkout: &Path, base: Option<&str>) -> Result<BTreeSet<String>> {
        let mut paths = changed_paths(checkout, base)?;
        paths.retain(|path| self.is_written(checkout, path));
        Ok(paths)
    }

    /// The paths that have been written since. git sees no change in one that was deleted or put back.
    pub fn disturbed(&self, checkout: &Path) -> impl Iterator<Item = String> {
        self.0
            .keys()
            .filter(move |path| self.is_written(checkout, path))
            .cloned()
    }

    pub fn is_written(&self, checkout: &Path, path: &str) -> bool {
        self.0.get(path) != Some(&stamp(checkout, path)) && !is_output(&checkout.join(path))
    }
}

/// As [`crate::os::git::changed_paths`], without the worktrees.
pub fn changed_paths(checkout: &Path, base: Option<&str>) -> Result<BTreeSet<String>> {
    let mut paths = crate::os::git::changed_paths(checkout, base)?;
    paths.retain(|path| !Path::new(path).starts_with(WORKTREES));
    Ok(paths)
}

/// Whether this process prints to the file, as under `>run.log`.
pub fn is_output(file: &Path) -> bool {
    let mut streams = [Handle::stdout(), Handle::stderr()].into_iter().flatten();
    file.is_file() && Handle::from_path(file).is_ok_and(|file| streams.any(|stream| stream == file))
}

fn stamp(checkout: &Path, path: &str) -> String {
    let Ok(found) = checkout.join(path).symlink_metadata() else {
        return "absent".to_owned();
    };
    let modified = found
        .modified()
        .ok()
        .and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    format!(
        "{} bytes at {}",
        found.len(),
        modified.unwrap_or_default().as_nanos()
    )
}
