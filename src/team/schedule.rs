//! When each task would run if it took as long as its estimate. It plays the lineup that a real run goes by.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use super::lineup::{Lineup, Needs, Standing};
use super::ownership::Handoff;
use super::{Task, Team};
use crate::base::ids::{PerTask, TaskId, TeammateId};
use crate::plan::enums::Complexity;

/// The part of a task in which its agent starts and reads the code.
pub const STARTING: Duration = Duration::from_mins(3);

#[derive(Debug)]
pub struct Schedule {
    /// Every task, by start time. Each comes after its blockers and after its owner's earlier tasks.
    pub bookings: Vec<Booking>,
}

#[derive(Clone, Copy, Debug)]
pub struct Booking {
    pub task: TaskId,
    pub owner: TeammateId,
    pub start: Duration,
    pub end: Duration,
}

/// A task's `estimate`, or a default for its complexity.
pub fn duration(task: &Task) -> Duration {
    task.details
        .estimate
        .unwrap_or(default_duration(task.details.complexity))
}

/// How much of a task goes to starting. A task that is said to be very short is taken to need little reading.
pub fn starting_part(task: Duration) -> Duration {
    STARTING.min(task / 2)
}

pub fn default_duration(complexity: Option<Complexity>) -> Duration {
    Duration::from_mins(match complexity {
        Some(Complexity::Low) => 10,
        Some(Complexity::Medium) | None => 20,
        Some(Complexity::High) => 40,
    })
}

/// For each task, the longest chain of work that waits on it. A free teammate takes the ready task with the most.
pub fn remaining_paths(team: &Team) -> PerTask<Duration> {
    let mut remaining_paths = PerTask::from(vec![Duration::ZERO; team.tasks.len()]);
    for task in team.graph.in_order().rev() {
        let chains = team
            .graph
            .dependents(task)
            .map(|dependent| duration(&team.tasks[dependent]) + remaining_paths[dependent]);
        remaining_paths[task] = chains.max().unwrap_or_default();
    }
    remaining_paths
}

impl Schedule {
    pub fn new(team: &Team, handoffs: &[Handoff]) -> Self {
        let mut lineup = Lineup::new(Needs::of_tasks(team, handoffs));
        let mut bookings = Vec::with_capacity(team.tasks.len());
        let mut endings = BinaryHeap::new();
        let mut now = Duration::ZERO;

        loop {
            let already_started = bookings.len();
            while let Some(task) = lineup.next(|_| true) {
                let end = now + duration(&team.tasks[task]);
                lineup.set(task, Standing::Active);
                endings.push(Reverse((end, task)));
                bookings.push(Booking {
                    task,
                    owner: team.owner_of(task),
                    start: now,
                    end,
                });
            }
            bookings[already_started..].sort_unstable_by_key(|booking| booking.task);

            let Some(&Reverse((next_end, _))) = endings.peek() else {
                return Self { bookings };
            };
            now = next_end;
            while let Some(&Reverse((end, task))) = endings.peek()
                && end == now
            {
                endings.pop();
                lineup.set(task, Standing::Done);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Project, Source};

    #[test]
    fn a_teammate_takes_first_what_others_wait_for() {
        let plan = "
            team_name: t
            teammates: [{name: a, exclusive_write: a/}, {name: b, exclusive_write: b/}]
            tasks:
              - {id: alone, subject: Do, owner: a, estimate: 30m}
              - {id: follows, subject: Do, owner: b, blocked_by: needed, complexity: high}
              - {id: needed, subject: Do, owner: a, complexity: low}";
        let report = Project::without_disk().check(Source::new("plan", plan));

        let mut minutes = Vec::new();
        for booking in report.checked().unwrap().schedule().bookings {
            let task = usize::from(booking.task);
            minutes.push((
                task,
                booking.start.as_secs() / 60,
                booking.end.as_secs() / 60,
            ));
        }
        assert_eq!(minutes, [(2, 0, 10), (0, 10, 40), (1, 10, 50)]);
    }
}
