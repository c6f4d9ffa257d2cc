//! How long the team takes, against one agent.

use std::time::Duration;

use serde::Serialize;

use super::as_seconds;
use super::tasks::ScheduledTask;
use crate::team::Team;
use crate::team::schedule::{duration, remaining_paths, starting_part};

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
    /// The sum of all tasks.
    #[serde(skip)]
    pub work: Duration,
    pub speedup: f64,
    pub exceeds_working_day: bool,
}

impl Totals {
    pub fn new(team: &Team, tasks: &[ScheduledTask<'_>]) -> Self {
        let end = tasks.iter().map(|task| task.end).max().unwrap_or_default();

        // One agent starts once, so cutting the same work finer gains nothing by itself.
        let work: Duration = tasks.iter().map(ScheduledTask::duration).sum();
        let starts = tasks.iter().map(|task| starting_part(task.duration()));
        let one_agent = work - starts.clone().sum() + starts.max().unwrap_or_default();

        let remaining = remaining_paths(team);
        let chains = team
            .task_ids()
            .map(|task| duration(&team.tasks[task]) + remaining[task]);

        Self {
            team: end,
            one_agent,
            work,
            longest_chain: chains.max().unwrap_or_default(),
            speedup: (one_agent.div_duration_f64(end) * 100.0).round() / 100.0,
            exceeds_working_day: end > WORKING_DAY,
        }
    }
}
