//! Gives a worktree a repository of its own for a while, so that a program may use all of git and change none of the user's.
//!
//! All the worktrees of a repository share its stash, config and hooks. lint-staged keeps its backup in the first, and husky
//! and pre-commit install themselves in the others.

use std::path::Path;

use super::Worktree;
use super::registration::Registration;
use crate::base::error::Result;
use crate::os::files;
use crate::run::model::Work;
use crate::run::workspace::branch::Branch;

impl Worktree<'_> {
    /// Runs `action` while the worktree, which shows some work, is on the team's branch in a clone at `folder`. The work
    /// is staged there.
    pub fn with_private_git<T>(
        &self,
        folder: &Path,
        work: &Work,
        action: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.clone_into(folder, work)?;
        let private = Registration {
            folder: folder.to_owned(),
        };

        private.link(self.path())?;
        let result = action();
        self.registration().link(self.path())?;
        files::remove_all(folder)?;
        result
    }

    /// The clone borrows the repository's objects, and reads its config.
    fn clone_into(&self, folder: &Path, work: &Work) -> Result<()> {
        let common = &self.repository.common_git_folder;
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let options = [
            "--quiet",
            "--mirror",
            "--shared",
            "--template=",
            "--origin=origin",
        ];
        self.repository
            .git
            .run(&[&["clone"], &options[..], &[&text(common), &text(folder)]].concat())?;

        let git = self.repository.git.at(self.path()).with("GIT_DIR", folder);
        git.run(&["config", "--remove-section", "remote.origin"])?;
        git.run(&["config", "core.bare", "false"])?;
        git.run(&["config", "lfs.storage", &text(&common.join("lfs"))])?;
        git.run(&["config", "include.path", &text(&common.join("config"))])?;
        let hooks = self
            .repository
            .git
            .ask(&["config", "--type=path", "core.hooksPath"])?;
        if hooks.is_some_and(|hooks| Path::new(&hooks).is_absolute()) {
            // Of two values the later counts, and `git config` would put this one before the included file.
            let own = folder.join("own-hooks");
            git.run(&[
                "config",
                "--file",
                &text(&own),
                "core.hooksPath",
                &text(&folder.join("hooks")),
            ])?;
            git.run(&["config", "--add", "include.path", &text(&own)])?;
        }
        for name in ["info/exclude", "info/attributes"]
            .into_iter()
            .filter(|name| common.join(name).is_file())
        {
            files::copy(&common.join(name), &folder.join(name))?;
        }

        files::make_private_folder(&folder.join("hooks"))?;

        // A clone of a shallow repository has only the objects that its refs lead to.
        files::save(
            &folder.join("objects/info/alternates"),
            &(text(&common.join("objects")) + "\n"),
        )?;

        let branch = format!("refs/heads/{}", Branch::of(self.repository).name);
        git.run(&["update-ref", &branch, &work.base.commit])?;
        git.run(&["symbolic-ref", "HEAD", &branch])?;
        files::copy(&self.folder.index, &folder.join("index"))?;
        git.with_index(&folder.join("index"))
            .run(&["read-tree", "--reset", &work.head.tree])?;
        Ok(())
    }
}
