//! Sorts the changes in a worktree into the task's work, its strays, and what is not the task's at all.

use std::collections::BTreeSet;

use super::Isolated;
use crate::base::error::{Error, Result};
use crate::base::text::backticked_list;
use crate::os::git::tree::{Changes, ensure_text};
use crate::run::event::EventKind;
use crate::run::shell::Shell;
use crate::run::state::Strays;
use crate::run::workspace::{commit, judge, submodules};
use crate::team::ownership::Permission;

impl Isolated<'_> {
    /// Reads the folder into `work`, and returns the strays, which are then kept under a ref.
    pub(super) fn read_folder(&mut self, shell: &Shell<'_>) -> Result<Changes> {
        let base = self.work.base.clone();
        let snapshot = self.worktree.snapshot(&base)?;
        let mut changes = self.run.git.diff_trees(&base, &snapshot)?;
        let found = changes.clone();

        self.leave_out_setup(&mut changes);
        if self.run.is_private() {
            self.work
                .journals
                .take_back(&self.worktree, self.task, &mut changes)?;
        }
        self.ensure_committable(&changes)?;

        let strays = self.take_strays(&mut changes);
        if !strays.is_empty() {
            let tree = self.run.git.apply(&base, &strays)?;
            let kind = self.kind_of_ref("strays");
            shell.emit(EventKind::StraysSetAside(Strays {
                paths: strays.keys().cloned().collect(),
                kept_in: commit::keep_tree(self.run, &kind, &tree, Some(&base))?,
            }));
        }

        self.tree = (changes == found).then_some(snapshot);
        self.work.changes = changes;
        Ok(strays)
    }

    /// What is as `setup` left it is not the task's, unless it was the task's before `setup` touched it.
    fn leave_out_setup(&self, changes: &mut Changes) {
        let Some(setup) = &self.worktree.slot.setup else {
            return;
        };

        for (path, made) in &setup.made {
            if changes
                .get(path)
                .is_some_and(|change| change.new == made.new)
            {
                changes.remove(path);
                if let Some(own) = self.work.changes.get(path) {
                    changes.insert(path.clone(), own.clone());
                }
            }
        }
    }

    fn ensure_committable(&self, changes: &Changes) -> Result<()> {
        changes.keys().try_for_each(|path| ensure_text(path))?;
        submodules::ensure_published(self.run, self.worktree.folder(), changes)?;

        let before: BTreeSet<&str> = self.work.submodule_status.lines().collect();
        let now = submodules::status(&self.worktree.own_git(), &self.work.base)?;
        let written: Vec<&str> = now.lines().filter(|file| !before.contains(file)).collect();
        if written.is_empty() {
            return Ok(());
        }

        Err(Error::new(format!(
            "{} cannot be committed from inside a submodule; undo that, or commit and push it there",
            backticked_list(written, "and")
        )))
    }

    fn take_strays(&self, changes: &mut Changes) -> Changes {
        let plan = self.run.plan();
        let can_write = plan.team.teammates[plan.team.owner_of(self.task)].can_write();

        let mut strays = Changes::new();
        for (path, change) in std::mem::take(changes) {
            let lands = match judge::permission(plan, self.task, &path, &change) {
                // A teammate that only reads may still run a tool that rewrites such a file.
                Permission::Generated if !can_write => continue,
                // Only a `.gitignore` that hides itself is both ignored and read, and git would never commit it.
                _ if self.worktree.ignored.contains(&path) => false,
                Permission::Owned | Permission::Generated => true,
                Permission::Unowned => plan.team.grants_unowned(),
                Permission::Protected | Permission::Forbidden => false,
            };
            let side = if lands { &mut *changes } else { &mut strays };
            side.insert(path, change);
        }
        strays
    }
}
