//! The events that tell users and their programs of each fact.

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
        let logs = context
            .repository
            .state
            .call_logs(&state.outline.tasks[task].id, state.last_log(task));
        format!(
            "{reason}\nits logs are in `{}`",
            context.repository.shown(&logs)
        )
    };

    match fact {
        Fact::Ordered(_, order) => Vec::from_iter(of_order(context, state, order)),
        Fact::Answered(job, answer) => {
            let job = &state.run.jobs[job];
            let mut events = Vec::from_iter(of_answer(state, job, answer));
            if let (
                Order::Check { .. },
                [
                    (
                        _,
                        EventKind::Checked(CheckResult {
                            command,
                            failure: Some(_),
                        }),
                    ),
                ],
            ) = (&job.order, &events[..])
            {
                let message = format!("{} failed; looking for what broke it", backticked(command));
                events.push((None, EventKind::Note { message }));
            }
            events
        }
        Fact::Retried(tasks) => {
            let retry = |(task, reason): &(TaskId, String)| {
                let is_after_try = !state.tasks[*task].is_done();
                let reason = if is_after_try {
                    with_logs(*task, reason)
                } else {
                    reason.clone()
                };
                (Some(*task), EventKind::TaskRetried { reason })
            };
            tasks.iter().map(retry).collect()
        }
        Fact::CodeBlamed {
            tasks,
            is_final,
            reason,
            ..
        } => {
            let blame = |task: &TaskId| {
                let reason = reason.clone();
                let kind = if *is_final {
                    EventKind::TaskFailed { reason }
                } else {
                    EventKind::TaskRetried { reason }
                };
                (Some(*task), kind)
            };
            tasks.iter().map(blame).collect()
        }
        Fact::SentBack {
            evaluation,
            tasks,
            objections,
        } => {
            let tasks = state.outline.ids(tasks.iter().copied());
            let reason = objections.join("\n");
            vec![(Some(*evaluation), EventKind::SentBack { tasks, reason })]
        }
        Fact::Reopened { task, reason } => vec![(
            Some(*task),
            EventKind::TaskReopened {
                reason: reason.clone(),
            },
        )],
        Fact::Interrupted {
            task,
            reason,
            limit,
        } => {
            let mut events = vec![(
                Some(*task),
                EventKind::TaskInterrupted {
                    reason: reason.clone(),
                },
            )];
            if let Some(Limit::Paused(pause)) = limit {
                let paused = EventKind::Paused {
                    runtime: state.outline.tasks[*task].runtime.clone(),
                    reason: pause.reason.clone(),
                    until: pause.until,
                };
                events.push((None, paused));
            }
            events
        }
        Fact::TaskFailed { task, reason, .. } => {
            vec![(
                Some(*task),
                EventKind::TaskFailed {
                    reason: with_logs(*task, reason),
                },
            )]
        }
        Fact::TaskAsked(task, question) => vec![(
            Some(*task),
            EventKind::TaskAsked {
                question: question.clone(),
            },
        )],
        Fact::Told(task, _) => vec![(
            Some(*task),
            EventKind::Note {
                message: "has a note from you".to_owned(),
            },
        )],
        Fact::DoneByUser(task) => vec![(
            Some(*task),
            EventKind::TaskDone {
                commit: None,
                files: 0,
            },
        )],
        Fact::TaskStopped(task) => vec![(Some(*task), EventKind::TaskStopped)],
        Fact::RunEnded { is_success } => vec![(
            None,
            EventKind::RunEnded {
                is_success: *is_success,
            },
        )],
        _ => Vec::new(),
    }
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
                logs: context
                    .repository
                    .state
                    .call_logs(&planned.id, state.last_log(*id) + 1),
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

fn of_answer(state: &RunState, job: &Job, answer: &Answer) -> Option<Announcement> {
    let checked = |check: CheckId, failure: &Option<String>| {
        EventKind::Checked(CheckResult {
            command: state.outline.command(check).to_owned(),
            failure: failure.clone(),
        })
    };
    let task = job.order.task();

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
    Some((task, kind))
}
