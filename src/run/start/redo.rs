//! `--redo`: opens one task again, with all that builds on it. In a private run their commits leave the branch.

use std::collections::{BTreeMap, BTreeSet};

use super::resume::{record_mut, records};
use crate::base::error::{Error, Result};
use crate::base::ids::TaskId;
use crate::base::text::{backticked, backticked_list, nearest};
use crate::run::event::EventKind;
use crate::run::state::{Stage, State};
use crate::run::workspace::isolated::Isolated;
use crate::run::workspace::{commit, pool};
use crate::run::{Redo, RunContext};
use crate::team::Team;

pub fn find_task(team: &Team, state: &State, typed: &str) -> Result<TaskId> {
    let quoted = backticked(typed);
    let Some(task) = team.tasks.position(|task| task.id.value == typed) else {
        let ids = team.tasks.iter().map(|task| task.id.as_str());
        let hint = match nearest(typed, ids.clone()) {
            Some(id) => format!("did you mean {}?", backticked(id)),
            None => format!("it has {}", backticked_list(ids, "and")),
        };
        return Err(Error::new(format!("the plan has no task {quoted}; {hint}")));
    };

    if state
        .tasks
        .get(typed)
        .is_none_or(|record| record.tries == 0)
    {
        return Err(Error::new(format!(
            "{quoted} has not been tried yet, so run without `--redo`"
        )));
    }
    Ok(task)
}

pub fn reopen(run: &RunContext<'_>, state: &mut State, redo: &Redo<'_>) -> Result<()> {
    let first = find_task(run.team(), state, redo.task)?;
    let tasks = affected(run, state, first);

    if run.is_private() {
        drop_commits(run, state, &tasks)?;
    }

    for &task in &tasks {
        if run.is_private() {
            clear_workspace(run, state, task)?;
            record_mut(run, state, task).forget_work();
        }

        let record = record_mut(run, state, task);
        record.stage = Stage::Open;
        record.session = None;
        record.failure = None;
        record.objections.clear();

        let reason = if task == first {
            record.note = Some(redo.note.unwrap_or_default().to_owned());
            "`--redo` names it".to_owned()
        } else {
            record.note = Some(String::new());
            format!("it builds on {}", run.id(first))
        };
        run.emit(Some(task), EventKind::TaskReopened { reason });
    }
    Ok(())
}

/// The task, and each task that was begun and that waits on one of these or wrote one of their files later.
fn affected(run: &RunContext<'_>, state: &State, first: TaskId) -> BTreeSet<TaskId> {
    let records = records(run, state);

    let mut tasks = BTreeSet::from([first]);
    loop {
        let waits = run.team().graph.waits_on(tasks.iter().copied());
        let mut files = BTreeSet::new();
        let before = tasks.len();

        for &(task, record) in &records {
            let has_rewritten = record.wrote.keys().any(|path| files.contains(path));
            if tasks.contains(&task) || waits[task].is_some() || has_rewritten {
                tasks.insert(task);
                files.extend(record.wrote.keys());
            }
        }
        if tasks.len() == before {
            return tasks;
        }
    }
}

/// Builds the branch again without the commits of some tasks. Nothing is moved unless every other commit can be kept.
fn drop_commits(run: &RunContext<'_>, state: &mut State, tasks: &BTreeSet<TaskId>) -> Result<()> {
    let branch = run.branch();
    let old_tip = branch.tip(run)?;

    let mut dropped = BTreeSet::new();
    for &task in tasks {
        dropped.extend(record_mut(run, state, task).commits.iter().cloned());
    }
    if dropped.is_empty() {
        return Ok(());
    }

    let mut history =
        run.git
            .lines(&["rev-list", "--first-parent", "--reverse", &old_tip, "--"])?;
    if let Some(missing) = dropped.iter().find(|commit| !history.contains(commit)) {
        return Err(Error::new(format!(
            "`--redo` cannot take the commit {missing} off `{}`, whose history has been rewritten; \
             revert the task's work there and run again, or pass `--restart`",
            branch.name
        )));
    }
    let start = history
        .iter()
        .position(|commit| dropped.contains(commit))
        .unwrap_or_default();
    let later = history.split_off(start);

    let mut tip = run.git.line(&["rev-parse", &format!("{}^", later[0])])?;
    let mut copies = BTreeMap::new();
    for kept in later.into_iter().filter(|commit| !dropped.contains(commit)) {
        tip = replay(run, &kept, &tip)?;
        copies.insert(kept, tip.clone());
    }

    let kept_in = commit::keep(run, "replaced", &old_tip)?;
    run.git.run(&[
        "update-ref",
        "-m",
        "teamplan: redo",
        &branch.reference(),
        &tip,
        &old_tip,
    ])?;
    branch.start_at(&tip);

    for commit in state
        .tasks
        .values_mut()
        .flat_map(|record| &mut record.commits)
    {
        if let Some(copy) = copies.get(commit) {
            commit.clone_from(copy);
        }
    }
    state.landed = Some(tip);
    state.passed_at.clear();

    let message = format!(
        "the commits that leave `{}` are kept in `{kept_in}`",
        branch.name
    );
    run.emit(None, EventKind::Note { message });
    Ok(())
}

/// A copy of a commit on another parent, with its author and message.
fn replay(run: &RunContext<'_>, commit: &str, onto: &str) -> Result<String> {
    let format = "--format=%P%x00%an%x00%ae%x00%aI%x00%s%x00%B";
    let fields = run.git.fields(&[
        "show",
        "--no-patch",
        "--no-show-signature",
        format,
        commit,
        "--",
    ])?;
    let [parent, name, email, date, subject, message] = &fields[..] else {
        return Err(Error::new(format!("cannot read the commit {commit}")));
    };

    if parent.contains(' ') {
        return Err(cannot_keep(run, commit, subject, "is a merge"));
    }

    let own = run.git.diff_trees(parent, commit)?;
    let rebased = run.git.rebase(&own, &run.git.diff_trees(parent, onto)?)?;
    if !rebased.conflicts.is_empty() {
        let files = backticked_list(&rebased.conflicts, "and");
        return Err(cannot_keep(
            run,
            commit,
            subject,
            &format!("builds on the old work in {files}"),
        ));
    }

    let tree = run.git.apply(onto, &rebased.changes)?;
    let as_author = run
        .git
        .clone()
        .with("GIT_AUTHOR_NAME", name)
        .with("GIT_AUTHOR_EMAIL", email)
        .with("GIT_AUTHOR_DATE", date);
    commit::create(
        run,
        &as_author,
        &tree,
        onto,
        &format!("{}\n", message.trim_end()),
    )
}

fn cannot_keep(run: &RunContext<'_>, commit: &str, subject: &str, why: &str) -> Error {
    Error::new(format!(
        "`--redo` would lose the commit {} ({commit}), which {why}; take it off `{}` first",
        backticked(subject),
        run.branch().name
    ))
}

/// Sets aside what an unfinished try has left, so that the task starts from the branch alone.
fn clear_workspace(run: &RunContext<'_>, state: &mut State, task: TaskId) -> Result<()> {
    let folder = record_mut(run, state, task).workspace.take();
    let mut slots = pool::list(run.folder)?.into_iter();

    if let Some(slot) =
        slots.find(|slot| Some(&slot.folder) == folder.as_ref() && slot.work.is_some())
    {
        let kept_in = Isolated::new(run, task, slot, String::new()).abandon()?;
        let message = format!("starts afresh, and its unfinished work is kept in `{kept_in}`");
        run.emit(Some(task), EventKind::Note { message });
    }
    Ok(())
}
