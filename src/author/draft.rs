//! A plan that is being written, and its text. `new`, `suggest` and `import` all fill in a [`Draft`].
//!
//! What is empty is not written. Each `notes` becomes comments above its subject, and all quoting is done here.

use serde::Serialize;

use crate::base::template;
use crate::plan::enums::{Complexity, Kind};
use crate::plan::runtimes::RuntimeId;

#[derive(Default, Serialize)]
pub struct Draft {
    pub notes: Vec<String>,
    /// Why the plan has one teammate, as a clause.
    pub one_agent: Option<String>,
    /// The file of the JSON Schema, from the plan's folder.
    pub schema: Option<String>,
    pub name: String,
    pub description: Option<String>,
    /// Why the plan has its pattern.
    pub pattern_notes: Vec<String>,
    pub pattern: Option<Noted>,
    /// Each is `factor: value`.
    pub sizing: Vec<String>,
    /// An empty list is written, as it turns the pattern's list off.
    pub shared_read: Option<Vec<String>>,
    pub generated: Vec<String>,
    /// Each rule that the plan waives, with the reason.
    pub allow: Vec<[&'static str; 2]>,
    pub run: Option<RunSettings>,
    pub lead: DraftLead,
    pub teammates: Vec<DraftTeammate>,
    pub tasks: Vec<DraftTask>,
    pub closing_notes: Vec<String>,
}

/// A value, with the comment that stands beside it.
#[derive(Clone, Default, Serialize)]
pub struct Noted {
    pub text: String,
    pub note: Option<String>,
    /// The value is only a guess, and the comment opens by saying so.
    pub is_guess: bool,
}

/// What an unattended run needs. The keys that every such plan shares are in the template.
#[derive(Default, Serialize)]
pub struct RunSettings {
    /// `None` is Claude Code.
    pub runtime: Option<RuntimeId>,
    pub setup: Option<String>,
    pub verify: Option<String>,
    /// Whether `verify` runs any tests.
    pub has_tests: bool,
    /// The checks of the project's CI that `verify` cannot run.
    pub checks_left_out: Vec<String>,
    pub allowed_tools: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct DraftLead {
    pub model: Option<String>,
    pub agent_type: Option<String>,
    pub exclusive_write: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct DraftTeammate {
    pub name: String,
    pub notes: Vec<String>,
    pub role: Option<String>,
    pub description: Option<String>,
    pub subagent_type: Option<String>,
    pub model: Option<String>,
    pub mode: Option<String>,
    pub prompt: Option<String>,
    pub exclusive_write: Vec<Noted>,
    pub shared_read: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct DraftTask {
    pub id: String,
    pub notes: Vec<String>,
    pub subject: String,
    pub description: Option<String>,
    pub active_form: Option<String>,
    pub owner: Option<String>,
    pub kind: Option<Kind>,
    pub complexity: Option<Complexity>,
    pub estimate: Option<String>,
    pub security: bool,
    pub files: Vec<String>,
    pub blocked_by: Vec<String>,
    pub blocks: Vec<String>,
    pub verify: Option<String>,
    pub question: Option<String>,
    /// The task's `metadata`, as JSON on one line.
    pub metadata: Option<String>,
}

impl Draft {
    pub fn render(&self) -> String {
        template::render("plan.yaml", self)
    }

    /// Has the plan run on the program that was asked for it. Only Claude Code has rules for tools.
    pub fn move_to(&mut self, runtime: RuntimeId) {
        if let Some(run) = &mut self.run
            && !runtime.is_default()
        {
            run.runtime = Some(runtime);
            run.allowed_tools.clear();
        }
    }

    /// Whether any teammate waits on another.
    pub fn has_handovers(&self) -> bool {
        self.tasks.iter().any(|task| {
            let mut others = self.tasks.iter().filter(|other| other.owner != task.owner);
            others.any(|other| task.blocked_by.contains(&other.id))
        })
    }
}

impl Noted {
    pub fn new(text: impl Into<String>, note: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            note: Some(note.into()),
            is_guess: false,
        }
    }

    pub fn guess(text: impl Into<String>, why: impl Into<String>) -> Self {
        Self {
            is_guess: true,
            ..Self::new(text, why)
        }
    }
}

impl<T: Into<String>> From<T> for Noted {
    fn from(text: T) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }
}
