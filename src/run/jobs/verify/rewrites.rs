//! What `setup`, a hook or `verify` rewrites of a task's files joins its work, so that what was checked is what lands.

use super::{Exam, Tool};
use crate::base::error::Result;
use crate::base::text::backticked_list;
use crate::os::git::tree::{Change, Changes, accumulate};
use crate::repo::kinds;
use crate::run::jobs::hooks;
use crate::run::model::Work;
use crate::run::model::event::EventKind;
use crate::run::workspace::paths;

/// What a tool does with none of the task's work.
pub struct AtBase {
    pub has_failed: bool,
    rewrites: Changes,
}

impl Exam<'_> {
    /// Returns whether anything has joined the work. The worktree then shows the work, and no other rewrite.
    pub(super) fn join_rewrites(&mut self, tool: Tool) -> Result<bool> {
        let mut rewrites = self.rewrites(tool, &self.work)?;
        if rewrites.is_empty() || self.changes.is_empty() {
            return Ok(false);
        }

        let has_manifest = self.changes_manifest();
        let lost_lockfiles = rewrites.extract_if(.., |path, change| !self.may_join(path, change));
        let lost_lockfiles: Vec<String> = lost_lockfiles
            .map(|(path, _)| path)
            .filter(|path| kinds::is_manifest(path))
            .collect();
        if has_manifest && !lost_lockfiles.is_empty() {
            let paths = backticked_list(lost_lockfiles, "and");
            let message = format!(
                "changed a manifest, and may not land what that does to {paths}; list that in `generated`"
            );
            self.job.emit(EventKind::Warning { message });
        }

        if !has_manifest && rewrites.keys().any(|path| !self.changes.contains_key(path)) {
            let anyway = self.at_base(tool)?.rewrites;
            rewrites
                .retain(|path, _| self.changes.contains_key(path) || !anyway.contains_key(path));
        }

        let has_joined = !rewrites.is_empty();
        if has_joined {
            self.join(rewrites)?;
        }
        self.show(&self.work.clone())?;
        Ok(has_joined)
    }

    fn join(&mut self, rewrites: Changes) -> Result<()> {
        let before = self.work.head.tree.clone();
        let mut changes = self.job.repository.changes_of(&self.work)?;
        accumulate(&mut changes, rewrites.clone());
        self.work = self.job.work_of(&self.work.base, &changes)?;

        // `setup` need not run again for what it has made itself.
        let is_its_own = |made: &Changes| {
            rewrites
                .iter()
                .all(|(path, change)| made.get(path) == Some(change))
        };
        if let Some(setup) = &mut self.worktree.record.setup
            && setup.tree == before
            && is_its_own(&setup.made)
        {
            setup.made.retain(|path, _| !rewrites.contains_key(path));
            setup.tree = self.work.head.tree.clone();
        }
        Ok(())
    }

    fn changes_manifest(&self) -> bool {
        self.changes.keys().any(|path| kinds::is_manifest(path))
    }

    /// A file has to be tracked, unless it is the lockfile of a manifest that is the task's work.
    fn may_join(&self, path: &str, change: &Change) -> bool {
        let (plan, task) = (self.job.plan, self.job.id);
        let is_lockfile =
            kinds::is_manifest(path) && !kinds::is_installed(path) && self.changes_manifest();

        let is_the_tasks =
            self.changes.contains_key(path) || paths::may_change(plan, task, path, change);
        let is_tracked =
            change.old.is_some() && !change.is_of_submodule() && !paths::is_journal(plan, path);
        is_the_tasks && is_tracked
            || is_lockfile && (is_the_tasks || paths::is_grant(plan, task, path, change))
    }

    /// How the worktree differs from the work that it was given, by the doing of the tool that has just run.
    fn rewrites(&self, tool: Tool, work: &Work) -> Result<Changes> {
        let setup = self.worktree.record.setup.as_ref();
        if matches!(tool, Tool::Setup) {
            let on_this_tree = setup.filter(|setup| setup.tree == work.head.tree);
            return Ok(on_this_tree
                .map(|setup| setup.made.clone())
                .unwrap_or_default());
        }
        if matches!(tool, Tool::PreCommit) && !self.job.context.hooks.has_pre_commit() {
            return Ok(Changes::new());
        }

        self.worktree.rewrites_of(&work.head.tree)
    }

    /// The worktree shows the work again afterwards.
    pub(super) fn at_base(&mut self, tool: Tool) -> Result<AtBase> {
        let base = Work::none_on(self.work.base.clone());
        if matches!(tool, Tool::Setup) {
            self.worktree.record.setup = None;
        }
        self.show(&base)?;

        let has_failed = match tool {
            Tool::Setup => false,
            Tool::PreCommit => hooks::pre_commit(&self.shell, &self.worktree, &base)?.is_some(),
            Tool::Verify => self.verify()?.is_some(),
        };
        let rewrites = self.rewrites(tool, &base)?;
        self.show(&self.work.clone())?;
        Ok(AtBase {
            has_failed,
            rewrites,
        })
    }
}
