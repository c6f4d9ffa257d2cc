//! Decides what follows a try that has not landed.

use super::limits;
use crate::base::ids::TaskId;
use crate::run::model::{Ending, Fact, Interruption, RunState, Stage, Timestamp};

pub fn follow_up(state: &RunState, task: TaskId, ending: &Ending, now: Timestamp) -> Fact {
    match ending {
        Ending::Failed(reason) => retry_or_fail(state, task, reason.clone()),
        Ending::Rejected(objections) => send_back(state, task, objections),
        Ending::Interrupted(cause) => Fact::Interrupted {
            task,
            reason: describe(cause).to_owned(),
            limit: limits::after(state, task, cause, now),
        },
        Ending::Finished | Ending::Stopped => Fact::TaskStopped(task),
    }
}

/// For a failure of the task's own work.
pub fn retry_or_fail(state: &RunState, task: TaskId, reason: String) -> Fact {
    if state.has_retry_left(task) {
        return Fact::Retried(vec![(task, reason)]);
    }
    Fact::TaskFailed {
        task,
        reason,
        is_own_fault: true,
    }
}

fn send_back(state: &RunState, evaluation: TaskId, objections: &[String]) -> Fact {
    let mut tasks = state.outline.tasks[evaluation].needs.blockers.clone();
    tasks.retain(|&task| {
        let can_mend = match state.tasks[task].stage {
            Stage::Done => state.has_retry_left(task),
            // Another evaluator has sent the task back, and it answers both in one try.
            Stage::Waiting => true,
            _ => false,
        };
        can_mend && !state.outline.tasks[task].is_evaluation
    });

    if tasks.is_empty() {
        return Fact::TaskFailed {
            task: evaluation,
            reason: format!(
                "the work did not pass, and has no `retries` left\n{}",
                objections.join("\n")
            ),
            is_own_fault: false,
        };
    }
    Fact::SentBack {
        evaluation,
        tasks,
        objections: objections.to_vec(),
    }
}

fn describe(cause: &Interruption) -> &'static str {
    match cause {
        Interruption::Unavailable(_) => "its model cannot be had for now",
        Interruption::Quota { .. } => "the quota is spent",
        Interruption::Login(_) => "its program cannot use the account",
        Interruption::ShareSpent => "it has spent its share of `max_cost`",
        Interruption::WorktreeLost => "its worktree was deleted before its work was judged",
        Interruption::SessionLost => "its session is gone, so it gets a new one",
    }
}
