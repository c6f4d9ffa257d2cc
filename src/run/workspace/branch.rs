//! The team's branch, while a run lasts. A shared run has the checkout on it, and a private run has no checkout on it.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{NewCommit, commit, pool, worktree};
use crate::base::error::{Error, Result};
use crate::base::text::{backticked_list, count};
use crate::os::git::Git;
use crate::os::git::tree::Changes;
use crate::plan::enums::Workspace;
use crate::run::RunContext;
use crate::run::event::EventKind;
use crate::team::Team;

/// A task is told of this many commits that the branch has gained.
const MOST_NEWS: usize = 12;

pub struct Branch {
    pub name: String,
    position: Mutex<Position>,
}

#[derive(Default)]
struct Position {
    /// Where the branch was last seen.
    tip: String,
    /// Where the run last put it. Whoever moves it has to keep this commit on it.
    floor: String,
}

impl Branch {
    /// `None` if every task works in the checkout, where the work stays uncommitted.
    pub fn of(team: &Team) -> Option<Self> {
        let has_worktrees = team.task_ids().any(|task| super::is_isolated(team, task));
        let is_needed = has_worktrees || team.workspace() == Workspace::Private;

        is_needed.then(|| Self {
            name: format!("teamplan/{}", team.name.value),
            position: Mutex::default(),
        })
    }

    /// The name that no tag can shadow.
    pub fn reference(&self) -> String {
        format!("refs/heads/{}", self.name)
    }

    pub fn is_current(&self, git: &Git) -> Result<bool> {
        let current = git.ask(&["symbolic-ref", "--quiet", "HEAD"])?;
        Ok(current == Some(self.reference()))
    }

    /// Takes the branch to be at a commit, which it must keep from here on.
    pub fn start_at(&self, commit: &str) {
        *self.position() = Position {
            tip: commit.to_owned(),
            floor: commit.to_owned(),
        };
    }

    /// Its head. Commits that the user adds are built on, and it is an error if any of the run's have left it.
    pub fn tip(&self, run: &RunContext<'_>) -> Result<String> {
        let mut position = self.position();
        let mut found = run.git.commit(&self.reference())?;

        if let Some(moved) = found.clone()
            && moved != position.tip
            && run.is_private()
            && let Some(before) = before_agents_commits(run, &position.tip, &moved)?
        {
            let kept_in = commit::keep(run, "replaced", &moved)?;
            run.git
                .run(&["update-ref", &self.reference(), &before, &moved])?;
            found = Some(before);

            let message = format!(
                "an agent moved `{}`, which is now put back; its commits are kept in `{kept_in}`",
                self.name
            );
            run.emit(None, EventKind::Warning { message });
        }

        match found {
            Some(found) if found == position.tip => {}
            Some(found) if run.git.holds(&found, &position.floor)? => position.tip = found,
            _ => {
                return Err(Error::new(format!(
                    "`{name}` was rewound or deleted during the run; put it back with \
                     `git update-ref refs/heads/{name} {}`, or run again to have what it lost done again",
                    position.floor,
                    name = self.name,
                )));
            }
        }
        Ok(position.tip.clone())
    }

    /// Moves the branch up to a commit. False if it is no longer at that commit's parent.
    ///
    /// `is_in_checkout` says that the checkout has the files of the commit already.
    pub fn advance(
        &self,
        run: &RunContext<'_>,
        commit: &NewCommit,
        is_in_checkout: bool,
    ) -> Result<bool> {
        self.ensure_movable(run)?;
        if self.tip(run)? != commit.parent {
            return Ok(false);
        }

        let mut position = self.position();
        if run.is_private() || is_in_checkout {
            let reference = self.reference();
            run.git.run(&[
                "update-ref",
                "-m",
                "teamplan",
                &reference,
                &commit.id,
                &commit.parent,
            ])?;
        } else {
            let options = [
                "--ff-only",
                "--no-verify-signatures",
                "--no-autostash",
                "--no-overwrite-ignore",
            ];
            let merged = run
                .git
                .run(&[&["merge"], &options[..], &[&commit.id]].concat());
            merged.map_err(|cause| {
                Error::new(format!(
                    "its work cannot enter the checkout; clear the way, and run again to merge it\n{cause}"
                ))
            })?;
        }

        position.tip.clone_from(&commit.id);
        position.floor.clone_from(&commit.id);
        Ok(true)
    }

    /// Refuses to move the branch under a checkout that would then be out of step with it.
    pub fn ensure_movable(&self, run: &RunContext<'_>) -> Result<()> {
        let name = &self.name;
        if run.is_private() {
            return self.ensure_not_checked_out(&run.git);
        }

        if self.is_current(&run.git)? {
            return Ok(());
        }
        Err(Error::new(format!(
            "the checkout has left `{name}`; switch back to it and run again"
        )))
    }

    pub fn ensure_not_checked_out(&self, git: &Git) -> Result<()> {
        let listing = {
            let _list = worktree::lock_list();
            git.lines(&["worktree", "list", "--porcelain"])?
        };

        let mut folder = PathBuf::new();
        for line in listing {
            if let Some(path) = line.strip_prefix("worktree ") {
                folder = path.into();
            } else if line == format!("branch {}", self.reference()) && !pool::is_inside(&folder) {
                return Err(Error::new(format!(
                    "`{}` is checked out in `{}`, and a private run changes no checkout; \
                     switch to another branch there, and run again",
                    self.name,
                    folder.display()
                )));
            }
        }
        Ok(())
    }

    /// Tells a task what has landed since its base.
    pub fn describe_gain(
        &self,
        run: &RunContext<'_>,
        base: &str,
        tip: &str,
        gained: &Changes,
    ) -> Result<String> {
        let range = format!("{base}..{tip}");
        let subjects =
            run.git
                .lines(&["log", "--no-show-signature", "--format=%s", &range, "--"])?;

        let mut news = format!(
            "Since the task began, `{}` has gained {}",
            self.name,
            count(subjects.len(), "commit")
        );
        if !gained.is_empty() {
            news += &format!(", which changed {}", backticked_list(gained.keys(), "and"));
        }
        news.push(':');
        for subject in subjects.iter().take(MOST_NEWS) {
            news += &format!("\n- {subject}");
        }
        Ok(news)
    }

    fn position(&self) -> MutexGuard<'_, Position> {
        self.position.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Where the branch was before an agent committed on it, if one did between `known` and `found`. Without the fence, an
/// agent can switch to the team's branch.
pub fn before_agents_commits(
    run: &RunContext<'_>,
    known: &str,
    found: &str,
) -> Result<Option<String>> {
    let gained = [
        "rev-list",
        "--first-parent",
        "--reverse",
        found,
        "--not",
        known,
        "--",
    ];
    let made_by_agents = commits_made_in_pool(run)?;

    let mut before = known.to_owned();
    for commit in run.git.lines(&gained)? {
        if made_by_agents.contains(&commit) {
            return Ok(Some(before));
        }
        before = commit;
    }
    Ok(None)
}

/// As the worktrees' reflogs tell. A commit that a worktree was only put at may be the user's.
fn commits_made_in_pool(run: &RunContext<'_>) -> Result<Vec<String>> {
    let reflog = [
        "log",
        "--walk-reflogs",
        "--no-show-signature",
        "--format=%H %gs",
        "HEAD",
        "--",
    ];

    let mut commits = Vec::new();
    for slot in pool::list(run.folder)? {
        let entries = run.git.at(&slot.folder).ask(&reflog)?.unwrap_or_default();
        for entry in entries.lines() {
            if let Some((commit, action)) = entry.split_once(' ')
                && makes_a_commit(action)
            {
                commits.push(commit.to_owned());
            }
        }
    }
    Ok(commits)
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
