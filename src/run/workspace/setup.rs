//! Remembers a worktree's last run of `setup`: whether it still holds, and what it made, which is no task's work.

use serde::{Deserialize, Serialize};

use super::paths;
use crate::base::error::Result;
use crate::check::ResolvedPlan;
use crate::os::git::tree::Changes;
use crate::os::git::{Git, TreeId};
use crate::paths::split_last;
use crate::repo::kinds;

/// Beside the manifests, these say where what is installed may be kept.
const GIT_FILES: [&str; 2] = [".gitignore", ".gitmodules"];

/// The last run of `setup` in a worktree.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Setup {
    /// `None` from its start until it has succeeded.
    pub command: Option<String>,
    /// The tree that it ran on.
    pub tree: TreeId,
    /// What it changed, of the files that git does not ignore.
    pub made: Changes,
    /// What git said of the files in the submodules afterwards.
    #[serde(default)]
    pub submodule_status: String,
}

impl Setup {
    /// What it made, but for the paths that are different in `tree`.
    pub fn made_on(&self, git: &Git, tree: &str) -> Result<Changes> {
        let mut made = self.made.clone();
        if !made.is_empty() {
            let entries = git.entries(tree)?;
            made.retain(|path, change| entries.get(path) == change.old.as_ref());
        }
        Ok(made)
    }

    pub fn holds_for(&self, plan: &ResolvedPlan, git: &Git, tree: &str) -> bool {
        // git may have dropped the tree, which no ref keeps.
        let Ok(since) = git.diff_trees(&self.tree, tree) else {
            return false;
        };

        let matters = |path: &String| {
            kinds::is_manifest(path)
                || GIT_FILES.contains(&split_last(path).1)
                || paths::is_generated(plan, path)
                || self.made.contains_key(path)
        };
        self.command == plan.team.settings.setup && !since.keys().any(matters)
    }
}
