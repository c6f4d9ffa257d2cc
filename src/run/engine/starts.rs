//! Decides which task starts, and what its start makes void.

use super::{free_slot, is_winding_down, limits, order, running, shares, taken_slots};
use crate::base::ids::TaskId;
use crate::run::model::{Fact, Order, RunState, Slot, Timestamp};

pub fn start_next(state: &RunState, now: Timestamp) -> Option<Fact> {
    let task = next_task(state, now)?;

    if state.trial.commands != state.outline.commands {
        let is_under_way = running(state).any(|order| matches!(order, Order::Trial { .. }));
        let slot = free_slot(state, 0);
        return (!is_under_way).then(|| order(state, Order::Trial { slot }));
    }

    // What the close has under way is about the branch as it is, so that ends first.
    if running(state)
        .any(|order| matches!(order, Order::Survey | Order::Check { .. } | Order::Deliver))
    {
        return None;
    }

    if let Some(question) = &state.outline.tasks[task].question {
        let has_answer = state.tasks[task].note.is_some();
        return Some(if has_answer {
            Fact::DoneByUser(task)
        } else {
            Fact::TaskAsked(task, question.clone())
        });
    }

    let calls = !state.tasks[task].skips_call;
    let overturns = calls && !state.tasks[task].is_amending();
    let reopening = overturns.then(|| reopen_void_work(state, task)).flatten();
    Some(reopening.unwrap_or_else(|| Fact::TaskStarted {
        task,
        slot: slot_for(state, task),
        share: shares::share_of(state, task).filter(|_| calls),
    }))
}

fn slot_for(state: &RunState, task: TaskId) -> Slot {
    let task = &state.tasks[task];
    let of_session = task
        .last_slot
        .filter(|slot| task.session.is_some() && !taken_slots(state).contains(slot));
    task.slot
        .or(of_session)
        .unwrap_or_else(|| free_slot(state, 0))
}

/// When the first pause ends that is all that holds some task back.
pub fn next_chance(state: &RunState, now: Timestamp) -> Option<Timestamp> {
    let ends = limits::ends_of_pauses(state).filter(|&end| end > now);
    ends.filter(|&end| next_task(state, end).is_some()).min()
}

fn next_task(state: &RunState, now: Timestamp) -> Option<TaskId> {
    if !state.outline.has_room_beside(state.lineup.active().len()) || is_winding_down(state) {
        return None;
    }

    let free = shares::free(state);
    state.lineup.next(|task| {
        state.tasks[task].skips_call
            || state.outline.tasks[task].question.is_some()
            || shares::can_pay(state, task, free) && limits::admits(state, task, now)
    })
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
