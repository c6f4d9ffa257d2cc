//! Holds the tasks of a runtime back while it is at a limit. It reads no clock: each call is told the time.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::base::ids::TaskId;

const FIRST_WAIT: Duration = Duration::from_secs(5);
const LONGEST_WAIT: Duration = Duration::from_secs(320);
/// A run gives up on a rate limit that has lasted this long.
pub const PATIENCE: Duration = Duration::from_mins(10);

#[derive(Default)]
pub struct Limits {
    pauses: BTreeMap<&'static str, Pause>,
    /// The runtimes on which nothing more starts in this run, each with what to tell the user.
    pub halts: BTreeMap<&'static str, String>,
}

struct Pause {
    since: Instant,
    until: Instant,
    /// The length of the last wait.
    wait: Duration,
    /// The one task that finds out whether the limit has lifted.
    probe: Option<TaskId>,
}

impl Limits {
    /// Whether a task may start. After a pause, the first that is let through has to report before another is.
    pub fn admit(&mut self, runtime: &str, task: TaskId, now: Instant) -> bool {
        if self.halts.contains_key(runtime) {
            return false;
        }

        match self.pauses.get_mut(runtime) {
            None => true,
            Some(pause) if now < pause.until || pause.probe.is_some() => false,
            Some(pause) => {
                pause.probe = Some(task);
                true
            }
        }
    }

    /// A task's program has met a limit, and is trying again by itself.
    pub fn throttle(&mut self, runtime: &'static str, task: TaskId, now: Instant) {
        self.pauses.entry(runtime).or_insert(Pause {
            since: now,
            until: now,
            wait: Duration::ZERO,
            probe: Some(task),
        });
    }

    /// A task was turned away. Returns how long the runtime now waits: `asked`, or else twice as long as last time.
    /// `None` if the task began before a wait that is under way, or the runtime is halted.
    pub fn pause(
        &mut self,
        runtime: &'static str,
        task: TaskId,
        asked: Option<Duration>,
        now: Instant,
    ) -> Option<Duration> {
        if self.halts.contains_key(runtime) {
            return None;
        }
        self.throttle(runtime, task, now);
        let pause = self.pauses.get_mut(runtime)?;

        let doubled = (pause.wait * 2).clamp(FIRST_WAIT, LONGEST_WAIT);
        let wait = asked.map_or(doubled, |asked| asked.max(doubled));
        let outlasts_wait = asked.is_some() && now + wait > pause.until + FIRST_WAIT;
        if pause.probe != Some(task) && !outlasts_wait {
            return None;
        }

        pause.wait = doubled;
        pause.until = now + wait;
        pause.probe = None;
        Some(wait)
    }

    /// How long a runtime has been at its limit.
    pub fn duration(&self, runtime: &str, now: Instant) -> Duration {
        self.pauses
            .get(runtime)
            .map_or(Duration::ZERO, |pause| now - pause.since)
    }

    /// A task has got through. Returns whether that ends a pause.
    pub fn lift(&mut self, runtime: &str, task: TaskId) -> bool {
        let is_probe = self
            .pauses
            .get(runtime)
            .is_some_and(|pause| pause.probe == Some(task));
        is_probe && self.pauses.remove(runtime).is_some()
    }

    pub fn halt(&mut self, runtime: &'static str, message: String) {
        self.pauses.remove(runtime);
        self.halts.entry(runtime).or_insert(message);
    }

    /// When the first of the waits that are under way ends.
    pub fn next_end(&self, now: Instant) -> Option<Instant> {
        let ends = self.pauses.values().map(|pause| pause.until);
        ends.filter(|&until| until > now).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_double_and_one_task_tries_first() {
        let [first, second] = [0, 1].map(TaskId::from);
        let mut limits = Limits::default();
        let mut now = Instant::now();

        let mut waits = Vec::new();
        while limits.duration("slow", now) < PATIENCE {
            let wait = limits.pause("slow", first, None, now).unwrap();
            assert_eq!(limits.pause("slow", second, None, now), None);
            assert!(!limits.admit("slow", first, now));
            assert!(limits.admit("other", second, now));

            now += wait;
            waits.push(wait.as_secs());
            assert!(limits.admit("slow", first, now));
            assert!(!limits.admit("slow", second, now));
        }
        assert_eq!(waits, [5, 10, 20, 40, 80, 160, 320]);

        assert!(!limits.lift("slow", second));
        assert!(limits.lift("slow", first));
        assert!(limits.admit("slow", second, now));
    }
}
