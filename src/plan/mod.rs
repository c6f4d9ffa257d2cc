//! A plan as written: every value typed and placed, and no name resolved yet.

pub mod config;
mod entries;
pub mod enums;
mod fields;
pub mod keys;
mod metadata;
pub mod patterns;
pub mod profile;
mod read;
mod reader;
pub mod runtimes;
pub mod sizing;
pub mod target;
mod values;

use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value};

pub use keys::{InvalidKeys, Key, KeySpans};
pub use read::read;

use self::enums::{Complexity, Effort, Isolation, Kind, Mode, Unowned, Workspace};
use self::runtimes::RuntimeId;
use self::sizing::Sizing;
use crate::base::source::{Span, Spanned};
use crate::paths::PathEntry;

/// A text, and where the plan says it.
pub type Text = Spanned<String>;
/// A list of paths, such as an `exclusive_write`.
pub type Entries = Vec<Spanned<PathEntry>>;

#[derive(Debug, Default)]
pub struct Plan {
    pub team_name: Option<Text>,
    pub pattern: Option<Text>,
    pub settings: Settings,
    pub lead: Lead,
    /// Where the `teammates` key is, for findings about the team as a whole.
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
    pub runtime: Option<Spanned<RuntimeId>>,
    pub workspace: Option<Workspace>,
    pub unowned: Option<Spanned<Unowned>>,
    pub allowed_tools: Vec<String>,
    pub setup: Option<String>,
    pub verify: Option<String>,
    pub verify_span: Span,
    pub max_cost: Option<f64>,
    pub retries: Option<usize>,
    pub timeout: Option<Duration>,
    pub allow: Vec<Waiver>,
    pub key_spans: KeySpans,
    /// Each text of the whole plan that has no quotes, and the key that it belongs to.
    pub unquoted: Vec<(Key, Span)>,
}

#[derive(Debug, Default)]
pub struct Lead {
    pub model: Option<Text>,
    pub agent_type: Option<Text>,
    pub exclusive_write: Entries,
    pub invalid_keys: InvalidKeys,
}

#[derive(Debug, Default)]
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
    pub uses: Vec<String>,
    pub invalid_keys: InvalidKeys,
}

/// How a teammate is started.
#[derive(Debug, Default)]
pub struct SpawnOptions {
    pub runtime: Option<Spanned<RuntimeId>>,
    pub mode: Option<Spanned<Mode>>,
    pub isolation: Option<Spanned<Isolation>>,
    pub effort: Option<Spanned<Effort>>,
    pub run_in_background: Option<bool>,
    pub allowed_tools: Vec<String>,
    pub key_spans: KeySpans,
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
    pub verify_span: Span,
    pub recheck: Option<bool>,
    /// With one, the task is for a person to do.
    pub question: Option<String>,
    pub uses: Vec<String>,
    pub estimate: Option<Duration>,
    pub retries: Option<usize>,
    pub timeout: Option<Duration>,
    pub rubric: Vec<Criterion>,
}

/// One row of an evaluator's `rubric`.
#[derive(Clone, Debug, Serialize)]
pub struct Criterion {
    pub criterion: String,
    pub weight: f64,
    pub threshold: f64,
}

/// One entry of `allow`.
#[derive(Clone, Debug)]
pub struct Waiver {
    pub rule: Text,
    pub reason: String,
    /// The teammate names or task ids of `for`. Empty waives the rule for all.
    pub subjects: Vec<Text>,
}

/// Whether a file is a plan, by its name.
pub fn is_named_as_one(path: &Path) -> bool {
    let name = path.as_os_str().as_encoded_bytes();
    name.ends_with(b".team.yaml") || name.ends_with(b".team.yml")
}
