//! A run that has happened, for the page to draw beside the plan.

use std::time::Duration;

use serde::Serialize;

use super::as_seconds;

#[derive(Serialize)]
pub struct RealRun {
    /// Every try of a task, in the order of their start.
    pub tries: Vec<Try>,
    pub done: usize,
    pub tasks: usize,
    /// What the run cost, in words, since that may be known only in part. Empty if nothing was spent.
    pub cost: String,
}

/// One try of a task. Its times count from the start of the first run.
#[derive(Serialize)]
pub struct Try {
    pub task: String,
    pub owner: String,
    #[serde(serialize_with = "as_seconds")]
    pub start: Duration,
    #[serde(serialize_with = "as_seconds")]
    pub end: Duration,
    pub ending: &'static str,
}
