//! The events that tell users and their programs of each fact.

use std::path::PathBuf;

use super::jobs::Context;
use super::model::event::EventKind;
use super::model::{Answer, CheckId, CheckResult, Fact, Job, Limit, Order, RunState, TaskState};
use crate::base::ids::TaskId;
use crate::base::text::backticked;

/// An event, and the task that it is about.
type Announcement = (Option<TaskId>, EventKind);

pub fn start_of(state: &RunState) -> EventKind {
    let outline = &state.outline;
    EventKind::RunStarted {
        team: outline.team.clone(),
        workspace: outline.workspace,
        branch: Some(outline.branch.clone()),
        skipped: outline.ids(state.tasks_where(TaskState::is_done)),
    }
}

/// `state` is as it was before the fact.
pub fn events_of(context: &Context<'_>, state: &RunState, fact: &Fact) -> Vec<Announcement> {
    let with_logs = |task: TaskId, reason: &str| {
        let logs = logs_of(context, state, task, state.last_log(task));
        format!(
            "{reason}\nits logs are in `{}`",
            context.repository.shown(&logs)
        )
    };

    let mut events = Vec::new();
    let mut tell = |task: Option<TaskId>, kind: EventKind| events.push((task, kind));
    match fact.clone() {
        Fact::Ordered(_, order) => return Vec::from_iter(of_order(context, state, &order)),
        Fact::Answered(job, answer) => {
            let job = &state.run.jobs[&job];
            if let Some(kind) = of_answer(state, job, &answer) {
                tell(job.order.task(), kind.clone());
                if let (Order::Check { .. }, EventKind::Checked(result)) = (&job.order, kind)
                    && result.failure.is_some()
                {
                    let command = backticked(result.command);
                    let message = format!("{command} failed; looking for what broke it");
                    tell(None, EventKind::Note { message });
                }
            }
        }
        Fact::Retried(tasks) => {
            for (task, mut reason) in tasks {
                if !state.tasks[task].is_done() {
                    reason = with_logs(task, &reason);
                }
                tell(Some(task), EventKind::TaskRetried { reason });
            }
        }
        Fact::CodeBlamed {
            tasks,
            is_final,
            reason,
            ..
        } => {
            let kind = if is_final {
                EventKind::TaskFailed { reason }
            } else {
                EventKind::TaskRetried { reason }
            };
            for task in tasks {
                tell(Some(task), kind.clone());
            }
        }
        Fact::SentBack {
            evaluation,
            tasks,
            objections,
        } => {
            let (tasks, reason) = (state.outline.ids(tasks), objections.join("\n"));
            tell(Some(evaluation), EventKind::SentBack { tasks, reason });
        }
        Fact::Reopened { task, reason } => tell(Some(task), EventKind::TaskReopened { reason }),
        Fact::Interrupted {
            task,
            reason,
            limit,
        } => {
            tell(Some(task), EventKind::TaskInterrupted { reason });
            if let Some(Limit::Paused(pause)) = limit {
                let paused = EventKind::Paused {
                    runtime: state.outline.tasks[task].runtime.clone(),
                    reason: pause.reason,
                    until: pause.until,
                };
                tell(None, paused);
            }
        }
        Fact::TaskFailed { task, reason, .. } => {
            let reason = with_logs(task, &reason);
            tell(Some(task), EventKind::TaskFailed { reason });
        }
        Fact::TaskAsked(task, question) => tell(Some(task), EventKind::TaskAsked { question }),
        Fact::Told(task, _) => {
            let message = "has a note from you".to_owned();
            tell(Some(task), EventKind::Note { message });
        }
        Fact::DoneByUser(task) => {
            let done = EventKind::TaskDone {
                commit: None,
                files: 0,
            };
            tell(Some(task), done);
        }
        Fact::TaskStopped(task) => tell(Some(task), EventKind::TaskStopped),
        Fact::RunEnded { is_success } => tell(None, EventKind::RunEnded { is_success }),
        _ => {}
    }
    events
}

fn logs_of(context: &Context<'_>, state: &RunState, task: TaskId, call: usize) -> PathBuf {
    let id = &state.outline.tasks[task].id;
    context.repository.state.call_logs(id, call)
}

fn of_order(context: &Context<'_>, state: &RunState, order: &Order) -> Option<Announcement> {
    match order {
        Order::Call { task: id } => {
            let (planned, task) = (&state.outline.tasks[*id], &state.tasks[*id]);
            let started = EventKind::TaskStarted {
                owner: planned.owner.clone(),
                subject: context.team().tasks[*id].subject.value.clone(),
                runtime: planned.runtime.clone(),
                model: planned.model.clone(),
                attempt: task.tries + usize::from(!task.in_run.is_interrupted),
                logs: logs_of(context, state, *id, state.last_log(*id) + 1),
            };
            Some((Some(*id), started))
        }
        Order::Check { probe, .. } => {
            let command = state.outline.command(probe.check).to_owned();
            (!state.run.closing.results.contains_key(&probe.check))
                .then_some((None, EventKind::CheckStarted { command }))
        }
        _ => None,
    }
}

fn of_answer(state: &RunState, job: &Job, answer: &Answer) -> Option<EventKind> {
    let checked = |check: CheckId, failure: &Option<String>| {
        EventKind::Checked(CheckResult {
            command: state.outline.command(check).to_owned(),
            failure: failure.clone(),
        })
    };

    let kind = match (&job.order, answer) {
        (Order::Call { task }, Answer::Called { spent, .. }) => {
            EventKind::Spent(state.tasks[*task].spent + *spent)
        }
        (
            Order::Judge { task },
            Answer::Judged {
                strays: Some(strays),
                ..
            },
        ) if !state.tasks[*task].strays.contains(strays) => {
            EventKind::StraysSetAside(strays.clone())
        }
        // A failure beside another check is no result yet.
        (Order::Verify { task, .. }, Answer::Examined(found))
            if state.outline.tasks[*task].verify.is_some() =>
        {
            let failure = found.outcome.failure().map(str::to_owned);
            (failure.is_none() || !job.had_company)
                .then(|| checked(CheckId::Task(*task), &failure))?
        }
        (Order::Check { probe, .. }, Answer::Checked { failure, .. })
            if !state.run.closing.results.contains_key(&probe.check) =>
        {
            (failure.is_none() || !job.had_company).then(|| checked(probe.check, failure))?
        }
        (Order::Prove { .. }, _) => return None,
        (
            _,
            Answer::Landed {
                commit, changes, ..
            },
        ) => EventKind::TaskDone {
            commit: commit.as_ref().map(|new| new.commit.to_string()),
            files: changes.len(),
        },
        (_, Answer::BrokeDown(reason)) => EventKind::Note {
            message: format!("met a failure that is not the work's, and spends no retry: {reason}"),
        },
        _ => return None,
    };
    Some(kind)
}
