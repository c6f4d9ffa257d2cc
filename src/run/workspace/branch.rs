//! The team's branch, which the user may add to at any time, and which an agent without the fence can reach.

use std::path::PathBuf;

use super::worktree::{self, Worktree};
use super::{Repository, checkout, pool};
use crate::base::error::{Error, Result};
use crate::os::files;
use crate::os::git::CommitId;
use crate::run::model::Answer;

pub struct Branch<'a> {
    repository: &'a Repository,
    pub name: String,
}

impl<'a> Branch<'a> {
    pub fn of(repository: &'a Repository) -> Self {
        Self {
            name: format!("teamplan/{}", repository.team),
            repository,
        }
    }

    /// The name that no tag can shadow.
    pub fn reference(&self) -> String {
        format!("refs/heads/{}", self.name)
    }

    pub fn tip(&self) -> Result<Option<CommitId>> {
        self.repository.git.commit(&self.reference())
    }

    /// Refuses if another branch has a name that git cannot hold beside this one.
    pub fn ensure_name_is_free(&self) -> Result<()> {
        let listing = [
            "for-each-ref",
            "--format=%(refname:strip=2)",
            "refs/heads/teamplan",
        ];
        let names = self.repository.git.lines(&listing)?;
        let below = format!("{}/", self.name);

        let is_in_the_way = |name: &&String| *name == "teamplan" || name.starts_with(&below);
        match names.iter().find(is_in_the_way) {
            Some(other) => Err(Error::new(format!(
                "the branch `{other}` is in the way of `{}`, since git keeps a branch as a file; \
                 rename it with `git branch -m {other} NEW-NAME`",
                self.name
            ))),
            None => Ok(()),
        }
    }

    /// Takes off any commits that an agent has made. If the branch is still not where the run left it, gives a job's answer.
    pub fn settle(&self, expected: &CommitId) -> Result<Option<Answer>> {
        let git = &self.repository.git;
        let mut found = self.tip()?;

        if let Some(moved) = found.clone().filter(|found| found != expected)
            && let Some(before) = self.before_agents_commits(expected, &moved)?
        {
            let kept_in = self.repository.keep("replaced", &moved)?;
            self.set(&before, Some(&moved))?;
            self.repository.warn(format!(
                "an agent moved `{}`, which is now put back; its commits are kept in `{kept_in}`",
                self.name
            ));
            found = Some(before);
        }

        Ok(match found {
            Some(found) if found == *expected => None,
            Some(found) if git.holds(&found, expected)? => {
                Some(Answer::BranchMoved(git.revision(&found)?))
            }
            _ => Some(Answer::Trouble(format!(
                "`{name}` was rewound or deleted during the run; put it back with \
                 `git update-ref refs/heads/{name} {expected}`, or run again to have what it lost done again",
                name = self.name,
            ))),
        })
    }

    /// Moves the branch, and fails if it is no longer at `old`.
    pub fn set(&self, new: &CommitId, old: Option<&CommitId>) -> Result<()> {
        let old = old.map_or("", |old| old);
        self.repository
            .git
            .run(&["update-ref", "-m", "teamplan", &self.reference(), new, old])?;
        Ok(())
    }

    /// Moves the branch together with the user's checkout, which is on it.
    pub fn fast_forward_checkout(&self, new: &CommitId) -> Result<()> {
        checkout::take_back(self.repository)?;

        let merged = self.repository.git.run(&[
            "merge",
            "--ff-only",
            "--no-verify-signatures",
            "--no-autostash",
            "--no-overwrite-ignore",
            new,
        ]);
        merged.map(drop).map_err(|cause| {
            Error::new(format!(
                "its work cannot enter the checkout; clear the way, and run again to merge it\n{cause}"
            ))
        })
    }

    /// Whether the checkout that the run was started in is on the branch.
    pub fn is_current(&self) -> Result<bool> {
        let git = &self.repository.git;
        Ok(git.ask(&["symbolic-ref", "--quiet", "HEAD"])? == Some(self.reference()))
    }

    /// Refuses to move the branch under a checkout that would then be out of step with it.
    pub fn ensure_not_checked_out(&self) -> Result<()> {
        let listing = {
            let _list = worktree::lock_list();
            self.repository
                .git
                .lines(&["worktree", "list", "--porcelain"])?
        };

        let mut folder = PathBuf::new();
        for line in listing {
            if let Some(path) = line.strip_prefix("worktree ") {
                folder = path.into();
            } else if line == format!("branch {}", self.reference()) && !pool::is_inside(&folder) {
                return Err(Error::new(format!(
                    "`{}` is checked out in `{}`, and a run switches no checkout; \
                     switch to another branch there, and run again",
                    self.name,
                    folder.display()
                )));
            }
        }
        Ok(())
    }

    /// Only for the start of a run. The last run's children have ended by then, so a lock is that of a killed git.
    pub fn remove_stale_locks(&self) -> Result<()> {
        let git_folder = &self.repository.common_git_folder;
        files::remove_all(&git_folder.join(format!("{}.lock", self.reference())))?;

        let own_refs = files::below(&git_folder.join(self.repository.reference("")));
        let mut locks =
            own_refs.filter(|file| file.extension().is_some_and(|ending| ending == "lock"));
        locks.try_for_each(|lock| files::remove_all(&lock))
    }

    /// Where the branch was before an agent committed on it, if one did between `known` and `found`.
    fn before_agents_commits(
        &self,
        known: &CommitId,
        found: &CommitId,
    ) -> Result<Option<CommitId>> {
        let mut made_by_agents = Vec::new();
        for slot in worktree::slots(&self.repository.state) {
            made_by_agents.extend(Worktree::peek(self.repository, slot)?.commits_made_here()?);
        }

        let mut before = known.clone();
        for commit in self.repository.git.history(&[found, "--not", known])? {
            if made_by_agents.contains(&commit) {
                return Ok(Some(before));
            }
            before = commit;
        }
        Ok(None)
    }
}
