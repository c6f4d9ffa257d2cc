//! Resolves each teammate's role, agent type and model.

use super::{AgentType, Lead, ResolveContext, Teammate, defaults, models};
use crate::base::finding::{Finding, ReadError};
use crate::base::ids::{PerTeammate, TeammateId};
use crate::base::source::{Origin, Spanned};
use crate::base::text::{backticked, backticked_list, nearest, same_name};
use crate::plan::enums::Ability;
use crate::plan::patterns::Pattern;
use crate::plan::profile::{BUILT_IN_TYPES, GENERAL_PURPOSE, RARE_BUILT_IN_TYPES};
use crate::plan::runtimes::RuntimeId;
use crate::plan::target::{Capability, Target};
use crate::plan::{self, InvalidKeys, Key, Text};
use crate::repo::CustomAgent;

/// What a teammate would have taken from a role that could not be found.
const ROLE_KEYS: [Key; 5] = [
    Key::SubagentType,
    Key::Model,
    Key::ExclusiveWrite,
    Key::SharedRead,
    Key::Tasks,
];

/// What every teammate takes from the team.
#[derive(Clone, Copy)]
pub struct TeamDefaults<'a> {
    pub runtime: RuntimeId,
    pub target: &'a Target,
}

pub fn resolve(
    written: Vec<plan::Teammate>,
    pattern: Option<&Pattern>,
    invalid_keys: &InvalidKeys,
    team: TeamDefaults<'_>,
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

        // Without its runtime, there is no telling which models a teammate can have.
        let lacks_default = teammate.launch.runtime.is_none() && invalid_keys.has(Key::Runtime);
        if lacks_default || teammate.invalid_keys.has(Key::Runtime) {
            teammate.invalid_keys.add(Key::Runtime);
            teammate.invalid_keys.add(Key::Model);
        }

        teammates.push(with_defaults(teammate, role, team, context));
    }
    teammates
}

pub fn lead(lead: plan::Lead, context: ResolveContext<'_>) -> Lead {
    Lead {
        model: lead
            .model
            .map(|name| models::resolve(name, RuntimeId::default(), context)),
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
    team: TeamDefaults<'_>,
    context: ResolveContext<'_>,
) -> Teammate {
    let at_name = teammate.name.span.with_origin(Origin::Nearby);
    let type_name = teammate.subagent_type.clone();
    let type_name = type_name.unwrap_or_else(|| at_name.holding(GENERAL_PURPOSE.to_owned()));
    let agent_type = agent_type(type_name, context);

    let launch = &teammate.launch;
    let runtime = launch.runtime.map_or(team.runtime, |own| own.value);
    let isolation = launch
        .isolation
        .filter(|_| team.target.honours(Capability::Isolation));
    let effort = launch
        .effort
        .and_then(|wanted| team.target.effort(runtime, wanted.value));

    let mut resolved = Teammate {
        role,
        model: models::choose(&teammate, &agent_type, runtime, context),
        agent_type,
        runtime,
        price: None,
        name: teammate.name,
        description: teammate.description,
        prompt: teammate.prompt,
        exclusive_write: teammate.exclusive_write.unwrap_or_default(),
        shared_read: teammate.shared_read.unwrap_or_default(),
        launch: teammate.launch,
        isolation: isolation.map(|isolation| isolation.value),
        effort,
        uses: teammate.uses,
        tasks: Vec::new(),
        invalid_keys: teammate.invalid_keys,
    };
    resolved.price = context.config.price_of(resolved.priced_as());
    resolved
}

/// Looks a type up as the client does: an agent file comes before a built-in type of the very same name.
fn agent_type(name: Text, context: ResolveContext<'_>) -> AgentType {
    let repo = context.repo;

    for (known, ability) in BUILT_IN_TYPES {
        if same_name(known, &name) {
            let agent = repo.overriding_agent(&name);
            return match agent.or_else(|| repo.overriding_agent(known)) {
                Some(agent) => from_file(&name, agent),
                None => without_file(&name, known, Some(ability), true),
            };
        }
    }

    let mut agents = repo.agents().iter();
    let exact = repo.agent(&name).filter(|agent| agent.overrides);
    if let Some(agent) = exact.or_else(|| agents.find(|agent| same_name(&agent.name, &name))) {
        return from_file(&name, agent);
    }

    for (known, ability) in &context.config.agent_types {
        if same_name(known, &name) {
            return without_file(&name, known, Some(*ability), false);
        }
    }
    for known in RARE_BUILT_IN_TYPES {
        if same_name(known, &name) {
            return without_file(&name, known, Some(Ability::Writes), true);
        }
    }
    without_file(&name, &name, None, false)
}

fn from_file(typed: &Text, agent: &CustomAgent) -> AgentType {
    AgentType {
        agent: Some(agent.clone()),
        ..without_file(typed, &agent.name, Some(agent.ability), false)
    }
}

fn without_file(
    typed: &Text,
    spelling: &str,
    ability: Option<Ability>,
    is_built_in: bool,
) -> AgentType {
    AgentType {
        name: typed.span.holding(spelling.to_owned()),
        ability,
        is_built_in,
        agent: None,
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
