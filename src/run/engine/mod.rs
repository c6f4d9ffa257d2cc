//! Makes every decision of a run, from the state alone. It has no clock, disk or thread.
//!
//! [`decide`] gives one decision at a time. The driver saves it as a fact, applies it, and asks again, so a run that
//! is killed between any two facts goes on by the same rules.

mod blame;
mod closing;
mod evidence;
mod limits;
mod queue;
mod setbacks;
pub mod shares;
mod starts;
// The seeded test needs the private items of this crate, so it is built as a part of it.
#[cfg(test)]
#[path = "../../../tests/engine/mod.rs"]
mod tests;

use std::collections::BTreeSet;

use super::model::{Ending, Fact, Order, RunState, Slot, Stage, Timestamp};
use crate::base::ids::TaskId;

/// A task whose step the machine has failed this often is left for the next run.
const MOST_BREAKDOWNS: usize = 2;

#[derive(Debug)]
pub enum Decision {
    Record(Box<Fact>),
    /// Nothing is to be done until a job answers or, if there is one, this time comes.
    Wait(Option<Timestamp>),
}

/// The next decision of a run that has started and not ended.
pub fn decide(state: &RunState, now: Timestamp) -> Decision {
    let mut active = state.lineup.active().iter();
    let fact = active
        .find_map(|&task| advance(state, task, now))
        .or_else(|| evidence::give_way(state))
        .or_else(|| queue::advance(state, now))
        .or_else(|| starts::start_next(state, now));

    if let Some(fact) = fact {
        return Decision::Record(fact.into());
    }

    let overtaking = queue::next_overtaking(state).map(|(time, _)| time);
    let alarm = overtaking
        .into_iter()
        .chain(starts::next_chance(state, now))
        .min();
    let is_over = alarm.is_none() && state.lineup.active().is_empty();
    let closing = is_over.then(|| closing::advance(state)).flatten();
    match closing.or_else(|| evidence::seek(state)) {
        Some(fact) => Decision::Record(fact.into()),
        None => Decision::Wait(alarm),
    }
}

/// The next step of an active task, unless it has a job or waits in the queue.
fn advance(state: &RunState, id: TaskId, now: Timestamp) -> Option<Fact> {
    let task = &state.tasks[id];
    if let Some(id) = task.in_run.job {
        let job = &state.run.jobs[&id];
        let is_outdated =
            task.has_unheard_note && matches!(job.order, Order::Call { .. } | Order::Verify { .. });
        return (is_outdated && !job.is_cancelled).then_some(Fact::Cancelled(id));
    }
    if let [.., reason] = &task.in_run.breakdowns[..]
        && task.in_run.breakdowns.len() >= MOST_BREAKDOWNS
    {
        return Some(Fact::TaskFailed {
            task: id,
            reason: reason.clone(),
            is_own_fault: false,
            needs_accept: false,
        });
    }

    match &task.stage {
        Stage::Queued(_) | Stage::Ended(Ending::Stopped | Ending::Asked(_) | Ending::Failed(_))
            if task.has_unheard_note =>
        {
            let reason = "it has a note".to_owned();
            Some(Fact::Interrupted {
                task: id,
                reason,
                limit: None,
            })
        }
        Stage::Ended(ending) => Some(setbacks::follow_up(state, id, ending, now)),
        // Judging goes on in a run that is winding down, since it is what puts the work under a ref.
        Stage::Reading | Stage::Judging(_) => Some(order(state, Order::Judge { task: id })),
        _ if is_winding_down(state) => Some(Fact::TaskStopped(id)),
        Stage::CatchingUp => {
            let merge = Order::Merge {
                task: id,
                onto: state.tip.clone(),
                ahead: Vec::new(),
            };
            Some(order(state, merge))
        }
        Stage::Calling { .. } => Some(order(state, Order::Call { task: id })),
        _ => None,
    }
}

fn order(state: &RunState, order: Order) -> Fact {
    Fact::Ordered(state.next_job, order)
}

/// Whether the run is to begin nothing more.
fn is_winding_down(state: &RunState) -> bool {
    state.run.is_stopping || state.run.trouble.is_some() || state.run.refusal.is_some()
}

/// The lowest worktree from `first` on that is free.
fn free_slot(state: &RunState, first: usize) -> Slot {
    let taken = taken_slots(state);
    let mut slots = (first..).map(Slot);
    slots
        .find(|slot| !taken.contains(slot))
        .expect("some number is free")
}

/// The worktrees that a task holds or a job has borrowed.
fn taken_slots(state: &RunState) -> BTreeSet<Slot> {
    let mut taken = state.held_slots();
    taken.extend(running(state).filter_map(Order::slot));
    taken
}

fn running(state: &RunState) -> impl Iterator<Item = &Order> {
    state.run.jobs.values().map(|job| &job.order)
}

/// Whether no `verify` is running.
fn is_quiet(state: &RunState) -> bool {
    !running(state).any(Order::runs_verify)
}
