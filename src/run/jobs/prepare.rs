//! Makes a worktree ready for an agent or a check: its files, the included ones, and `setup` when that is due.

use super::shell::Shell;
use crate::base::error::{Error, Result};
use crate::run::model::Work;
use crate::run::workspace::included::Included;
use crate::run::workspace::setup::Setup;
use crate::run::workspace::submodules;
use crate::run::workspace::worktree::Worktree;

/// Returns how `setup` failed, if the work is the cause of that. A failure that it is not the cause of is an error.
pub fn for_work(
    shell: &Shell<'_>,
    worktree: &mut Worktree<'_>,
    work: &Work,
) -> Result<Option<String>> {
    let Some(failure) = show_and_set_up(shell, worktree, work)? else {
        return Ok(None);
    };
    if work.is_empty() {
        return Err(Error::new(failure));
    }

    // The work is to blame only if `setup` passes without it, and then fails with it once more.
    if let Some(failure) = show_and_set_up(shell, worktree, &Work::none_on(work.base.clone()))? {
        return Err(Error::new(failure));
    }
    worktree.record.forget_setup();
    show_and_set_up(shell, worktree, work)
}

/// Returns how `setup` failed, if it did.
pub fn show_and_set_up(
    shell: &Shell<'_>,
    worktree: &mut Worktree<'_>,
    work: &Work,
) -> Result<Option<String>> {
    let plan = shell.context.plan();
    if plan.team.settings.setup.is_none() {
        worktree.record.setup = None;
    }
    worktree.show(work)?;

    let included = Included::of(worktree)?;
    let git = &worktree.repository.git;
    let last = worktree.record.setup.as_ref();
    let setup_holds = plan.team.settings.setup.is_none()
        || last.is_some_and(|last| last.holds_for(plan, git, &work.head.tree));
    if setup_holds && included.are_fresh() {
        return Ok(None);
    }

    worktree.record.forget_setup();
    worktree.save()?;
    included.copy()?;
    let failure = set_up(shell, worktree, work)?;
    included.remember()?;
    Ok(failure)
}

fn set_up(shell: &Shell<'_>, worktree: &mut Worktree<'_>, work: &Work) -> Result<Option<String>> {
    let Some(command) = &shell.context.team().settings.setup else {
        return Ok(None);
    };

    let failure = shell.setup(command)?;
    worktree.absorb()?;
    if failure.is_none() {
        worktree.record.setup = Some(Setup {
            command: Some(command.clone()),
            tree: work.head.tree.clone(),
            made: worktree.folder.git.diff_index(&work.head.tree)?,
            submodule_status: submodules::status(&worktree.folder.git)?,
        });
        worktree.save()?;
    }
    Ok(failure)
}
