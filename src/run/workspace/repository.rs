//! The repository that a team works in, and the refs under which it keeps what is not on the branch.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::commit;
use super::pool::Pool;
use crate::base::error::Result;
use crate::base::escape::printable;
use crate::base::text::one_line;
use crate::launch::{StateFolder, file_name};
use crate::os::files;
use crate::os::git::tree::Changes;
use crate::os::git::{CommitId, Git, Revision, TreeId};
use crate::os::supervisor::Supervisor;
use crate::repo::Repo;
use crate::run::model::Work;
use crate::run::model::event::EventKind;

/// The author of commits that are no part of the project's history, which need no identity of the user's.
pub const OWN_IDENTITY: [&str; 2] = ["user.name=teamplan", "user.email=teamplan@localhost"];

/// The most pieces of work whose changes are remembered. Only those on their way to the branch are asked for again.
const MOST_REMEMBERED: usize = 64;

pub struct Repository {
    pub team: String,
    /// The top of the checkout that the run was started in.
    pub checkout: PathBuf,
    /// git in that checkout.
    pub git: Git,
    /// The git folder that all the repository's worktrees share.
    pub common_git_folder: PathBuf,
    pub state: StateFolder,
    pub pool: Pool,
    tell: Box<dyn Fn(EventKind) + Send + Sync>,
    /// The changes from one tree to another, which each job on the way to a landing asks for.
    known_changes: Mutex<HashMap<(TreeId, TreeId), Changes>>,
}

impl Repository {
    /// It writes nothing. `tell` takes what the user should know of what is done later.
    pub fn open(
        root: &Path,
        team: &str,
        supervisor: Option<Arc<Supervisor>>,
        tell: impl Fn(EventKind) + Send + Sync + 'static,
    ) -> Result<Self> {
        let checkout = Repo::checkout_above(root).unwrap_or(root).to_owned();
        let mut git = Git::new(&checkout);
        if let Some(supervisor) = supervisor {
            git = git.supervised_by(supervisor);
        }
        let common_git_folder = checkout.join(git.line(&["rev-parse", "--git-common-dir"])?);

        Ok(Self {
            team: team.to_owned(),
            common_git_folder: files::real_path(&common_git_folder)?,
            state: StateFolder::find(root, team)?,
            pool: Pool::of(&checkout),
            checkout,
            git,
            tell: Box::new(tell),
            known_changes: Mutex::default(),
        })
    }

    pub fn note(&self, message: String) {
        (self.tell)(EventKind::Note { message });
    }

    pub fn warn(&self, message: String) {
        (self.tell)(EventKind::Warning { message });
    }

    /// A path as someone at the top of the checkout would type it.
    pub fn shown(&self, path: &Path) -> String {
        let short = path.strip_prefix(&self.checkout).unwrap_or(path);
        short.display().to_string()
    }

    pub fn changes_of(&self, work: &Work) -> Result<Changes> {
        let lock = || {
            self.known_changes
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        let trees = (work.base.tree.clone(), work.head.tree.clone());
        if let Some(changes) = lock().get(&trees) {
            return Ok(changes.clone());
        }

        let changes = self.git.diff_trees(&trees.0, &trees.1)?;
        let mut known = lock();
        if known.len() >= MOST_REMEMBERED {
            known.clear();
        }
        known.insert(trees, changes.clone());
        Ok(changes)
    }

    /// Changes to a commit as an unsigned commit on top of it, which no ref keeps yet.
    pub fn work_of(&self, base: &Revision, changes: &Changes, subject: &str) -> Result<Work> {
        if changes.is_empty() {
            return Ok(Work::none_on(base.clone()));
        }
        self.work_with_tree(base, self.git.apply(&base.tree, changes)?, subject)
    }

    pub fn work_with_tree(&self, base: &Revision, tree: TreeId, subject: &str) -> Result<Work> {
        let subject = printable(&one_line(subject)).into_owned();
        let git = self.git.clone().with_settings(&OWN_IDENTITY);
        Ok(Work {
            base: base.clone(),
            head: commit::create_unsigned(&git, &tree, &base.commit, &subject)?,
        })
    }

    /// The full name of one of the team's refs.
    pub fn reference(&self, name: &str) -> String {
        format!("refs/teamplan/{}/{name}", self.team)
    }

    /// Points one of the team's refs at a commit, and returns its full name.
    pub fn set_reference(&self, name: &str, commit: &CommitId) -> Result<String> {
        let reference = self.reference(name);
        self.git.run(&["update-ref", &reference, commit])?;
        Ok(reference)
    }

    /// Keeps a commit for good, and returns the ref. `kind` says why, as a folder of refs.
    pub fn keep(&self, kind: &str, commit: &CommitId) -> Result<String> {
        self.set_reference(&format!("{kind}/{}", commit.short()), commit)
    }

    /// As [`Self::keep`], for changes to a commit. The ref is named after the tree, so keeping them again adds none.
    pub fn keep_changes(&self, kind: &str, base: &Revision, changes: &Changes) -> Result<String> {
        let kept = self
            .work_of(base, changes, &format!("Set aside by teamplan: {kind}"))?
            .head;
        self.set_reference(&format!("{kind}/{}", kept.tree.short()), &kept.commit)
    }

    /// The ref of a task's work that has not landed.
    pub fn work_reference(&self, task: &str) -> String {
        self.reference(&format!("work/{}", file_name(task)))
    }

    /// The reflog keeps the earlier work too, which the state still names if the run is killed just now.
    pub fn save_work(&self, task: &str, work: &Work) -> Result<()> {
        let reference = self.work_reference(task);
        let git = self.git.clone().with_settings(&OWN_IDENTITY);
        git.run(&[
            "update-ref",
            "--create-reflog",
            &reference,
            &work.head.commit,
        ])?;
        Ok(())
    }

    pub fn forget_work(&self, task: &str) -> Result<()> {
        self.git
            .run(&["update-ref", "-d", &self.work_reference(task)])?;
        Ok(())
    }
}
