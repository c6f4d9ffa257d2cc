//! Runs a check of the whole branch, in a worktree that has no more than a fresh clone has after `setup`.

use std::collections::BTreeSet;

use super::judge::rescue;
use super::shell::{Failure, Shell};
use super::verify::old_tests;
use super::{Assignment, BranchJob, hooks, prepare};
use crate::base::error::Result;
use crate::base::ids::TaskId;
use crate::os::files;
use crate::os::git::tree::Changes;
use crate::run::model::{Answer, CheckId, Probe, Slot, Work};
use crate::run::workspace::worktree::{Fresh, Worktree};
use crate::run::workspace::{Repository, ignored};

/// A failure keeps the names of this many ignored files.
const MOST_IGNORED: usize = 50;

/// A `setup` that fails on the commit fails the check.
pub(super) fn run(job: &BranchJob<'_>, probe: &Probe) -> Result<Answer> {
    let (context, assignment) = (job.context, job.assignment);
    let repository = &context.repository;
    let work = work_of(repository, assignment, probe)?;
    let mut worktree = Worktree::open(repository, job.slot)?;
    let mut shell = Shell::of_run(job, &worktree, "closing")?;
    if let CheckId::Task(task) = probe.check {
        shell.name_task(task);
    }

    make_fresh(&mut worktree, &work)?;
    let mut failure = prepare::show_and_set_up(&shell, &mut worktree, &work)?;
    let after_setup = ignored::files_of_project(&worktree.folder.git)?;

    if let Some(task) = probe.with_ignored_of {
        rescue::lay_over(&worktree, &context.team().tasks[task].id)?;
    }
    if failure.is_none() {
        failure = run_command(&shell, &worktree, probe.check, &work)?;
    }

    if probe.check == CheckId::Hook
        && probe.commit == assignment.tip.commit
        && !assignment.has_taken_rewrites
    {
        let works = rewrites_by_author(job, &worktree)?;
        if !works.is_empty() {
            return Ok(Answer::Rewritten(works));
        }
    }

    let mut only_in_pool = Vec::new();
    if let Some(failure) = &mut failure {
        only_in_pool = ignored_only_in_pool(&worktree, assignment.slots_lent)?;
        if probe.check == CheckId::OldTests {
            let undo = repository.changes_of(&work)?;
            failure.text += &format!("\n{}", old_tests::patch_undone(&shell, &work, &undo)?);
        }
    } else if probe.with_ignored_of.is_none() {
        worktree.record.fresh = Some(Fresh {
            tree: work.head.tree,
            ignored: after_setup,
        });
        worktree.save()?;
    }

    Ok(Answer::Checked {
        failure: failure.map(|failure| failure.text),
        only_in_pool,
    })
}

fn run_command(
    shell: &Shell<'_>,
    worktree: &Worktree<'_>,
    check: CheckId,
    work: &Work,
) -> Result<Option<Failure>> {
    match (check, &shell.context.team().settings.verify) {
        (CheckId::Task(task), _) => shell.verify_task(task, worktree),
        (CheckId::Hook, _) => hooks::pre_commit(shell, worktree, work),
        (CheckId::Plan | CheckId::OldTests, Some(command)) => {
            shell.verify(command, worktree, shell.timeout)
        }
        (CheckId::Plan | CheckId::OldTests, None) => Ok(None),
    }
}

/// What a tool has just made of the files that the team wrote, as further work of the task that last wrote each.
fn rewrites_by_author(job: &BranchJob<'_>, worktree: &Worktree<'_>) -> Result<Vec<(TaskId, Work)>> {
    let (context, assignment) = (job.context, job.assignment);
    let mut rewrites = worktree.rewrites_of(&assignment.tip.tree)?;

    let mut authors = Vec::from_iter(&assignment.team);
    authors.sort_by_key(|(_, task)| task.place);

    let mut works = Vec::new();
    for (id, task) in authors.into_iter().rev() {
        let own: Changes = rewrites
            .extract_if(.., |path, _| task.wrote.contains_key(path))
            .collect();
        if let Some(task) = context.team().find_task(id).filter(|_| !own.is_empty()) {
            let subject = &context.team().tasks[task].subject;
            let work = context.repository.work_of(&assignment.tip, &own, subject)?;
            context.repository.save_work(id, &work)?;
            works.push((task, work));
        }
    }
    Ok(works)
}

/// What the worktree is to show. For the hook, the team's whole change is staged.
fn work_of(repository: &Repository, assignment: &Assignment, probe: &Probe) -> Result<Work> {
    let git = &repository.git;
    let commit = git.revision(&probe.commit)?;

    let mut changes = Changes::new();
    for mend in &probe.mends {
        changes.extend(git.diff_trees(&format!("{mend}^"), mend)?);
    }
    if probe.check == CheckId::OldTests {
        changes = old_tests::undo_of_team(git, &assignment.team, &commit.tree)?;
    }

    let mut work = repository.work_of(&commit, &changes, "Try a check")?;
    if probe.check == CheckId::Hook {
        work.base = git.revision(&assignment.base)?;
    }
    Ok(work)
}

/// Checks of one tree share one run of `setup`, and the caches. What else an earlier one has built goes.
fn make_fresh(worktree: &mut Worktree<'_>, work: &Work) -> Result<()> {
    let fresh = worktree.record.fresh.take();
    let Some(fresh) = fresh.filter(|fresh| fresh.tree == work.head.tree && worktree.has_files())
    else {
        return worktree.scrub();
    };

    let now = ignored::files_of_project(&worktree.folder.git)?;
    if !now.is_superset(&fresh.ignored) {
        return worktree.scrub();
    }
    for built in now.difference(&fresh.ignored) {
        files::remove_with_folders(worktree.path(), built)?;
    }
    Ok(())
}

/// The ignored files that some task's worktree has, and this one lacks.
fn ignored_only_in_pool(fresh: &Worktree<'_>, slots_lent: usize) -> Result<Vec<String>> {
    let mut paths = BTreeSet::new();
    for slot in (0..slots_lent).map(Slot) {
        let worktree = Worktree::peek(fresh.repository, slot)?;
        if worktree.has_files() {
            paths.extend(ignored::files_of_project(&worktree.folder.git)?);
        }
    }

    paths.retain(|path| !fresh.path().join(path).exists());
    Ok(paths.into_iter().take(MOST_IGNORED).collect())
}
