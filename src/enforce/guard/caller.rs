//! Works out who is behind a request.

use super::GuardRequest;
use crate::base::error::Result;
use crate::base::ids::{Owner, TeammateId};
use crate::base::text::same_name;
use crate::check::ResolvedPlan;
use crate::plan::profile::LEAD;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Caller<'a> {
    Lead,
    Teammate(TeammateId),
    /// An agent that is not on the roster, by its type or id.
    Stranger(&'a str),
}

impl<'a> Caller<'a> {
    pub fn identify(
        plan: &ResolvedPlan,
        request: &GuardRequest<'a>,
        known: Option<Owner>,
    ) -> Result<Self> {
        if let Some(owner) = known {
            return Ok(owner.teammate().map_or(Self::Lead, Self::Teammate));
        }

        let team = &plan.team;
        let Some(name) = request.agent_type else {
            return Ok(request.agent_id.map_or(Self::Lead, Self::Stranger));
        };

        if let Some(teammate) = team.teammate(name) {
            return Ok(Self::Teammate(teammate));
        }

        let leads_type = team.lead.agent_type.as_ref();
        let has_leads_type = leads_type.is_some_and(|own| same_name(&own.name, name));
        if name == LEAD || (has_leads_type && request.agent_id.is_none()) {
            return Ok(Self::Lead);
        }

        // A worktree subagent is known only by its type, which will do if one teammate has it.
        match isolated_of_type(plan, name)[..] {
            [only] if request.worktree(plan)?.is_some() => Ok(Self::Teammate(only)),
            _ => Ok(Self::Stranger(name)),
        }
    }
}

/// The teammates that are spawned in a worktree with this agent type.
pub fn isolated_of_type(plan: &ResolvedPlan, agent_type: &str) -> Vec<TeammateId> {
    let client = &plan.project.client;

    let mut found = Vec::new();
    for (id, teammate) in plan.team.teammates.iter_enumerated() {
        if teammate.is_isolated() && same_name(teammate.spawned_type(client), agent_type) {
            found.push(id);
        }
    }
    found
}
