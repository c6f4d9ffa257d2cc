//! Resolves each teammate's role, agent type and model.

use super::{
    AgentType, BUILT_IN_TYPES, GENERAL_PURPOSE, Lead, Model, ResolveContext, Teammate, defaults,
};
use crate::base::finding::{Finding, ReadError};
use crate::base::ids::{PerTeammate, TeammateId};
use crate::base::source::{Origin, Spanned};
use crate::base::text::{backticked, backticked_list, nearest, same_name};
use crate::plan::enums::Ability;
use crate::plan::patterns::Pattern;
use crate::plan::profile::{DEFAULT_MODEL, RuntimeProfile};
use crate::plan::{self, InvalidKeys, Key, Text};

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
    context: ResolveContext<'_>,
    findings: &mut Vec<Finding>,
) -> PerTeammate<Teammate> {
    let mut teammates: PerTeammate<Teammate> = PerTeammate::with_capacity(written.len());

    for mut teammate in written {
        let role = take_role(&mut teammate, pattern, invalid_keys, findings);

        // A task could be meant for either of two teammates with one name.
        if let Some(first) = position(&teammates, &teammate.name) {
            findings.push(duplicate_name(&teammates[first].name, &teammate.name));
            teammates[first].invalid_keys.add(Key::Tasks);
            teammate.invalid_keys.add(Key::Tasks);
        }
        if invalid_keys.has(Key::Tasks) {
            teammate.invalid_keys.add(Key::Tasks);
        }

        teammates.push(with_defaults(teammate, role, context));
    }
    teammates
}

pub fn lead(lead: plan::Lead, context: ResolveContext<'_>) -> Lead {
    Lead {
        model: lead.model.map(|name| model(name, context.client)),
        agent_type: lead.agent_type.map(|name| agent_type(name, context)),
        exclusive_write: lead.exclusive_write,
        invalid_keys: lead.invalid_keys,
    }
}

/// The teammate with this name, in any letter case.
pub fn position(teammates: &PerTeammate<Teammate>, name: &str) -> Option<TeammateId> {
    teammates.position(|teammate| teammate.name.eq_ignore_ascii_case(name))
}

/// Finds the role that the teammate states or is named after, and fills the teammate in from it.
fn take_role(
    teammate: &mut plan::Teammate,
    pattern: Option<&Pattern>,
    invalid_keys: &InvalidKeys,
    findings: &mut Vec<Finding>,
) -> Option<Spanned<usize>> {
    let name = teammate.role.as_ref().unwrap_or(&teammate.name);
    let span = name.span;
    if let Some(pattern) = pattern
        && let Some(role) = pattern.role(name)
    {
        defaults::apply_role(teammate, &pattern.roles[role], span);
        return Some(span.holding(role));
    }

    let is_pattern_invalid = invalid_keys.has(Key::Pattern);
    if teammate.role.is_some() && !is_pattern_invalid {
        findings.push(unknown_role(name, pattern).teammate(&teammate.name));
    }

    if teammate.role.is_some() || teammate.invalid_keys.has(Key::Role) || is_pattern_invalid {
        for key in ROLE_KEYS {
            teammate.invalid_keys.add(key);
        }
    }
    None
}

fn with_defaults(
    teammate: plan::Teammate,
    role: Option<Spanned<usize>>,
    context: ResolveContext<'_>,
) -> Teammate {
    let at_name = teammate.name.span.with_origin(Origin::Nearby);
    let type_name = teammate
        .subagent_type
        .unwrap_or_else(|| at_name.holding(GENERAL_PURPOSE.to_owned()));
    let model_name = teammate
        .model
        .unwrap_or_else(|| at_name.holding(DEFAULT_MODEL.to_owned()));

    Teammate {
        role,
        agent_type: agent_type(type_name, context),
        model: model(model_name, context.client),
        name: teammate.name,
        description: teammate.description,
        prompt: teammate.prompt,
        exclusive_write: teammate.exclusive_write.unwrap_or_default(),
        shared_read: teammate.shared_read.unwrap_or_default(),
        launch: teammate.launch,
        uses: teammate.uses,
        tasks: Vec::new(),
        invalid_keys: teammate.invalid_keys,
    }
}

fn agent_type(name: Text, context: ResolveContext<'_>) -> AgentType {
    match find_type(&name, context) {
        Some((spelling, ability)) => AgentType {
            name: name.span.holding(spelling.to_owned()),
            ability: Some(ability),
        },
        None => AgentType {
            name,
            ability: None,
        },
    }
}

/// A type's own spelling and its ability. The agent folders are read only for a name that is not built in.
fn find_type<'a>(name: &str, context: ResolveContext<'a>) -> Option<(&'a str, Ability)> {
    for (known, ability) in BUILT_IN_TYPES {
        if same_name(known, name) {
            return Some((known, ability));
        }
    }

    for agent in context.repo.agents() {
        if same_name(&agent.name, name) {
            return Some((&agent.name, agent.ability));
        }
    }

    for (known, ability) in &context.config.agent_types {
        if same_name(known, name) {
            return Some((known, *ability));
        }
    }
    None
}

fn model(name: Text, client: &RuntimeProfile) -> Model {
    let Some(short) = client.short_name(&name) else {
        return Model { name, pinned: None };
    };

    let is_pinned = !name.eq_ignore_ascii_case(short);
    Model {
        pinned: is_pinned.then(|| name.value.clone()),
        name: name.span.holding(short.to_owned()),
    }
}

fn unknown_role(name: &Text, pattern: Option<&Pattern>) -> Finding {
    let role = backticked(&name.value);
    let Some(pattern) = pattern else {
        let message = format!("the role {role} needs a pattern, and the plan names none");
        return ReadError::UnknownPattern.at(name.span, message).help(
            "add a `pattern` that has this role, or say what the teammate does in `description`",
        );
    };

    let roles = pattern.roles.iter().map(|role| role.name.as_str());
    let meant = nearest(name, roles.clone());
    let choices = backticked_list(roles, "or");

    let message = format!("pattern {} has no role {role}", pattern.id);
    ReadError::UnknownPattern
        .at(name.span, message)
        .suggest(meant, || format!("write {choices}, or leave `role` out"))
}

fn duplicate_name(first: &Text, second: &Text) -> Finding {
    let message = format!("two teammates are called {}", backticked(&first.value));
    let help =
        "rename one; the client ignores letter case, and would rename the second without a word";

    ReadError::DuplicateName
        .at(second.span, message)
        .label("used again")
        .related(first.span, "first used here")
        .teammate(second)
        .help(help)
}
