//! Resolves each teammate's role, agent type and model.

use super::{AgentType, BUILT_IN_TYPES, GENERAL_PURPOSE, Lead, Model, Teammate, World, defaults};
use crate::base::finding::{Fault, Finding};
use crate::base::source::{Origin, Spanned};
use crate::base::text::{code, codes, nearest, same_name};
use crate::plan::patterns::Pattern;
use crate::plan::profile::{Client, DEFAULT_MODEL};
use crate::plan::{self, Text, Unread};

/// What a teammate would have taken from a role that could not be found.
const ROLE_KEYS: [&str; 5] = [
    "subagent_type",
    "model",
    "exclusive_write",
    "shared_read",
    "tasks",
];

pub fn resolve(
    written: Vec<plan::Teammate>,
    pattern: Option<&Pattern>,
    unread: &Unread,
    world: World<'_>,
    findings: &mut Vec<Finding>,
) -> Vec<Teammate> {
    let mut teammates: Vec<Teammate> = Vec::with_capacity(written.len());
    for mut teammate in written {
        let role = role(&teammate, pattern, unread, findings);
        if role.is_none()
            && (teammate.role.is_some() || teammate.unread.has("role") || unread.has("pattern"))
        {
            ROLE_KEYS
                .into_iter()
                .for_each(|key| teammate.unread.add(key));
        }
        if let Some((pattern, role)) = pattern.zip(role) {
            defaults::apply_role(&mut teammate, &pattern.roles[*role], role.span);
        }
        if let Some(first) = position(&teammates, &teammate.name) {
            findings.push(duplicate(&teammates[first].name, &teammate.name));
            teammates[first].unread.add("tasks");
            teammate.unread.add("tasks");
        }
        if unread.has("tasks") {
            teammate.unread.add("tasks");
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
            unread: teammate.unread,
        });
    }
    teammates
}

pub fn lead(lead: plan::Lead, world: World<'_>) -> Lead {
    Lead {
        model: lead.model.map(|name| model(name, world.client)),
        agent_type: lead.agent_type.map(|name| agent_type(name, world)),
        exclusive_write: lead.exclusive_write,
        unread: lead.unread,
    }
}

pub fn position(teammates: &[Teammate], name: &str) -> Option<usize> {
    teammates
        .iter()
        .position(|teammate| teammate.name.eq_ignore_ascii_case(name))
}

fn role(
    teammate: &plan::Teammate,
    pattern: Option<&Pattern>,
    unread: &Unread,
    findings: &mut Vec<Finding>,
) -> Option<Spanned<usize>> {
    let name = teammate.role.as_ref().unwrap_or(&teammate.name);
    let role = pattern.and_then(|pattern| pattern.role(name));
    if role.is_none() && teammate.role.is_some() && !unread.has("pattern") {
        let fault = |message: String| {
            Fault::UnknownPattern
                .at(name.span, message)
                .teammate(&teammate.name)
        };
        findings.push(match pattern {
            Some(pattern) => {
                let roles = || pattern.roles.iter().map(|role| role.name.as_str());
                fault(format!("pattern {} has no role {}", pattern.id, code(&name.value)))
                    .suggest(nearest(name, roles()), || format!("write {}, or leave `role` out", codes(roles(), "or")))
            }
            None => fault(format!("the role {} needs a pattern, and the plan names none", code(&name.value)))
                .help("add a `pattern` that has this role, or say what the teammate does in `description`"),
        });
    }
    role.map(|role| name.span.holding(role))
}

fn duplicate(first: &Text, second: &Text) -> Finding {
    Fault::DuplicateName
        .at(second.span, format!("two teammates are called {}", code(&first.value)))
        .label("used again")
        .related(first.span, "first used here")
        .teammate(second)
        .help("rename one; the client ignores letter case, and would rename the second without a word")
}

fn agent_type(mut name: Text, world: World<'_>) -> AgentType {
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

fn model(name: Text, client: &Client) -> Model {
    match client.short_name(&name) {
        Some(short) => Model {
            pinned: (!name.eq_ignore_ascii_case(short)).then(|| name.value.clone()),
            name: name.span.holding(short.to_owned()),
        },
        None => Model { name, pinned: None },
    }
}
