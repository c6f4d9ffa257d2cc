//! Requests for the hosted Managed Agents API. It has no field for order or ownership, so prompts carry both.

use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::base::ids::{TaskId, TeammateId};
use crate::base::text::{backticked, backticked_list, same_name};
use crate::base::{escape, template};
use crate::check::{Checked, ResolvedPlan};
use crate::plan::profile::{LEAD, RuntimeProfile};
use crate::prompt::{Placement, PromptContext};
use crate::repo::agents::tool_of;
use crate::runtime::claude::definition::AgentDefinition;
use crate::team::schedule::{Schedule, Slot};
use crate::team::{Model, Task, Teammate};

const BETA: &str = "managed-agents-2026-04-01";
const LEAD_MODEL: &str = "opus";
/// Claude Code's tools of the same names, but for letter case and `_`.
const TOOLS: [&str; 8] = [
    "bash",
    "edit",
    "glob",
    "grep",
    "read",
    "web_fetch",
    "web_search",
    "write",
];
const MOST_ITERATIONS: usize = 20;
const LONGEST_RUBRIC: usize = 262_144;

pub fn render(checked: &Checked) -> Result<String> {
    let (team, slots) = (&checked.plan.team, Schedule::new(&checked.plan.team).slots);
    let working: Vec<TeammateId> = team
        .teammates
        .keys()
        .filter(|&at| !team.teammates[at].tasks.is_empty())
        .collect();
    let names: Vec<&str> = working
        .iter()
        .map(|&owner| team.teammates[owner].name.as_str())
        .collect();
    let bodies = working
        .iter()
        .map(|&owner| teammate(checked, owner, &slots))
        .chain([lead(checked, &names, &slots)]);
    let agents = names
        .iter()
        .chain([&LEAD])
        .zip(bodies)
        .map(|(name, body)| request("agents", &binding(name), body));
    let requests: Vec<Value> = agents
        .chain([request("sessions", "session", session(checked)?)])
        .collect();
    Ok(escape::json(&json!({
        "version": 1,
        "team": team.name.value,
        "headers": {"anthropic-beta": BETA},
        "inputs": {
            "environment": "The id of the environment that the session runs in",
            "repository": "The GitHub URL of the repository",
        },
        "requests": requests,
    })))
}

fn request(collection: &str, bind: &str, body: Value) -> Value {
    json!({"method": "POST", "path": format!("/v1/{collection}"), "bind": bind, "body": body})
}

fn binding(name: &str) -> String {
    format!("agent.{name}")
}

fn placeholder(name: &str) -> String {
    format!("${{{}}}", binding(name))
}

fn model_id<'a>(client: &'a RuntimeProfile, model: &'a Model) -> &'a str {
    model
        .pinned
        .as_deref()
        .unwrap_or_else(|| client.full_id(&model.name))
}

fn teammate(checked: &Checked, owner: TeammateId, slots: &[Slot]) -> Value {
    let (plan, teammate) = (&checked.plan, &checked.plan.team.teammates[owner]);
    let tasks: Vec<TaskId> = slots
        .iter()
        .filter(|slot| slot.owner == owner)
        .map(|slot| slot.task)
        .collect();
    let brief = PromptContext::new(checked, owner, &tasks, Placement::Thread).render();
    let custom = plan
        .project
        .repo
        .agents()
        .iter()
        .find(|agent| agent.name == *teammate.agent_type.name);
    let mut model = json!({"id": model_id(&plan.project.client, &teammate.model)});
    if let Some(effort) = teammate.launch.effort {
        model["effort"] = effort.to_string().into();
    }
    let enabled: Vec<Value> = tools(plan, teammate)
        .iter()
        .map(|name| json!({"name": name, "enabled": true}))
        .collect();
    json!({
        "name": teammate.name.value,
        "description": teammate.summary(),
        "model": model,
        "system": custom.map_or_else(|| brief.clone(), |agent| format!("{}\n\n{brief}", agent.prompt)),
        "tools": [{"type": "agent_toolset_20260401", "default_config": {"enabled": false}, "configs": enabled}],
    })
}

/// The service's tools that the teammate's type has.
fn tools(plan: &ResolvedPlan, teammate: &Teammate) -> Vec<&'static str> {
    let mut tools = TOOLS.to_vec();
    let Some(definition) = AgentDefinition::of(plan, teammate) else {
        tools.retain(|tool| teammate.can_write() || !matches!(*tool, "edit" | "write"));
        return tools;
    };

    if let Some(listed) = &definition.tools {
        tools.retain(|tool| listed.iter().any(|rule| same_name(rule, tool)));
    }
    for rule in &definition.disallowed_tools {
        tools.retain(|tool| !same_name(tool_of(rule), tool));
    }
    tools
}

/// Says what of a teammate's agent type does not reach the service.
pub(super) fn lost_from_type(plan: &ResolvedPlan, teammate: &Teammate) -> Option<String> {
    let name = backticked(&teammate.name.value);
    let Some(definition) = AgentDefinition::of(plan, teammate) else {
        return Some(format!(
            "the definition of {} is out of sight, so {name} runs without it",
            backticked(&teammate.agent_type.name.value)
        ));
    };

    let mut lost = definition.tools.unwrap_or_default();
    lost.retain(|rule| !TOOLS.iter().any(|tool| same_name(rule, tool)));
    if definition.memory.is_some() {
        lost.push("memory".to_owned());
    }
    if !definition.is_custom || lost.is_empty() {
        return None;
    }

    Some(format!(
        "the service has nothing like {}, so {name} goes without",
        backticked_list(lost, "or")
    ))
}

fn lead(checked: &Checked, names: &[&str], slots: &[Slot]) -> Value {
    let ResolvedPlan { team, project, .. } = &checked.plan;
    let row = |slot: &Slot| {
        let task = &team.tasks[slot.task];
        json!({
            "id": task.id.value,
            "subject": task.subject.value,
            "owner": team.teammates[slot.owner].name.value,
            "after": team.blocker_ids(task),
            "retries": team.retries(task),
            "rubric": task.rubric(),
        })
    };
    let context = json!({
        "team": team.name.value,
        "tasks": slots.iter().map(row).collect::<Vec<_>>(),
        "writes": team.lead.exclusive_write.iter().map(|entry| &entry.text).collect::<Vec<_>>(),
        "setup": team.settings.setup,
        "verify": team.settings.verify,
    });
    let model = team
        .lead
        .model
        .as_ref()
        .map(|model| model_id(&project.client, model));
    json!({
        "name": format!("{}-lead", team.name.value),
        "model": {"id": model.unwrap_or_else(|| project.client.full_id(LEAD_MODEL))},
        "system": template::render("coordinator.md", &context),
        "tools": [{"type": "agent_toolset_20260401"}],
        // Left on, inline agents and workflows would let the lead start agents that are not on the roster.
        "multiagent": {
            "type": "multiagent_20261001",
            "subagents": {
                "type": "enabled",
                "inline_agents": {"type": "disabled"},
                "predefined_agents": names.iter().map(|name| placeholder(name)).collect::<Vec<_>>(),
            },
            "workflows": {"type": "disabled"},
        },
    })
}

fn session(checked: &Checked) -> Result<Value> {
    let team = &checked.plan.team;
    let mut session = json!({
        "agent": placeholder(LEAD),
        "environment_id": "${environment}",
        "title": team.name.value,
        "resources": [{"type": "github_repository", "url": "${repository}"}],
        "initial_events": [first_event(checked)?],
    });
    if let Some(dollars) = team.settings.max_cost {
        let cents = format!("{:.0}", (dollars * 100.0).round().max(1.0));
        session["budget"] =
            json!({"type": "limit", "max_list_cost": {"amount": cents, "currency": "USD"}});
    }
    Ok(session)
}

/// With a rubric in the plan, an outcome that the service grades. Otherwise a message.
fn first_event(checked: &Checked) -> Result<Value> {
    let team = &checked.plan.team;
    let goal = team
        .settings
        .description
        .clone()
        .unwrap_or_else(|| "Take every task of the team to its end.".to_owned());
    let evaluations: Vec<&Task> = team
        .tasks
        .iter()
        .filter(|task| !task.rubric().is_empty())
        .collect();
    let graded = evaluations.iter().flat_map(|task| &task.blockers);
    let Some(most_retries) = graded
        .map(|blocker| team.retries(&team.tasks[blocker.value]))
        .max()
    else {
        return Ok(json!({"type": "user.message", "content": [{"type": "text", "text": goal}]}));
    };
    let section =
        |task: &&Task| json!({"subject": task.subject.value, "rubric": task.details.rubric});
    let rubric = template::render(
        "outcome.md",
        &json!({"tasks": evaluations.iter().map(section).collect::<Vec<_>>()}),
    );
    if rubric.chars().count() > LONGEST_RUBRIC {
        return Err(Error::new(format!(
            "the service takes {LONGEST_RUBRIC} characters of rubric; shorten the plan's"
        )));
    }
    Ok(json!({
        "type": "user.define_outcome",
        "description": goal,
        "rubric": {"type": "text", "content": rubric},
        "max_iterations": most_retries.saturating_add(1).min(MOST_ITERATIONS),
    }))
}
