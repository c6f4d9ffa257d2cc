//! What the user's word does to the state: a note, an answer, an acceptance, and a new base.

use std::mem;

use crate::base::ids::TaskId;
use crate::os::git::CommitId;
use crate::run::model::{Moved, Rewrite, RunState, Stage, Work};
use crate::team::lineup::Standing;

impl RunState {
    /// A task that is at work goes on until the engine stops it.
    pub(super) fn tell(&mut self, id: TaskId, note: &str) {
        let task = &mut self.tasks[id];
        let addition = match task.question() {
            Some(question) => format!("The question was: {question}\nThe answer: {note}"),
            None => note.to_owned(),
        };
        task.note = Some(task.note.take().map_or(addition.clone(), |earlier| {
            format!("{earlier}\n\n{addition}")
        }));
        task.has_unheard_note = true;
        task.skips_call = false;
        task.in_run.is_interrupted |= task.question().is_some();

        if task.stage.standing() != Standing::Active {
            self.set_stage(id, Stage::Waiting);
        }
    }

    pub(super) fn finish_by_answer(&mut self, id: TaskId) {
        let task = &mut self.tasks[id];
        task.report = task.note.take().unwrap_or_default();
        task.text = Some(self.outline.tasks[id].text.clone());
        task.has_unheard_note = false;
        self.set_stage(id, Stage::Done);
    }

    pub(super) fn accept(&mut self, id: TaskId) {
        let task = &mut self.tasks[id];
        task.text = Some(self.outline.tasks[id].text.clone());
        task.is_accepted = true;
        task.in_run.is_taken_as_is = true;

        let accepted = mem::take(&mut task.findings.undo_tests);
        task.findings.changed_tests.extend(accepted.into_keys());
        if !task.is_done() {
            task.skips_call = true;
            task.has_unheard_note = false;
            self.set_stage(id, Stage::Waiting);
        }
    }

    /// Gives a task work that no agent needs to be called for, unless it then conflicts or fails.
    pub(super) fn land_again(&mut self, id: TaskId, work: Work) {
        let task = &mut self.tasks[id];
        task.work = Some(work);
        if task.is_done() {
            task.skips_call = true;
            self.run.unproved.remove(&id);
            self.set_stage(id, Stage::Waiting);
        }
    }

    pub(super) fn rebase(&mut self, base: CommitId, rewrite: Rewrite, tasks: Vec<Moved>) {
        for Moved {
            task: id,
            wrote,
            unlanded,
        } in tasks
        {
            let task = &mut self.tasks[id];
            task.wrote = wrote;
            task.commits
                .retain(|commit| rewrite.copies.contains_key(commit));
            if let Some(work) = unlanded {
                self.land_again(id, work);
            }
        }

        self.base = Some(base);
        self.take_rewrite(rewrite);
    }
}
