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
    /// The longest chain of dependencies, which no number of teammates could beat.
    #[serde(rename = "longest_chain_seconds", serialize_with = "as_seconds")]
    pub longest_chain: Duration,
    pub speedup: f64,
    pub exceeds_working_day: bool,
}

impl Totals {
    pub fn new(team: &Team, tasks: &[ScheduledTask<'_>]) -> Self {
        let end = tasks.iter().map(|task| task.end).max().unwrap_or_default();
        let one_agent: Duration = tasks.iter().map(ScheduledTask::duration).sum();

        let remaining = remaining_paths(team);
        let chains = team
            .task_ids()
            .map(|task| duration(&team.tasks[task]) + remaining[task]);

        Self {
            team: end,
            one_agent,
            longest_chain: chains.max().unwrap_or_default(),
            speedup: (one_agent.div_duration_f64(end) * 100.0).round() / 100.0,
            exceeds_working_day: end > WORKING_DAY,
        }
    }
}
