//! Requests for the hosted Managed Agents API. It has no field for order or ownership, so prompts carry both.

use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::base::ids::{TaskId, TeammateId};
use crate::base::text::same_name;
use crate::base::{escape, template};
use crate::check::{Checked, ResolvedPlan};
use crate::plan::profile::{LEAD, RuntimeProfile};
use crate::plan::target::HOSTED_TOOLS;
use crate::prompt::{Placement, PromptContext, entry_texts};
use crate::repo::agents::tool_of;
use crate::runtime::claude::definition::AgentDefinition;
use crate::team::schedule::Booking;
use crate::team::{Model, Team, Teammate};

const BETA: &str = "managed-agents-2026-04-01";
const AGENTS: &str = "/v1/agents";
const LEAD_MODEL: &str = "opus";
const MOST_ITERATIONS: usize = 20;
const LONGEST_RUBRIC: usize = 262_144;

pub fn render(checked: &Checked) -> Result<String> {
    let team = &checked.plan.team;
    let bookings = checked.schedule().bookings;

    let mut requests = Vec::new();
    let mut roster = Vec::new();
    for (owner, teammate) in team.teammates.iter_enumerated() {
        if !teammate.tasks.is_empty() {
            let body = teammate_agent(checked, owner, &bookings);
            requests.push(post(AGENTS, &binding(&teammate.name), body));
            roster.push(placeholder(&teammate.name));
        }
    }

    let lead = lead_agent(&checked.plan, &roster, &bookings);
    requests.push(post(AGENTS, &binding(LEAD), lead));
    requests.push(post("/v1/sessions", "session", session(team)?));

    Ok(escape::json(&json!({
        "version": 1,
        "team": team.name.value,
        "headers": {"anthropic-beta": BETA},
        // What each placeholder that the user has to fill in stands for.
        "inputs": {
            "environment": "The id of the environment that the session runs in",
            "repository": "The GitHub URL of the repository",
        },
        "requests": requests,
    })))
}

/// `bind` is the name by which later requests refer to the id that this one returns. `body` has the service's shape.
fn post(path: &str, bind: &str, body: Value) -> Value {
    json!({"method": "POST", "path": path, "bind": bind, "body": body})
}

fn binding(name: &str) -> String {
    format!("agent.{name}")
}

fn placeholder(name: &str) -> String {
    format!("${{{}}}", binding(name))
}

fn model_id<'a>(profile: &'a RuntimeProfile, model: &'a Model) -> &'a str {
    match &model.pinned {
        Some(full_id) => full_id,
        None => profile.full_id(&model.name),
    }
}

fn teammate_agent(checked: &Checked, owner: TeammateId, bookings: &[Booking]) -> Value {
    let plan = &checked.plan;
    let teammate = &plan.team.teammates[owner];

    let own_bookings = bookings.iter().filter(|booking| booking.owner == owner);
    let tasks: Vec<TaskId> = own_bookings.map(|booking| booking.task).collect();
    let mut system = PromptContext::new(checked, owner, &tasks, Placement::Thread).render();
    if let Some(agent) = teammate.agent() {
        system = format!("{}\n\n{system}", agent.prompt);
    }

    let mut model = json!({"id": model_id(&plan.project.client, &teammate.model)});
    if let Some(effort) = teammate.effort {
        model["effort"] = effort.to_string().into();
    }

    let mut enabled = Vec::new();
    for name in tools(plan, teammate) {
        enabled.push(json!({"name": name, "enabled": true}));
    }

    json!({
        "name": teammate.name.value,
        "description": teammate.summary(),
        "model": model,
        "system": system,
        "tools": [{"type": "agent_toolset_20260401", "default_config": {"enabled": false}, "configs": enabled}],
    })
}

/// The service's tools that the teammate's type has.
fn tools(plan: &ResolvedPlan, teammate: &Teammate) -> Vec<&'static str> {
    let mut tools = HOSTED_TOOLS.to_vec();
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

/// `roster` holds the placeholder of each teammate's agent.
fn lead_agent(plan: &ResolvedPlan, roster: &[String], bookings: &[Booking]) -> Value {
    let team = &plan.team;
    let profile = &plan.project.client;
    let model = match &team.lead.model {
        Some(model) => model_id(profile, model),
        None => profile.full_id(LEAD_MODEL),
    };

    json!({
        "name": format!("{}-lead", team.name.value),
        "model": {"id": model},
        "system": coordinator_prompt(team, bookings),
        "tools": [{"type": "agent_toolset_20260401"}],
        // Left on, inline agents and workflows would let the lead start agents that are not on the roster.
        "multiagent": {
            "type": "multiagent_20261001",
            "subagents": {
                "type": "enabled",
                "inline_agents": {"type": "disabled"},
                "predefined_agents": roster,
            },
            "workflows": {"type": "disabled"},
        },
    })
}

fn coordinator_prompt(team: &Team, bookings: &[Booking]) -> String {
    let tasks = bookings.iter().map(|it| task_row(team, it.task));
    let context = json!({
        "team": team.name.value,
        "tasks": tasks.collect::<Value>(),
        "writes": entry_texts(&team.lead.exclusive_write),
        "setup": team.settings.setup,
        "verify": team.settings.verify,
    });
    template::render("coordinator.md", &context)
}

/// A task, as the lead's prompt and the outcome's rubric know it.
fn task_row(team: &Team, id: TaskId) -> Value {
    let task = &team.tasks[id];
    json!({
        "id": task.id.value,
        "subject": task.subject.value,
        "owner": team.owner(id).name.value,
        "after": team.blocker_ids(task),
        "retries": team.retries(task),
        "rubric": task.rubric(),
    })
}

fn session(team: &Team) -> Result<Value> {
    let mut session = json!({
        "agent": placeholder(LEAD),
        "environment_id": "${environment}",
        "title": team.name.value,
        "resources": [{"type": "github_repository", "url": "${repository}"}],
        "initial_events": [first_event(team)?],
    });

    if let Some(dollars) = team.settings.max_cost {
        let cents = format!("{:.0}", (dollars * 100.0).round().max(1.0));
        session["budget"] =
            json!({"type": "limit", "max_list_cost": {"amount": cents, "currency": "USD"}});
    }
    Ok(session)
}

/// With a rubric in the plan, an outcome that the service grades. Otherwise a message.
fn first_event(team: &Team) -> Result<Value> {
    let goal = team.settings.description.as_deref();
    let goal = goal.unwrap_or("Take every task of the team to its end.");

    let evaluations = team.tasks.iter().filter(|task| !task.rubric().is_empty());
    let graded = evaluations.flat_map(|task| &task.blockers);
    let retries = graded.map(|blocker| team.retries(&team.tasks[blocker.value]));
    let Some(most_retries) = retries.max() else {
        return Ok(json!({"type": "user.message", "content": [{"type": "text", "text": goal}]}));
    };

    Ok(json!({
        "type": "user.define_outcome",
        "description": goal,
        "rubric": {"type": "text", "content": outcome_rubric(team)?},
        "max_iterations": most_retries.saturating_add(1).min(MOST_ITERATIONS),
    }))
}

/// The rubrics of all evaluations, as one text.
fn outcome_rubric(team: &Team) -> Result<String> {
    let tasks: Value = team.task_ids().map(|id| task_row(team, id)).collect();
    let rubric = template::render("outcome.md", &json!({"tasks": tasks}));
    if rubric.chars().count() > LONGEST_RUBRIC {
        return Err(Error::new(format!(
            "the service takes {LONGEST_RUBRIC} characters of rubric; shorten the plan's"
        )));
    }
    Ok(rubric)
}
