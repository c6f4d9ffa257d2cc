//! What happens to the state between two runs.

use std::mem;

use crate::base::ids::PerTask;
use crate::os::git::{CommitId, Revision};
use crate::run::model::state::LatestRun;
use crate::run::model::task::TaskInRun;
use crate::run::model::{
    Discard, Ending, Inheritance, Outline, Proof, Resume, Rewrite, RunState, Slot, Stage, TaskState,
};
use crate::team::lineup::Lineup;

impl RunState {
    /// The tasks of an outline, all waiting.
    pub fn before_any_run(outline: Outline) -> Self {
        let mut state = Self::default();
        state.take_outline(outline);
        state
    }

    pub(super) fn inherit(&mut self, inheritance: Inheritance) {
        self.retired = inheritance.tasks;
        self.spent = self.retired.values().map(|task| task.spent).sum();
        let places = self.retired.values().map(|task| task.place);
        self.landings = places.max().unwrap_or(0);
        self.base = inheritance.base;
        self.tip = inheritance.tip;
        self.has_switched_checkout = inheritance.has_switched_checkout;
        self.checks = inheritance.checks;
        self.take_outline(inheritance.outline);
    }

    /// Files every task under its id, at the stage where the next run takes it up.
    pub(super) fn wind_up_last_run(&mut self) {
        let planned = mem::take(&mut self.outline.tasks);
        for (planned, task) in planned.into_iter().zip(mem::take(&mut self.tasks)) {
            self.retired.insert(planned.id, task);
        }

        for task in self.retired.values_mut() {
            task.time = task.time_at(self.updated);
            task.in_run = TaskInRun::default();
            // An answer or a note goes on with the try that it finds.
            task.in_run.is_interrupted =
                task.has_unheard_note && task.work.is_some() && task.failure.is_none();
            task.stage = next_stage(task);
        }
    }

    pub(super) fn start_run(&mut self, outline: Outline, base: CommitId, tip: Revision) {
        self.base = Some(base);
        self.tip = tip;
        self.checks.clear();
        self.take_outline(outline);
    }

    /// Tasks are known by id, which is all that stays of one when the plan changes.
    fn take_outline(&mut self, outline: Outline) {
        self.run = LatestRun {
            started: self.updated,
            ..LatestRun::default()
        };
        let needs = outline.tasks.iter().map(|task| task.needs.clone());
        self.lineup = Lineup::new(needs.collect());

        self.tasks = PerTask::new();
        for planned in &outline.tasks {
            self.tasks
                .push(self.retired.remove(&planned.id).unwrap_or_default());
        }
        self.outline = outline;
        self.run.unproved = self
            .tasks_where(|task| task.is_done() && task.proof == Proof::Due)
            .collect();

        for task in self.tasks.keys() {
            self.set_stage(task, self.tasks[task].stage.clone());
        }
    }

    pub(super) fn discard(&mut self, discards: Vec<Discard>, rewrite: Option<Rewrite>) {
        for Discard { task: id, note, .. } in discards {
            self.set_stage(id, Stage::Waiting);
            self.run.unproved.remove(&id);

            // What the task has cost still counts, and what it set aside is still kept.
            let old = mem::take(&mut self.tasks[id]);
            let unlanded = old
                .work
                .filter(|work| !work.is_empty())
                .map(|work| work.head.commit);
            self.tasks[id] = TaskState {
                note,
                discarded: old.commits.into_iter().chain(unlanded).collect(),
                tries: old.tries,
                time: old.time,
                spent: old.spent,
                calls: old.calls,
                report: old.report,
                strays: old.strays,
                ..TaskState::default()
            };
        }

        if let Some(rewrite) = rewrite {
            self.take_rewrite(rewrite);
        }
    }

    pub(super) fn take_rewrite(&mut self, rewrite: Rewrite) {
        for task in self.tasks.iter_mut().chain(self.retired.values_mut()) {
            for commit in task.commits.iter_mut().chain(&mut task.mends) {
                if let Some(copy) = rewrite.copies.get(commit) {
                    commit.clone_from(copy);
                }
            }
        }
        self.tip = rewrite.to.clone();
        self.rewrite = Some(rewrite);
    }

    pub(super) fn forget_worktree(&mut self, slot: Slot) {
        for task in self.tasks.iter_mut().chain(self.retired.values_mut()) {
            if task.slot == Some(slot) {
                task.slot = None;
                task.work = None;
                task.conflict = None;
                task.session = None;
            }
        }
    }
}

/// The stage at which a new run finds a task.
fn next_stage(task: &TaskState) -> Stage {
    match &task.stage {
        Stage::Done => Stage::Done,
        Stage::Asking(_) => task.stage.clone(),
        _ if task.work.is_none() || task.has_unheard_note => Stage::Waiting,
        // A verdict, a question or a failure that was paid for is acted on.
        Stage::Judging(Ending::Rejected(_) | Ending::Asked(_) | Ending::Failed(_))
        | Stage::Ended(Ending::Rejected(_) | Ending::Asked(_) | Ending::Failed(_)) => {
            task.stage.clone()
        }
        stage if stage.resume() != Resume::WithCall => Stage::Judging(Ending::Finished),
        _ => Stage::Waiting,
    }
}
