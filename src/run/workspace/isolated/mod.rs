//! A task in a worktree. Its work is a set of changes to one commit, and only changes that were judged ever land.

mod merging;
mod reading;

use std::path::PathBuf;
use std::time::SystemTime;

use super::journals::Journals;
use super::pool::{Conflict, Slot, Work};
use super::worktree::{Worktree, is_ignore_file};
use super::{CatchUp, Landing, NewCommit, Workspace, commit, included, judge, submodules};
use crate::base::error::Result;
use crate::base::ids::TaskId;
use crate::base::text::backticked_list;
use crate::os::git::tree::Changes;
use crate::os::sandbox::Fence;
use crate::run::RunContext;
use crate::run::event::EventKind;
use crate::run::shell::Shell;
use crate::run::state::file_name;

pub struct Isolated<'a> {
    run: &'a RunContext<'a>,
    task: TaskId,
    worktree: Worktree<'a>,
    work: Work,
    /// The base with the changes. `None` until it is needed.
    tree: Option<String>,
    /// When the agent was given the worktree.
    handed_over: Option<SystemTime>,
}

impl<'a> Isolated<'a> {
    /// Goes on with the work that the slot holds, or else begins at `tip`.
    pub fn new(run: &'a RunContext<'a>, task: TaskId, slot: Slot, tip: String) -> Self {
        let work = slot.work.clone().unwrap_or_else(|| Work {
            task: run.team().tasks[task].id.value.clone(),
            base: tip,
            changes: Changes::new(),
            is_in_folder: false,
            conflict: None,
            submodule_status: String::new(),
            journals: Journals::default(),
        });

        Self {
            run,
            task,
            worktree: Worktree::new(run, slot),
            work,
            tree: None,
            handed_over: None,
        }
    }

    /// Keeps the work under a ref, which is returned, and gives the worktree back to the pool.
    pub fn abandon(mut self) -> Result<String> {
        let tree = if self.work.is_in_folder && self.worktree.folder().is_dir() {
            self.worktree.snapshot(&self.work.base)?
        } else {
            self.tree()?
        };
        let kept_in = commit::keep_tree(
            self.run,
            &self.kind_of_ref("replaced"),
            &tree,
            Some(&self.work.base),
        )?;

        self.worktree.slot.work = None;
        self.worktree.save()?;
        Ok(kept_in)
    }

    fn save(&mut self) -> Result<()> {
        self.worktree.slot.work = Some(self.work.clone());
        self.worktree.save()
    }

    fn tree(&mut self) -> Result<String> {
        let tree = match self.tree.take() {
            Some(tree) => tree,
            None => self.run.git.apply(&self.work.base, &self.work.changes)?,
        };
        Ok(self.tree.insert(tree).clone())
    }

    /// A folder of refs for this task.
    fn kind_of_ref(&self, kind: &str) -> String {
        format!("{kind}/{}", file_name(&self.work.task))
    }

    /// Makes the files that the folder shows the work again, for an agent or the user to change.
    fn unseal(&mut self) -> Result<()> {
        self.hand_out_journals()?;
        if !self.work.changes.is_empty() || self.worktree.slot.setup.is_some() {
            // Work that is not staged shows in `git diff`.
            self.worktree.git().run(&["read-tree", "--reset", "HEAD"])?;
        }

        let git = self.worktree.own_git();
        self.work.submodule_status = submodules::status(&git, &self.work.base)?;
        self.work.is_in_folder = true;
        self.save()
    }

    fn hand_out_journals(&mut self) -> Result<()> {
        if self.run.is_private() {
            self.work.journals = Journals::hand_out(&self.worktree)?;
        }
        Ok(())
    }

    fn rescue_ignored(&mut self, shell: &Shell<'_>) -> Result<()> {
        let Some(start) = self.handed_over.take() else {
            return Ok(());
        };

        let logs = shell
            .logs
            .strip_prefix(self.run.folder.logs())
            .unwrap_or(&shell.logs);
        let target = self.run.folder.path().join("ignored").join(logs);
        let rescued = included::rescue(&self.worktree, start, &target)?;
        if !rescued.is_empty() {
            let message = format!(
                "wrote {}, which git ignores and no commit will have; `{}` has a copy",
                backticked_list(rescued, "and"),
                self.run.shown(&target)
            );
            shell.emit(EventKind::Note { message });
        }
        Ok(())
    }
}

impl Workspace for Isolated<'_> {
    fn root(&self) -> PathBuf {
        self.worktree.root()
    }

    fn fence(&self) -> Option<Fence> {
        self.worktree.fence()
    }

    fn open(&mut self, shell: &Shell<'_>) -> Result<()> {
        // A worktree that was deleted is made again, with the work as it was last collected.
        self.work.is_in_folder &= self.worktree.folder().is_dir();
        if self.work.is_in_folder {
            self.collect(shell)?;
        }
        Ok(())
    }

    fn hand_over(&mut self, shell: &Shell<'_>) -> Result<Option<String>> {
        // Files that could not be collected stay as they are, for the agent to put right.
        let mut moved = CatchUp::Unmoved;
        if !self.work.is_in_folder {
            moved = self.catch_up(shell)?;
            self.prepare_check(shell)?;
            included::copy(&self.worktree)?;
            self.unseal()?;
        }
        self.worktree.expect_changes();
        self.handed_over = Some(SystemTime::now());

        Ok(match (&self.work.conflict, moved) {
            (Some(Conflict { reason, patch, .. }), _) => Some(format!(
                "Before this try, {reason} Make that part of the change again. It was:\n\n{patch}"
            )),
            (None, CatchUp::Moved(news)) => Some(news),
            (None, _) => None,
        })
    }

    fn collect(&mut self, shell: &Shell<'_>) -> Result<Vec<String>> {
        if !self.work.is_in_folder {
            return Ok(Vec::new());
        }
        let mut strays = self.read_folder(shell)?;
        self.rescue_ignored(shell)?;

        // A stray `.gitignore` may hide further files, which show once it is gone.
        if strays.keys().any(|path| is_ignore_file(path)) {
            let tree = self.tree()?;
            self.worktree.write_files(&tree)?;
            self.worktree.forget_setup();
            self.hand_out_journals()?;
            strays.extend(self.read_folder(shell)?);
        }

        self.work.is_in_folder = false;
        self.save()?;
        self.worktree.detach(&self.work.base)?;

        let plan = self.run.plan();
        let lines = strays
            .iter()
            .map(|(path, change)| judge::describe_stray(plan, path, change));
        Ok(lines.collect())
    }

    fn accept(&mut self) -> Result<()> {
        let Some(Conflict { mut paths, .. }) = self.work.conflict.take() else {
            return Ok(());
        };

        paths.retain(|path| !self.work.changes.contains_key(path));
        if !paths.is_empty() {
            let message = format!(
                "has not made its change to {} again after the conflict",
                backticked_list(paths, "and")
            );
            self.run
                .emit(Some(self.task), EventKind::Warning { message });
        }
        self.save()
    }

    fn changes(&self) -> &Changes {
        &self.work.changes
    }

    fn catch_up(&mut self, shell: &Shell<'_>) -> Result<CatchUp> {
        self.move_to_tip(shell)
    }

    fn prepare_check(&mut self, shell: &Shell<'_>) -> Result<()> {
        self.save()?;
        let tree = self.tree()?;
        self.worktree.prepare(shell, &self.work.base, &tree)?;
        self.worktree.expect_changes();
        Ok(())
    }

    fn commit(&mut self, _shell: &Shell<'_>, report: &str) -> Result<Landing> {
        let tree = self.tree()?;
        let Work { base, changes, .. } = &self.work;

        let mut commit = None;
        if !changes.is_empty() {
            let message = commit::message(self.run, self.task, report);
            commit = Some(NewCommit {
                id: commit::create(self.run, &self.run.git, &tree, base, &message)?,
                parent: base.clone(),
            });
        }

        Ok(Landing {
            verified: Some(commit.as_ref().map_or(base, |commit| &commit.id).clone()),
            commit,
            changes: changes.clone(),
        })
    }

    fn put_down(&mut self, _shell: &Shell<'_>) -> Result<()> {
        if self.work.is_in_folder {
            return Ok(());
        }

        let tree = self.tree()?;
        self.worktree.show(&self.work.base, &tree)?;
        self.unseal()
    }
}
