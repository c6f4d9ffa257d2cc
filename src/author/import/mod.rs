//! A plan from a team that was described elsewhere. What the source does not say is left for the user.

pub mod ownership_map;
pub mod team_folder;

use serde::Serialize;

use crate::base::template;

/// Each `notes` is written as comments.
#[derive(Default, Serialize)]
pub struct Imported {
    pub name: String,
    description: Option<String>,
    notes: Vec<String>,
    lead_model: Option<String>,
    lead_type: Option<String>,
    lead_writes: Vec<String>,
    shared_read: Vec<String>,
    teammates: Vec<Teammate>,
    tasks: Vec<Task>,
}

#[derive(Default, Serialize)]
struct Teammate {
    name: String,
    notes: Vec<String>,
    subagent_type: Option<String>,
    model: Option<String>,
    mode: Option<String>,
    prompt: Option<String>,
    /// It can write, and the source does not say where. It gets an empty entry, an error that cannot be waived.
    lacks_paths: bool,
    exclusive_write: Vec<String>,
    shared_read: Vec<String>,
}

#[derive(Serialize)]
struct Task {
    id: String,
    notes: Vec<String>,
    subject: String,
    description: Option<String>,
    active_form: Option<String>,
    owner: Option<String>,
    blocked_by: Vec<String>,
    /// Only those that the other task does not list in its `blocked_by`.
    blocks: Vec<String>,
    /// As JSON.
    metadata: Option<String>,
}

impl Imported {
    pub fn render(&self) -> String {
        template::render("imported.yaml", self)
    }

    /// How many places are marked `TODO` for the user.
    pub fn gaps(&self) -> usize {
        let mut gaps = count_todos(&self.notes);
        for teammate in &self.teammates {
            gaps += count_todos(&teammate.notes) + usize::from(teammate.lacks_paths);
        }
        for task in &self.tasks {
            gaps += count_todos(&task.notes);
        }
        gaps
    }
}

fn count_todos(notes: &[String]) -> usize {
    notes.iter().filter(|note| note.starts_with("TODO")).count()
}
