//! Brings a saved state in line with what is really there, after a kill or after the user's changes between two runs.

use std::collections::BTreeMap;

use crate::base::error::Result;
use crate::base::ids::TaskId;
use crate::os::git::tree::{Changes, Entry, accumulate};
use crate::run::RunContext;
use crate::run::event::{EventKind, Timestamp};
use crate::run::state::{Record, Spending, Stage, State};
use crate::run::workspace::{is_isolated, judge, ledger, pool, version_1};
use crate::runtime::{self, PastCall, STREAM_FILE};

pub fn reconcile(run: &RunContext<'_>, state: &mut State) -> Result<()> {
    let tip = match &run.branch {
        Some(branch) => Some(branch.tip(run)?),
        None => run.git.commit("HEAD")?,
    };
    state.base = match (state.base.take(), &tip) {
        (Some(base), Some(tip)) if run.git.holds(tip, &base)? => Some(base),
        _ => tip.clone(),
    };

    for task in run.team().task_ids() {
        if state.tasks.contains_key(run.team().tasks[task].id.as_str()) {
            settle_landing(run, state, task, tip.as_deref())?;
            settle_workspace(run, state, task)?;
            settle_last_call(run, record_mut(run, state, task), task);
        }
    }

    if !run.is_private() {
        claim_unrecorded_work(run, state, tip.as_deref())?;
    }
    reopen_lost_work(run, state, tip.as_deref())
}

/// Has the ledger of a shared checkout guard the work of earlier runs too.
pub fn open_ledger(run: &RunContext<'_>, state: &State) -> Result<()> {
    let mut finished = records(run, state);
    finished.retain(|(_, record)| record.stage == Stage::Done);

    let mut book = run.ledger.open();
    for (task, record) in finished {
        book.enter(run, task, &record.wrote);
    }
    book.accept_checkout(run)
}

/// The plan's tasks that have a record, in the order in which they finished.
pub fn records<'s>(run: &RunContext<'_>, state: &'s State) -> Vec<(TaskId, &'s Record)> {
    let mut records = Vec::new();
    for (task, planned) in run.team().tasks.iter_enumerated() {
        records.extend(
            state
                .tasks
                .get(planned.id.as_str())
                .map(|record| (task, record)),
        );
    }

    records.sort_by_key(|(_, record)| record.order);
    records
}

pub fn record_mut<'s>(run: &RunContext<'_>, state: &'s mut State, task: TaskId) -> &'s mut Record {
    let id = &run.team().tasks[task].id.value;
    state.tasks.entry(id.clone()).or_default()
}

/// A run may have been killed after it had moved the branch, and before it had saved that.
fn settle_landing(
    run: &RunContext<'_>,
    state: &mut State,
    task: TaskId,
    tip: Option<&str>,
) -> Result<()> {
    let record = record_mut(run, state, task);
    let (Some(commit), Some(tip)) = (record.landing.take(), tip) else {
        return Ok(());
    };

    if record.stage == Stage::Passed && run.git.holds(tip, &commit)? {
        if is_isolated(run.team(), task) {
            let changes = run.git.diff_trees(&format!("{commit}^"), &commit)?;
            record.add_landed(run.plan(), task, changes);
        }
        state.mark_done(&run.team().tasks[task].id, Some(commit));
    }
    Ok(())
}

/// Makes a task's record and its worktree agree.
fn settle_workspace(run: &RunContext<'_>, state: &mut State, task: TaskId) -> Result<()> {
    let id = &run.team().tasks[task].id;
    let is_isolated = is_isolated(run.team(), task);
    let slots = pool::list(run.folder)?;
    let record = record_mut(run, state, task);
    let had_worktree = record.workspace.is_some() || record.worktree.is_some();

    let mut slot = slots
        .iter()
        .find(|slot| record.workspace.as_ref() == Some(&slot.folder))
        .cloned();
    if let Some(name) = record
        .worktree
        .take()
        .filter(|_| is_isolated && record.stage != Stage::Done)
    {
        let number = slots.last().map_or(0, |last| last.number + 1);
        let adopted = slots.iter().find(|slot| slot.task() == Some(id)).cloned();
        slot = match adopted {
            Some(slot) => Some(slot),
            None => version_1::adopt(run, id, &name, run.pool().new_slot(number))?,
        };
    }

    if record.stage == Stage::Done {
        if let Some(mut slot) = slot.take() {
            slot.work = None;
            slot.save(run.folder)?;
        }
    } else if !is_isolated {
        slot = None;
    }

    // Work that passed has to be where this plan expects it.
    let has_work = slot.as_ref().is_some_and(|slot| slot.work.is_some());
    if record.stage == Stage::Passed && !has_work && (is_isolated || had_worktree) {
        record.stage = Stage::Open;
    }
    record.workspace = slot.map(|slot| slot.folder);
    Ok(())
}

/// An agent whose run was killed has told only its log what it cost.
fn settle_last_call(run: &RunContext<'_>, record: &mut Record, task: TaskId) {
    let Some(call) = record.calls.last_mut().filter(|call| call.ended.is_none()) else {
        return;
    };
    let logs = run.folder.path().join(&call.logs);

    let last_output = logs
        .join(STREAM_FILE)
        .metadata()
        .and_then(|log| log.modified());
    let ended = last_output
        .map_or(call.started, Timestamp::from)
        .max(call.started);
    call.ended = Some(ended);
    record.seconds += ended.since(call.started).as_secs_f64();

    let (Some(unbilled), Ok(runtime)) = (record.unbilled.take(), call.runtime.parse()) else {
        return;
    };
    let past = PastCall {
        logs: &logs,
        folder: &call.folder,
        resumed: unbilled.resumed.as_ref(),
        price: run.team().teammates[run.team().owner_of(task)].price,
    };
    if let Ok(reply) = past.read(runtime::adapter(runtime)) {
        record.spent = unbilled.spent_before + Spending::from(reply.usage);
        record.session = reply.session;
    }
}

/// A killed run, and any run of state version 1, has not saved what its open tasks wrote in the checkout.
fn claim_unrecorded_work(
    run: &RunContext<'_>,
    state: &mut State,
    head: Option<&str>,
) -> Result<()> {
    let mut open = records(run, state);
    open.retain(|(_, record)| {
        record.is_open_in_checkout() && (state.was_killed() || record.calls.is_empty())
    });
    open.sort_by_key(|(_, record)| std::cmp::Reverse(record.calls.last().map(|call| call.started)));
    let open: Vec<TaskId> = open.into_iter().map(|(task, _)| task).collect();
    if open.is_empty() {
        return Ok(());
    }

    let committed = match head {
        Some(head) => head.to_owned(),
        None => run.git.scratch_index(None)?.git.line(&["write-tree"])?,
    };
    let snapshot = ledger::snapshot(run, [].iter())?;

    for (path, mut change) in run.git.diff_trees(&committed, &snapshot)? {
        let written = state
            .tasks
            .values()
            .filter(|record| record.wrote.contains_key(&path));
        let last = written.max_by_key(|record| (record.stage != Stage::Done, record.order));
        let before = last.map(|record| record.wrote[&path].new.clone());
        let author = open
            .iter()
            .find(|&&task| judge::may_change(run.plan(), task, &path, &change));

        if let Some(&task) = author.filter(|_| state.is_the_teams(&path)) {
            change.old = before.unwrap_or(change.old);
            accumulate(
                &mut record_mut(run, state, task).wrote,
                Changes::from([(path, change)]),
            );
        }
    }
    Ok(())
}

/// An edit between two runs is the user's, and stays. A task of whose work nothing at all is left is done again.
fn reopen_lost_work(run: &RunContext<'_>, state: &mut State, tip: Option<&str>) -> Result<()> {
    let works = records(run, state);
    if works.iter().all(|(_, record)| record.wrote.is_empty()) {
        return Ok(());
    }

    let on_branch = match tip.filter(|_| run.branch.is_some()) {
        Some(tip) => Some(run.git.entries(tip)?),
        None => None,
    };
    let in_checkout = if run.is_private() {
        BTreeMap::new()
    } else {
        let paths = works.iter().flat_map(|(_, record)| record.wrote.keys());
        run.git.entries(&ledger::snapshot(run, paths)?)?
    };

    let mut lost = Vec::new();
    for &(task, record) in &works {
        let entries = match (record.stage, &on_branch) {
            (Stage::Done, Some(on_branch)) => on_branch,
            (Stage::Done, None) => &in_checkout,
            (Stage::Passed, _) if !is_isolated(run.team(), task) => &in_checkout,
            _ => continue,
        };
        if is_wholly_gone(run, record, &works, entries) {
            lost.push(task);
        }
    }

    for task in lost {
        record_mut(run, state, task).forget_work();
        let reason = "nothing is left of the work that it had finished".to_owned();
        run.emit(Some(task), EventKind::TaskReopened { reason });
    }
    Ok(())
}

/// Whether every file that a task wrote is back at what it held before, and not by the work of a later task.
fn is_wholly_gone(
    run: &RunContext<'_>,
    record: &Record,
    all: &[(TaskId, &Record)],
    entries: &BTreeMap<String, Entry>,
) -> bool {
    // A generated file or a journal does not show whether the work is still there.
    let plan = run.plan();
    let paths = record.wrote.keys();
    let mut own = paths
        .filter(|path| !judge::is_generated(plan, path) && !judge::is_journal(plan, path))
        .peekable();

    own.peek().is_some()
        && own.all(|path| {
            let now = entries.get(path);

            let mut is_as_before = false;
            let mut is_later_work = false;
            for (_, other) in all {
                let Some(change) = other.wrote.get(path) else {
                    continue;
                };
                if std::ptr::eq(*other, record)
                    || other.stage == Stage::Done && other.order < record.order
                {
                    is_as_before |= change.old.as_ref() == now;
                } else {
                    is_later_work |= change.new.as_ref() == now;
                }
            }
            is_as_before && !is_later_work && record.wrote[path].new.as_ref() != now
        })
}
