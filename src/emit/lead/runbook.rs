//! The sequence as Markdown that the lead follows.

use serde_json::{Value, json};

use super::{Action, LeadSession, Step, calls, steps};
use crate::base::{escape, template};
use crate::check::Checked;
use crate::plan::enums::Kind;
use crate::prompt::{entry_texts, handoff};
use crate::runtime;
use crate::runtime::claude::command::lead_type;
use crate::team::Team;

/// What the lead is to put in the hand-off.
const LEARNED: &str = "(what worked, what did not, and what to split differently next time)";

pub fn render(checked: &Checked, session: LeadSession) -> String {
    let plan = &checked.plan;
    let team = &plan.team;
    let profile = &plan.project.client;
    let steps: Vec<Value> = steps::build(checked, session).iter().map(section).collect();

    let context = json!({
        "team": team.name.value,
        "goal": team.settings.description,
        "handoff": handoff(team, LEARNED),
        "client": profile.version.to_string(),
        "teammates": roster(team),
        "lead_writes": entry_texts(&team.lead.exclusive_write),
        "lead_model": team.lead.model.as_ref().map(|model| &model.name.value),
        "lead_type": lead_type(team),
        "guard": runtime::command(plan, "guard"),
        "is_launched": session == LeadSession::Launched,
        "has_worktrees": plan.has_worktrees(),
        "has_evaluators": team.tasks.iter().any(|task| *task.kind == Kind::Evaluate),
        "handoffs": handoffs(checked),
        "has_team_tools": profile.team_tools,
        "retries": team.settings.retries.unwrap_or(0),
        "own_retries": own_retries(team),
        "plan_approval": calls::plan_approval(profile).to_string(),
        "steps": steps,
    });
    escape::printable_lines(&template::render("runbook.md", &context))
}

/// The teammates that have work.
fn roster(team: &Team) -> Vec<Value> {
    let mut rows = Vec::new();
    for teammate in team.teammates.iter().filter(|it| !it.tasks.is_empty()) {
        rows.push(json!({
            "name": teammate.name.value,
            "agent_type": teammate.agent_type.name.value,
            "model": teammate.model.name.value,
            "writes": entry_texts(&teammate.exclusive_write),
        }));
    }
    rows
}

/// The id and the `retries` of each task that states its own.
fn own_retries(team: &Team) -> Vec<(&str, usize)> {
    let tasks = team.tasks.iter();
    tasks
        .filter_map(|task| Some((task.id.as_str(), task.details.retries?)))
        .collect()
}

/// A step as the sequence has it, with the input of a call as text that is safe to print.
fn section(step: &Step) -> Value {
    let mut section = json!(step);
    if let Action::Call { input, .. } = &step.action {
        section["input"] = escape::json(input).into();
    }
    section
}

/// Each pair of teammates that hands a path over.
fn handoffs(checked: &Checked) -> Vec<[&str; 2]> {
    let teammates = &checked.plan.team.teammates;
    let ordered = checked.handoffs.iter().filter(|it| it.is_ordered);

    ordered
        .map(|handoff| handoff.owners.map(|owner| teammates[owner].name.as_str()))
        .collect()
}
