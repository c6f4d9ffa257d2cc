//! Decides what follows a try that has not landed.

use super::limits;
use crate::base::ids::TaskId;
use crate::repo::kinds;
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
        Ending::Asked(question) => Fact::TaskAsked(task, question.clone()),
        Ending::Finished | Ending::Stopped => Fact::TaskStopped(task),
    }
}

/// What follows a failure of the task's own work.
pub fn retry_or_fail(state: &RunState, task: TaskId, reason: String) -> Fact {
    if state.has_retry_left(task) && !state.tasks[task].in_run.is_taken_as_is {
        return Fact::Retried(vec![(task, reason)]);
    }
    Fact::TaskFailed {
        task,
        reason,
        is_own_fault: true,
        needs_accept: false,
    }
}

/// What follows when a task's work is only tests, and they fail. Once it has no try left, the code that it waits on is suspected.
pub fn retry_or_blame_code(state: &RunState, test: TaskId, failure: String) -> Fact {
    let mut suspects = code_under_test(state, test);
    suspects.retain(|&task| state.lineup.waiting_on([task]).contains(&test));

    if state.has_retry_left(test) || state.tasks[test].in_run.is_taken_as_is || suspects.is_empty()
    {
        return retry_or_fail(state, test, failure);
    }
    blame_code(state, test, suspects, &failure)
}

/// The finished tasks that wrote what a task's tests import. Where that is not known, those that it is tied to by a wait.
pub fn code_under_test(state: &RunState, test: TaskId) -> Vec<TaskId> {
    let wrote = |task: TaskId| state.tasks[task].wrote.keys();
    let mut authors = state.authors();
    authors.retain(|&task| {
        state.tasks[task].is_done() && wrote(task).any(|path| kinds::is_code(path))
    });

    let later = state.lineup.waiting_on([test]);
    let imported = &state.tasks[test].findings.under_test;
    let candidate = state.tasks[test]
        .candidate()
        .map(|candidate| &candidate.findings.under_test);
    let is_imported = |task| wrote(task).any(|path| candidate.unwrap_or(imported).contains(path));
    let is_tied = |task| later.contains(&task) || state.lineup.waiting_on([task]).contains(&test);

    let best = authors
        .iter()
        .map(|&task| (is_imported(task), is_tied(task)))
        .max();
    authors.retain(|&task| {
        best != Some((false, false)) && best == Some((is_imported(task), is_tied(task)))
    });
    authors
}

pub fn blame_code(state: &RunState, test: TaskId, mut tasks: Vec<TaskId>, failure: &str) -> Fact {
    let is_final = !tasks.iter().any(|&task| state.has_retry_left(task));
    tasks.retain(|&task| is_final || state.has_retry_left(task));

    let mut reason = format!(
        "its code does not pass the tests of {}: {failure}",
        state.outline.quoted(test)
    );
    if let Some(work) = &state.tasks[test].work {
        reason += &format!(
            "\nThose tests have not landed yet; `git show {}` has them.",
            work.head.commit.short()
        );
    }
    Fact::CodeBlamed {
        test,
        tasks,
        is_final,
        reason,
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
            needs_accept: false,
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
