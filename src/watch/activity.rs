//! What each running task is doing, as its events tell. The state has no such detail.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::base::text::one_line;
use crate::run::model::event::{EventKind, RunEvent, Step};
use crate::run::model::{Spending, Timestamp};

/// An agent that has shown no sign for this long is marked as quiet.
const QUIET: Duration = Duration::from_mins(1);

/// The events so far, folded. Its text may be an agent's, and is not escaped.
#[derive(Default)]
pub struct Activities(BTreeMap<String, Activity>);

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
            (Some(task), kind) => {
                let activity = self.0.entry(task.clone());
                let activity = activity.or_insert_with(|| Activity::new(event.time));
                activity.apply(kind, event.time);
            }
            (None, _) => {}
        }
    }

    pub fn of(&self, task: &str) -> Option<&Activity> {
        self.0.get(task)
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
