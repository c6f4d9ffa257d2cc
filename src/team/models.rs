//! Chooses each teammate's model, and what its runtime is asked for.

use super::{AgentType, Model, ResolveContext};
use crate::base::source::Origin;
use crate::plan::profile::DEFAULT_MODEL;
use crate::plan::runtimes::RuntimeId;
use crate::plan::{self, Key, Text};

/// The model comes from the teammate, else its agent file, else its role, else the default.
pub fn choose(
    teammate: &plan::Teammate,
    agent_type: &AgentType,
    runtime: RuntimeId,
    context: ResolveContext<'_>,
) -> Model {
    let stated = teammate.model.clone();
    let is_own = stated.as_ref().is_some_and(is_written) || teammate.invalid_keys.has(Key::Model);

    if !is_own && let Some(name) = of_agent_file(agent_type, runtime, context) {
        return Model {
            is_from_agent: true,
            ..resolve(name, runtime, context)
        };
    }

    let at_name = teammate.name.span.with_origin(Origin::Nearby);
    let name = stated.unwrap_or_else(|| at_name.holding(DEFAULT_MODEL.to_owned()));
    resolve(name, runtime, context)
}

pub fn resolve(name: Text, runtime: RuntimeId, context: ResolveContext<'_>) -> Model {
    let tier = context.client.short_name(&name);
    let is_full_id = tier.is_some_and(|tier| !name.eq_ignore_ascii_case(tier));

    // On another runtime, a full id in the plan is one of that runtime's models. One from a role or an agent file was
    // written for Claude Code, and stands for its tier.
    let is_outright = is_full_id && is_written(&name) && !runtime.is_default();
    let Some(tier) = tier.filter(|_| !is_outright) else {
        return Model {
            asked: Some(name.value.clone()),
            name,
            pinned: None,
            is_from_agent: false,
        };
    };

    let pinned = (is_full_id && runtime.is_default()).then(|| name.value.clone());
    let mapped = context.config.model_for(runtime, tier);
    let own_name = runtime.is_default().then_some(tier);

    Model {
        name: name.span.holding(tier.to_owned()),
        asked: pinned.as_deref().or(mapped).or(own_name).map(str::to_owned),
        pinned,
        is_from_agent: false,
    }
}

/// `None` also for a model that this version of Claude Code lacks, which `unknown-model` reports.
fn of_agent_file(
    agent_type: &AgentType,
    runtime: RuntimeId,
    context: ResolveContext<'_>,
) -> Option<Text> {
    let name = agent_type.agent.as_ref()?.model.as_ref()?;
    let is_usable = !runtime.is_default() || context.client.has_model(name);

    let at_type = agent_type.name.span.with_origin(Origin::Nearby);
    is_usable.then(|| at_type.holding(name.clone()))
}

fn is_written(name: &Text) -> bool {
    name.span.origin == Origin::Written
}
