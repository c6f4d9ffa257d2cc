//! Which task starts next. A run and the schedule of `show` both go by this one rule.
//!
//! The lineup is told of each change and keeps the ready tasks in order, so a question costs little in a large plan.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Team;
use super::ownership::Handoff;
use super::schedule::remaining_paths;
use crate::base::ids::{PerTask, TaskId, TeammateId};

/// What a task needs before it can start.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Needs {
    pub owner: TeammateId,
    pub blockers: Vec<TaskId>,
    /// Numbers for what serves one task at a time, beside the owner.
    pub resources: Vec<usize>,
    /// The longest chain of work that waits on the task.
    pub urgency: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    Waiting,
    Active,
    Done,
    /// The task is not done, and will not start again in this run.
    Out,
}

/// The greatest is the most urgent, and then comes first in the plan.
type Rank = (Duration, Reverse<TaskId>);

#[derive(Clone, Default)]
pub struct Lineup {
    places: PerTask<Place>,
    /// The waiting tasks whose blockers are settled. Those with the same owner and resources form a group, so that a
    /// long queue for a busy one is passed over in one step.
    ready: BTreeMap<(TeammateId, Vec<usize>), BTreeSet<Rank>>,
    active: BTreeSet<TaskId>,
    done: usize,
}

#[derive(Clone)]
struct Place {
    needs: Needs,
    dependents: Vec<TaskId>,
    standing: Standing,
    /// A blocker is settled once it is done, with all that it waits on.
    unsettled_blockers: usize,
}

impl Needs {
    /// Two teammates that hand a path from one to the other take turns, as if they used one resource.
    pub fn of_tasks(team: &Team, handoffs: &[Handoff]) -> PerTask<Self> {
        let mut turns = BTreeMap::<TeammateId, Vec<usize>>::new();
        for (number, handoff) in handoffs.iter().enumerate() {
            for owner in handoff.owners.into_iter().filter(|_| handoff.is_ordered) {
                turns.entry(owner).or_default().push(number);
            }
        }

        let mut numbers = BTreeMap::new();
        let mut all = PerTask::new();
        for (task, urgency) in team.task_ids().zip(remaining_paths(team)) {
            let owner = team.owner_of(task);
            let mut resources = turns.get(&owner).cloned().unwrap_or_default();
            for resource in team.resources(task).into_keys() {
                let unused = handoffs.len() + numbers.len();
                resources.push(*numbers.entry(resource).or_insert(unused));
            }

            let blockers = team.tasks[task].blockers.iter();
            all.push(Self {
                owner,
                blockers: blockers.map(|blocker| blocker.value).collect(),
                resources,
                urgency,
            });
        }
        all
    }
}

impl Lineup {
    /// Every task begins as waiting.
    pub fn new(needs: PerTask<Needs>) -> Self {
        let mut lineup = Self::default();
        for needs in needs {
            lineup.places.push(Place {
                unsettled_blockers: needs.blockers.len(),
                needs,
                dependents: Vec::new(),
                standing: Standing::Waiting,
            });
        }

        for task in lineup.places.keys() {
            for blocker in lineup.places[task].needs.blockers.clone() {
                lineup.places[blocker].dependents.push(task);
            }
            lineup.file(task);
        }
        lineup
    }

    pub fn set(&mut self, task: TaskId, standing: Standing) {
        let place = &mut self.places[task];
        let was_settled = place.is_settled();
        self.done -= usize::from(place.standing == Standing::Done);
        self.done += usize::from(standing == Standing::Done);
        place.standing = standing;

        if standing == Standing::Active {
            self.active.insert(task);
        } else {
            self.active.remove(&task);
        }
        self.file(task);
        if self.places[task].is_settled() != was_settled {
            self.tell_dependents(task);
        }
    }

    /// The most urgent task that can start beside the active ones, of those that `admit` lets through.
    pub fn next(&self, admit: impl Fn(TaskId) -> bool) -> Option<TaskId> {
        let mut busy_owners = BTreeSet::new();
        let mut busy_resources = BTreeSet::<usize>::new();
        for &task in &self.active {
            busy_owners.insert(self.places[task].needs.owner);
            busy_resources.extend(&self.places[task].needs.resources);
        }

        let mut best = None;
        for ((owner, resources), group) in &self.ready {
            if !busy_owners.contains(owner)
                && !resources.iter().any(|it| busy_resources.contains(it))
            {
                let mut by_rank = group.iter().rev();
                best = best.max(
                    by_rank.find(|(_, Reverse(task))| !self.is_built_on(*task) && admit(*task)),
                );
            }
        }
        best.map(|&(_, Reverse(task))| task)
    }

    pub fn active(&self) -> &BTreeSet<TaskId> {
        &self.active
    }

    pub fn is_complete(&self) -> bool {
        self.done == self.places.len()
    }

    /// The tasks that wait directly on one.
    pub fn dependents(&self, task: TaskId) -> &[TaskId] {
        &self.places[task].dependents
    }

    /// The tasks that wait on any of these, directly or not.
    pub fn waiting_on(&self, tasks: impl IntoIterator<Item = TaskId>) -> BTreeSet<TaskId> {
        let mut found = BTreeSet::new();
        let mut frontier = Vec::from_iter(tasks);
        while let Some(task) = frontier.pop() {
            let dependents = self.dependents(task).iter().copied();
            frontier.extend(dependents.filter(|&dependent| found.insert(dependent)));
        }
        found
    }

    /// Whether an active task builds on the earlier work of one that was sent back.
    fn is_built_on(&self, task: TaskId) -> bool {
        // That is rare, and shows as an active task with a blocker that is not settled.
        let mut active = self.active.iter().map(|&other| &self.places[other]);
        active.any(|other| other.unsettled_blockers > 0)
            && !self.waiting_on([task]).is_disjoint(&self.active)
    }

    /// Passes on that a task has become settled, or is so no longer.
    fn tell_dependents(&mut self, first: TaskId) {
        let is_settled = self.places[first].is_settled();

        let mut changed = vec![first];
        while let Some(task) = changed.pop() {
            for dependent in self.places[task].dependents.clone() {
                let place = &mut self.places[dependent];
                let was_settled = place.is_settled();
                if is_settled {
                    place.unsettled_blockers -= 1;
                } else {
                    place.unsettled_blockers += 1;
                }

                if place.is_settled() != was_settled {
                    changed.push(dependent);
                }
                self.file(dependent);
            }
        }
    }

    /// Puts a task among the ready ones, or takes it out.
    fn file(&mut self, task: TaskId) {
        let place = &self.places[task];
        let rank = (place.needs.urgency, Reverse(task));
        let key = (place.needs.owner, place.needs.resources.clone());

        if place.standing == Standing::Waiting && place.unsettled_blockers == 0 {
            self.ready.entry(key).or_default().insert(rank);
        } else if let Some(group) = self.ready.get_mut(&key)
            && group.remove(&rank)
            && group.is_empty()
        {
            self.ready.remove(&key);
        }
    }
}

impl Place {
    fn is_settled(&self) -> bool {
        self.standing == Standing::Done && self.unsettled_blockers == 0
    }
}
