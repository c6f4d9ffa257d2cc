//! Moves a task's work onto another commit.

use std::collections::BTreeSet;

use super::shell::Shell;
use super::{TaskJob, prepare};
use crate::base::error::Result;
use crate::base::ids::TaskId;
use crate::base::text::{backticked_list, count, shorten};
use crate::launch::file_name;
use crate::os::git::Revision;
use crate::os::git::tree::{Changes, Rebased};
use crate::run::model::{Answer, Conflict, Stage, Work};
use crate::run::workspace::branch::Branch;
use crate::run::workspace::paths;

/// The patch that a prompt quotes is cut to this many characters.
const LONGEST_PATCH: usize = 8000;
/// A task is told of this many commits that the branch has gained.
const MOST_NEWS: usize = 12;

pub(super) fn run(job: &TaskJob<'_>, onto: &Revision, ahead: &[TaskId]) -> Result<Answer> {
    if job.work.base == *onto {
        return Ok(Answer::Merged {
            work: job.work.clone(),
            news: None,
            conflict: None,
        });
    }

    let repository = &job.repository;
    let gained = repository.git.diff_trees(&job.work.base.tree, &onto.tree)?;
    let news = describe_gain(job, ahead, &gained)?;

    let mut rebased = rebase(job, &gained)?;
    if !rebased.conflicts.is_empty() {
        regenerate(job, onto, &mut rebased)?;
    }
    let work = job.work_of(onto, &rebased.changes)?;

    // Only on the tip does the merged work take the place of the old. Work ahead in the queue may never land.
    let has_conflicts = !rebased.conflicts.is_empty();
    let is_final =
        job.state.stage == Stage::CatchingUp || has_conflicts && *onto == job.assignment.tip;
    let conflict =
        has_conflicts.then(|| describe_conflict(job, &rebased.conflicts, &news, is_final));
    let conflict = conflict.transpose()?;
    if is_final {
        adopt(job, &work)?;
    }

    Ok(Answer::Merged {
        work,
        news: (!gained.is_empty()).then_some(news),
        conflict,
    })
}

/// Tells a task what has landed since its base, or is to land before it.
fn describe_gain(job: &TaskJob<'_>, ahead: &[TaskId], gained: &Changes) -> Result<String> {
    // A candidate's own history is of no use here: it is made of earlier candidates, and not of what landed for them.
    let tasks = &job.context.team().tasks;
    let mut subjects: Vec<String> = ahead
        .iter()
        .rev()
        .map(|&id| tasks[id].subject.to_string())
        .collect();
    let range = format!("{}..{}", job.work.base.commit, job.assignment.tip.commit);
    let log = ["log", "--no-show-signature", "--format=%s", &range, "--"];
    subjects.extend(job.repository.git.lines(&log)?);

    let mut news = format!(
        "Since the task began, `{}` has gained {}",
        Branch::of(job.repository).name,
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

/// The work on a base that has `gained` these changes. A path that nobody owns goes to whoever lands a change to it first.
fn rebase(job: &TaskJob<'_>, gained: &Changes) -> Result<Rebased> {
    let repository = &job.repository;
    let changes = repository.changes_of(job.work)?;
    let mut rebased = repository.git.rebase(&changes, gained)?;

    for (path, change) in &changes {
        let was_granted =
            paths::from_root(job.plan, path).is_some_and(|path| job.state.grants.contains(&path));
        if gained.contains_key(path)
            && !was_granted
            && paths::is_grant(job.plan, job.id, path, change)
            && rebased.changes.remove(path).is_some()
        {
            rebased.conflicts.insert(path.clone());
        }
    }
    Ok(rebased)
}

/// Settles conflicts in generated files, if `setup` rewrites them all when it is run on the other side of each.
fn regenerate(job: &TaskJob<'_>, onto: &Revision, rebased: &mut Rebased) -> Result<()> {
    let plan = job.plan;
    let Rebased { changes, conflicts } = rebased;
    let are_generated = conflicts.iter().all(|path| paths::is_generated(plan, path));
    if !are_generated || plan.team.settings.setup.is_none() {
        return Ok(());
    }

    let mut worktree = job.worktree()?;
    let shell = Shell::of_task(job, &worktree)?;
    let partial = job.work_of(onto, changes)?;
    worktree.record.forget_setup();
    let failure = prepare::show_and_set_up(&shell, &mut worktree, &partial)?;

    if let Some(setup) = worktree.record.setup.as_mut().filter(|_| failure.is_none())
        && conflicts.iter().all(|path| setup.made.contains_key(path))
    {
        changes.extend(setup.made.extract_if(.., |path, _| conflicts.remove(path)));
        setup.tree = job.repository.git.apply(&onto.tree, changes)?;
    }
    worktree.lend(&job.planned.id)
}

/// Says what of the work conflicts. If that part is to give way, the work as it is goes under a ref.
fn describe_conflict(
    job: &TaskJob<'_>,
    paths: &BTreeSet<String>,
    news: &str,
    is_final: bool,
) -> Result<Conflict> {
    let repository = &job.repository;
    let Work { base, head } = job.work;

    let branch = Branch::of(repository).name;
    let mut reason = format!(
        "its work conflicts with `{branch}` in {}\n{news}",
        backticked_list(paths, "and")
    );
    if is_final {
        let kept_in = repository.keep(
            &format!("conflicts/{}", file_name(&job.planned.id)),
            &head.commit,
        )?;
        reason += &format!(
            "\nThe worktree now has the branch's side of that, and the task's side is kept in `{kept_in}`."
        );
    }

    let patch = repository.git.patch([&base.tree, &head.tree], &[], paths)?;
    Ok(Conflict {
        paths: paths.iter().cloned().collect(),
        reason,
        patch: shorten(&patch, LONGEST_PATCH).into_owned(),
    })
}

/// Makes merged work the task's own. Its worktree has to show it, or the files there would pass for edits that undo the merge.
fn adopt(job: &TaskJob<'_>, work: &Work) -> Result<()> {
    job.repository.save_work(&job.planned.id, work)?;

    let mut worktree = job.worktree()?;
    worktree.show(work)?;
    worktree.lend(&job.planned.id)
}
