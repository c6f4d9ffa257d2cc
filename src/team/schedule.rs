//! When each task runs, given that a teammate does one at a time, and that a resource serves one at a time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::time::Duration;

use super::{Resource, Task, Team};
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
        let mut simulation = Simulation::new(team);
        let mut slots = Vec::with_capacity(team.tasks.len());

        loop {
            slots.extend(simulation.start_ready_tasks());

            let Some(next_end) = simulation.next_end() else {
                return Self { slots };
            };
            simulation.advance_to(next_end);
        }
    }
}

/// A task that waits on no other. The greatest has the longest remaining path, and then comes first in the plan.
type ReadyTask = (Duration, Reverse<TaskId>);

/// A team at one moment of its schedule.
struct Simulation<'a> {
    team: &'a Team,
    now: Duration,
    remaining_paths: PerTask<Duration>,
    open_blockers: PerTask<usize>,
    /// Grouped by the resources that they need, so that a long queue for a busy one is passed over in one step.
    ready: PerTeammate<BTreeMap<Vec<Resource>, BinaryHeap<ReadyTask>>>,
    running: PerTeammate<Option<Slot>>,
    resources_in_use: BTreeSet<Resource>,
}

impl<'a> Simulation<'a> {
    fn new(team: &'a Team) -> Self {
        let mut simulation = Self {
            team,
            now: Duration::ZERO,
            remaining_paths: remaining_paths(team),
            open_blockers: team.tasks.iter().map(|task| task.blockers.len()).collect(),
            ready: vec![BTreeMap::new(); team.teammates.len()].into(),
            running: vec![None; team.teammates.len()].into(),
            resources_in_use: BTreeSet::new(),
        };

        for task in team.task_ids() {
            simulation.queue_if_ready(task);
        }
        simulation
    }

    fn queue_if_ready(&mut self, task: TaskId) {
        if self.open_blockers[task] == 0 {
            let owner = self.team.owner_of(task);
            let queue = self.ready[owner].entry(needs(self.team, task)).or_default();
            queue.push((self.remaining_paths[task], Reverse(task)));
        }
    }

    /// Gives each free teammate its next task. The new slots are in plan order.
    fn start_ready_tasks(&mut self) -> Vec<Slot> {
        let mut started = Vec::new();
        while let Some(task) = self.most_urgent_task() {
            started.push(self.start(task));
        }

        started.sort_unstable_by_key(|slot| slot.task);
        started
    }

    /// Of the ready tasks whose owner and resources are free, the one to start first.
    fn most_urgent_task(&self) -> Option<TaskId> {
        let mut most_urgent = None;
        for (owner, queues) in self.ready.iter_enumerated() {
            if self.running[owner].is_some() {
                continue;
            }

            for (needs, queue) in queues {
                if !needs.iter().any(|it| self.resources_in_use.contains(it)) {
                    most_urgent = most_urgent.max(queue.peek());
                }
            }
        }
        most_urgent.map(|&(_, Reverse(task))| task)
    }

    /// `task` is at the top of its queue.
    fn start(&mut self, task: TaskId) -> Slot {
        let owner = self.team.owner_of(task);
        let needs = needs(self.team, task);

        let queue = self.ready[owner].get_mut(&needs).expect("it is ready");
        queue.pop();
        if queue.is_empty() {
            self.ready[owner].remove(&needs);
        }

        let slot = Slot {
            task,
            owner,
            start: self.now,
            end: self.now + duration(&self.team.tasks[task]),
        };
        self.running[owner] = Some(slot);
        self.resources_in_use.extend(needs);
        slot
    }

    fn next_end(&self) -> Option<Duration> {
        self.running.iter().flatten().map(|slot| slot.end).min()
    }

    /// Finishes the tasks that end at `time`, and queues those that waited only on them.
    fn advance_to(&mut self, time: Duration) {
        let team = self.team;
        self.now = time;

        for owner in team.teammates.keys() {
            let Some(finished) = self.running[owner].take_if(|slot| slot.end == time) else {
                continue;
            };

            for resource in needs(team, finished.task) {
                self.resources_in_use.remove(&resource);
            }
            for dependent in team.graph.dependents(finished.task) {
                self.open_blockers[dependent] -= 1;
                self.queue_if_ready(dependent);
            }
        }
    }
}

fn needs(team: &Team, task: TaskId) -> Vec<Resource> {
    team.resources(task).into_keys().collect()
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
        let options = Options {
            no_repo: true,
            ..Options::default()
        };
        let project = Project::open(".", &options).unwrap();
        let report = project.check(Source::new("plan", plan));

        let mut minutes = Vec::new();
        for slot in Schedule::new(&report.checked().unwrap().plan.team).slots {
            let task = usize::from(slot.task);
            minutes.push((task, slot.start.as_secs() / 60, slot.end.as_secs() / 60));
        }
        assert_eq!(minutes, [(2, 0, 10), (0, 10, 40), (1, 10, 50)]);
    }
}
