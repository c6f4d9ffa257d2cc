//! Resolves each teammate's role, agent type and model.

use super::{
    AgentType, BUILT_IN_TYPES, GENERAL_PURPOSE, Lead, Model, ResolveContext, Teammate, defaults,
};
use crate::base::finding::{Finding, ReadError};
use crate::base::ids::{PerTeammate, TeammateId};
use crate::base::source::{Origin, Spanned};
use crate::base::text::{backticked, backticked_list, nearest, same_name};
use crate::plan::Key;
use crate::plan::patterns::Pattern;
use crate::plan::profile::{DEFAULT_MODEL, RuntimeProfile};
use crate::plan::{self, InvalidKeys, Text};

/// What a teammate would have taken from a role that could not be found.
const ROLE_KEYS: [Key; 5] = [
    Key::SubagentType,
    Key::Model,
    Key::ExclusiveWrite,
    Key::SharedRead,
    Key::Tasks,
];

pub fn resolve(
    written: Vec<plan::Teammate>,
    pattern: Option<&Pattern>,
    invalid_keys: &InvalidKeys,
    world: ResolveContext<'_>,
    findings: &mut Vec<Finding>,
) -> PerTeammate<Teammate> {
    let mut teammates: PerTeammate<Teammate> = PerTeammate::with_capacity(written.len());
    for mut teammate in written {
        let role = role(&teammate, pattern, invalid_keys, findings);
        if role.is_none()
            && (teammate.role.is_some()
                || teammate.invalid_keys.has(Key::Role)
                || invalid_keys.has(Key::Pattern))
        {
            ROLE_KEYS
                .into_iter()
                .for_each(|key| teammate.invalid_keys.add(key));
        }
        if let Some((pattern, role)) = pattern.zip(role) {
            defaults::apply_role(&mut teammate, &pattern.roles[*role], role.span);
        }
        if let Some(first) = position(&teammates, &teammate.name) {
            findings.push(duplicate(&teammates[first].name, &teammate.name));
            teammates[first].invalid_keys.add(Key::Tasks);
            teammate.invalid_keys.add(Key::Tasks);
        }
        if invalid_keys.has(Key::Tasks) {
            teammate.invalid_keys.add(Key::Tasks);
        }
        let default = |name: &str| {
            teammate
                .name
                .span
                .with_origin(Origin::Nearby)
                .holding(name.to_owned())
        };
        teammates.push(Teammate {
            role,
            agent_type: agent_type(
                teammate
                    .subagent_type
                    .unwrap_or_else(|| default(GENERAL_PURPOSE)),
                world,
            ),
            model: model(
                teammate.model.unwrap_or_else(|| default(DEFAULT_MODEL)),
                world.client,
            ),
            name: teammate.name,
            description: teammate.description,
            prompt: teammate.prompt,
            exclusive_write: teammate.exclusive_write.unwrap_or_default(),
            shared_read: teammate.shared_read.unwrap_or_default(),
            launch: teammate.launch,
            tasks: Vec::new(),
            invalid_keys: teammate.invalid_keys,
        });
    }
    teammates
}

pub fn lead(lead: plan::Lead, world: ResolveContext<'_>) -> Lead {
    Lead {
        model: lead.model.map(|name| model(name, world.client)),
        agent_type: lead.agent_type.map(|name| agent_type(name, world)),
        exclusive_write: lead.exclusive_write,
        invalid_keys: lead.invalid_keys,
    }
}

pub fn position(teammates: &PerTeammate<Teammate>, name: &str) -> Option<TeammateId> {
    teammates.position(|teammate| teammate.name.eq_ignore_ascii_case(name))
}

fn role(
    teammate: &plan::Teammate,
    pattern: Option<&Pattern>,
    invalid_keys: &InvalidKeys,
    findings: &mut Vec<Finding>,
) -> Option<Spanned<usize>> {
    let name = teammate.role.as_ref().unwrap_or(&teammate.name);
    let role = pattern.and_then(|pattern| pattern.role(name));
    if role.is_none() && teammate.role.is_some() && !invalid_keys.has(Key::Pattern) {
        let fault = |message: String| {
            ReadError::UnknownPattern
                .at(name.span, message)
                .teammate(&teammate.name)
        };
        findings.push(match pattern {
            Some(pattern) => {
                let roles = || pattern.roles.iter().map(|role| role.name.as_str());
                fault(format!("pattern {} has no role {}", pattern.id, backticked(&name.value)))
                    .suggest(nearest(name, roles()), || format!("write {}, or leave `role` out", backticked_list(roles(), "or")))
            }
            None => fault(format!("the role {} needs a pattern, and the plan names none", backticked(&name.value)))
                .help("add a `pattern` that has this role, or say what the teammate does in `description`"),
        });
    }
    role.map(|role| name.span.holding(role))
}

fn duplicate(first: &Text, second: &Text) -> Finding {
    ReadError::DuplicateName
        .at(second.span, format!("two teammates are called {}", backticked(&first.value)))
        .label("used again")
        .related(first.span, "first used here")
        .teammate(second)
        .help("rename one; the client ignores letter case, and would rename the second without a word")
}

fn agent_type(mut name: Text, world: ResolveContext<'_>) -> AgentType {
    let configured = world
        .config
        .agent_types
        .iter()
        .map(|(name, ability)| (name.as_str(), *ability));
    let is_named = |(known, _): &(&str, _)| same_name(known, &name);
    // The agent folders are read only for a name that needs them.
    let custom = || {
        world
            .repo
            .agents()
            .iter()
            .map(|agent| (agent.name.as_str(), agent.ability))
            .find(is_named)
    };
    let found = BUILT_IN_TYPES
        .into_iter()
        .find(is_named)
        .or_else(custom)
        .or_else(|| configured.into_iter().find(is_named));
    if let Some((spelling, _)) = found {
        spelling.clone_into(&mut name.value);
    }
    AgentType {
        name,
        ability: found.map(|(_, ability)| ability),
    }
}

fn model(name: Text, client: &RuntimeProfile) -> Model {
    match client.short_name(&name) {
        Some(short) => Model {
            pinned: (!name.eq_ignore_ascii_case(short)).then(|| name.value.clone()),
            name: name.span.holding(short.to_owned()),
        },
        None => Model { name, pinned: None },
    }
}
