//! The input of each tool, in the shape that one version of the client takes.

use serde_json::{Value, json};

use super::{Action, LeadSession};
use crate::base::ids::TaskId;
use crate::base::text::one_line;
use crate::check::ResolvedPlan;
use crate::plan::profile::{Messages, RuntimeProfile};
use crate::plan::target::Capability;
use crate::runtime::claude::definition::AgentDefinition;
use crate::team::{Task, Team, Teammate};

/// A call without the fields that are null.
fn call(tool: &'static str, mut input: Value) -> Action {
    if let Some(fields) = input.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    Action::Call { tool, input }
}

/// Stands for the number that the client gives the task.
fn placeholder(task: &Task) -> String {
    format!("${{{}}}", task.id.value)
}

pub fn create_team(team: &Team) -> Action {
    let agent_type = team.lead.agent_type.as_ref();
    let input = json!({
        "team_name": team.name.value,
        "description": team.settings.description,
        "agent_type": agent_type.map(|agent_type| &agent_type.name.value),
    });
    call("TeamCreate", input)
}

pub fn delete_team() -> Action {
    call("TeamDelete", json!({}))
}

pub fn create_task(task: &Task) -> Action {
    let details = &task.details;
    let description = details.description.as_ref().unwrap_or(&task.subject);
    let active_form = match &details.active_form {
        Some(text) => text.clone(),
        None => format!("Working on: {}", one_line(&task.subject)),
    };

    let input = json!({
        "subject": task.subject.value,
        "description": format!("{description}\n\n{}", task.signature()),
        "activeForm": active_form,
        "metadata": details.metadata,
    });
    call("TaskCreate", input)
}

/// Gives a task its owner and its blockers.
pub fn link_task(team: &Team, task: TaskId) -> Action {
    let owner = team.owner(task);
    let task = &team.tasks[task];
    let mut input = json!({"taskId": placeholder(task), "owner": owner.name.value});
    if !task.blockers.is_empty() {
        let blockers = task
            .blockers
            .iter()
            .map(|blocker| &team.tasks[blocker.value]);
        input["addBlockedBy"] = blockers.map(placeholder).collect();
    }
    call("TaskUpdate", input)
}

pub fn complete_task(task: &Task) -> Action {
    let input = json!({"taskId": placeholder(task), "status": "completed"});
    call("TaskUpdate", input)
}

pub fn spawn(
    plan: &ResolvedPlan,
    teammate: &Teammate,
    prompt: String,
    session: LeadSession,
) -> Action {
    let profile = &plan.project.client;
    let is_defined =
        session == LeadSession::Launched && AgentDefinition::of(plan, teammate).is_some();
    let subagent_type = if is_defined {
        teammate.name.as_str()
    } else {
        teammate.spawned_type(profile)
    };

    let options = &teammate.launch;
    let mode = options.mode.filter(|_| profile.honours(Capability::Mode));
    let effort = options
        .effort
        .filter(|_| profile.honours(Capability::Effort));
    let in_background = options
        .run_in_background
        .filter(|_| profile.honours(Capability::RunInBackground));

    let input = json!({
        "name": teammate.name.value,
        "team_name": profile.team_tools.then_some(&plan.team.name.value),
        "subagent_type": subagent_type,
        "model": teammate.model.name.value,
        "mode": mode.map(|mode| mode.to_string()),
        "isolation": teammate.isolation.map(|isolation| isolation.to_string()),
        "effort": effort.map(|effort| effort.to_string()),
        "run_in_background": in_background,
        "description": teammate.summary(),
        "prompt": prompt,
    });
    call("Agent", input)
}

pub fn wake(profile: &RuntimeProfile, teammate: &Teammate, task: &Task) -> Action {
    let name = &teammate.name.value;
    let summary = "Your next task is ready to start";
    let text = format!(
        "Your task \"{}\" is no longer blocked. Start it once any lower task of yours is done.",
        one_line(&task.subject)
    );

    let input = match profile.messages {
        Messages::Typed => {
            json!({"type": "message", "recipient": name, "content": text, "summary": summary})
        }
        Messages::Addressed => json!({"to": name, "message": text, "summary": summary}),
    };
    call("SendMessage", input)
}

pub fn shut_down(profile: &RuntimeProfile, teammate: &Teammate) -> Action {
    let name = &teammate.name.value;
    let reason = "Every task is complete.";

    let input = match profile.messages {
        Messages::Typed => {
            json!({"type": "shutdown_request", "recipient": name, "content": reason})
        }
        Messages::Addressed => {
            json!({"to": name, "message": {"type": "shutdown_request", "reason": reason}})
        }
    };
    call("SendMessage", input)
}

/// An answer to a teammate's plan, with blanks for the lead to fill in.
pub fn plan_approval(profile: &RuntimeProfile) -> Value {
    let kind = "plan_approval_response";
    match profile.messages {
        Messages::Typed => {
            json!({"type": kind, "request_id": "ID", "recipient": "NAME", "approve": true, "content": "WHY"})
        }
        Messages::Addressed => {
            json!({"to": "NAME", "message": {"type": kind, "request_id": "ID", "approve": true, "feedback": "WHY"}})
        }
    }
}
