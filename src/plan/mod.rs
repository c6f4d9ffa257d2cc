//! A plan as written: every value typed and placed, and no name resolved yet.

pub mod config;
pub mod enums;
mod fields;
pub mod keys;
pub mod patterns;
pub mod profile;
mod read;
pub mod sizing;
mod values;

use std::path::Path;
use std::time::Duration;

use serde_json::{Map, Value};

pub use keys::Key;
pub use read::read;

use self::enums::{Complexity, Effort, Isolation, Kind, Mode};
use self::sizing::Sizing;
use crate::base::source::{Span, Spanned};
use crate::paths::PathEntry;

pub type Text = Spanned<String>;
pub type Entries = Vec<Spanned<PathEntry>>;

#[derive(Debug, Default)]
pub struct Plan {
    pub team_name: Option<Text>,
    pub pattern: Option<Text>,
    pub settings: Settings,
    pub lead: Lead,
    /// The `teammates` key.
    pub roster: Option<Span>,
    pub teammates: Vec<Teammate>,
    pub tasks: Vec<Task>,
    pub invalid_keys: InvalidKeys,
}

/// The keys of a plan that name nothing else in it.
#[derive(Debug, Default)]
pub struct Settings {
    pub description: Option<String>,
    pub sizing: Option<Spanned<Sizing>>,
    pub shared_read: Option<Entries>,
    pub protected: Entries,
    pub generated: Entries,
    pub allowed_tools: Vec<String>,
    pub setup: Option<String>,
    pub verify: Option<String>,
    pub max_cost: Option<f64>,
    pub retries: Option<usize>,
    pub timeout: Option<Duration>,
    pub allow: Vec<Waiver>,
}

#[derive(Debug, Default)]
pub struct Lead {
    pub model: Option<Text>,
    pub agent_type: Option<Text>,
    pub exclusive_write: Entries,
    pub invalid_keys: InvalidKeys,
}

#[derive(Debug)]
pub struct Teammate {
    pub name: Text,
    pub role: Option<Text>,
    pub subagent_type: Option<Text>,
    pub model: Option<Text>,
    pub description: Option<Text>,
    pub prompt: Option<String>,
    pub exclusive_write: Option<Entries>,
    pub shared_read: Option<Entries>,
    pub launch: SpawnOptions,
    pub invalid_keys: InvalidKeys,
}

/// How a teammate is started.
#[derive(Debug, Default)]
pub struct SpawnOptions {
    pub mode: Option<Spanned<Mode>>,
    pub isolation: Option<Spanned<Isolation>>,
    pub effort: Option<Spanned<Effort>>,
    pub run_in_background: Option<bool>,
    pub allowed_tools: Vec<String>,
}

#[derive(Debug)]
pub struct Task {
    pub id: Text,
    pub subject: Text,
    pub owner: Option<Text>,
    pub kind: Option<Spanned<Kind>>,
    pub blocked_by: Vec<Text>,
    pub blocks: Vec<Text>,
    pub details: Details,
    pub invalid_keys: InvalidKeys,
}

/// The keys of a task that name nothing else in the plan.
#[derive(Debug, Default)]
pub struct Details {
    pub description: Option<String>,
    pub active_form: Option<String>,
    pub metadata: Option<Box<Map<String, Value>>>,
    pub complexity: Option<Complexity>,
    pub security: bool,
    pub files: Entries,
    pub verify: Option<String>,
    pub estimate: Option<Duration>,
    pub retries: Option<usize>,
    pub timeout: Option<Duration>,
    pub rubric: Vec<Criterion>,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Criterion {
    pub criterion: String,
    pub weight: f64,
    pub threshold: f64,
}

#[derive(Debug)]
pub struct Waiver {
    pub rule: Text,
    pub reason: String,
    /// The teammate names or task ids of `for`. Empty waives the rule for all.
    pub subjects: Vec<Text>,
}

/// The keys of a mapping that were written but not understood in full. A rule that needs one of them is skipped.
#[derive(Clone, Debug, Default)]
pub struct InvalidKeys(Vec<Key>);

impl InvalidKeys {
    pub fn add(&mut self, key: Key) {
        if !self.has(key) {
            self.0.push(key);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, key: Key) -> bool {
        self.0.contains(&key)
    }

    pub fn has_any(&self, keys: &[Key]) -> bool {
        keys.iter().any(|key| self.has(*key))
    }
}

/// Whether a file is a plan, by its name.
pub fn is_named_as_one(path: &Path) -> bool {
    let name = path.as_os_str().as_encoded_bytes();
    name.ends_with(b".team.yaml") || name.ends_with(b".team.yml")
}
