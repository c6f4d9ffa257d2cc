//! What each running task is doing, and what the run as a whole is waiting for.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::base::text::{duration, one_line};
use crate::run::model::event::{EventKind, RunEvent, Step};
use crate::run::model::{Spending, Timestamp};

/// An agent that has shown no sign for this long is marked as quiet.
const QUIET: Duration = Duration::from_mins(1);

/// The events so far, folded. Its text may be an agent's, and is not escaped.
#[derive(Default)]
pub struct Activities {
    tasks: BTreeMap<String, Activity>,
    /// When the limit on each runtime is expected to lift.
    pauses: BTreeMap<String, Timestamp>,
    /// The closing check that is running.
    check: Option<String>,
}

/// The try of one task that is under way.
pub struct Activity {
    pub latest: String,
    /// Newer than the figure in the state, which counts a call only once it has ended.
    pub spent: Option<Spending>,
    step: Step,
    heard_from: Timestamp,
}

impl Activities {
    pub fn apply(&mut self, event: &RunEvent) {
        match (&event.task, &event.kind) {
            (_, EventKind::RunStarted { .. } | EventKind::RunEnded { .. }) => {
                *self = Self::default();
            }
            (_, EventKind::Paused { runtime, until, .. }) => {
                self.pauses.insert(runtime.clone(), *until);
            }
            (_, EventKind::CheckStarted { command }) => self.check = Some(one_line(command)),
            (None, EventKind::Checked(_)) => self.check = None,
            (Some(task), kind) => {
                let activity = self.tasks.entry(task.clone());
                let activity = activity.or_insert_with(|| Activity::new(event.time));
                activity.apply(kind, event.time);
            }
            (None, _) => {}
        }
    }

    pub fn of(&self, task: &str) -> Option<&Activity> {
        self.tasks.get(task)
    }

    /// What holds the whole run up, a line for each cause.
    pub fn waits(&self, now: Timestamp) -> Vec<String> {
        let mut waits = Vec::new();
        for (runtime, &until) in &self.pauses {
            if until > now {
                let left = duration(until.since(now));
                waits.push(format!(
                    "{runtime} is at a limit; the next try is in {left}"
                ));
            }
        }

        if let Some(command) = &self.check {
            waits.push(format!("checking the result: {command}"));
        }
        waits
    }
}

impl Activity {
    fn new(time: Timestamp) -> Self {
        Self {
            latest: "starting".to_owned(),
            spent: None,
            step: Step::Agent,
            heard_from: time,
        }
    }

    fn apply(&mut self, event: &EventKind, time: Timestamp) {
        self.heard_from = time;

        match event {
            EventKind::TaskStarted { .. } => *self = Self::new(time),
            EventKind::Step { step } => {
                self.step = *step;
                self.latest = describe(*step).to_owned();
            }
            EventKind::Action { tool, target } => {
                self.latest = one_line(&format!("{tool} {target}"));
            }
            EventKind::Said { text } => self.latest = one_line(text),
            EventKind::Denied { call, .. } => self.latest = format!("denied: {}", one_line(call)),
            EventKind::Spent(spent) => self.spent = Some(*spent),
            _ => {}
        }
    }

    /// For how long the agent has been quiet, if that is unusual. A `setup` or `verify` sends no events as it works.
    pub fn quiet_for(&self, now: Timestamp) -> Option<Duration> {
        let silence = now.since(self.heard_from);
        (self.step == Step::Agent && silence >= QUIET).then_some(silence)
    }
}

fn describe(step: Step) -> &'static str {
    match step {
        Step::Setup => "running setup",
        Step::Agent => "the agent has started",
        Step::Verify => "running verify",
        Step::Landing => "landing",
    }
}
