//! Acts on a try that was cut short through no fault of the task's. That spends no retry.

use std::time::{Duration, Instant, SystemTime};

use super::Dispatcher;
use super::limits::PATIENCE;
use super::scheduler::Phase;
use crate::base::ids::TaskId;
use crate::base::text::duration;
use crate::run::attempt::Interruption;
use crate::run::context::runtime_name;
use crate::run::event::EventKind;

/// A program that names a later end to its quota is not believed.
const LONGEST_QUOTA: Duration = Duration::from_hours(32 * 24);

impl Dispatcher<'_> {
    pub(super) fn interrupt(&mut self, task: TaskId, interruption: Interruption) {
        self.scheduler.phases[task] = Phase::Waiting;
        self.interrupted.push(task);

        let reason = match &interruption {
            Interruption::RateLimit(_) => "it met a rate limit",
            Interruption::Quota { .. } => "the quota is spent",
            Interruption::Login(_) => "its program cannot use the account",
            Interruption::Budget => "it has spent its share of `max_cost`",
            Interruption::SessionLost => "its session is gone, so it gets a new one",
        };
        let reason = reason.to_owned();
        self.reporter
            .report(Some(task), EventKind::TaskInterrupted { reason });

        let runtime = runtime_name(self.run.plan(), task);
        match interruption {
            Interruption::RateLimit(message) => self.meet_rate_limit(task, message),
            Interruption::Quota { message, resets_at } => self.meet_quota(task, message, resets_at),
            Interruption::Login(message) => self.limits.halt(
                runtime,
                format!("{message}\nRun again once that is put right."),
            ),
            Interruption::Budget => {}
            Interruption::SessionLost => self.record_mut(task).session = None,
        }
    }

    fn meet_rate_limit(&mut self, task: TaskId, message: String) {
        let runtime = runtime_name(self.run.plan(), task);
        let lasted = self.limits.duration(runtime, Instant::now());
        if lasted < PATIENCE || self.request.wait {
            return self.pause(task, message, None);
        }

        let advice = format!(
            "The limit has lasted {}. Run again in an hour or so, or pass `--wait` to sleep until it lifts.",
            duration(lasted)
        );
        self.limits.halt(runtime, format!("{message}\n{advice}"));
    }

    fn meet_quota(&mut self, task: TaskId, message: String, resets_at: Option<SystemTime>) {
        let left = resets_at.and_then(|time| time.duration_since(SystemTime::now()).ok());
        let left = left.filter(|&left| left <= LONGEST_QUOTA);
        if self.request.wait {
            return self.pause(task, message, left);
        }

        let when = match resets_at.zip(left) {
            Some((time, left)) => format!(
                "in {}, at {}",
                duration(left),
                humantime::format_rfc3339_seconds(time)
            ),
            None => "when the quota is renewed".to_owned(),
        };
        let advice = format!("Run again {when}, or pass `--wait` to sleep until then.");
        self.limits.halt(
            runtime_name(self.run.plan(), task),
            format!("{message}\n{advice}"),
        );
    }

    fn pause(&mut self, task: TaskId, reason: String, asked: Option<Duration>) {
        let runtime = runtime_name(self.run.plan(), task);
        if let Some(wait) = self.limits.pause(runtime, task, asked, Instant::now()) {
            let paused = EventKind::Paused {
                runtime: runtime.to_owned(),
                reason,
                until: (SystemTime::now() + wait).into(),
            };
            self.reporter.report(None, paused);
        }
    }
}
