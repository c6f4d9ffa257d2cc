//! Requests for the hosted Managed Agents API. It has no field for order or ownership, so prompts carry both.

use serde::Serialize;
use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::base::ids::{TaskId, TeammateId};
use crate::base::text::same_name;
use crate::base::{escape, template};
use crate::check::{Checked, ResolvedPlan};
use crate::plan::Criterion;
use crate::plan::profile::{LEAD, RuntimeProfile};
use crate::plan::target::HOSTED_TOOLS;
use crate::prompt::{Placement, PromptContext, entry_texts};
use crate::repo::agents::tool_of;
use crate::runtime::claude::definition::AgentDefinition;
use crate::team::schedule::Booking;
use crate::team::{Model, Task, Team, Teammate};

const BETA: &str = "managed-agents-2026-04-01";
const LEAD_MODEL: &str = "opus";
const MOST_ITERATIONS: usize = 20;
const LONGEST_RUBRIC: usize = 262_144;

/// What the format prints. The bodies of the requests have the service's shapes.
#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    team: &'a str,
    headers: Headers,
    inputs: Inputs,
    requests: Vec<Request>,
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
struct Headers {
    anthropic_beta: &'static str,
}

/// What each placeholder that the user has to fill in stands for.
#[derive(Serialize)]
struct Inputs {
    environment: &'static str,
    repository: &'static str,
}

#[derive(Serialize)]
struct Request {
    method: &'static str,
    path: &'static str,
    /// The name by which later requests refer to the id that this one returns.
    bind: String,
    body: Value,
}

/// The context of `coordinator.md`.
#[derive(Serialize)]
struct Coordinator<'a> {
    team: &'a str,
    tasks: Vec<CoordinatedTask<'a>>,
    writes: Vec<&'a str>,
    setup: Option<&'a str>,
    verify: Option<&'a str>,
}

#[derive(Serialize)]
struct CoordinatedTask<'a> {
    id: &'a str,
    subject: &'a str,
    owner: &'a str,
    after: Vec<&'a str>,
    retries: usize,
    rubric: &'a [Criterion],
}

/// The context of `outcome.md`.
#[derive(Serialize)]
struct OutcomeContext<'a> {
    tasks: Vec<Evaluation<'a>>,
}

#[derive(Serialize)]
struct Evaluation<'a> {
    subject: &'a str,
    rubric: &'a [Criterion],
}

pub fn render(checked: &Checked) -> Result<String> {
    let team = &checked.plan.team;
    let bookings = checked.schedule().bookings;

    let mut requests = Vec::new();
    let mut roster = Vec::new();
    for (owner, teammate) in team.teammates.iter_enumerated() {
        if !teammate.tasks.is_empty() {
            let body = teammate_agent(checked, owner, &bookings);
            requests.push(create_agent(&teammate.name, body));
            roster.push(placeholder(&teammate.name));
        }
    }

    requests.push(create_agent(
        LEAD,
        lead_agent(&checked.plan, &roster, &bookings),
    ));
    requests.push(Request {
        method: "POST",
        path: "/v1/sessions",
        bind: "session".to_owned(),
        body: session(team)?,
    });

    Ok(escape::json(&Document {
        version: 1,
        team: &team.name,
        headers: Headers {
            anthropic_beta: BETA,
        },
        inputs: Inputs {
            environment: "The id of the environment that the session runs in",
            repository: "The GitHub URL of the repository",
        },
        requests,
    }))
}

fn create_agent(name: &str, body: Value) -> Request {
    Request {
        method: "POST",
        path: "/v1/agents",
        bind: binding(name),
        body,
    }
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
    let mut tasks = Vec::new();
    for booking in bookings {
        let task = &team.tasks[booking.task];
        tasks.push(CoordinatedTask {
            id: &task.id,
            subject: &task.subject,
            owner: &team.teammates[booking.owner].name,
            after: team.blocker_ids(task),
            retries: team.retries(task),
            rubric: task.rubric(),
        });
    }

    let context = Coordinator {
        team: &team.name,
        tasks,
        writes: entry_texts(&team.lead.exclusive_write),
        setup: team.settings.setup.as_deref(),
        verify: team.settings.verify.as_deref(),
    };
    template::render("coordinator.md", &context)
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

    let tasks = team.tasks.iter();
    let evaluations: Vec<&Task> = tasks.filter(|task| !task.rubric().is_empty()).collect();
    let graded = evaluations.iter().flat_map(|task| &task.blockers);
    let retries = graded.map(|blocker| team.retries(&team.tasks[blocker.value]));
    let Some(most_retries) = retries.max() else {
        return Ok(json!({"type": "user.message", "content": [{"type": "text", "text": goal}]}));
    };

    Ok(json!({
        "type": "user.define_outcome",
        "description": goal,
        "rubric": {"type": "text", "content": outcome_rubric(&evaluations)?},
        "max_iterations": most_retries.saturating_add(1).min(MOST_ITERATIONS),
    }))
}

/// The rubrics of all evaluations, as one text.
fn outcome_rubric(evaluations: &[&Task]) -> Result<String> {
    let mut tasks = Vec::new();
    for task in evaluations {
        tasks.push(Evaluation {
            subject: &task.subject,
            rubric: task.rubric(),
        });
    }

    let rubric = template::render("outcome.md", &OutcomeContext { tasks });
    if rubric.chars().count() > LONGEST_RUBRIC {
        return Err(Error::new(format!(
            "the service takes {LONGEST_RUBRIC} characters of rubric; shorten the plan's"
        )));
    }
    Ok(rubric)
}
