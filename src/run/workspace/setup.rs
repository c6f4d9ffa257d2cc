//! Remembers a worktree's last run of `setup`: whether it still holds, and what it made, which is no task's work.

use serde::{Deserialize, Serialize};

use super::paths;
use crate::base::error::Result;
use crate::check::ResolvedPlan;
use crate::os::git::tree::Changes;
use crate::os::git::{Git, TreeId};

/// Files that say what a project depends on, or where that may be kept.
const MANIFESTS: [&str; 25] = [
    ".gitignore",
    ".gitmodules",
    ".npmrc",
    ".tool-versions",
    "CMakeLists.txt",
    "Cargo.toml",
    "Gemfile",
    "Package.resolved",
    "Package.swift",
    "Pipfile",
    "Podfile",
    "composer.json",
    "deno.json",
    "environment.yml",
    "go.mod",
    "go.sum",
    "go.work",
    "mix.exs",
    "npm-shrinkwrap.json",
    "package.json",
    "pnpm-workspace.yaml",
    "pom.xml",
    "pubspec.yaml",
    "pyproject.toml",
    "vcpkg.json",
];

/// How the names of further manifests and of lockfiles end.
const MANIFEST_ENDINGS: [&str; 13] = [
    "-lock.json",
    "-lock.yaml",
    ".cabal",
    ".csproj",
    ".gemspec",
    ".gradle",
    ".gradle.kts",
    ".lock",
    ".lock.json",
    ".lockb",
    ".versions.toml",
    "setup.cfg",
    "setup.py",
];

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
            is_manifest(path) || paths::is_generated(plan, path) || self.made.contains_key(path)
        };
        self.command == plan.team.settings.setup && !since.keys().any(matters)
    }
}

pub fn is_manifest(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let lists_requirements = path.contains("requirements") && name.ends_with(".txt");

    lists_requirements
        || MANIFESTS.contains(&name)
        || MANIFEST_ENDINGS.iter().any(|ending| name.ends_with(ending))
}
