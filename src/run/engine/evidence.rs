//! Seeks the evidence for each landed task, in the time and the room that the tasks leave.

use super::{free_slot, is_quiet, is_winding_down, order, queue, running};
use crate::run::model::{Fact, Order, RunState};

/// While tasks are at work, each run for evidence needs a further worktree, so there are few at once.
const MOST_BESIDE_TASKS: usize = 2;

pub fn seek(state: &RunState) -> Option<Fact> {
    if is_winding_down(state) || is_quiet_wanted(state) {
        return None;
    }

    let active = state.lineup.active().len();
    let is_alone = state.outline.has_resources || state.run.has_collided;
    let has_room = if is_alone {
        active == 0 && is_quiet(state)
    } else if active == 0 {
        running(state).count() < state.outline.jobs.unwrap_or(state.slots_lent).max(1)
    } else {
        proofs(state) < MOST_BESIDE_TASKS && state.outline.has_room_beside(active + proofs(state))
    };

    let is_sought = |task| {
        running(state)
            .any(|order| matches!(*order, Order::Prove { task: other, .. } if other == task))
    };
    let mut due = state.run.unproved.iter().copied().filter(|_| has_room);
    let task = due.find(|&task| state.tasks[task].is_done() && !is_sought(task))?;
    let slot = free_slot(state, 0);
    Some(order(
        state,
        Order::Prove {
            task,
            slot,
            is_alone,
        },
    ))
}

/// Cancels a run for evidence that is in the way of a task or a check.
pub fn give_way(state: &RunState) -> Option<Fact> {
    let mut proofs = state
        .run
        .jobs
        .iter()
        .filter_map(|(&id, job)| match job.order {
            Order::Prove { task, is_alone, .. } if !job.is_cancelled => Some((id, task, is_alone)),
            _ => None,
        });
    let active = state.lineup.active().len();
    let is_crowded = state
        .outline
        .jobs
        .is_some_and(|jobs| active + proofs.clone().count() > jobs);

    let in_the_way = proofs.find(|&(_, task, is_alone)| {
        let has_lost_its_turn = if is_alone {
            active > 0
        } else {
            is_quiet_wanted(state)
        };
        is_winding_down(state) || is_crowded || has_lost_its_turn || !state.tasks[task].is_done()
    });
    in_the_way.map(|(job, ..)| Fact::Cancelled(job))
}

/// Whether a check is to run alone, as each does that looks for blame.
fn is_quiet_wanted(state: &RunState) -> bool {
    let closing = &state.run.closing;
    let has_open_failure = !closing.in_doubt.is_empty() || closing.unexplained_failure().is_some();

    // Once a note has opened a task again, the close looks no further into a failure.
    queue::is_quiet_wanted(state) || (has_open_failure && state.lineup.is_complete())
}

fn proofs(state: &RunState) -> usize {
    running(state)
        .filter(|order| matches!(order, Order::Prove { .. }))
        .count()
}
