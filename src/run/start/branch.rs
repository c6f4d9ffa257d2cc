//! Finds where the team's branch starts in this run, and puts it there.

use crate::base::error::{Error, Result};
use crate::launch::clean_tree::NO_COMMIT;
use crate::os::git::{CommitId, Git, Revision};
use crate::run::model::RunState;
use crate::run::workspace::branch::Branch;
use crate::run::workspace::taken::Taken;
use crate::run::workspace::{OWN_IDENTITY, Repository, checkout, commit};
use crate::team::Team;

pub struct Start {
    /// Where the branch is now, if it exists.
    found: Option<CommitId>,
    pub base: CommitId,
    pub tip: Revision,
    is_restart: bool,
}

pub fn starting_point(
    repository: &Repository,
    team: &Team,
    last: &RunState,
    is_restart: bool,
) -> Result<Start> {
    let git = &repository.git;
    let branch = Branch::of(repository);
    branch.ensure_name_is_free()?;

    let head = match git.commit("HEAD")? {
        Some(head) => head,
        None if team.delivers_to_checkout() => empty_commit(git)?,
        None => return Err(Error::new(NO_COMMIT)),
    };
    if !team.delivers_to_checkout() && !commit::knows_author(git)? {
        return Err(Error::new(
            "this run commits, and git knows no author; set `user.name` and `user.email`",
        ));
    }
    if !(last.has_switched_checkout && branch.is_current()?) {
        branch.ensure_not_checked_out()?;
    }

    let found = branch.tip()?;
    let tip = if is_restart {
        head.clone()
    } else {
        choose_tip(repository, last, found.as_ref(), &head)?
    };

    // The base stays for as long as the branch goes on from where it was.
    let base = match &last.base {
        Some(base) if found.as_ref() == Some(&tip) && git.holds(&tip, base)? => base.clone(),
        _ => git.merge_base(&head, &tip)?.unwrap_or(tip.clone()),
    };
    Ok(Start {
        found,
        base,
        tip: git.revision(&tip)?,
        is_restart,
    })
}

/// The branch goes on where it is, unless it has nothing that `HEAD` lacks.
fn choose_tip(
    repository: &Repository,
    last: &RunState,
    found: Option<&CommitId>,
    head: &CommitId,
) -> Result<CommitId> {
    let name = Branch::of(repository).name;
    let has_work = last.all_tasks().any(|(_, task)| !task.commits.is_empty());

    match found {
        Some(tip) if last.base.as_ref() == Some(tip) || is_in_head(repository, head, tip)? => {
            Ok(head.clone())
        }
        Some(tip) if last.base.is_some() => Ok(tip.clone()),
        Some(_) => Err(Error::new(format!(
            "the branch `{name}` has commits that `HEAD` lacks, and no run of this checkout made them; \
             merge or rename it, or pass `--restart` to begin it afresh and keep them under a ref"
        ))),
        None if has_work && !is_in_head(repository, head, &last.tip.commit)? => {
            Err(Error::new(format!(
                "the branch `{name}` is gone, and with it the work of the finished tasks; \
             bring it back with `git branch {name} {}`, or pass `--restart`",
                last.tip.commit
            )))
        }
        None => Ok(head.clone()),
    }
}

/// Whether the user has taken all the work up to `tip`, by its commits or by its content.
fn is_in_head(repository: &Repository, head: &CommitId, tip: &CommitId) -> Result<bool> {
    if repository.git.holds(head, tip)? {
        return Ok(true);
    }
    let Some(taken) = Taken::between(&repository.git, head, tip)? else {
        return Ok(false);
    };

    // What was put into the checkout is the user's to rework before they commit it.
    let was_delivered =
        !taken.teams.is_empty() && checkout::delivered(repository)?.contains(&taken.teams);
    Ok(was_delivered && taken.has_touched(taken.teams.keys()) || taken.has_all(&taken.teams)?)
}

/// Stands for the `HEAD` of a repository with no commit. It has a fixed date, so every run gets the same one.
fn empty_commit(git: &Git) -> Result<CommitId> {
    const DATE: &str = "@0 +0000";

    let tree = git.scratch_index(None)?.git.write_tree()?;
    let git = git
        .clone()
        .with_settings(&OWN_IDENTITY)
        .with("GIT_AUTHOR_DATE", DATE)
        .with("GIT_COMMITTER_DATE", DATE);
    git.commit_tree(&tree, [], "Begin")
}

pub fn enter(repository: &Repository, start: &Start) -> Result<()> {
    let branch = Branch::of(repository);
    let tip = &start.tip.commit;

    if start.found.as_ref() != Some(tip) {
        if let Some(old) = &start.found
            && (start.is_restart || !repository.git.holds(tip, old)?)
        {
            let kept_in = repository.keep("replaced", old)?;
            repository.note(format!("the old `{}` is kept in `{kept_in}`", branch.name));
        }
        branch.set(tip, start.found.as_ref())?;
    }

    repository.note(format!("on the branch `{}`", branch.name));
    Ok(())
}
