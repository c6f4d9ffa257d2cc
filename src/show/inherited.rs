//! Which of a plan's keys have their values from its pattern.

use crate::plan::Entries;
use crate::team::{Team, Teammate};

/// The top-level keys whose values are the pattern's.
pub fn team_keys(team: &Team) -> Vec<&'static str> {
    let shared_read = team.settings.shared_read.as_ref();
    let mut names = team.teammates.iter().map(|teammate| teammate.name.span);
    let mut ids = team.tasks.iter().map(|task| task.id.span);

    keys_where([
        ("shared_read", shared_read.is_some_and(is_any_inherited)),
        ("teammates", names.any(|span| span.is_inherited())),
        ("tasks", ids.any(|span| span.is_inherited())),
    ])
}

/// The keys of a teammate whose values are those of its role.
pub fn teammate_keys(team: &Team, teammate: &Teammate) -> Vec<&'static str> {
    let description = teammate.description.as_ref();
    let has_role_description = description.is_some_and(|text| text.span.is_inherited());
    let has_role_type = teammate.agent_type.name.span.is_inherited();
    let has_role_writes = is_any_inherited(&teammate.exclusive_write);

    keys_where([
        ("name", teammate.name.span.is_inherited()),
        ("subagent_type", has_role_type),
        ("model", teammate.model.name.span.is_inherited()),
        ("description", has_role_description),
        ("prompt", has_role_prompt(team, teammate)),
        ("exclusive_write", has_role_writes),
        ("shared_read", is_any_inherited(&teammate.shared_read)),
    ])
}

/// A prompt has no span to tell its origin, so its text is compared.
fn has_role_prompt(team: &Team, teammate: &Teammate) -> bool {
    let role_prompt = team.role(teammate).and_then(|role| role.prompt.as_deref());
    role_prompt.is_some_and(|prompt| teammate.prompt.as_deref() == Some(prompt.trim()))
}

fn is_any_inherited(entries: &Entries) -> bool {
    entries.iter().any(|entry| entry.span.is_inherited())
}

fn keys_where<const N: usize>(keys: [(&'static str, bool); N]) -> Vec<&'static str> {
    keys.into_iter()
        .filter_map(|(key, is_inherited)| is_inherited.then_some(key))
        .collect()
}
