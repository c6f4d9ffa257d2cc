//! Events as plain lines of progress.

use crate::base::escape::printable_lines;
use crate::base::text::{backticked, backticked_list, duration, one_line};
use crate::run::model::Timestamp;
use crate::run::model::event::{EventKind, RunEvent};

/// The line of an event, after the time since the start. Further lines are indented. `None` for a mere detail.
pub fn line(event: &RunEvent, started: Timestamp) -> Option<String> {
    let mut text = wording(event)?;
    if let Some(task) = &event.task {
        text = format!("{} {text}", backticked(one_line(task)));
    }
    if let EventKind::Warning { .. } = event.kind {
        text = format!("warning: {text}");
    }

    let text = printable_lines(&text.replace("\r\n", "\n")).replace('\n', "\n          ");
    let seconds = event.time.since(started).as_secs();
    Some(format!(
        "[{:02}:{:02}] {text}\n",
        seconds / 60,
        seconds % 60
    ))
}

/// What follows the task's id, if the event has one.
pub(super) fn wording(event: &RunEvent) -> Option<String> {
    if event.kind.is_detail() {
        return None;
    }

    let text = match &event.kind {
        EventKind::RunStarted { skipped, .. } => {
            format!(
                "skipping {}, done in an earlier run; `--restart` forgets that",
                ids(skipped)
            )
        }
        EventKind::Note { message } | EventKind::Warning { message } => message.clone(),
        EventKind::StillRunning { tasks } => format!("still running {}", ids(tasks)),

        EventKind::TaskStarted {
            owner,
            model,
            attempt,
            subject,
            ..
        } => {
            let again = if *attempt > 1 {
                format!(", try {attempt}")
            } else {
                String::new()
            };
            format!("started ({owner}, {model}{again}): {}", one_line(subject))
        }
        EventKind::Denied { call, .. } => format!("was denied {call}"),
        EventKind::StraysSetAside(strays) => format!(
            "changed {} outside its paths; that is set aside in `{}`",
            backticked_list(&strays.paths, "and"),
            strays.kept_in
        ),
        EventKind::TaskRetried { reason } => format!("will be tried again: {reason}"),
        EventKind::TaskInterrupted { reason } => {
            format!("is interrupted, and spends no retry: {reason}")
        }
        EventKind::SentBack { tasks, reason } => format!("sends back {}: {reason}", ids(tasks)),
        EventKind::TaskReopened { reason } => format!("will be done again: {reason}"),
        EventKind::TaskDone {
            commit: Some(_), ..
        } => "is done and on the branch".to_owned(),
        EventKind::TaskDone { commit: None, .. } => "is done".to_owned(),
        EventKind::TaskFailed { reason } => format!("failed: {reason}"),
        EventKind::TaskAsked { question } => {
            format!("asks: {question}\n`teamplan tell` answers it, from any terminal")
        }
        EventKind::TaskStopped => "was stopped".to_owned(),

        EventKind::Paused {
            runtime,
            reason,
            until,
        } => {
            let wait = duration(until.since(event.time));
            format!("nothing starts on `{runtime}` for {wait}: {reason}")
        }
        EventKind::CheckStarted { command } => {
            format!("checking the result with {}", backticked(one_line(command)))
        }

        _ => return None,
    };
    Some(text)
}

fn ids(tasks: &[String]) -> String {
    backticked_list(tasks.iter().map(|id| one_line(id)), "and")
}
