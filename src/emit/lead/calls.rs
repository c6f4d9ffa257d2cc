//! The input of each tool, in the dialect of one client.

use serde_json::{Value, json};

use super::{Action, Session};
use crate::base::text::one_line;
use crate::check::ResolvedPlan;
use crate::plan::profile::{Capability, Messages, RuntimeProfile};
use crate::runtime::claude::definition::AgentDefinition;
use crate::team::{Task, Team, Teammate};

/// A call without the fields that are null.
fn call(tool: &'static str, mut input: Value) -> Action {
    if let Some(fields) = input.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    Action::Call { tool, input }
}

fn placeholder(task: &Task) -> String {
    format!("${{{}}}", task.id.value)
}

pub fn create_team(team: &Team) -> Action {
    let agent_type = team
        .lead
        .agent_type
        .as_ref()
        .map(|agent_type| &agent_type.name.value);
    call(
        "TeamCreate",
        json!({"team_name": team.name.value, "description": team.settings.description, "agent_type": agent_type}),
    )
}

pub fn delete_team() -> Action {
    call("TeamDelete", json!({}))
}

pub fn create_task(task: &Task) -> Action {
    let details = &task.details;
    let description = format!(
        "{}\n\n{}",
        details.description.as_ref().unwrap_or(&task.subject),
        task.signature()
    );
    let active_form = details
        .active_form
        .clone()
        .unwrap_or_else(|| format!("Working on: {}", one_line(&task.subject)));
    call(
        "TaskCreate",
        json!({"subject": task.subject.value, "description": description, "activeForm": active_form, "metadata": details.metadata}),
    )
}

pub fn link_task(team: &Team, task: &Task, owner: &Teammate) -> Action {
    let blockers: Vec<String> = task
        .blockers
        .iter()
        .map(|blocker| placeholder(&team.tasks[blocker.value]))
        .collect();
    let blockers = (!blockers.is_empty()).then_some(blockers);
    call(
        "TaskUpdate",
        json!({"taskId": placeholder(task), "owner": owner.name.value, "addBlockedBy": blockers}),
    )
}

pub fn complete_task(task: &Task) -> Action {
    call(
        "TaskUpdate",
        json!({"taskId": placeholder(task), "status": "completed"}),
    )
}

pub fn spawn(plan: &ResolvedPlan, teammate: &Teammate, prompt: String, session: Session) -> Action {
    let (client, launch) = (&plan.project.client, &teammate.launch);
    let if_honoured = |setting: Capability, value: Value| {
        if client.honours(setting) {
            value
        } else {
            Value::Null
        }
    };
    let is_defined = session == Session::Launched && AgentDefinition::of(plan, teammate).is_some();
    let input = json!({
        "name": teammate.name.value,
        "team_name": client.team_tools.then_some(&plan.team.name.value),
        "subagent_type": if is_defined { teammate.name.as_str() } else { teammate.spawned_type(client) },
        "model": teammate.model.name.value,
        "mode": if_honoured(Capability::Mode, json!(launch.mode.map(|mode| mode.to_string()))),
        "isolation": if_honoured(Capability::Isolation, json!(launch.isolation.map(|isolation| isolation.to_string()))),
        "effort": if_honoured(Capability::Effort, json!(launch.effort.map(|effort| effort.to_string()))),
        "run_in_background": if_honoured(Capability::RunInBackground, json!(launch.run_in_background)),
        "description": teammate.summary(),
        "prompt": prompt,
    });
    call("Agent", input)
}

pub fn wake(client: &RuntimeProfile, teammate: &Teammate, task: &Task) -> Action {
    let (name, summary) = (&teammate.name.value, "Your next task is ready to start");
    let text = format!(
        "Your task \"{}\" is no longer blocked. Start it once any lower task of yours is done.",
        one_line(&task.subject)
    );
    let input = match client.messages {
        Messages::Typed => {
            json!({"type": "message", "recipient": name, "content": text, "summary": summary})
        }
        Messages::Addressed => json!({"to": name, "message": text, "summary": summary}),
    };
    call("SendMessage", input)
}

pub fn shut_down(client: &RuntimeProfile, teammate: &Teammate) -> Action {
    let (name, reason) = (&teammate.name.value, "Every task is complete.");
    let input = match client.messages {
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
pub fn plan_approval(client: &RuntimeProfile) -> Value {
    let (kind, name, id, why) = ("plan_approval_response", "NAME", "ID", "WHY");
    match client.messages {
        Messages::Typed => {
            json!({"type": kind, "request_id": id, "recipient": name, "approve": true, "content": why})
        }
        Messages::Addressed => {
            json!({"to": name, "message": {"type": kind, "request_id": id, "approve": true, "feedback": why}})
        }
    }
}
