//! Moves a task's work onto a newer head of the team's branch.

use std::collections::BTreeSet;

use super::Isolated;
use crate::base::error::Result;
use crate::base::text::{backticked_list, shorten};
use crate::os::git::tree::{Changes, Rebased};
use crate::run::shell::Shell;
use crate::run::workspace::pool::Conflict;
use crate::run::workspace::{CatchUp, commit, judge};

/// In characters, of the patch that a prompt quotes.
const LONGEST_PATCH: usize = 8000;

impl Isolated<'_> {
    pub(super) fn move_to_tip(&mut self, shell: &Shell<'_>) -> Result<CatchUp> {
        let branch = self.run.branch();
        let tip = branch.tip(self.run)?;

        let mut outcome = CatchUp::Unmoved;
        if tip != self.work.base {
            let gained = self.run.git.diff_trees(&self.work.base, &tip)?;
            let news = branch.describe_gain(self.run, &self.work.base, &tip, &gained)?;
            let Rebased { changes, conflicts } = self.rebase(&gained)?;

            // The conflict is saved with the new base, so that what is left of the work can never land without it.
            let earlier = self.work.conflict.clone();
            if !conflicts.is_empty() {
                self.work.conflict = Some(self.describe_conflict(&conflicts, &news)?);
            }
            self.work.base = tip;
            self.work.changes = changes;
            self.tree = None;
            self.save()?;

            if !conflicts.is_empty() && self.regenerate(shell, &conflicts)? {
                self.work.conflict = earlier;
                self.save()?;
            }
            outcome = CatchUp::Moved(news);
        }

        Ok(match &self.work.conflict {
            Some(conflict) => CatchUp::Conflict(conflict.reason.clone()),
            None => outcome,
        })
    }

    /// The work on a base that has `gained` these changes. A path that nobody owns went to whoever landed a change to it first.
    fn rebase(&self, gained: &Changes) -> Result<Rebased> {
        let changes = &self.work.changes;
        let mut rebased = self.run.git.rebase(changes, gained)?;

        for (path, change) in changes {
            if gained.contains_key(path)
                && judge::is_grant(self.run.plan(), self.task, path, change)
                && rebased.changes.remove(path).is_some()
            {
                rebased.conflicts.insert(path.clone());
            }
        }
        Ok(rebased)
    }

    /// Keeps the work as it is under a ref, and says what of it conflicts.
    fn describe_conflict(&mut self, paths: &BTreeSet<String>, news: &str) -> Result<Conflict> {
        let tree = self.tree()?;
        let base = &self.work.base;
        let kept_in =
            commit::keep_tree(self.run, &self.kind_of_ref("conflicts"), &tree, Some(base))?;

        let mut diff = vec!["--literal-pathspecs", "diff-tree", "-p", base, &tree, "--"];
        diff.extend(paths.iter().map(String::as_str));
        let patch = self.run.git.line(&diff)?;

        let reason = format!(
            "its work conflicts with `{}` in {}\n{news}\n\
             The workspace now has the branch's side of that, and the task's side is kept in `{kept_in}`.",
            self.run.branch().name,
            backticked_list(paths, "and"),
        );
        Ok(Conflict {
            paths: paths.iter().cloned().collect(),
            reason,
            patch: shorten(&patch, LONGEST_PATCH).into_owned(),
        })
    }

    /// Settles conflicts in generated files by running `setup` on the branch's side. False if it does not rewrite them.
    fn regenerate(&mut self, shell: &Shell<'_>, paths: &BTreeSet<String>) -> Result<bool> {
        let plan = self.run.plan();
        let are_generated = paths.iter().all(|path| judge::is_generated(plan, path));
        if !are_generated || plan.team.settings.setup.is_none() {
            return Ok(false);
        }

        let tree = self.tree()?;
        self.worktree.show(&self.work.base, &tree)?;
        if self.worktree.set_up(shell, &self.work.base, &tree).is_err() {
            return Ok(false);
        }

        let setup = self
            .worktree
            .slot
            .setup
            .as_mut()
            .expect("`setup` has just run");
        if !paths.iter().all(|path| setup.made.contains_key(path)) {
            return Ok(false);
        }

        let rewritten = paths
            .iter()
            .filter_map(|path| setup.made.remove_entry(path));
        self.work.changes.extend(rewritten);
        setup.tree = self.run.git.apply(&self.work.base, &self.work.changes)?;
        self.tree = Some(setup.tree.clone());
        Ok(true)
    }
}
