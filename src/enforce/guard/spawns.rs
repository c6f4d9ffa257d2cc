//! Judges a spawn against the roster.

use super::{Answer, Caller, Event, isolated_of_type};
use crate::base::text::{backticked, backticked_list, same_name};
use crate::check::ResolvedPlan;
use crate::team::GENERAL_PURPOSE;

pub fn judge(plan: &ResolvedPlan, event: &Event, caller: Caller<'_>) -> Answer {
    let objection = match caller {
        Caller::Lead => departure(plan, event),
        _ => Some(
            "only the lead starts agents, so that no team is nested in another. Do the work yourself, or tell the lead"
                .to_owned(),
        ),
    };
    objection.map_or(Answer::Silent, |objection| {
        Answer::Deny(format!("teamplan: {objection}."))
    })
}

/// How the lead's spawn departs from the plan.
fn departure(plan: &ResolvedPlan, event: &Event) -> Option<String> {
    let ResolvedPlan { team, project, .. } = plan;
    let roster = || {
        backticked_list(
            team.teammates.iter().map(|teammate| teammate.name.as_str()),
            "or",
        )
    };
    let agent_type = event.input("subagent_type").unwrap_or(GENERAL_PURPOSE);
    let is_isolated = event.input("isolation").is_some();
    let Some(name) = event.input("name") else {
        // A helper without a name is a stranger and cannot write, unless its worktree or type makes it pass for a teammate.
        let has_writers_type = team
            .teammate(agent_type)
            .is_some_and(|at| team.teammates[at].can_write());
        let what = if is_isolated {
            "in a worktree".to_owned()
        } else {
            format!("of type {}", backticked(agent_type))
        };
        return (is_isolated || has_writers_type)
            .then(|| format!("an agent {what} needs a `name`: {}", roster()));
    };
    let Some(teammate) = team.teammate(name).map(|at| &team.teammates[at]) else {
        return Some(format!(
            "{} is not on the roster of {}. Spawn {}",
            backticked(name),
            backticked(&team.name.value),
            roster()
        ));
    };
    let (planned_type, planned_model) = (
        teammate.spawned_type(&project.client),
        teammate.model.name.as_str(),
    );
    // The definition that is named after a teammate has its tools and its model.
    let is_own_definition = agent_type == teammate.name.value;
    let planned = if !is_own_definition && !same_name(agent_type, planned_type) {
        format!("`subagent_type: {planned_type}`")
    } else if event
        .input("model")
        .map_or(!is_own_definition, |model| model != planned_model)
    {
        format!("`model: {planned_model}`")
    } else if teammate.is_isolated(&project.client) && !is_isolated {
        "`isolation: worktree`".to_owned()
    } else if teammate.launch.isolation.is_none() && is_isolated {
        "no `isolation`".to_owned()
    } else if is_isolated && !is_own_definition && isolated_of_type(plan, agent_type).count() > 1 {
        format!(
            "`subagent_type: {}`, by which the guard tells it from the other worktree teammates",
            teammate.name.value
        )
    } else {
        return None;
    };
    Some(format!(
        "the plan gives {} {planned}. Spawn it again with that",
        backticked(&teammate.name.value)
    ))
}
