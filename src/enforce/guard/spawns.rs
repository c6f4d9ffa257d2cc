//! Judges a spawn against the roster.

use super::caller::{Caller, isolated_of_type};
use super::{Answer, RunKind};
use crate::base::text::{backticked, backticked_list, same_name};
use crate::check::ResolvedPlan;
use crate::team::{GENERAL_PURPOSE, Team, Teammate};

const ONLY_THE_LEAD: &str = "only the lead starts agents, so that no team is nested in another. Do the work yourself, or tell the lead";
const ONLY_THE_RUN: &str =
    "only the run starts agents, so that no team is nested in another. Do the work yourself";

/// An agent that someone wants to start.
#[derive(Debug)]
pub struct Spawn<'a> {
    pub name: Option<&'a str>,
    pub agent_type: Option<&'a str>,
    pub model: Option<&'a str>,
    /// Whether it is to get a worktree.
    pub is_isolated: bool,
}

pub(super) fn judge(
    plan: &ResolvedPlan,
    spawn: &Spawn<'_>,
    caller: Caller<'_>,
    run: RunKind,
) -> Answer {
    let objection = match (caller, spawn.name) {
        (Caller::Lead, Some(name)) => objection_to_named(plan, spawn, name),
        (Caller::Lead, None) => objection_to_nameless(&plan.team, spawn),
        _ if run == RunKind::Headless => Some(ONLY_THE_RUN.to_owned()),
        _ => Some(ONLY_THE_LEAD.to_owned()),
    };

    match objection {
        Some(objection) => Answer::Deny(format!("teamplan: {objection}.")),
        None => Answer::Silent,
    }
}

/// A helper without a name is a stranger and cannot write, unless its worktree or type makes it pass for a teammate.
fn objection_to_nameless(team: &Team, spawn: &Spawn<'_>) -> Option<String> {
    let agent_type = spawn.agent_type.unwrap_or(GENERAL_PURPOSE);
    let has_writers_type = team
        .teammate(agent_type)
        .is_some_and(|id| team.teammates[id].can_write());

    let likeness = if spawn.is_isolated {
        "in a worktree".to_owned()
    } else if has_writers_type {
        format!("of type {}", backticked(agent_type))
    } else {
        return None;
    };

    let names = roster(team);
    Some(format!("an agent {likeness} needs a `name`: {names}"))
}

fn objection_to_named(plan: &ResolvedPlan, spawn: &Spawn<'_>, name: &str) -> Option<String> {
    let team = &plan.team;
    let Some(id) = team.teammate(name) else {
        return Some(format!(
            "{} is not on the roster of {}. Spawn {}",
            backticked(name),
            backticked(&team.name.value),
            roster(team)
        ));
    };

    let teammate = &team.teammates[id];
    let planned = missed_setting(plan, spawn, teammate)?;
    let name = backticked(&teammate.name.value);
    Some(format!(
        "the plan gives {name} {planned}. Spawn it again with that"
    ))
}

/// The first setting that the plan gives the teammate and the spawn does not.
fn missed_setting(plan: &ResolvedPlan, spawn: &Spawn<'_>, teammate: &Teammate) -> Option<String> {
    let client = &plan.project.client;
    let agent_type = spawn.agent_type.unwrap_or(GENERAL_PURPOSE);
    // The definition that is named after a teammate has its tools and its model.
    let is_own_definition = agent_type == teammate.name.value;

    let planned_type = teammate.spawned_type(client);
    if !is_own_definition && !same_name(agent_type, planned_type) {
        return Some(format!("`subagent_type: {planned_type}`"));
    }

    let planned_model = teammate.model.name.as_str();
    let has_planned_model = match spawn.model {
        Some(model) => model == planned_model,
        None => is_own_definition,
    };
    if !has_planned_model {
        return Some(format!("`model: {planned_model}`"));
    }

    if !spawn.is_isolated {
        let needs_worktree = teammate.is_isolated();
        return needs_worktree.then(|| "`isolation: worktree`".to_owned());
    }
    if teammate.launch.isolation.is_none() {
        return Some("no `isolation`".to_owned());
    }

    let is_ambiguous = !is_own_definition && isolated_of_type(plan, agent_type).len() > 1;
    is_ambiguous.then(|| {
        format!(
            "`subagent_type: {}`, by which the guard tells it from the other worktree teammates",
            teammate.name.value
        )
    })
}

fn roster(team: &Team) -> String {
    let names = team.teammates.iter().map(|teammate| teammate.name.as_str());
    backticked_list(names, "or")
}
