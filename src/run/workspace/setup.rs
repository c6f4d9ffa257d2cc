//! Runs the plan's `setup` in a worktree when it is due, and remembers what it made, which is no task's work.

use serde::{Deserialize, Serialize};

use super::judge;
use super::worktree::Worktree;
use crate::base::error::Result;
use crate::check::ResolvedPlan;
use crate::os::git::Git;
use crate::os::git::tree::Changes;
use crate::run::shell::Shell;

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
    pub tree: String,
    /// What it changed, of the files that git does not ignore.
    pub made: Changes,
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

    fn holds_for(&self, plan: &ResolvedPlan, git: &Git, tree: &str) -> bool {
        // git may have dropped the tree, which no ref keeps.
        let Ok(since) = git.diff_trees(&self.tree, tree) else {
            return false;
        };

        let matters = |path: &String| {
            is_manifest(path) || judge::is_generated(plan, path) || self.made.contains_key(path)
        };
        self.command == plan.team.settings.setup && !since.keys().any(matters)
    }
}

fn is_manifest(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let lists_requirements = path.contains("requirements") && name.ends_with(".txt");

    lists_requirements
        || MANIFESTS.contains(&name)
        || MANIFEST_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

impl Worktree<'_> {
    /// As [`Worktree::show`], and runs `setup` unless its last run still holds.
    pub fn prepare(&mut self, shell: &Shell<'_>, head: &str, tree: &str) -> Result<()> {
        let run = self.run;
        if run.team().settings.setup.is_none() {
            self.slot.setup = None;
        }
        self.show(head, tree)?;

        let last = self.slot.setup.as_ref();
        if last.is_some_and(|last| last.holds_for(run.plan(), &run.git, tree)) {
            return Ok(());
        }
        self.set_up(shell, head, tree)
    }

    /// Has `setup` run again before the worktree is next used.
    pub fn forget_setup(&mut self) {
        if let Some(last) = &mut self.slot.setup {
            last.command = None;
        }
    }

    /// Runs `setup` on the tree that the folder shows.
    pub fn set_up(&mut self, shell: &Shell<'_>, head: &str, tree: &str) -> Result<()> {
        let Some(command) = &self.run.team().settings.setup else {
            return Ok(());
        };

        self.forget_setup();
        self.save()?;
        self.expect_changes();
        shell.setup(command, &self.root())?;

        let after = self.snapshot(head)?;
        self.slot.setup = Some(Setup {
            command: Some(command.clone()),
            tree: tree.to_owned(),
            made: self.run.git.diff_trees(tree, &after)?,
        });
        self.save()
    }
}
