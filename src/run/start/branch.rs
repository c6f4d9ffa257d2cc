//! Finds where the team's branch starts in this run, and puts it there.

use std::collections::BTreeSet;
use std::path::Path;

use crate::base::error::{Error, Result};
use crate::launch::clean_tree as clean;
use crate::os::git::Git;
use crate::plan::enums::Workspace;
use crate::repo::WORKTREES;
use crate::run::RunContext;
use crate::run::event::EventKind;
use crate::run::state::State;
use crate::run::workspace::branch::{Branch, before_agents_commits};
use crate::run::workspace::commit;
use crate::run::workspace::pool::remove_all;
use crate::team::Team;

/// Refuses a checkout from which the run cannot make its commits.
pub fn check(
    branch: &Branch,
    git: &Git,
    team: &Team,
    state: &State,
    own_files: &BTreeSet<String>,
) -> Result<()> {
    let checkout = git.folder();
    clean::ensure_commit(checkout)?;
    if !git.succeeds(&["var", "GIT_COMMITTER_IDENT"])? {
        return Err(Error::new(
            "this run commits, and git knows no author; set `user.name` and `user.email`",
        ));
    }

    if team.workspace() == Workspace::Private {
        return branch.ensure_not_checked_out(git);
    }

    let is_current = branch.is_current(git)?;
    clean::ensure_clean(checkout, "a run", |path| {
        let is_known = !state.baseline.is_written(checkout, path) || state.is_unfinished_work(path);
        own_files.contains(path) || Path::new(path).starts_with(WORKTREES) || is_current && is_known
    })
}

/// The commit that the branch is to be at.
pub fn starting_point(
    branch: &Branch,
    git: &Git,
    team: &Team,
    state: &State,
    is_restart: bool,
) -> Result<String> {
    let name = &branch.name;
    let head = git.line(&["rev-parse", "HEAD"])?;
    let is_private = team.workspace() == Workspace::Private;

    match (git.commit(&branch.reference())?, &state.landed) {
        (Some(tip), _) if git.holds(&head, &tip)? => Ok(head),
        (Some(_), _) if is_private && is_restart => Ok(head),
        (Some(tip), _) if state.base.is_some() || !state.tasks.is_empty() => Ok(tip),
        (Some(_), _) if is_private => Err(Error::new(format!(
            "the branch `{name}` has commits that `HEAD` lacks, and no run of this checkout made them; \
             merge or rename it, or pass `--restart` to begin it afresh and keep them under a ref"
        ))),
        (Some(_), _) => Err(Error::new(format!(
            "the branch `{name}` has commits that `HEAD` lacks; switch to it to build on them, \
             or merge, rename or delete it"
        ))),
        (None, Some(landed)) if !git.holds(&head, landed)? => Err(Error::new(format!(
            "the branch `{name}` is gone, and with it the work of the finished tasks; \
             bring it back with `git branch {name} {landed}`, or pass `--restart`"
        ))),
        (None, _) => Ok(head),
    }
}

pub fn enter(branch: &Branch, run: &RunContext<'_>, state: &State, is_restart: bool) -> Result<()> {
    let git = &run.git;
    let reference = branch.reference();

    // The last run's children have ended, so a lock on the team's branch is that of a git that was killed.
    remove_all(&run.common_git_folder.join(format!("{reference}.lock")))?;

    let old = git.commit(&reference)?;
    let mut start = starting_point(branch, git, run.team(), state, is_restart)?;

    // The last run may have been killed before it could undo an agent's move of the branch.
    if let Some(last_seen) = state.landed.as_ref().or(state.base.as_ref())
        && run.is_private()
        && state.was_killed()
        && old.as_ref() == Some(&start)
        && git.commit(last_seen)?.is_some()
        && let Some(before) = before_agents_commits(run, last_seen, &start)?
    {
        start = before;
    }

    if let Some(old) = old.as_ref().filter(|old| **old != start)
        && (is_restart && run.is_private() || !git.holds(&start, old)?)
    {
        let kept_in = commit::keep(run, "replaced", old)?;
        let message = format!("the old `{}` is kept in `{kept_in}`", branch.name);
        run.emit(None, EventKind::Note { message });
    }

    if old.as_ref() != Some(&start) {
        // `git branch` refuses a branch that any worktree is on. A private run has checked those of the user, and an
        // agent may have left one of the pool there.
        if run.is_private() {
            git.run(&["update-ref", "-m", "teamplan", &reference, &start])?;
        } else {
            git.run(&["branch", "--no-track", "--force", &branch.name, &start])?;
        }
    }
    if !run.is_private() && !branch.is_current(git)? {
        git.run(&["switch", "--no-overwrite-ignore", &branch.name])?;
    }

    branch.start_at(&start);
    let message = format!("on the branch `{}`", branch.name);
    run.emit(None, EventKind::Note { message });
    Ok(())
}
