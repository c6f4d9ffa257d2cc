//! How long the team takes, against one agent.

use std::time::Duration;

use serde::Serialize;

use super::as_seconds;
use super::tasks::ScheduledTask;
use crate::team::Team;
use crate::team::schedule::{duration, remaining_paths};

pub const WORKING_DAY: Duration = Duration::from_hours(8);

#[derive(Serialize)]
pub struct Totals {
    #[serde(rename = "team_seconds", serialize_with = "as_seconds")]
    pub team: Duration,
    #[serde(rename = "one_agent_seconds", serialize_with = "as_seconds")]
    pub one_agent: Duration,
    /// What no number of teammates could beat.
    #[serde(rename = "longest_chain_seconds", serialize_with = "as_seconds")]
    pub longest_chain: Duration,
    pub speedup: f64,
    pub exceeds_working_day: bool,
}

impl Totals {
    pub fn new(team: &Team, runs: &[ScheduledTask<'_>]) -> Self {
        let end = runs.iter().map(|run| run.end).max().unwrap_or_default();
        let one_agent: Duration = runs.iter().map(ScheduledTask::duration).sum();
        let chains = team
            .tasks
            .iter()
            .zip(remaining_paths(team))
            .map(|(task, waiting)| duration(task) + waiting);
        Self {
            team: end,
            one_agent,
            longest_chain: chains.max().unwrap_or_default(),
            speedup: (one_agent.div_duration_f64(end) * 100.0).round() / 100.0,
            exceeds_working_day: end > WORKING_DAY,
        }
    }
}
