//! Puts the calls in order.

use rustc_hash::FxHashSet;
use serde_json::json;

use super::{Action, Phase, Session, Step, calls};
use crate::base::ids::{PerTeammate, TaskId, TeammateId};
use crate::base::template;
use crate::base::text::one_line;
use crate::check::{Checked, ResolvedPlan};
use crate::prompt::{Placement, PromptContext};
use crate::runtime;
use crate::team::schedule::Schedule;

/// Tasks of one teammate that it does in a row, with no word from the lead.
struct TaskBatch {
    owner: TeammateId,
    tasks: Vec<TaskId>,
}

struct Builder<'a> {
    checked: &'a Checked,
    plan: &'a ResolvedPlan,
    session: Session,
    steps: Vec<Step>,
    /// For each worktree teammate, the stint that is not merged yet.
    unmerged: PerTeammate<Option<&'a TaskBatch>>,
    /// The evaluations that have started, and whose verdict no step has judged yet.
    unjudged: Vec<TaskId>,
}

pub fn build(checked: &Checked, session: Session) -> Vec<Step> {
    let schedule = Schedule::new(&checked.plan.team);
    let stints = stints(checked, &schedule);
    let unmerged = vec![None; checked.plan.team.teammates.len()].into();
    let mut builder = Builder {
        checked,
        plan: &checked.plan,
        session,
        steps: Vec::new(),
        unmerged,
        unjudged: Vec::new(),
    };
    builder.set_up();
    builder.create_tasks(&schedule);
    builder.run(&stints);
    builder.shut_down();
    builder.steps
}

/// A new stint starts at each task that waits on someone else's work which its owner has not waited for before.
fn stints(checked: &Checked, schedule: &Schedule) -> Vec<TaskBatch> {
    let team = &checked.plan.team;
    let (mut stints, mut current) = (
        Vec::<TaskBatch>::new(),
        PerTeammate::from(vec![None::<usize>; team.teammates.len()]),
    );
    let mut awaited = FxHashSet::default();
    for slot in &schedule.slots {
        let foreign = team
            .graph
            .blockers(slot.task)
            .filter(|&blocker| checked.plan.team.owner_of(blocker) != slot.owner);
        let news = foreign
            .filter(|&blocker| awaited.insert((slot.owner, blocker)))
            .count();
        match current[slot.owner].filter(|_| news == 0) {
            Some(stint) => stints[stint].tasks.push(slot.task),
            None => {
                current[slot.owner] = Some(stints.len());
                stints.push(TaskBatch {
                    owner: slot.owner,
                    tasks: vec![slot.task],
                });
            }
        }
    }
    stints
}

impl<'a> Builder<'a> {
    fn push(&mut self, phase: Phase, after: impl IntoIterator<Item = TaskId>, action: Action) {
        self.steps.push(Step {
            phase,
            bind: None,
            after: self.ids(after),
            action,
        });
    }

    fn ids(&self, tasks: impl IntoIterator<Item = TaskId>) -> Vec<String> {
        tasks
            .into_iter()
            .map(|task| self.plan.team.tasks[task].id.value.clone())
            .collect()
    }

    fn note(&self, step: &str, stint: Option<&TaskBatch>) -> Action {
        let team = &self.plan.team;
        let context = json!({
            "step": step,
            "team": team.name.value,
            "name": stint.map(|stint| &team.teammates[stint.owner].name.value),
            "tasks": stint.map(|stint| self.ids(stint.tasks.iter().copied())),
            "root": self.plan.project.repo.root_from_top().to_string_lossy(),
            "setup": team.settings.setup,
            "verify": team.settings.verify,
            "audit": runtime::command(self.plan, "audit"),
            "verdict": runtime::command(self.plan, "verdict"),
            "has_worktrees": self.plan.has_worktrees(),
        });
        let note = template::render("steps.md", &context);
        // A command keeps its line breaks, and its spaces.
        let keeps_lines = matches!(step, "setup" | "verdict" | "close");
        Action::Note {
            note: if keeps_lines {
                note.trim().to_owned()
            } else {
                one_line(&note)
            },
        }
    }

    fn is_isolated(&self, owner: TeammateId) -> bool {
        self.plan.team.teammates[owner].is_isolated(&self.plan.project.client)
    }

    fn set_up(&mut self) {
        if self.plan.has_worktrees() {
            self.push(Phase::Setup, [], self.note("branch", None));
        }
        if self.plan.team.settings.setup.is_some() {
            self.push(Phase::Setup, [], self.note("setup", None));
        }
        if self.plan.project.client.team_tools {
            self.push(Phase::Setup, [], calls::create_team(&self.plan.team));
        }
    }

    /// In the schedule's order, because a teammate takes its lowest id first.
    fn create_tasks(&mut self, schedule: &Schedule) {
        let team = &self.plan.team;
        for task in schedule.slots.iter().map(|slot| &team.tasks[slot.task]) {
            let (bind, action) = (Some(task.id.value.clone()), calls::create_task(task));
            self.steps.push(Step {
                phase: Phase::Tasks,
                bind,
                after: Vec::new(),
                action,
            });
        }
        for slot in &schedule.slots {
            self.push(
                Phase::Tasks,
                [],
                calls::link_task(team, &team.tasks[slot.task], &team.teammates[slot.owner]),
            );
        }
    }

    fn run(&mut self, stints: &'a [TaskBatch]) {
        let ResolvedPlan { team, project, .. } = self.plan;
        let mut is_spawned = PerTeammate::from(vec![false; team.teammates.len()]);
        for stint in stints {
            let (teammate, first) = (&team.teammates[stint.owner], &team.tasks[stint.tasks[0]]);
            let after = || first.blockers.iter().map(|blocker| blocker.value);
            for blocker in after() {
                self.judge(
                    blocker,
                    if is_spawned[stint.owner] {
                        Phase::Wake
                    } else {
                        Phase::Spawn
                    },
                );
                let owner = self.checked.plan.team.owner_of(blocker);
                if self.unmerged[owner].is_some_and(|open| open.tasks.contains(&blocker)) {
                    self.merge(owner);
                }
            }
            if self.is_isolated(stint.owner) {
                // A subagent cannot be woken, and its worktree would lack the new work: each stint is a new spawn.
                self.merge(stint.owner);
                if after().next().is_some() {
                    self.push(Phase::Spawn, after(), self.note("commit", Some(stint)));
                }
                let prompt = PromptContext::new(
                    self.checked,
                    stint.owner,
                    &stint.tasks,
                    Placement::Worktree,
                )
                .render();
                self.push(
                    Phase::Spawn,
                    after(),
                    calls::spawn(self.plan, teammate, prompt, self.session),
                );
                self.unmerged[stint.owner] = Some(stint);
            } else if std::mem::replace(&mut is_spawned[stint.owner], true) {
                self.push(
                    Phase::Wake,
                    after(),
                    calls::wake(&project.client, teammate, first),
                );
            } else {
                let own = stints.iter().filter(|other| other.owner == stint.owner);
                let tasks: Vec<TaskId> =
                    own.flat_map(|other| other.tasks.iter().copied()).collect();
                let prompt =
                    PromptContext::new(self.checked, stint.owner, &tasks, Placement::Team).render();
                self.push(
                    Phase::Spawn,
                    after(),
                    calls::spawn(self.plan, teammate, prompt, self.session),
                );
            }
            self.unjudged.extend(
                stint
                    .tasks
                    .iter()
                    .filter(|&&task| !team.tasks[task].rubric().is_empty()),
            );
        }
        team.teammates.keys().for_each(|owner| self.merge(owner));
        self.unjudged
            .clone()
            .into_iter()
            .for_each(|task| self.judge(task, Phase::Shutdown));
    }

    fn judge(&mut self, task: TaskId, phase: Phase) {
        let Some(at) = self.unjudged.iter().position(|&open| open == task) else {
            return;
        };
        self.unjudged.remove(at);
        let stint = TaskBatch {
            owner: self.checked.plan.team.owner_of(task),
            tasks: vec![task],
        };
        self.push(phase, [], self.note("verdict", Some(&stint)));
    }

    fn merge(&mut self, owner: TeammateId) {
        let Some(stint) = self.unmerged[owner].take() else {
            return;
        };
        stint
            .tasks
            .iter()
            .for_each(|&task| self.judge(task, Phase::Merge));
        self.push(Phase::Merge, [], self.note("merge", Some(stint)));
        for &task in &stint.tasks {
            self.push(
                Phase::Merge,
                [],
                calls::complete_task(&self.plan.team.tasks[task]),
            );
        }
    }

    fn shut_down(&mut self) {
        let ResolvedPlan { team, project, .. } = self.plan;
        self.push(Phase::Shutdown, team.task_ids(), self.note("close", None));
        for (owner, teammate) in team.teammates.iter_enumerated() {
            if !teammate.tasks.is_empty() && !self.is_isolated(owner) {
                self.push(
                    Phase::Shutdown,
                    teammate.tasks.iter().copied(),
                    calls::shut_down(&project.client, teammate),
                );
            }
        }
        if project.client.team_tools {
            self.push(Phase::Shutdown, [], self.note("responses", None));
            self.push(Phase::Shutdown, [], calls::delete_team());
        }
    }
}
