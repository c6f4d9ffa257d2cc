//! Holds the tasks of a runtime back while its model cannot be used.

use std::time::Duration;

use crate::base::ids::TaskId;
use crate::base::text::duration;
use crate::run::model::{Interruption, Limit, Pause, RunState, Timestamp};

const FIRST_WAIT: Duration = Duration::from_secs(5);
const LONGEST_WAIT: Duration = Duration::from_secs(320);
/// A run gives up on a server that has turned it away for this long.
const PATIENCE: Duration = Duration::from_mins(10);
/// A program that names a later end to its quota is not believed.
const LONGEST_QUOTA: Duration = Duration::from_hours(32 * 24);

/// Whether a task may start. After a pause, the first that is let through has to get an answer before another is.
pub fn admits(state: &RunState, task: TaskId, now: Timestamp) -> bool {
    match state.limit(task) {
        None => true,
        Some(Limit::Paused(pause)) => pause.until <= now && pause.probe.is_none(),
        Some(Limit::Halted(_)) => false,
    }
}

pub fn ends_of_pauses(state: &RunState) -> impl Iterator<Item = Timestamp> {
    state.run.limits.values().filter_map(|limit| match limit {
        Limit::Paused(pause) => Some(pause.until),
        Limit::Halted(_) => None,
    })
}

/// The new limit on a task's runtime, if an interruption of that task changes it.
pub fn after(
    state: &RunState,
    task: TaskId,
    cause: &Interruption,
    now: Timestamp,
) -> Option<Limit> {
    let present = match state.limit(task) {
        Some(Limit::Halted(_)) => return None,
        Some(Limit::Paused(pause)) => pause.clone(),
        None => Pause::found_by(task, now),
    };
    let sleeps = state.outline.sleeps_through_limits;

    match cause {
        Interruption::Unavailable(message) => {
            let lasted = now.since(present.since);
            if lasted < PATIENCE || sleeps {
                return extend(&present, task, message, None, now);
            }
            Some(Limit::Halted(format!(
                "{message}\nThat has lasted {}. Run again in an hour or so, or pass `--wait` to sleep until it is over.",
                duration(lasted)
            )))
        }
        Interruption::Quota { message, resets_at } => {
            let renewal = resets_at.filter(|&time| time > now && time.since(now) <= LONGEST_QUOTA);
            if sleeps {
                return extend(&present, task, message, renewal, now);
            }
            Some(Limit::Halted(format!(
                "{message}\nRun again {}, or pass `--wait` to sleep until then.",
                describe_renewal(renewal, now)
            )))
        }
        Interruption::Login(message) => Some(Limit::Halted(format!(
            "{message}\nRun again once that is put right."
        ))),
        Interruption::ShareSpent | Interruption::SessionLost | Interruption::WorktreeLost => None,
    }
}

/// Pauses for twice as long as last time, or until the time that the server named.
fn extend(
    present: &Pause,
    task: TaskId,
    reason: &str,
    named: Option<Timestamp>,
    now: Timestamp,
) -> Option<Limit> {
    let wait = (present.wait * 2).clamp(FIRST_WAIT, LONGEST_WAIT);
    let until = named.unwrap_or(now).max(now + wait);

    // A task that began before the pause brings no news, unless it names a later end.
    let names_later_end = named.is_some() && until > present.until + FIRST_WAIT;
    (present.probe == Some(task) || names_later_end).then(|| {
        Limit::Paused(Pause {
            reason: reason.to_owned(),
            since: present.since,
            until,
            wait,
            probe: None,
        })
    })
}

fn describe_renewal(renewal: Option<Timestamp>, now: Timestamp) -> String {
    match renewal {
        Some(time) => format!(
            "in {}, at {}",
            duration(time.since(now)),
            humantime::format_rfc3339_seconds(time.into())
        ),
        None => "when the quota is renewed".to_owned(),
    }
}
