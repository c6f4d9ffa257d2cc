//! When each task runs, given that a teammate does one at a time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use super::{Task, Team};
use crate::base::ids::{PerTask, PerTeammate, TaskId, TeammateId};
use crate::plan::enums::Complexity;

#[derive(Debug)]
pub struct Schedule {
    /// Every task, by start time. Each comes after its blockers and after its owner's earlier tasks.
    pub slots: Vec<Slot>,
}

#[derive(Clone, Copy, Debug)]
pub struct Slot {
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
    pub fn new(team: &Team) -> Self {
        let remaining_paths = remaining_paths(team);
        let mut waiting: PerTask<usize> =
            team.tasks.iter().map(|task| task.blockers.len()).collect();
        let mut ready = PerTeammate::from(vec![BinaryHeap::new(); team.teammates.len()]);
        let mut running: PerTeammate<Option<Slot>> = vec![None; team.teammates.len()].into();
        let mut unblocked: Vec<TaskId> =
            team.task_ids().filter(|&task| waiting[task] == 0).collect();
        let (mut slots, mut now) = (Vec::with_capacity(team.tasks.len()), Duration::ZERO);
        loop {
            for task in unblocked.drain(..) {
                ready[team.owner_of(task)].push((remaining_paths[task], Reverse(task)));
            }
            let first_new = slots.len();
            for (owner, current) in running
                .iter_mut_enumerated()
                .filter(|(_, current)| current.is_none())
            {
                let slot = |(_, Reverse(task))| Slot {
                    task,
                    owner,
                    start: now,
                    end: now + duration(&team.tasks[task]),
                };
                *current = ready[owner].pop().map(slot);
                slots.extend(*current);
            }
            slots[first_new..].sort_unstable_by_key(|slot: &Slot| slot.task);
            let Some(next_end) = running.iter().flatten().map(|slot| slot.end).min() else {
                return Self { slots };
            };
            now = next_end;
            for finished in running
                .iter_mut()
                .filter_map(|current| current.take_if(|slot| slot.end == now))
            {
                for dependent in team.graph.dependents(finished.task) {
                    waiting[dependent] -= 1;
                    unblocked.extend((waiting[dependent] == 0).then_some(dependent));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Options, Project, Source};

    #[test]
    fn a_teammate_takes_first_what_others_wait_for() {
        let plan = "
            team_name: t
            teammates: [{name: a, exclusive_write: a/}, {name: b, exclusive_write: b/}]
            tasks:
              - {id: alone, subject: Do, owner: a, estimate: 30m}
              - {id: follows, subject: Do, owner: b, blocked_by: needed, complexity: high}
              - {id: needed, subject: Do, owner: a, complexity: low}";
        let project = Project::open(
            ".",
            &Options {
                no_repo: true,
                ..Options::default()
            },
        )
        .unwrap();
        let report = project.check(Source::new("plan", plan));
        let minutes = |time: Duration| time.as_secs() / 60;
        let slots = Schedule::new(&report.checked().unwrap().plan.team).slots;
        let times: Vec<_> = slots
            .iter()
            .map(|slot| {
                (
                    usize::from(slot.task),
                    minutes(slot.start),
                    minutes(slot.end),
                )
            })
            .collect();
        assert_eq!(times, [(2, 0, 10), (0, 10, 40), (1, 10, 50)]);
    }
}
