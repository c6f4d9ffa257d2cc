//! The Claude Code hook that holds a running team to its plan.

pub mod completion;
mod spawns;
mod writes;

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::base::error::{Error, Result};
use crate::base::ids::{Owner, TeammateId};
use crate::base::text::same_name;
use crate::check::ResolvedPlan;
use crate::plan::profile::LEAD;

/// Each tool that writes a file, and the field of its input that names the file.
pub const WRITE_TOOLS: [(&str, &str); 4] = [
    ("Write", "file_path"),
    ("Edit", "file_path"),
    ("MultiEdit", "file_path"),
    ("NotebookEdit", "notebook_path"),
];
/// `Task` is the older name.
pub const SPAWN_TOOLS: [&str; 2] = ["Agent", "Task"];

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

#[derive(Debug, PartialEq)]
pub enum Answer {
    /// No objection. Saying "allow" would skip the user's own permission prompts.
    Silent,
    Ask(String),
    Deny(String),
    /// The task is not done, for this reason.
    KeepOpen(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Caller<'a> {
    Lead,
    Teammate(TeammateId),
    Stranger(&'a str),
}

impl Event {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        // serde would read a list as the fields in order.
        let event = serde_json::from_slice(bytes)
            .and_then(|fields: Map<String, Value>| serde_json::from_value(fields.into()));
        event.map_err(|cause| Error::new(format!("the input is not a hook event: {cause}")))
    }

    fn input(&self, field: &str) -> Option<&str> {
        self.tool_input[field]
            .as_str()
            .filter(|text| !text.is_empty())
    }

    /// The worktree that the caller is working in, if it is in one.
    fn worktree(&self, plan: &ResolvedPlan) -> Result<Option<PathBuf>> {
        self.cwd
            .as_ref()
            .map_or(Ok(None), |cwd| plan.project.repo.worktree_at(cwd))
    }

    fn absolute(&self, plan: &ResolvedPlan, path: &str) -> PathBuf {
        plan.project
            .repo
            .root()
            .join(self.cwd.clone().unwrap_or_default())
            .join(path)
    }
}

/// `teammate` says who the caller is, for a client that runs as one teammate.
pub fn judge(plan: &ResolvedPlan, event: &Event, teammate: Option<Owner>) -> Result<Answer> {
    let missing = |field: &str| {
        Error::new(format!(
            "the `{}` event has no `{field}`",
            event.hook_event_name
        ))
    };
    match event.hook_event_name.as_str() {
        "PreToolUse" => {
            let tool = event
                .tool_name
                .as_deref()
                .ok_or_else(|| missing("tool_name"))?;
            let caller = match teammate {
                Some(Owner::Lead) => Caller::Lead,
                Some(Owner::Teammate(teammate)) => Caller::Teammate(teammate),
                None => caller(plan, event)?,
            };
            if let Some((_, field)) = WRITE_TOOLS.iter().find(|(name, _)| *name == tool) {
                writes::judge(
                    plan,
                    event,
                    caller,
                    event.input(field).ok_or_else(|| missing(field))?,
                )
            } else if !SPAWN_TOOLS.contains(&tool) {
                Ok(Answer::Silent)
            } else if event.tool_input.is_object() {
                Ok(spawns::judge(plan, event, caller))
            } else {
                Err(missing("tool_input"))
            }
        }
        "TaskCompleted" => completion::judge(
            plan,
            event,
            event
                .task_subject
                .as_deref()
                .ok_or_else(|| missing("task_subject"))?,
        ),
        _ => Ok(Answer::Silent),
    }
}

fn caller<'a>(plan: &ResolvedPlan, event: &'a Event) -> Result<Caller<'a>> {
    let team = &plan.team;
    let Some(name) = event.agent_type.as_deref().filter(|name| !name.is_empty()) else {
        return Ok(event
            .agent_id
            .as_deref()
            .map_or(Caller::Lead, Caller::Stranger));
    };
    if let Some(teammate) = team.teammate(name) {
        return Ok(Caller::Teammate(teammate));
    }
    let is_leads_type = team
        .lead
        .agent_type
        .as_ref()
        .is_some_and(|own| same_name(&own.name, name));
    if name == LEAD || (is_leads_type && event.agent_id.is_none()) {
        return Ok(Caller::Lead);
    }
    // A worktree subagent is known only by its type, which will do if one teammate has it.
    let mut alike = isolated_of_type(plan, name);
    Ok(match (alike.next(), alike.next()) {
        (Some(only), None) if event.worktree(plan)?.is_some() => Caller::Teammate(only),
        _ => Caller::Stranger(name),
    })
}

fn isolated_of_type(plan: &ResolvedPlan, agent_type: &str) -> impl Iterator<Item = TeammateId> {
    let (teammates, client) = (&plan.team.teammates, &plan.project.client);
    teammates.keys().filter(move |&at| {
        teammates[at].is_isolated(client)
            && same_name(teammates[at].spawned_type(client), agent_type)
    })
}

impl Answer {
    /// What the hook prints for a `PreToolUse` event.
    pub fn decision(&self) -> Option<Value> {
        let (decision, reason) = match self {
            Self::Ask(reason) => ("ask", reason),
            Self::Deny(reason) => ("deny", reason),
            Self::Silent | Self::KeepOpen(_) => return None,
        };
        let output = json!({"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason});
        Some(json!({"hookSpecificOutput": output}))
    }
}
