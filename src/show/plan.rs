//! The team as a plan that leaves nothing to its pattern, and reads back the same.
//!
//! A guessed kind and a chosen owner go under `x-` keys: stated outright, they would change what
//! `check` can prove.

use std::time::Duration;

use serde_json::{Value, json};

use super::inherited;
use crate::base::ids::{PerTask, TaskId};
use crate::base::yaml;
use crate::check::Checked;
use crate::paths::split_list;
use crate::plan::{Entries, Waiver};
use crate::prompt::entry_texts;
use crate::team::{Lead, Model, OwnerSource, Task, Team, Teammate};

/// The keys for which an empty value says something that leaving the key out would not.
const KEPT_IF_EMPTY: [&str; 3] = ["exclusive_write", "shared_read", "metadata"];

#[derive(Clone, Default)]
struct Edges<'a> {
    blocked_by: Vec<&'a str>,
    blocks: Vec<&'a str>,
}

pub fn yaml(checked: &Checked) -> String {
    let team = &checked.plan.team;
    let settings = &team.settings;
    let teammates = team.teammates.iter().map(|it| teammate(team, it));
    let tasks = team.tasks.iter().zip(edges(team));
    let tasks = tasks.map(|(it, edges)| task(team, it, &edges));

    yaml::write(without_blanks(json!({
        "version": 1,
        "team_name": team.name.value,
        "description": settings.description,
        "pattern": team.pattern.as_ref().map(|pattern| &pattern.id),
        "x-from-pattern": inherited::team_keys(team),
        "sizing": settings.sizing.as_deref().map(|it| without_blanks(json!(it))),
        "shared_read": settings.shared_read.as_deref().map(entry_texts),
        "protected": entry_texts(&settings.protected),
        "generated": entry_texts(&settings.generated),
        "runtime": settings.runtime.as_deref(),
        "workspace": settings.workspace,
        "unowned": settings.unowned.map(|unowned| unowned.to_string()),
        "allowed_tools": settings.allowed_tools,
        "setup": settings.setup,
        "verify": settings.verify,
        "max_cost": settings.max_cost,
        "retries": settings.retries,
        "timeout": settings.timeout.map(duration_text),
        "allow": settings.allow.iter().map(waiver).collect::<Value>(),
        "lead": lead(&team.lead),
        "teammates": teammates.collect::<Value>(),
        "tasks": tasks.collect::<Value>(),
    })))
}

fn waiver(waiver: &Waiver) -> Value {
    let subjects: Vec<&str> = waiver.subjects.iter().map(|name| name.as_str()).collect();
    without_blanks(json!({
        "rule": waiver.rule.value,
        "reason": waiver.reason,
        "for": subjects,
    }))
}

fn lead(lead: &Lead) -> Value {
    without_blanks(json!({
        "model": lead.model.as_ref().map(model_as_given),
        "agent_type": lead.agent_type.as_ref().map(|agent_type| &agent_type.name.value),
        "exclusive_write": own_entries(&lead.exclusive_write, false),
    }))
}

fn teammate(team: &Team, teammate: &Teammate) -> Value {
    let role = team.role(teammate);
    let role_writes = role.is_some_and(|role| !role.exclusive_write.is_empty());
    let role_reads = role.is_some_and(|role| !role.shared_read.is_empty());
    let options = &teammate.launch;

    without_blanks(json!({
        "name": teammate.name.value,
        "role": team.role_name(teammate),
        "subagent_type": teammate.agent_type.name.value,
        "runtime": options.runtime.as_deref(),
        "model": model_as_given(&teammate.model),
        "description": teammate.description.as_deref(),
        "prompt": teammate.prompt,
        "exclusive_write": own_entries(&teammate.exclusive_write, role_writes),
        "shared_read": own_entries(&teammate.shared_read, role_reads),
        "mode": options.mode.map(|mode| mode.to_string()),
        "isolation": options.isolation.map(|isolation| isolation.to_string()),
        "effort": options.effort.map(|effort| effort.to_string()),
        "run_in_background": options.run_in_background,
        "uses": teammate.uses,
        "allowed_tools": options.allowed_tools,
        "x-from-pattern": inherited::teammate_keys(team, teammate),
    }))
}

fn task(team: &Team, task: &Task, edges: &Edges<'_>) -> Value {
    let details = &task.details;
    let owner_key = match task.claim {
        OwnerSource::Open => "x-assigned-owner",
        _ => "owner",
    };
    let kind_key = if task.is_kind_guessed {
        "x-guessed-kind"
    } else {
        "kind"
    };

    without_blanks(json!({
        "id": task.id.value,
        "subject": task.subject.value,
        "description": details.description,
        "active_form": details.active_form,
        owner_key: task.owner.map(|owner| &team.teammates[owner].name.value),
        kind_key: task.kind.value,
        "complexity": details.complexity,
        "security": details.security.then_some(true),
        "blocked_by": edges.blocked_by,
        "blocks": edges.blocks,
        "files": entry_texts(&details.files),
        "verify": details.verify,
        "recheck": details.recheck,
        "question": details.question,
        "uses": details.uses,
        "estimate": details.estimate.map(duration_text),
        "retries": details.retries,
        "timeout": details.timeout.map(duration_text),
        "rubric": details.rubric,
        "metadata": details.metadata,
    }))
}

/// A mapping without the keys that say nothing: those with no value, an empty list or an empty mapping.
fn without_blanks(mut mapping: Value) -> Value {
    if let Some(pairs) = mapping.as_object_mut() {
        pairs.retain(|key, value| {
            let is_empty = *value == json!([]) || *value == json!({});
            !value.is_null() && (!is_empty || KEPT_IF_EMPTY.contains(&key.as_str()))
        });
    }
    mapping
}

/// Edges go under `blocked_by`. But an id with a comma would read there as two ids, so its edge
/// goes under its own `blocks`.
fn edges(team: &Team) -> PerTask<Edges<'_>> {
    let mut edges = PerTask::from(vec![Edges::default(); team.tasks.len()]);

    for (waiting, task) in team.tasks.iter_enumerated() {
        // Blockers are read back in the order of the file: the `blocks` of earlier tasks, then
        // `blocked_by`, then the `blocks` of later tasks. To keep their order, only those between
        // the ids with commas stay under `blocked_by`.
        let blockers: Vec<TaskId> = task.blockers.iter().map(|blocker| blocker.value).collect();
        let last_earlier = blockers
            .iter()
            .rposition(|&blocker| blocker < waiting && has_comma(team, blocker));
        let first_later = blockers
            .iter()
            .position(|&blocker| blocker > waiting && has_comma(team, blocker));
        let start = last_earlier.map_or(0, |position| position + 1);
        let end = first_later.unwrap_or(blockers.len());

        for (position, &blocker) in blockers.iter().enumerate() {
            if (start..end).contains(&position) {
                edges[waiting].blocked_by.push(&team.tasks[blocker].id);
            } else {
                edges[blocker].blocks.push(&task.id);
            }
        }
    }
    edges
}

fn has_comma(team: &Team, task: TaskId) -> bool {
    let id = team.tasks[task].id.as_str();
    split_list(id) != [(0, id)]
}

/// An empty list is written only where leaving it out would bring in the role's entries.
fn own_entries(entries: &Entries, role_has_some: bool) -> Option<Vec<&str>> {
    (role_has_some || !entries.is_empty()).then(|| entry_texts(entries))
}

fn model_as_given(model: &Model) -> &str {
    model.pinned.as_ref().unwrap_or(&model.name)
}

fn duration_text(duration: Duration) -> String {
    humantime::format_duration(duration).to_string()
}
