//! Decides which task starts, and what its start makes void.

use super::{free_slot, is_winding_down, limits, shares};
use crate::base::ids::TaskId;
use crate::run::model::{Fact, RunState, Timestamp};

pub fn start_next(state: &RunState, now: Timestamp) -> Option<Fact> {
    let task = next_task(state, |task| limits::admits(state, task, now))?;

    Some(
        reopen_void_work(state, task).unwrap_or_else(|| Fact::TaskStarted {
            task,
            slot: state.tasks[task].slot.unwrap_or_else(|| free_slot(state)),
            share: shares::share_of(state, task),
        }),
    )
}

/// When the first pause ends that is all that holds some task back.
pub fn next_chance(state: &RunState, now: Timestamp) -> Option<Timestamp> {
    let ends = limits::ends_of_pauses(state).filter(|&end| end > now);
    ends.filter(|&end| next_task(state, |task| limits::admits(state, task, end)).is_some())
        .min()
}

fn next_task(state: &RunState, admit: impl Fn(TaskId) -> bool) -> Option<TaskId> {
    let has_room = state
        .outline
        .jobs
        .is_none_or(|jobs| state.lineup.active().len() < jobs);
    if !has_room || is_winding_down(state) {
        return None;
    }

    let free = shares::free(state);
    state
        .lineup
        .next(|task| shares::can_pay(state, task, free) && admit(task))
}

/// Before a task that was done starts again, opens one finished task that its new work could overturn.
fn reopen_void_work(state: &RunState, task: TaskId) -> Option<Fact> {
    let mut dependents = state.lineup.dependents(task).iter();
    if state.tasks[task].done_at.is_none() && !dependents.any(|&later| state.tasks[later].is_done())
    {
        return None;
    }

    let outline = &state.outline;
    let id = outline.quoted(task);

    for later in state.lineup.waiting_on([task]) {
        let planned = &outline.tasks[later];
        let is_verdict = planned.is_evaluation && planned.needs.blockers.contains(&task);
        let has_taken_over = outline.tasks[task].partners.contains(&planned.needs.owner)
            && !state.tasks[later].wrote.is_empty();

        if state.tasks[later].is_done() && (is_verdict || has_taken_over) {
            let reason = if is_verdict {
                format!("it graded {id}, which may now change")
            } else {
                format!("it took files over from {id}, which may now change them again")
            };
            return Some(Fact::Reopened {
                task: later,
                reason,
            });
        }
    }
    None
}
