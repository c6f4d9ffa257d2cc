//! Shares out what is left of `max_cost`, so that the calls that are running can never spend more than that.

use std::collections::BTreeSet;

use crate::base::ids::TaskId;
use crate::run::model::{Resume, RunState, Stage};
use crate::team::lineup::Standing;

/// In dollars. A smaller share would not pay for one request.
const SMALLEST_SHARE: f64 = 0.001;
/// Shares are rounded down to this many parts of a dollar.
const PARTS: f64 = 10_000.0;

/// The dollars that are neither spent nor in a share. `None` if there is no cap.
pub(super) fn free(state: &RunState) -> Option<f64> {
    let active = state.lineup.active().iter();
    let shares = active.filter_map(|&task| state.tasks[task].in_run.share);
    Some(state.outline.max_cost? - state.spent.cost.unwrap_or_default() - shares.sum::<f64>())
}

pub(super) fn can_pay(state: &RunState, task: TaskId, free: Option<f64>) -> bool {
    free.is_none_or(|free| free >= least(state, task))
}

/// What a task that starts now may spend. It leaves as much for each teammate that could start beside it.
pub(super) fn share_of(state: &RunState, task: TaskId) -> Option<f64> {
    let free = free(state)?;
    let even = free / (1 + rivals(state, task)) as f64;
    let share = if even >= least(state, task) {
        even
    } else {
        free
    };

    // Sums of cents are not exact.
    Some((share * PARTS + 1e-6).floor() / PARTS)
}

/// Whether a task is ready that the rest of `max_cost` cannot pay for.
pub fn is_out_of_money(state: &RunState) -> bool {
    let free = free(state);
    state
        .lineup
        .next(|task| !can_pay(state, task, free))
        .is_some()
}

/// A task that ran out of a share goes on only with more than it had left.
fn least(state: &RunState, task: TaskId) -> f64 {
    state.tasks[task].in_run.too_little.unwrap_or_default() + SMALLEST_SHARE
}

/// How many other teammates may need a share while this task has one.
fn rivals(state: &RunState, task: TaskId) -> usize {
    let failed = state.tasks_where(|task| matches!(task.stage, Stage::Failed { .. }));
    let held_up = state.lineup.waiting_on(failed.chain([task]));

    let mut with_work = BTreeSet::new();
    let mut with_share = BTreeSet::from([state.outline.tasks[task].needs.owner]);
    for (id, other) in state.tasks.iter_enumerated() {
        let owner = state.outline.tasks[id].needs.owner;
        if other.in_run.share.is_some() {
            with_share.insert(owner);
        } else if may_call(state, id) && !held_up.contains(&id) {
            with_work.insert(owner);
        }
    }

    let room = state
        .outline
        .jobs
        .map(|jobs| jobs.saturating_sub(with_share.len()));
    with_work
        .difference(&with_share)
        .count()
        .min(room.unwrap_or(usize::MAX))
}

/// Whether a task that has no share now may yet have its agent called in this run.
fn may_call(state: &RunState, task: TaskId) -> bool {
    let stage = &state.tasks[task].stage;
    match stage.standing() {
        Standing::Waiting => true,
        Standing::Active => stage.resume() == Resume::WithCall || state.has_retry_left(task),
        Standing::Done | Standing::Out => false,
    }
}
