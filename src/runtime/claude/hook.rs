//! Claude Code's hook protocol: the event that it sends to the guard, and the decision that it reads back.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::base::error::{Error, Result};
use crate::enforce::guard::{Action, Answer, Completion, GuardRequest, Spawn};

/// Each tool that writes a file, and the field of its input that names the file.
pub const WRITE_TOOLS: [(&str, &str); 4] = [
    ("Write", "file_path"),
    ("Edit", "file_path"),
    ("MultiEdit", "file_path"),
    ("NotebookEdit", "notebook_path"),
];
/// The tools that start an agent. `Task` is the older name.
pub const SPAWN_TOOLS: [&str; 2] = ["Agent", "Task"];

const BEFORE_TOOL: &str = "PreToolUse";
const TASK_COMPLETED: &str = "TaskCompleted";

/// What the client sends to a hook.
#[derive(Debug, Deserialize)]
pub struct Event {
    hook_event_name: String,
    cwd: Option<PathBuf>,
    agent_id: Option<String>,
    agent_type: Option<String>,
    tool_name: Option<String>,
    #[serde(default)]
    tool_input: Value,
    task_subject: Option<String>,
    task_description: Option<String>,
    teammate_name: Option<String>,
}

impl Event {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        // The input is read as a map first, because serde would take a list for the fields in order.
        serde_json::from_slice::<Map<String, Value>>(bytes)
            .and_then(|fields| serde_json::from_value(fields.into()))
            .map_err(|cause| Error::new(format!("the input is not a hook event: {cause}")))
    }

    /// What the event asks of the guard. `None` for an event or a tool that the guard does not judge.
    pub fn request(&self) -> Result<Option<GuardRequest<'_>>> {
        let action = match self.hook_event_name.as_str() {
            BEFORE_TOOL => self.tool_action()?,
            TASK_COMPLETED => Some(Action::Complete(self.completion()?)),
            _ => None,
        };

        Ok(action.map(|action| GuardRequest {
            folder: self.cwd.as_deref(),
            agent_id: self.agent_id.as_deref(),
            agent_type: self.agent_type.as_deref().filter(|name| !name.is_empty()),
            action,
        }))
    }

    fn tool_action(&self) -> Result<Option<Action<'_>>> {
        let tool = self.tool_name.as_deref();
        let tool = tool.ok_or_else(|| self.missing("tool_name"))?;

        if let Some((_, field)) = WRITE_TOOLS.iter().find(|(name, _)| *name == tool) {
            let file = self.input(field).ok_or_else(|| self.missing(field))?;
            return Ok(Some(Action::Write(Path::new(file))));
        }

        if !SPAWN_TOOLS.contains(&tool) {
            return Ok(None);
        }
        if !self.tool_input.is_object() {
            return Err(self.missing("tool_input"));
        }

        Ok(Some(Action::Spawn(Spawn {
            name: self.input("name"),
            agent_type: self.input("subagent_type"),
            model: self.input("model"),
            is_isolated: self.input("isolation").is_some(),
        })))
    }

    fn completion(&self) -> Result<Completion<'_>> {
        let subject = self.task_subject.as_deref();
        let subject = subject.ok_or_else(|| self.missing("task_subject"))?;

        Ok(Completion {
            subject,
            description: self.task_description.as_deref(),
            teammate: self.teammate_name.as_deref(),
        })
    }

    /// A text field of the tool's input. An empty one counts as absent.
    fn input(&self, field: &str) -> Option<&str> {
        self.tool_input[field]
            .as_str()
            .filter(|text| !text.is_empty())
    }

    fn missing(&self, field: &str) -> Error {
        let event = &self.hook_event_name;
        Error::new(format!("the `{event}` event has no `{field}`"))
    }
}

/// The JSON that the hook prints for an answer. Silence prints nothing, and an open task is told by the exit code.
pub fn decision(answer: &Answer) -> Option<Value> {
    let (permission, reason) = match answer {
        Answer::Ask(reason) => ("ask", reason),
        Answer::Deny(reason) => ("deny", reason),
        Answer::Silent | Answer::KeepOpen(_) => return None,
    };

    Some(json!({
        "hookSpecificOutput": {
            "hookEventName": BEFORE_TOOL,
            "permissionDecision": permission,
            "permissionDecisionReason": reason,
        },
    }))
}
