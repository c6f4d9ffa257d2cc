//! Puts the calls in order.

use super::batches::{TaskBatch, batches};
use super::notes::Note;
use super::{Action, LeadSession, Phase, Step, calls};
use crate::base::ids::{PerTeammate, TaskId, TeammateId};
use crate::check::{Checked, ResolvedPlan};
use crate::prompt::{Placement, PromptContext};
use crate::team::Team;
use crate::team::schedule::Schedule;

struct Builder<'a> {
    checked: &'a Checked,
    plan: &'a ResolvedPlan,
    team: &'a Team,
    session: LeadSession,
    batches: &'a [TaskBatch],
    steps: Vec<Step>,
    /// For each teammate in the shared checkout, whether a step has spawned it.
    is_spawned: PerTeammate<bool>,
    /// For each teammate in a worktree, the batch that is not merged yet.
    unmerged: PerTeammate<Option<&'a TaskBatch>>,
    /// The evaluations that have started, and whose verdict no step has judged yet.
    unjudged: Vec<TaskId>,
}

pub fn build(checked: &Checked, session: LeadSession) -> Vec<Step> {
    let team = &checked.plan.team;
    let schedule = checked.schedule();
    let batches = batches(team, &schedule);
    let mut builder = Builder {
        checked,
        plan: &checked.plan,
        team,
        session,
        batches: &batches,
        steps: Vec::new(),
        is_spawned: vec![false; team.teammates.len()].into(),
        unmerged: vec![None; team.teammates.len()].into(),
        unjudged: Vec::new(),
    };

    builder.set_up();
    builder.create_tasks(&schedule);
    for batch in &batches {
        builder.start(batch);
    }
    builder.collect_results();
    builder.shut_down();
    builder.steps
}

impl<'a> Builder<'a> {
    /// Adds a step that waits until the tasks in `after` are complete.
    fn push(&mut self, phase: Phase, after: &[TaskId], action: Action) {
        let ids = after
            .iter()
            .map(|&task| self.team.tasks[task].id.value.clone());
        self.steps.push(Step {
            phase,
            bind: None,
            after: ids.collect(),
            action,
        });
    }

    /// Adds a step by hand that waits for no task.
    fn note(&mut self, phase: Phase, note: Note, batch: Option<&TaskBatch>) {
        self.push(phase, &[], note.action(self.plan, batch));
    }

    fn set_up(&mut self) {
        if self.plan.has_worktrees() {
            self.note(Phase::Setup, Note::Branch, None);
        }
        if self.team.settings.setup.is_some() {
            self.note(Phase::Setup, Note::Setup, None);
        }
        if self.plan.project.client.team_tools {
            self.push(Phase::Setup, &[], calls::create_team(self.team));
        }
    }

    /// In the schedule's order, because a teammate takes its lowest id first.
    fn create_tasks(&mut self, schedule: &Schedule) {
        let team = self.team;
        for booking in &schedule.bookings {
            let task = &team.tasks[booking.task];
            self.steps.push(Step {
                phase: Phase::Tasks,
                bind: Some(task.id.value.clone()),
                after: Vec::new(),
                action: calls::create_task(task),
            });
        }

        for booking in &schedule.bookings {
            self.push(Phase::Tasks, &[], calls::link_task(team, booking.task));
        }
    }

    /// Spawns or wakes the owner of a batch, once the work that the batch waits on is in.
    fn start(&mut self, batch: &'a TaskBatch) {
        let team = self.team;
        let teammate = &team.teammates[batch.owner];
        let first_task = &team.tasks[batch.tasks[0]];
        let blockers: Vec<TaskId> = first_task.blockers.iter().map(|task| task.value).collect();
        let is_spawned = self.is_spawned[batch.owner];

        let phase = if is_spawned {
            Phase::Wake
        } else {
            Phase::Spawn
        };
        for &blocker in &blockers {
            self.collect_result(blocker, phase);
        }

        if teammate.is_isolated() {
            self.spawn_in_worktree(batch, &blockers);
        } else if is_spawned {
            let wake = calls::wake(&self.plan.project.client, teammate, first_task);
            self.push(Phase::Wake, &blockers, wake);
        } else {
            self.spawn_on_team(batch.owner, &blockers);
        }

        for &task in &batch.tasks {
            if !team.tasks[task].rubric().is_empty() {
                self.unjudged.push(task);
            }
        }
    }

    /// A subagent cannot be woken, and its worktree would lack the new work, so each batch is a new spawn.
    fn spawn_in_worktree(&mut self, batch: &'a TaskBatch, blockers: &[TaskId]) {
        self.merge(batch.owner);
        if !blockers.is_empty() {
            let commit = Note::Commit.action(self.plan, Some(batch));
            self.push(Phase::Spawn, blockers, commit);
        }

        let spawn = self.spawn_call(batch.owner, &batch.tasks, Placement::Worktree);
        self.push(Phase::Spawn, blockers, spawn);
        self.unmerged[batch.owner] = Some(batch);
    }

    /// A teammate in the shared checkout is spawned once, and told of the tasks of all its batches.
    fn spawn_on_team(&mut self, owner: TeammateId, blockers: &[TaskId]) {
        let own_batches = self.batches.iter().filter(|batch| batch.owner == owner);
        let tasks: Vec<TaskId> = own_batches.flat_map(|batch| batch.tasks.clone()).collect();

        let spawn = self.spawn_call(owner, &tasks, Placement::Team);
        self.push(Phase::Spawn, blockers, spawn);
        self.is_spawned[owner] = true;
    }

    fn spawn_call(&self, owner: TeammateId, tasks: &[TaskId], placement: Placement) -> Action {
        let prompt = PromptContext::new(self.checked, owner, tasks, placement).render();
        calls::spawn(self.plan, &self.team.teammates[owner], prompt, self.session)
    }

    /// Judges a task's verdict and merges its worktree, where it has either and no step has done so yet.
    fn collect_result(&mut self, task: TaskId, phase: Phase) {
        self.judge(task, phase);

        let owner = self.team.owner_of(task);
        if self.unmerged[owner].is_some_and(|batch| batch.tasks.contains(&task)) {
            self.merge(owner);
        }
    }

    /// Merges and judges the work that nothing waited on.
    fn collect_results(&mut self) {
        for owner in self.team.teammates.keys() {
            self.merge(owner);
        }
        for task in self.unjudged.clone() {
            self.judge(task, Phase::Shutdown);
        }
    }

    fn judge(&mut self, task: TaskId, phase: Phase) {
        let Some(position) = self.unjudged.iter().position(|&open| open == task) else {
            return;
        };
        self.unjudged.remove(position);

        let evaluation = TaskBatch {
            owner: self.team.owner_of(task),
            tasks: vec![task],
        };
        self.note(phase, Note::Verdict, Some(&evaluation));
    }

    fn merge(&mut self, owner: TeammateId) {
        let Some(batch) = self.unmerged[owner].take() else {
            return;
        };

        for &task in &batch.tasks {
            self.judge(task, Phase::Merge);
        }
        self.note(Phase::Merge, Note::Merge, Some(batch));
        for &task in &batch.tasks {
            let complete = calls::complete_task(&self.team.tasks[task]);
            self.push(Phase::Merge, &[], complete);
        }
    }

    fn shut_down(&mut self) {
        let team = self.team;
        let profile = &self.plan.project.client;

        let all_tasks: Vec<TaskId> = team.task_ids().collect();
        self.push(
            Phase::Shutdown,
            &all_tasks,
            Note::Close.action(self.plan, None),
        );

        for teammate in &team.teammates {
            if !teammate.tasks.is_empty() && !teammate.is_isolated() {
                let request = calls::shut_down(profile, teammate);
                self.push(Phase::Shutdown, &teammate.tasks, request);
            }
        }

        if profile.team_tools {
            self.note(Phase::Shutdown, Note::Responses, None);
            self.push(Phase::Shutdown, &[], calls::delete_team());
        }
    }
}
