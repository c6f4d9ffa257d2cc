//! The team's branch, which a run with any isolated teammate works on.

use std::collections::BTreeSet;
use std::path::Path;

use super::clean;
use super::commit::{change, has_branch, holds};
use crate::base::error::{Error, Result};
use crate::os::git;
use crate::os::supervisor::Supervisor;
use crate::repo::WORKTREES;
use crate::run::state::State;
use crate::team::Team;

pub struct Branch {
    pub name: String,
}

/// How a checkout gets onto the branch.
#[derive(Clone, Copy, PartialEq)]
pub enum SwitchAction {
    AlreadyThere,
    /// The branch is new, or `HEAD` holds all that it does.
    StartHere,
    Return,
}

impl Branch {
    /// The run makes the worktrees itself, so it does not matter whether the client would.
    pub fn of(team: &Team) -> Option<Self> {
        let mut teammates = team
            .teammates
            .iter()
            .filter(|teammate| !teammate.tasks.is_empty());
        let is_needed = teammates.any(|teammate| teammate.launch.isolation.is_some());
        is_needed.then(|| Self {
            name: format!("teamplan/{}", team.name.value),
        })
    }

    /// The name that no tag can shadow.
    pub fn reference(&self) -> String {
        format!("refs/heads/{}", self.name)
    }

    fn is_current(&self, checkout: &Path) -> bool {
        current(checkout) == self.reference()
    }

    pub fn ensure_current(&self, checkout: &Path) -> Result<()> {
        let left = || {
            Error::new(format!(
                "the checkout has left `{}`; switch back to it and run again",
                self.name
            ))
        };
        self.is_current(checkout).then_some(()).ok_or_else(left)
    }

    /// Refuses a checkout that the run cannot work in. The run's `own_files` need no commit.
    pub fn entry(
        &self,
        checkout: &Path,
        state: &State,
        own_files: &BTreeSet<String>,
    ) -> Result<SwitchAction> {
        let name = &self.name;
        let refuse = |problem: String| Err(Error::new(problem));
        clean::ensure_commit(checkout)?;
        if git::run(checkout, &["var", "GIT_COMMITTER_IDENT"]).is_err() {
            return refuse(
                "this run commits, and git knows no author; set `user.name` and `user.email`"
                    .to_owned(),
            );
        }
        if current(checkout).starts_with(&format!("{}.", self.reference())) {
            return refuse(
                "this is the worktree of a task; run the team from the checkout that it began in"
                    .to_owned(),
            );
        }
        let is_current = self.is_current(checkout);
        clean::ensure_clean(checkout, "a run", |path| {
            let is_known =
                !state.baseline.is_written(checkout, path) || state.is_unfinished_work(path);
            own_files.contains(path)
                || Path::new(path).starts_with(WORKTREES)
                || is_current && is_known
        })?;

        match (has_branch(checkout, name), &state.landed) {
            _ if is_current => Ok(SwitchAction::AlreadyThere),
            (true, _) if holds(checkout, &self.reference()) => Ok(SwitchAction::StartHere),
            (true, _) if !state.tasks.is_empty() => Ok(SwitchAction::Return),
            (true, _) => refuse(format!(
                "the branch `{name}` has commits that `HEAD` lacks; switch to it to build on them, \
                 or merge, rename or delete it"
            )),
            (false, Some(landed)) if !holds(checkout, landed) => refuse(format!(
                "the branch `{name}` is gone, and with it the work of the finished tasks; \
                 bring it back with `git branch {name} {landed}`, or pass `--restart`"
            )),
            (false, _) => Ok(SwitchAction::StartHere),
        }
    }

    pub fn enter(&self, children: &Supervisor, checkout: &Path, entry: SwitchAction) -> Result<()> {
        if entry == SwitchAction::StartHere {
            // Unlike `switch -C` in older gits, this refuses a branch that another checkout is on.
            change(
                children,
                checkout,
                &["branch", "--no-track", "--force", &self.name, "HEAD"],
            )?;
        }
        if entry != SwitchAction::AlreadyThere {
            change(
                children,
                checkout,
                &["switch", "--no-overwrite-ignore", &self.name],
            )?;
        }
        Ok(())
    }
}

/// Empty if `HEAD` is detached.
fn current(checkout: &Path) -> String {
    git::line(checkout, &["symbolic-ref", "--quiet", "HEAD"]).unwrap_or_default()
}
