//! A task in the user's checkout. Its work is what changes in its owner's paths while it runs.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::ledger::Book;
use super::{CatchUp, Landing, NewCommit, Workspace, commit, judge};
use crate::base::error::{Error, Result};
use crate::base::ids::TaskId;
use crate::base::text::backticked;
use crate::os::git::tree::{Change, Changes, accumulate};
use crate::os::sandbox::Fence;
use crate::run::RunContext;
use crate::run::shell::Shell;

pub struct Checkout<'a> {
    run: &'a RunContext<'a>,
    task: TaskId,
    /// Of all its tries.
    changes: Changes,
    /// The paths in which other tasks have left unfinished work.
    unfinished: BTreeSet<String>,
    /// The tree of the checkout at the last look, while the task is at work.
    seen: Option<String>,
}

impl<'a> Checkout<'a> {
    pub fn new(
        run: &'a RunContext<'a>,
        task: TaskId,
        changes: Changes,
        unfinished: BTreeSet<String>,
    ) -> Self {
        Self {
            run,
            task,
            changes,
            unfinished,
            seen: None,
        }
    }

    /// Mends what was done to finished work, and adds what the task has changed since the last look.
    fn look(&mut self, book: &mut Book) -> Result<()> {
        let Some(seen) = &self.seen else {
            return Ok(());
        };

        let now = book.mend(self.run)?;
        let mut changes = self.run.git.diff_trees(seen, &now)?;
        changes.retain(|path, change| self.is_own(book, path, change));
        accumulate(&mut self.changes, changes);
        self.seen = Some(now);
        Ok(())
    }

    fn is_own(&self, book: &Book, path: &str, change: &Change) -> bool {
        let plan = self.run.plan();

        // A task that only reads may run while another writes its owner's paths.
        let mut others = book.at_work().filter(|&other| other != self.task);
        let is_anothers = !plan.team.tasks[self.task].may_write()
            && others.any(|other| judge::may_change(plan, other, path, change));
        !is_anothers && judge::may_change(plan, self.task, path, change)
    }

    /// The task's changes as changes to `tip`, without what a failed task has left in the same files.
    fn changes_to(&self, tip: &str, now: &str) -> Result<Changes> {
        let mut uncommitted = self.run.git.diff_trees(tip, now)?;
        uncommitted.retain(|path, _| self.changes.contains_key(path));

        for (path, change) in &mut uncommitted {
            let own = &self.changes[path];
            let is_mixed = self.unfinished.contains(path) && own.old != change.old;
            if is_mixed && !judge::is_generated(self.run.plan(), path) {
                let separated = self.run.git.merge_change(path, own, change.old.as_ref())?;
                *change = separated.ok_or_else(|| {
                    Error::new(format!(
                        "its change to {} builds on the work of a task that has failed; run again to finish both",
                        backticked(path)
                    ))
                })?;
            }
        }
        Ok(uncommitted)
    }
}

impl Workspace for Checkout<'_> {
    fn root(&self) -> PathBuf {
        self.run.plan().project.repo.root().to_owned()
    }

    fn fence(&self) -> Option<Fence> {
        None
    }

    fn open(&mut self, _shell: &Shell<'_>) -> Result<()> {
        if self.seen.is_none() {
            let mut book = self.run.ledger.open();
            book.strike(self.task);
            self.seen = Some(book.mend(self.run)?);
            book.begin_work(self.task);
        }
        Ok(())
    }

    fn hand_over(&mut self, shell: &Shell<'_>) -> Result<Option<String>> {
        self.open(shell)?;
        Ok(None)
    }

    /// Nobody can say which task made a stray here, so the closing audit names them.
    fn collect(&mut self, _shell: &Shell<'_>) -> Result<Vec<String>> {
        let run = self.run;
        self.look(&mut run.ledger.open())?;
        Ok(Vec::new())
    }

    fn accept(&mut self) -> Result<()> {
        self.run
            .ledger
            .open()
            .enter(self.run, self.task, &self.changes);
        Ok(())
    }

    fn changes(&self) -> &Changes {
        &self.changes
    }

    fn catch_up(&mut self, _shell: &Shell<'_>) -> Result<CatchUp> {
        Ok(CatchUp::Unmoved)
    }

    fn prepare_check(&mut self, shell: &Shell<'_>) -> Result<()> {
        self.collect(shell).map(drop)
    }

    fn commit(&mut self, shell: &Shell<'_>, report: &str) -> Result<Landing> {
        let run = self.run;
        self.collect(shell)?;

        let mut new_commit = None;
        if let (Some(branch), Some(now)) = (&run.branch, &self.seen) {
            branch.ensure_movable(run)?;
            let parent = branch.tip(run)?;
            let changes = self.changes_to(&parent, now)?;

            if !changes.is_empty() {
                let tree = run.git.apply(&parent, &changes)?;
                let message = commit::message(run, self.task, report);
                let id = commit::create(run, &run.git, &tree, &parent, &message)?;
                run.git.stage(&changes)?;
                new_commit = Some(NewCommit { id, parent });
            }
        }

        Ok(Landing {
            commit: new_commit,
            changes: self.changes.clone(),

            verified: None,
        })
    }

    fn put_down(&mut self, _shell: &Shell<'_>) -> Result<()> {
        let run = self.run;
        let mut book = run.ledger.open();
        let looked = self.look(&mut book);

        book.strike(self.task);
        book.end_work(self.task);
        self.seen = None;
        looked
    }
}
