//! Makes a worktree ready for an agent or a check: its files, the included ones, and `setup` when that is due.

use super::TaskJob;
use super::shell::{Failure, Shell};
use crate::base::error::{Error, Result};
use crate::check::ResolvedPlan;
use crate::repo::kinds;
use crate::run::model::Work;
use crate::run::workspace::included::Included;
use crate::run::workspace::setup::Setup;
use crate::run::workspace::worktree::Worktree;
use crate::run::workspace::{paths, submodules};

/// Returns how `setup` failed, if the work is the cause of that. A failure that it is not the cause of is an error, unless
/// the project that `setup` needs is still to be written.
pub fn for_work(
    job: &TaskJob<'_>,
    shell: &Shell<'_>,
    worktree: &mut Worktree<'_>,
    work: &Work,
) -> Result<Option<String>> {
    let Some(failure) = show_and_set_up(shell, worktree, work)? else {
        return Ok(None);
    };

    // The work is to blame only if `setup` passes without it, and then fails with it once more.
    let without = if work.is_empty() {
        Some(failure)
    } else {
        show_and_set_up(shell, worktree, &Work::none_on(work.base.clone()))?
    };
    if let Some(failure) = &without
        && !job.assignment.trial.is_setup_awaited
    {
        return Err(Error::new(&failure.text));
    }
    if work.is_empty() {
        return Ok(None);
    }

    worktree.record.forget_setup();
    let failure = show_and_set_up(shell, worktree, work)?;
    let counts = without.is_none() || completes_manifests(job, worktree, work)?;
    Ok(failure.filter(|_| counts).map(|failure| failure.text))
}

/// Whether some work changes a manifest, and leaves none that the plan names still to be written.
fn completes_manifests(job: &TaskJob<'_>, worktree: &Worktree<'_>, work: &Work) -> Result<bool> {
    let changes = worktree.repository.changes_of(work)?;
    let named = named_manifests(job.plan);
    Ok(changes.keys().any(|path| kinds::is_manifest(path))
        && named.iter().all(|path| worktree.path().join(path).exists()))
}

/// The manifests in the `files` of any task.
pub fn named_manifests(plan: &ResolvedPlan) -> Vec<String> {
    let named = paths::named_by_any_task(plan);
    named.filter(|path| kinds::is_manifest(path)).collect()
}

/// Returns how `setup` failed, if it did.
pub fn show_and_set_up(
    shell: &Shell<'_>,
    worktree: &mut Worktree<'_>,
    work: &Work,
) -> Result<Option<Failure>> {
    let plan = shell.context.plan();
    if plan.team.settings.setup.is_none() {
        worktree.record.setup = None;
    }
    worktree.show(work)?;

    if let Some(python) = shell.context.python_for(worktree)
        && !python.exists()
    {
        worktree.record.forget_setup();
        worktree.save()?;
        python.make()?;
    }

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
    included.copy(&worktree.folder.git)?;
    let failure = set_up(shell, worktree, work)?;
    included.remember()?;
    Ok(failure)
}

fn set_up(shell: &Shell<'_>, worktree: &mut Worktree<'_>, work: &Work) -> Result<Option<Failure>> {
    let Some(command) = &shell.context.team().settings.setup else {
        return Ok(None);
    };

    let failure = shell.setup(command, worktree, work)?;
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
