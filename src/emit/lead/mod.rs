//! The lead's steps, from an empty session to a team that has shut down.

mod batches;
mod calls;
mod notes;
pub(crate) mod runbook;
mod steps;
mod text;

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use crate::check::Checked;
use crate::runtime::claude::settings;

/// The calls that spawn a team. It serialises as `emit --format json` prints it, and displays as `--format text`.
#[derive(Debug, Serialize)]
pub struct Sequence {
    version: u32,
    client: String,
    team: String,
    env: BTreeMap<String, String>,
    /// Client settings that the steps rely on.
    #[serde(skip_serializing_if = "Option::is_none")]
    settings: Option<Value>,
    steps: Vec<Step>,
}

#[derive(Debug, Serialize)]
struct Step {
    phase: Phase,
    /// The id of the task whose number this step returns.
    #[serde(skip_serializing_if = "Option::is_none")]
    bind: Option<String>,
    /// The ids of the tasks that have to be complete first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    after: Vec<String>,
    #[serde(flatten)]
    action: Action,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
enum Action {
    Call { tool: &'static str, input: Value },
    Note { note: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
enum Phase {
    Setup,
    Tasks,
    Spawn,
    Wake,
    Merge,
    Shutdown,
}

/// How the lead's session was started.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LeadSession {
    /// By the user, so only the planned agent types are known to exist.
    Plain,
    /// With the guard, and one agent definition for each teammate.
    Launched,
}

impl Checked {
    /// The calls that spawn the team, for the project's client.
    pub fn sequence(&self) -> Sequence {
        let profile = &self.plan.project.client;
        Sequence {
            version: 1,
            client: profile.version.to_string(),
            team: self.plan.team.name.value.clone(),
            env: profile.env.clone(),
            settings: settings::worktree(&self.plan).map(|it| json!({"worktree": it})),
            steps: steps::build(self, LeadSession::Plain),
        }
    }
}
