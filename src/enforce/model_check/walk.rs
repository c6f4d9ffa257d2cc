//! Every order in which a team's tasks can start, end, fail and be sent back.
//!
//! It knows nothing of paths, and takes only the tasks and their edges from the code under test.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::base::ids::{PerTask, TaskId};
use crate::team::Team;

const MOST_TASKS: usize = 6;

/// Who starts the tasks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Driver {
    /// The runner, with any number of jobs and any choice among the ready tasks.
    Run,
    /// Teammates take their own unblocked tasks, and the lead hands out only the work that is sent back.
    Lead,
}

/// Something that some schedule does to two tasks of different owners.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    AtOnce(TaskId, TaskId),
    /// The first is done again when the second, which waits on it, has begun.
    SentBackAfter(TaskId, TaskId),
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Status {
    #[default]
    Waiting,
    Running,
    Done,
    Failed,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Progress {
    status: Status,
    retries_used: u8,
    has_begun: bool,
    /// Under a lead, a task that is sent back stays completed on the task list.
    was_done: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct State([Progress; MOST_TASKS]);

impl State {
    fn of(&self, task: TaskId) -> Progress {
        self.0[usize::from(task)]
    }

    fn of_mut(&mut self, task: TaskId) -> &mut Progress {
        &mut self.0[usize::from(task)]
    }

    fn is(&self, task: TaskId, status: Status) -> bool {
        self.of(task).status == status
    }
}

struct Walk<'a> {
    team: &'a Team,
    driver: Driver,
    must_take_turns: &'a dyn Fn(TaskId, TaskId) -> bool,
    /// What each task waits on, directly or not.
    ancestors: PerTask<BTreeSet<TaskId>>,
    events: BTreeSet<Event>,
}

pub fn every_schedule(
    team: &Team,
    driver: Driver,
    must_take_turns: &dyn Fn(TaskId, TaskId) -> bool,
) -> BTreeSet<Event> {
    let mut walk = Walk {
        team,
        driver,
        must_take_turns,
        ancestors: team.task_ids().map(|task| ancestors(team, task)).collect(),
        events: BTreeSet::new(),
    };

    let mut seen = FxHashSet::default();
    let mut frontier = vec![State::default()];
    while let Some(state) = frontier.pop() {
        if !seen.insert(state) {
            continue;
        }

        for task in team.task_ids() {
            match state.of(task).status {
                Status::Waiting if walk.can_start(&state, task) => {
                    frontier.push(walk.start(state, task));
                }
                Status::Running => frontier.extend(walk.endings(state, task)),
                _ => {}
            }
        }
    }
    walk.events
}

fn blockers(team: &Team, task: TaskId) -> impl Iterator<Item = TaskId> {
    let blockers = team.tasks[task].blockers.iter();
    blockers.map(|blocker| blocker.value)
}

fn ancestors(team: &Team, task: TaskId) -> BTreeSet<TaskId> {
    let mut found = BTreeSet::new();
    for blocker in blockers(team, task) {
        found.insert(blocker);
        found.extend(ancestors(team, blocker));
    }
    found
}

impl Walk<'_> {
    fn can_start(&self, state: &State, task: TaskId) -> bool {
        let team = self.team;
        let is_handed_out = self.driver == Driver::Run || state.of(task).was_done;

        for other in team.task_ids().filter(|&it| state.is(it, Status::Running)) {
            let uses_its_work = self.driver == Driver::Run && self.ancestors[other].contains(&task);
            if team.owner_of(other) == team.owner_of(task)
                || uses_its_work
                || (is_handed_out && (self.must_take_turns)(task, other))
            {
                return false;
            }
        }

        match self.driver {
            Driver::Run => self.ancestors[task]
                .iter()
                .all(|&it| state.is(it, Status::Done)),
            Driver::Lead if self.is_evaluation(task) && state.of(task).has_begun => {
                blockers(team, task).all(|it| state.is(it, Status::Done))
            }
            Driver::Lead => blockers(team, task).all(|it| state.of(it).was_done),
        }
    }

    fn start(&mut self, mut state: State, task: TaskId) -> State {
        let team = self.team;

        for other in team.task_ids() {
            let is_anothers = team.owner_of(other) != team.owner_of(task);
            if is_anothers && state.is(other, Status::Running) {
                self.events.insert(Event::AtOnce(task, other));
            }
            if is_anothers && state.of(other).has_begun && self.ancestors[other].contains(&task) {
                self.events.insert(Event::SentBackAfter(task, other));
            }

            // A run has all the task's evaluators grade the new work.
            let grades_it = self.is_evaluation(other) && blockers(team, other).any(|it| it == task);
            let is_regraded = self.driver == Driver::Run && !self.is_evaluation(task);
            if grades_it && is_regraded && state.is(other, Status::Done) {
                state.of_mut(other).status = Status::Waiting;
            }
        }

        let progress = state.of_mut(task);
        progress.status = Status::Running;
        progress.has_begun = true;
        state
    }

    /// The task passes, or its try fails, or it is an evaluation and fails the work.
    fn endings(&self, state: State, task: TaskId) -> Vec<State> {
        let mut passed = state;
        passed.of_mut(task).status = Status::Done;
        passed.of_mut(task).was_done = true;

        let mut failed = state;
        if !self.retry(&mut failed, task) {
            failed.of_mut(task).status = Status::Failed;
        }

        let mut endings = vec![passed, failed];
        if self.is_evaluation(task) {
            endings.push(self.send_back(state, task));
        }
        endings
    }

    fn send_back(&self, mut state: State, evaluation: TaskId) -> State {
        let mut outcome = Status::Failed;

        for task in blockers(self.team, evaluation).filter(|&it| !self.is_evaluation(it)) {
            // Another evaluator may have sent it back already.
            let is_on_its_way = matches!(state.of(task).status, Status::Waiting | Status::Running);
            if is_on_its_way || self.retry(&mut state, task) {
                outcome = Status::Waiting;
            }
        }

        state.of_mut(evaluation).status = outcome;
        state
    }

    /// Puts a task back in line, if it has a retry left.
    fn retry(&self, state: &mut State, task: TaskId) -> bool {
        let retries = self.team.retries(&self.team.tasks[task]);
        let progress = state.of_mut(task);
        if usize::from(progress.retries_used) == retries {
            return false;
        }

        progress.retries_used += 1;
        progress.status = Status::Waiting;
        true
    }

    fn is_evaluation(&self, task: TaskId) -> bool {
        !self.team.tasks[task].rubric().is_empty()
    }
}
