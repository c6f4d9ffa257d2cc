//! Where each task stands in this run, and which may start. It touches nothing outside itself.

use std::cmp::Reverse;
use std::time::Duration;

use crate::base::ids::{PerTask, TaskId};
use crate::check::Checked;
use crate::plan::enums::Kind;
use crate::team::schedule;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Waiting,
    Working,
    /// The work has passed, and waits for its turn to land.
    Passed,
    Landing,
    Done,
    Failed,
    /// The run was stopped during the task.
    Stopped,
}

pub struct Scheduler<'a> {
    checked: &'a Checked,
    pub phases: PerTask<Phase>,
    remaining_paths: PerTask<Duration>,
    retries_left: PerTask<usize>,
}

impl Phase {
    pub fn is_active(self) -> bool {
        matches!(self, Self::Working | Self::Passed | Self::Landing)
    }
}

impl<'a> Scheduler<'a> {
    pub fn new(checked: &'a Checked, phases: PerTask<Phase>) -> Self {
        let team = &checked.plan.team;
        Self {
            checked,
            phases,
            remaining_paths: schedule::remaining_paths(team),
            retries_left: team.tasks.iter().map(|task| team.retries(task)).collect(),
        }
    }

    pub fn tasks_in(&self, phase: Phase) -> impl Iterator<Item = TaskId> {
        self.phases
            .keys()
            .filter(move |&task| self.phases[task] == phase)
    }

    pub fn active(&self) -> impl Iterator<Item = TaskId> {
        self.phases
            .keys()
            .filter(|&task| self.phases[task].is_active())
    }

    pub fn is_complete(&self) -> bool {
        self.phases.iter().all(|&phase| phase == Phase::Done)
    }

    /// The tasks that can start now, side by side, the most urgent first. `admit` has the last word on each.
    pub fn startable(&self, jobs: usize, mut admit: impl FnMut(TaskId) -> bool) -> Vec<TaskId> {
        let mut ready = self.ready();
        ready.sort_by_key(|&task| Reverse(self.remaining_paths[task]));

        let mut running: Vec<TaskId> = self.active().collect();
        let already = running.len();
        for task in ready {
            let has_room = running.len() < jobs;
            if has_room && running.iter().all(|&other| self.can_overlap(task, other)) && admit(task)
            {
                running.push(task);
            }
        }
        running.split_off(already)
    }

    /// The waiting tasks whose blockers are done, and on whose earlier work nothing is being built.
    fn ready(&self) -> Vec<TaskId> {
        let team = &self.checked.plan.team;

        // Work that was sent back can stand before tasks that are done or running, so both ways are followed to the end.
        let unfinished = team
            .task_ids()
            .filter(|&task| self.phases[task] != Phase::Done);
        let waits = team.graph.waits_on(unfinished);
        let mut is_in_use = PerTask::from(vec![false; team.tasks.len()]);
        for task in team.graph.in_order().rev() {
            let mut dependents = team.graph.dependents(task);
            is_in_use[task] =
                dependents.any(|later| self.phases[later].is_active() || is_in_use[later]);
        }

        let waiting = self.tasks_in(Phase::Waiting);
        waiting
            .filter(|&task| waits[task].is_none() && !is_in_use[task])
            .collect()
    }

    fn can_overlap(&self, first: TaskId, second: TaskId) -> bool {
        let team = &self.checked.plan.team;
        team.owner_of(first) != team.owner_of(second)
            && !team.share_a_resource(first, second)
            && !self.checked.must_take_turns(first, second)
    }

    /// Puts a task back in line, if it has a retry left.
    pub fn retry(&mut self, task: TaskId) -> bool {
        let Some(left) = self.retries_left[task].checked_sub(1) else {
            return false;
        };

        self.retries_left[task] = left;
        self.phases[task] = Phase::Waiting;
        true
    }

    /// Puts the work that an evaluator failed back in line, and returns the tasks that will be done again.
    pub fn send_back(&mut self, evaluation: TaskId) -> Vec<TaskId> {
        let blockers = &self.checked.plan.team.tasks[evaluation].blockers;
        let mut graded: Vec<TaskId> = blockers.iter().map(|blocker| blocker.value).collect();
        graded.retain(|&task| !self.is_evaluation(task));

        // One that is waiting was sent back by another evaluator, and answers both in one try.
        graded.retain(|&task| self.phases[task] == Phase::Waiting || self.retry(task));
        graded
    }

    /// The evaluations whose pass is void once a task is done again.
    pub fn verdicts_on(&self, task: TaskId) -> Vec<TaskId> {
        let dependents = self.checked.plan.team.graph.dependents(task);
        dependents
            .filter(|&later| self.is_evaluation(later) && self.phases[later] == Phase::Done)
            .collect()
    }

    fn is_evaluation(&self, task: TaskId) -> bool {
        *self.checked.plan.team.tasks[task].kind == Kind::Evaluate
    }
}

#[cfg(test)]
mod tests {
    use super::Phase::*;
    use super::*;
    use crate::{Options, Project, Source};

    const PLAN: &str = "
        team_name: t
        retries: 1
        teammates: [{name: a, exclusive_write: a/}, {name: b, exclusive_write: b/}, {name: j, subagent_type: Plan}]
        tasks:
          - {id: alone, subject: Build, owner: a}
          - {id: work, subject: Build, owner: a}
          - {id: uses, subject: Build, owner: b, blocked_by: work}
          - {id: grade, subject: Grade, owner: j, kind: evaluate, blocked_by: work,
             rubric: [{criterion: c, weight: 1, threshold: 0.5}]}
          - {id: last, subject: Build, owner: b, blocked_by: uses}";

    fn checked() -> Checked {
        let options = Options {
            no_repo: true,
            ..Options::default()
        };
        let project = Project::open(".", &options).unwrap();
        project.check(Source::new("plan", PLAN)).checked.unwrap()
    }

    #[test]
    fn a_task_needs_its_blockers_done_its_owner_free_and_its_work_unused() {
        let checked = checked();
        for (phases, expected) in [
            ([Waiting, Waiting, Waiting, Waiting, Waiting], vec![1]),
            ([Waiting, Passed, Waiting, Waiting, Waiting], vec![]),
            ([Waiting, Done, Waiting, Waiting, Waiting], vec![2, 0, 3]),
            ([Working, Done, Working, Waiting, Waiting], vec![3]),
            ([Waiting, Failed, Waiting, Waiting, Waiting], vec![0]),
            ([Done, Waiting, Done, Waiting, Working], vec![]),
            ([Done, Waiting, Done, Waiting, Waiting], vec![1]),
        ] {
            let scheduler = Scheduler::new(&checked, phases.to_vec().into());
            let startable = scheduler.startable(usize::MAX, |_| true);

            let places: Vec<usize> = startable.into_iter().map(usize::from).collect();
            assert_eq!(places, expected, "{phases:?}");
        }
    }

    #[test]
    fn two_verdicts_on_one_try_cost_one_retry() {
        let checked = checked();
        let mut scheduler = Scheduler::new(&checked, vec![Done, Done, Done, Working, Done].into());
        assert_eq!(scheduler.send_back(3.into()), [1.into()]);
        assert_eq!(scheduler.send_back(3.into()), [1.into()]);

        scheduler.phases[TaskId::from(1)] = Done;
        assert_eq!(scheduler.send_back(3.into()), []);
    }
}
