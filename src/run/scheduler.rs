//! Where each task stands in this run, and which may start. It touches nothing outside itself.

use std::cmp::Reverse;
use std::time::Duration;

use crate::base::ids::{PerTask, PerTeammate, TaskId};
use crate::check::Checked;
use crate::plan::enums::Kind;
use crate::team::schedule;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TaskStatus {
    Waiting,
    Running,
    /// The work has passed, and is not yet on the team's branch.
    Merging,
    Done,
    Failed,
    /// The run was stopped during the task.
    Stopped,
}

pub struct Scheduler<'a> {
    checked: &'a Checked,
    pub phases: PerTask<TaskStatus>,
    remaining_paths: PerTask<Duration>,
    retries_left: PerTask<usize>,
}

impl<'a> Scheduler<'a> {
    pub fn new(checked: &'a Checked, phases: PerTask<TaskStatus>) -> Self {
        let team = &checked.plan.team;
        let retries = team.tasks.iter().map(|task| team.retries(task));
        Self {
            checked,
            phases,
            remaining_paths: schedule::remaining_paths(team),
            retries_left: retries.collect(),
        }
    }

    pub fn tasks_in(&self, phase: TaskStatus) -> impl Iterator<Item = TaskId> {
        self.phases
            .keys()
            .filter(move |&task| self.phases[task] == phase)
    }

    /// The running tasks that another waits on.
    pub fn awaited(&self) -> impl Iterator<Item = TaskId> {
        self.tasks_in(TaskStatus::Running).filter(|&task| {
            self.checked
                .plan
                .team
                .graph
                .dependents(task)
                .next()
                .is_some()
        })
    }

    /// The most urgent task that can start now.
    pub fn next(&self) -> Option<TaskId> {
        let team = &self.checked.plan.team;
        let is_active =
            |task: TaskId| matches!(self.phases[task], TaskStatus::Running | TaskStatus::Merging);
        // Work that was sent back can stand before tasks that are done or running, so both ways are followed to the end.
        let unfinished = team.graph.waits_on(
            team.task_ids()
                .filter(|&task| self.phases[task] != TaskStatus::Done),
        );
        let mut is_in_use = PerTask::from(vec![false; team.tasks.len()]);
        for task in team.graph.in_order().rev() {
            is_in_use[task] = team
                .graph
                .dependents(task)
                .any(|later| self.phases[later] == TaskStatus::Running || is_in_use[later]);
        }
        let is_busy: PerTeammate<bool> = team
            .teammates
            .iter()
            .map(|teammate| teammate.tasks.iter().any(|&task| is_active(task)))
            .collect();
        let is_ready = |&task: &TaskId| {
            unfinished[task].is_none()
                && !is_in_use[task]
                && !is_busy[self.checked.plan.team.owner_of(task)]
        };
        self.tasks_in(TaskStatus::Waiting)
            .filter(is_ready)
            .min_by_key(|&task| Reverse(self.remaining_paths[task]))
    }

    /// Puts a task back in line, if it has a retry left.
    pub fn retry(&mut self, task: TaskId) -> bool {
        let Some(left) = self.retries_left[task].checked_sub(1) else {
            return false;
        };
        (self.retries_left[task], self.phases[task]) = (left, TaskStatus::Waiting);
        true
    }

    /// Puts the work that an evaluator failed back in line, and returns the tasks that will be done again.
    pub fn send_back(&mut self, evaluation: TaskId) -> Vec<TaskId> {
        let blockers = self.checked.plan.team.tasks[evaluation]
            .blockers
            .iter()
            .map(|blocker| blocker.value);
        let mut graded: Vec<TaskId> = blockers.filter(|&task| !self.is_evaluation(task)).collect();
        // One that is waiting was sent back by another evaluator, and answers both in one try.
        graded.retain(|&task| self.phases[task] == TaskStatus::Waiting || self.retry(task));
        graded
    }

    /// The evaluations whose pass is void once a task is done again.
    pub fn verdicts_on(&self, task: TaskId) -> Vec<TaskId> {
        let dependents = self.checked.plan.team.graph.dependents(task);
        dependents
            .filter(|&later| self.is_evaluation(later) && self.phases[later] == TaskStatus::Done)
            .collect()
    }

    fn is_evaluation(&self, task: TaskId) -> bool {
        *self.checked.plan.team.tasks[task].kind == Kind::Evaluate
    }
}

#[cfg(test)]
mod tests {
    use super::TaskStatus::*;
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
        let project = Project::open(
            ".",
            &Options {
                no_repo: true,
                ..Options::default()
            },
        )
        .unwrap();
        project.check(Source::new("plan", PLAN)).checked.unwrap()
    }

    #[test]
    fn a_task_needs_its_blockers_done_its_owner_free_and_its_work_unused() {
        let checked = checked();
        for (phases, expected) in [
            ([Waiting, Waiting, Waiting, Waiting, Waiting], Some(1)),
            ([Waiting, Merging, Waiting, Waiting, Waiting], None),
            ([Waiting, Done, Waiting, Waiting, Waiting], Some(2)),
            ([Running, Done, Running, Waiting, Waiting], Some(3)),
            ([Waiting, Failed, Waiting, Waiting, Waiting], Some(0)),
            ([Done, Waiting, Done, Waiting, Running], None),
            ([Done, Waiting, Done, Waiting, Waiting], Some(1)),
        ] {
            assert_eq!(
                Scheduler::new(&checked, phases.to_vec().into())
                    .next()
                    .map(usize::from),
                expected,
                "{phases:?}"
            );
        }
    }

    #[test]
    fn two_verdicts_on_one_try_cost_one_retry() {
        let checked = checked();
        let mut board = Scheduler::new(&checked, vec![Done, Done, Done, Running, Done].into());
        assert_eq!(
            (board.send_back(3.into()), board.send_back(3.into())),
            (vec![1.into()], vec![1.into()])
        );
        board.phases[TaskId::from(1)] = Done;
        assert_eq!(board.send_back(3.into()), []);
    }
}
