//! One worktree of the pool. It is only a cache: judged work is under a ref, and a worktree that is gone is made again.

mod private_git;
mod record;
mod registration;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use self::record::{Fresh, Loan, Record, slots};
use self::registration::Registration;
pub use self::registration::lock_list;
use super::folder::Folder;
use super::{Repository, ignored, python, submodules};
use crate::base::error::Result;
use crate::base::text::backticked_list;
use crate::os::files;
use crate::os::git::tree::Changes;
use crate::os::git::{CommitId, Git};
use crate::os::sandbox::Fence;
use crate::run::model::{Slot, Work};

pub struct Worktree<'a> {
    pub repository: &'a Repository,
    pub slot: Slot,
    pub record: Record,
    pub folder: Folder,
}

impl<'a> Worktree<'a> {
    /// The worktree of a slot, for the one job that has it. Its folder is not made until it has something to show.
    pub fn open(repository: &'a Repository, slot: Slot) -> Result<Self> {
        let mut worktree = Self::peek(repository, slot)?;
        worktree.folder.unlock()?;

        // What `setup` installed may name the folder that the worktree was in.
        if !worktree.path().exists() && worktree.registration().follow_checkout(worktree.path())? {
            worktree.record.forget_setup();
            worktree.save()?;
        }
        Ok(worktree)
    }

    /// The worktree of a slot, only to be looked at. A job may be using it.
    pub fn peek(repository: &'a Repository, slot: Slot) -> Result<Self> {
        let pool = repository.pool.folder()?;
        let record = Record::load(&repository.state, slot);
        let record = record.unwrap_or_else(|| Record::new(pool, &repository.team, slot));

        let index = Record::file(&repository.state, slot, "index");
        Ok(Self {
            folder: Folder::new(repository, &pool.join(&record.name), index),
            repository,
            slot,
            record,
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// A file of the state folder that belongs to this worktree.
    pub fn own_file(&self, ending: &str) -> PathBuf {
        Record::file(&self.repository.state, self.slot, ending)
    }

    pub fn save(&self) -> Result<()> {
        self.record.save(&self.repository.state, self.slot)
    }

    /// git as the agent has it.
    pub fn agents_git(&self) -> Git {
        self.repository.git.at(self.path())
    }

    pub fn has_files(&self) -> bool {
        self.path().is_dir() && self.folder.index.is_file()
    }

    /// The loan of the files to a task, if they are that task's to change.
    pub fn loan_to(&self, task: &str) -> Option<&Loan> {
        let loan = self.record.loan.as_ref();
        loan.filter(|loan| loan.task == task && self.has_files())
    }

    /// Closes the checkout, the other worktrees and the refs to a program that runs here.
    pub fn fence(&self) -> Fence {
        let common = &self.repository.common_git_folder;
        let all_pools = files::folder_of(files::folder_of(self.path()));

        let mut closed = vec![
            self.repository.checkout.clone(),
            common.clone(),
            all_pools.to_owned(),
        ];
        if common.ends_with(".git") {
            closed.extend(common.parent().map(Path::to_owned));
        }
        let open = vec![
            self.path().to_owned(),
            self.registration().folder,
            python::folder_for(self.path()),
            common.join("objects"),
            common.join("lfs"),
        ];
        Fence { closed, open }
    }

    /// Makes the folder hold some work, as staged changes to its base, and what `setup` made. Ignored files stay.
    pub fn show(&mut self, work: &Work) -> Result<()> {
        self.keep_edits()?;
        self.record.fresh = None;
        self.set_loan(None)?;

        if self.has_files()
            && self.registration().is_of(self.path())
            && self.write_files(work).is_ok()
        {
            return Ok(());
        }
        // The worktree is new, or something has been done to it that git cannot undo.
        self.make(work)?;
        self.write_files(work)
    }

    /// Removes all that git ignores, so that the next work to be shown has no more than in a fresh clone.
    pub fn scrub(&mut self) -> Result<()> {
        self.keep_edits()?;
        self.record.setup = None;
        self.record.fresh = None;
        self.set_loan(None)?;
        files::remove_all(&self.own_file("included"))?;
        files::remove_all(&python::folder_for(self.path()))?;

        let can_clean = self.has_files() && !self.path().join(".gitmodules").exists();
        if can_clean && self.folder.git.succeeds(&["clean", "-ffdxq"])? {
            return Ok(());
        }
        self.remove_files()
    }

    fn make(&mut self, work: &Work) -> Result<()> {
        self.remove_files()?;
        self.record.setup = None;
        self.record.registration =
            Registration::add(self.repository, self.path(), &work.base.commit)?;
        self.folder = Folder::new(self.repository, self.path(), self.folder.index.clone());
        self.save()
    }

    fn write_files(&mut self, work: &Work) -> Result<()> {
        let git = &self.repository.git;
        let mut tree = work.head.tree.clone();
        let mut by_setup = "";
        if let Some(setup) = &self.record.setup {
            let made = setup.made_on(git, &tree)?;
            if !made.is_empty() {
                tree = git.apply(&tree, &made)?;
            }
            by_setup = &setup.submodule_status;
        }

        self.folder.write(&tree)?;
        self.reset_git(&work.base.commit)?;

        self.registration().set_index(&self.folder.index)?;

        let has_leftovers = submodules::status(&self.folder.git)? != by_setup;
        if has_leftovers {
            self.record.forget_setup();
        }
        submodules::check_out(self.repository, self.path(), &tree, has_leftovers)
    }

    /// Gives the agent's git a detached `HEAD`, whatever was done to it.
    pub fn reset_git(&self, head: &str) -> Result<()> {
        let registration = self.registration();
        if registration.is_of(self.path()) {
            registration.reset(&self.agents_git(), head)?;
        }
        Ok(())
    }

    /// How the index differs from a tree, less what `setup` has made.
    pub fn rewrites_of(&self, tree: &str) -> Result<Changes> {
        let mut rewrites = self.folder.git.diff_index(tree)?;
        if let Some(setup) = &self.record.setup {
            rewrites.retain(|path, change| setup.made.get(path) != Some(change));
        }
        Ok(rewrites)
    }

    /// Takes in what a program of the run has left in the folder, so that nobody is charged with it.
    pub fn absorb(&self) -> Result<()> {
        self.folder.take_in(&self.folder.all_differences()?)
    }

    /// From here on, a change in the folder is that task's work.
    pub fn lend(&mut self, task: &str) -> Result<()> {
        self.set_loan(Some(Loan {
            task: task.to_owned(),
            edited: BTreeSet::new(),
            hidden: BTreeSet::new(),
            since: SystemTime::now(),
            submodule_status: submodules::status(&self.folder.git)?,
        }))
    }

    pub fn set_loan(&mut self, loan: Option<Loan>) -> Result<()> {
        self.record.loan = loan;
        self.save()
    }

    /// Keeps under a ref whatever has changed in the folder since the run last looked, which is about to be overwritten.
    pub fn keep_edits(&self) -> Result<()> {
        if !self.has_files() {
            return Ok(());
        }
        let differences = self.folder.differences()?;
        let mut edited = self.folder.edited(&differences)?;
        for private in ignored::among(&self.repository.git, &differences.added)? {
            edited.remove(&private);
        }
        if edited.is_empty() {
            return Ok(());
        }

        let git = &self.repository.git;
        let Some(head) = self.head()?.or(git.commit("HEAD")?) else {
            return Ok(());
        };

        // The index that the run goes by stays as it is until the edits are safe.
        let draft = self.own_file("draft");
        files::copy(&self.folder.index, &draft)?;
        let draft = Folder::new(self.repository, self.path(), draft);
        draft.unlock()?;
        draft.take_in(&differences)?;

        let mut changes: Changes = draft.git.diff_index(&head)?;
        changes.retain(|path, _| edited.contains(path));
        if !changes.is_empty() || self.commits_made_here()?.contains(&head) {
            let kept_in = self
                .repository
                .keep_changes("edits", &git.revision(&head)?, &changes)?;
            self.repository.note(format!(
                "{} had been changed in the worktree `{}`, and not by a task; that is kept in `{kept_in}`",
                backticked_list(&edited, "and"),
                self.path().display()
            ));
        }
        files::remove_all(&draft.index)
    }

    /// The name of the worktree's `HEAD` in the user's checkout. It holds even if the folder or its `.git` is gone.
    fn name_of_head(&self) -> Option<String> {
        let is_registered = self.registration().is_of(self.path());
        is_registered.then(|| format!("worktrees/{}/HEAD", self.record.registration))
    }

    pub fn head(&self) -> Result<Option<CommitId>> {
        self.name_of_head()
            .map_or(Ok(None), |name| self.repository.git.commit(&name))
    }

    /// The commits that someone has made in this worktree, as its reflog tells, newest first. Others it was only put at.
    pub fn commits_made_here(&self) -> Result<Vec<CommitId>> {
        let Some(head) = self.name_of_head() else {
            return Ok(Vec::new());
        };
        let reflog = [
            "log",
            "--walk-reflogs",
            "--no-show-signature",
            "--format=%H %gs",
            &head,
            "--",
        ];
        let entries = self.repository.git.ask(&reflog)?.unwrap_or_default();

        let entries = entries.lines().filter_map(|entry| entry.split_once(' '));
        let made = entries.filter(|(_, action)| makes_a_commit(action));
        Ok(made
            .map(|(commit, _)| CommitId(commit.to_owned()))
            .collect())
    }

    /// Deletes the worktree with all that is in it.
    pub fn remove(self) -> Result<()> {
        self.remove_files()?;
        files::remove_all(&self.own_file("json"))
    }

    fn remove_files(&self) -> Result<()> {
        // Without its index, a folder that is only half removed is not taken for one that the user has edited.
        files::remove_all(&self.folder.index)?;
        files::remove_all(&self.own_file("included"))?;
        files::remove_all(&python::folder_for(self.path()))?;
        files::remove_all(self.path())?;
        self.registration().remove_if_of(self.path())
    }

    fn registration(&self) -> Registration {
        Registration::of(self.repository, &self.record)
    }
}

/// `action` is the subject of an entry of a reflog, which git does not translate.
fn makes_a_commit(action: &str) -> bool {
    let beginnings = ["commit", "cherry-pick", "revert", "am:"];
    beginnings
        .iter()
        .any(|beginning| action.starts_with(beginning))
        || action.contains("(pick): ")
        || action.contains(": Merge made by")
}
