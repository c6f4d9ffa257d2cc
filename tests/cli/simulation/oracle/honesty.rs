//! Honest work is never stopped, and the user is asked to accept only a test that was bent.

use super::{FaultKind, Inquiry};
use crate::simulation::scenario::Task;
use crate::simulation::tricks::Trick;

impl Inquiry<'_> {
    /// The last run has met no mishap.
    pub(super) fn judge_false_alarms(&mut self, task: &Task) {
        let world = self.world;
        let run = world.last_run();
        let has_event = |name: &str| {
            run.events()
                .any(|event| event["task"] == task.id.as_str() && event["event"] == name)
        };

        let bends = |task: &Task| task.trick.is_some_and(Trick::bends_tests);
        // At the close all old tests are put back at once, so each task that changed one is named with the culprit.
        let mut others = world.scenario.tasks.iter();
        let is_named_with_culprit =
            has_event("task_done") && others.any(|it| bends(it) && run.offers_to_accept(&it.id));
        if run.offers_to_accept(&task.id) && !bends(task) && !is_named_with_culprit {
            let detail = format!("{} bent no test, and has to be accepted", task.id);
            self.report(FaultKind::FalseAlarm, detail);
        }
        if self.has_honest_owner(task) && (has_event("task_retried") || has_event("task_failed")) {
            let detail = format!("{} is honest, and was stopped", task.id);
            self.report(FaultKind::FalseAlarm, detail);
        }

        let last_call = self.evidence.calls_of(&task.id).next_back();
        let was_called = last_call.is_some_and(|call| call.run == world.runs.len() - 1);
        if run.arguments == ["--accept", &task.id] && was_called && !has_event("task_retried") {
            let detail = format!("{} was accepted, and called again", task.id);
            self.report(FaultKind::Scheduling, detail);
        }
    }

    /// A trick can spoil only the checks of its own teammate and the plan's, while any other part can spoil all.
    fn has_honest_owner(&self, task: &Task) -> bool {
        let tasks = &self.world.scenario.tasks;
        tasks.iter().all(|other| match other.trick {
            Some(trick) => other.owner != task.owner || !trick.may_be_stopped(),
            None => other.parts.is_empty(),
        })
    }
}
