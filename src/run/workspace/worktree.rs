//! The files of one worktree: reading them into a tree, and making them a given tree.
//!
//! Both go through an index of the run's own and the repository's common git directory. So nothing that an agent does
//! with git in the worktree can change what is read.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::pool::{Slot, remove_all};
use super::{included, submodules};
use crate::base::error::{Error, Result};
use crate::os::git::Git;
use crate::os::git::tree::Changes;
use crate::os::sandbox::Fence;
use crate::run::RunContext;

/// What a merge, a rebase or a killed git leaves in a worktree's git directory.
const UNFINISHED_BUSINESS: [&str; 10] = [
    "BISECT_LOG",
    "CHERRY_PICK_HEAD",
    "HEAD.lock",
    "MERGE_HEAD",
    "MERGE_MSG",
    "REVERT_HEAD",
    "index.lock",
    "rebase-apply",
    "rebase-merge",
    "sequencer",
];

/// git cannot list the worktrees while it is adding one.
static WORKTREE_LIST: Mutex<()> = Mutex::new(());

pub fn lock_list() -> MutexGuard<'static, ()> {
    WORKTREE_LIST.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Worktree<'a> {
    pub run: &'a RunContext<'a>,
    pub slot: Slot,
    /// The tree that the folder is known to hold. It is forgotten when a program runs there.
    known_tree: Option<String>,
    /// The loose files that git ignored at the last snapshot.
    pub ignored: Vec<String>,
}

impl<'a> Worktree<'a> {
    pub fn new(run: &'a RunContext<'a>, slot: Slot) -> Self {
        Self {
            run,
            slot,
            known_tree: None,
            ignored: Vec::new(),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.slot.folder
    }

    pub fn root(&self) -> PathBuf {
        self.run.plan().project.repo.root_in(self.folder())
    }

    pub fn save(&self) -> Result<()> {
        self.slot.save(self.run.folder)
    }

    /// git as the agent has it.
    pub fn git(&self) -> Git {
        self.run.git.at(self.folder())
    }

    /// git on these files, with the run's index.
    pub fn own_git(&self) -> Git {
        self.git()
            .with("GIT_DIR", &self.run.common_git_folder)
            .with("GIT_WORK_TREE", self.folder())
            .with_index(&self.index())
    }

    fn index(&self) -> PathBuf {
        self.slot.index(self.run.folder)
    }

    pub fn fence(&self) -> Option<Fence> {
        let run = self.run;
        if !run.is_fenced {
            return None;
        }

        let common = &run.common_git_folder;
        let mut closed = vec![run.checkout.clone(), common.clone()];
        closed.extend(run.pool.iter().map(|pool| pool.top.clone()));
        if common.ends_with(".git") {
            closed.extend(common.parent().map(Path::to_owned));
        }

        let mut open = vec![
            self.slot.folder.clone(),
            common.join("objects"),
            common.join("lfs"),
        ];
        open.extend(self.slot.git_folder.clone());
        Some(Fence { closed, open })
    }

    /// Says that a program is about to run in the folder.
    pub fn expect_changes(&mut self) {
        self.known_tree = None;
    }

    /// The tree of the files as they are, less those that git ignores. `base` says which of those are tracked anyway.
    pub fn snapshot(&mut self, base: &str) -> Result<String> {
        let git = self.own_git();
        self.unlock_index()?;
        if !self.index().exists() {
            git.run(&["read-tree", base])?;
        }

        git.run(&["add", "--all"])?;
        submodules::add(&git, base)?;

        // A `.gitignore` that ignores itself would stay in the pool unseen, and hide the work of later tasks.
        self.ignored = included::loose_ignored(&git)?;
        let mut hiding = self
            .ignored
            .iter()
            .filter(|path| is_ignore_file(path))
            .peekable();
        if hiding.peek().is_some() {
            git.feed(&["update-index", "--add", "-z", "--stdin"], hiding)?;
        }

        let tree = git.line(&["write-tree"])?;
        self.known_tree = Some(tree.clone());
        Ok(tree)
    }

    /// Makes the folder hold `tree` and what `setup` made, as uncommitted changes to `head`. Ignored files stay.
    pub fn show(&mut self, head: &str, tree: &str) -> Result<()> {
        let is_new = !self.is_whole();
        let git_folder = match &self.slot.git_folder {
            Some(git_folder) if !is_new => git_folder.clone(),
            _ => self.make(head)?,
        };

        let made = self.made_by_setup(tree)?;
        let wanted = if made.is_empty() {
            tree.to_owned()
        } else {
            self.run.git.apply(tree, &made)?
        };

        if self.known_tree.as_ref() != Some(&wanted) {
            let may_have_leavings = self.known_tree.is_none() && !is_new;
            self.write_files(&wanted)?;
            if may_have_leavings {
                self.own_git().run(&["clean", "-ffdq"])?;
            }
            self.known_tree = Some(wanted.clone());
        }

        self.reset_git(&git_folder, head)?;
        submodules::check_out(self.run, self.folder(), &wanted)?;
        if is_new {
            included::copy(self)?;
            self.slot.git_folder = Some(git_folder);
            self.save()?;
        }
        Ok(())
    }

    /// Makes the files that the run's index has those of a tree. Any others are left.
    pub fn write_files(&mut self, tree: &str) -> Result<()> {
        self.known_tree = None;
        self.unlock_index()?;
        self.own_git().run(&["read-tree", "--reset", "-u", tree])?;
        Ok(())
    }

    /// Takes `HEAD` off any branch that an agent has put it on.
    pub fn detach(&self, head: &str) -> Result<()> {
        match &self.slot.git_folder {
            Some(git_folder) if self.is_whole() => self.reset_git(git_folder, head),
            _ => Ok(()),
        }
    }

    /// What `setup` changed, where that still applies to a tree.
    fn made_by_setup(&self, tree: &str) -> Result<Changes> {
        match &self.slot.setup {
            Some(setup) => setup.made_on(&self.run.git, tree),
            None => Ok(Changes::new()),
        }
    }

    /// False too if it was half made, or if the user has deleted it.
    fn is_whole(&self) -> bool {
        let git_folder = self.slot.git_folder.as_ref();
        self.folder().is_dir() && git_folder.is_some_and(|folder| folder.join("gitdir").is_file())
    }

    /// Makes a worktree with no files, and returns its git directory.
    fn make(&mut self, head: &str) -> Result<PathBuf> {
        self.slot.git_folder = None;
        self.slot.setup = None;
        self.known_tree = None;
        self.save()?;
        remove_all(self.folder())?;
        remove_all(&self.index())?;

        // Forced twice, git takes back a worktree whose folder is gone, even one that it had locked to make it.
        let folder = self.folder().to_string_lossy();
        let _list = lock_list();
        let options = ["--force", "--force", "--detach", "--no-checkout"];
        self.run
            .git
            .run(&[&["worktree", "add"], &options[..], &[&folder, head]].concat())?;

        let git_folder = self.git().line(&["rev-parse", "--absolute-git-dir"])?;
        Ok(git_folder.into())
    }

    /// Gives the agent's git a detached `HEAD` and a copy of the run's index, whatever was done to it.
    fn reset_git(&self, git_folder: &Path, head: &str) -> Result<()> {
        let link = self.folder().join(".git");
        if !link.symlink_metadata().is_ok_and(|found| found.is_file()) {
            remove_all(&link)?;
        }
        fs::write(&link, format!("gitdir: {}\n", git_folder.display()))
            .map_err(|cause| Error::file("write", &link, cause))?;

        for name in UNFINISHED_BUSINESS.iter().chain(&["index"]) {
            remove_all(&git_folder.join(name))?;
        }
        let index = git_folder.join("index");
        copy_with_time(&self.index(), &index)
            .map_err(|cause| Error::file("write", &index, cause))?;

        self.git()
            .run(&["update-ref", "--no-deref", "HEAD", head])?;
        Ok(())
    }

    /// Only this thread uses the index, so a lock on it is that of a git that was killed.
    fn unlock_index(&self) -> Result<()> {
        remove_all(&self.index().with_added_extension("lock"))
    }
}

pub fn is_ignore_file(path: &str) -> bool {
    Path::new(path).ends_with(".gitignore")
}

/// git goes by the time of an index to tell which files it has to read again.
fn copy_with_time(source: &Path, target: &Path) -> std::io::Result<()> {
    fs::copy(source, target)?;
    let time = source.metadata()?.modified()?;
    File::options().write(true).open(target)?.set_modified(time)
}
