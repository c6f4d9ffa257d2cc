//! Cuts each teammate's tasks where the lead has to start it or wake it.

use rustc_hash::FxHashSet;

use crate::base::ids::{PerTeammate, TaskId, TeammateId};
use crate::team::Team;
use crate::team::schedule::Schedule;

/// Tasks of one teammate that it does in a row, with no word from the lead.
pub struct TaskBatch {
    pub owner: TeammateId,
    pub tasks: Vec<TaskId>,
}

/// A new batch starts at each task that waits on someone else's work which its owner has not waited for before.
pub fn batches(team: &Team, schedule: &Schedule) -> Vec<TaskBatch> {
    let mut batches: Vec<TaskBatch> = Vec::new();
    let mut latest_batch: PerTeammate<Option<usize>> = vec![None; team.teammates.len()].into();
    let mut awaited = FxHashSet::default();

    for booking in &schedule.bookings {
        let mut waits_anew = false;
        for blocker in team.graph.blockers(booking.task) {
            if team.owner_of(blocker) != booking.owner {
                waits_anew |= awaited.insert((booking.owner, blocker));
            }
        }

        match latest_batch[booking.owner] {
            Some(position) if !waits_anew => batches[position].tasks.push(booking.task),
            _ => {
                latest_batch[booking.owner] = Some(batches.len());
                batches.push(TaskBatch {
                    owner: booking.owner,
                    tasks: vec![booking.task],
                });
            }
        }
    }
    batches
}
