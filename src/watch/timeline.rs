//! When each try really ran, from the events of all runs since the last restart.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::run::model::event::{EventKind, RunEvent};
use crate::show::Try;

/// The tries of all tasks, in the order of their start.
pub fn tries(events: impl Iterator<Item = RunEvent>) -> Vec<Try> {
    // This clock runs only while a run does, so that a night between two runs takes no room.
    let mut elapsed = Duration::ZERO;
    let mut last_event = None;
    let mut tries: Vec<Try> = Vec::new();
    let mut running: BTreeMap<String, usize> = BTreeMap::new();

    for event in events {
        if let Some(last_event) = last_event.replace(event.time)
            && !matches!(event.kind, EventKind::RunStarted { .. })
        {
            elapsed += event.time.since(last_event);
        }
        for &position in running.values() {
            tries[position].end = elapsed;
        }

        match (event.task, &event.kind) {
            (_, EventKind::RunStarted { .. } | EventKind::RunEnded { .. }) => running.clear(),
            (Some(task), EventKind::TaskStarted { owner, .. }) => {
                running.insert(task.clone(), tries.len());
                tries.push(Try {
                    task,
                    owner: owner.clone(),
                    start: elapsed,
                    end: elapsed,
                    ending: "unfinished",
                });
            }
            (Some(task), kind) => {
                if let Some(ending) = ending(kind)
                    && let Some(position) = running.remove(&task)
                {
                    tries[position].ending = ending;
                }
            }
            (None, _) => {}
        }
    }
    tries
}

/// How a try ended, if this event ends one.
fn ending(event: &EventKind) -> Option<&'static str> {
    match event {
        EventKind::TaskDone { .. } => Some("done"),
        EventKind::TaskFailed { .. } | EventKind::TaskRetried { .. } => Some("failed"),
        EventKind::SentBack { .. } => Some("sent work back"),
        EventKind::TaskInterrupted { .. }
        | EventKind::TaskAsked { .. }
        | EventKind::TaskStopped => Some("interrupted"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_time_between_two_runs_is_left_out() {
        let run =
            json!({"event": "run_started", "team": "t", "workspace": "private", "skipped": []});
        let start = json!({
            "event": "task_started", "task": "a", "owner": "api", "subject": "Do", "runtime": "claude",
            "model": "sonnet", "attempt": 1, "logs": "logs",
        });
        let said = json!({"event": "said", "task": "a", "text": "Working"});
        let done = json!({"event": "task_done", "task": "a", "files": 1});

        let mut events = Vec::new();
        for (second, event) in [
            (0, &run),
            (1, &start),
            (5, &said),
            (900, &run),
            (902, &start),
            (910, &done),
        ] {
            let mut event = event.clone();
            event["time"] = json!(second * 1000);
            events.push(serde_json::from_value(event).unwrap());
        }

        let tries = tries(events.into_iter());
        let tries = tries
            .iter()
            .map(|it| (it.start.as_secs(), it.end.as_secs(), it.ending));
        assert_eq!(
            tries.collect::<Vec<_>>(),
            [(1, 5, "unfinished"), (7, 15, "done")]
        );
    }
}
