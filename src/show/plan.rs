//! The team as a plan that leaves nothing to its pattern, and reads back the same.
//!
//! A guessed kind and a chosen owner go under `x-` keys: stated outright, they would change what `check` can prove.

use std::time::Duration;

use serde_json::{Map, Value, json};

use super::texts;
use crate::base::ids::{PerTask, TaskId};
use crate::check::Checked;
use crate::paths::split_list;
use crate::plan::{Entries, Waiver};
use crate::team::{Model, OwnerSource, Task, Team, Teammate};

pub fn yaml(checked: &Checked) -> String {
    let team = &checked.plan.team;
    let (settings, lead) = (&team.settings, &team.lead);
    let sizing = settings.sizing.map(|sizing| {
        mapping([
            ("files_changed", json!(sizing.files_changed)),
            ("work_areas", json!(sizing.work_areas)),
            ("complexity", json!(sizing.complexity)),
            ("time_pressure", word(sizing.time_pressure)),
        ])
    });
    let lead = mapping([
        ("model", json!(lead.model.as_ref().map(model))),
        (
            "agent_type",
            json!(
                lead.agent_type
                    .as_ref()
                    .map(|agent_type| &agent_type.name.value)
            ),
        ),
        ("exclusive_write", list(texts(&lead.exclusive_write))),
    ]);
    let tasks = team
        .tasks
        .iter()
        .zip(edges(team))
        .map(|(written, edges)| task(team, written, edges));
    crate::base::yaml::write(mapping([
        ("version", json!(1)),
        ("team_name", json!(team.name.value)),
        ("description", json!(settings.description)),
        (
            "pattern",
            json!(team.pattern.as_ref().map(|pattern| &pattern.id)),
        ),
        ("x-from-pattern", list(inherited_by_team(team))),
        ("sizing", json!(sizing)),
        (
            "shared_read",
            json!(settings.shared_read.as_ref().map(texts)),
        ),
        ("protected", list(texts(&settings.protected))),
        ("generated", list(texts(&settings.generated))),
        ("allowed_tools", list(settings.allowed_tools.clone())),
        ("setup", json!(settings.setup)),
        ("verify", json!(settings.verify)),
        ("max_cost", json!(settings.max_cost)),
        ("retries", json!(settings.retries)),
        ("timeout", duration(settings.timeout)),
        ("allow", list(settings.allow.iter().map(waiver).collect())),
        ("lead", lead),
        (
            "teammates",
            team.teammates
                .iter()
                .map(|member| teammate(team, member))
                .collect(),
        ),
        ("tasks", tasks.collect()),
    ]))
}

/// The plan's keys whose values are the pattern's.
pub fn inherited_by_team(team: &Team) -> Vec<&'static str> {
    keys_where([
        (
            "shared_read",
            team.settings.shared_read.as_ref().is_some_and(is_inherited),
        ),
        (
            "teammates",
            team.teammates
                .iter()
                .any(|teammate| teammate.name.span.is_inherited()),
        ),
        (
            "tasks",
            team.tasks.iter().any(|task| task.id.span.is_inherited()),
        ),
    ])
}

pub fn inherited_by_teammate(team: &Team, teammate: &Teammate) -> Vec<&'static str> {
    let role = team.role(teammate);
    keys_where([
        ("name", teammate.name.span.is_inherited()),
        (
            "subagent_type",
            teammate.agent_type.name.span.is_inherited(),
        ),
        ("model", teammate.model.name.span.is_inherited()),
        (
            "description",
            teammate
                .description
                .as_ref()
                .is_some_and(|text| text.span.is_inherited()),
        ),
        (
            "prompt",
            role.is_some_and(|role| {
                role.prompt
                    .as_ref()
                    .zip(teammate.prompt.as_ref())
                    .is_some_and(|(its, own)| its.trim() == own)
            }),
        ),
        ("exclusive_write", is_inherited(&teammate.exclusive_write)),
        ("shared_read", is_inherited(&teammate.shared_read)),
    ])
}

fn is_inherited(entries: &Entries) -> bool {
    entries.iter().any(|entry| entry.span.is_inherited())
}

fn keys_where<const N: usize>(keys: [(&'static str, bool); N]) -> Vec<&'static str> {
    keys.into_iter()
        .filter_map(|(key, holds)| holds.then_some(key))
        .collect()
}

fn teammate(team: &Team, teammate: &Teammate) -> Value {
    let role = team.role(teammate);
    // An empty list is written only where leaving it out would bring in the role's.
    let entries = |own: &Entries, role_has_some: bool| {
        if role_has_some {
            json!(texts(own))
        } else {
            list(texts(own))
        }
    };
    let launch = &teammate.launch;
    mapping([
        ("name", json!(teammate.name.value)),
        ("role", json!(team.role_name(teammate))),
        ("subagent_type", json!(teammate.agent_type.name.value)),
        ("model", json!(model(&teammate.model))),
        (
            "description",
            json!(teammate.description.as_ref().map(|text| &text.value)),
        ),
        ("prompt", json!(teammate.prompt)),
        (
            "exclusive_write",
            entries(
                &teammate.exclusive_write,
                role.is_some_and(|it| !it.exclusive_write.is_empty()),
            ),
        ),
        (
            "shared_read",
            entries(
                &teammate.shared_read,
                role.is_some_and(|it| !it.shared_read.is_empty()),
            ),
        ),
        ("mode", word(launch.mode.map(|mode| mode.value))),
        (
            "isolation",
            word(launch.isolation.map(|isolation| isolation.value)),
        ),
        ("effort", word(launch.effort.map(|effort| effort.value))),
        ("run_in_background", json!(launch.run_in_background)),
        ("allowed_tools", list(launch.allowed_tools.clone())),
        (
            "x-from-pattern",
            list(inherited_by_teammate(team, teammate)),
        ),
    ])
}

fn task(team: &Team, task: &Task, edges: Edges<'_>) -> Value {
    let details = &task.details;
    let owner = task.owner.map(|owner| &team.teammates[owner].name.value);
    mapping([
        ("id", json!(task.id.value)),
        ("subject", json!(task.subject.value)),
        ("description", json!(details.description)),
        ("active_form", json!(details.active_form)),
        (
            if task.claim == OwnerSource::Open {
                "x-assigned-owner"
            } else {
                "owner"
            },
            json!(owner),
        ),
        (
            if task.is_kind_guessed {
                "x-guessed-kind"
            } else {
                "kind"
            },
            json!(*task.kind),
        ),
        ("complexity", json!(details.complexity)),
        ("security", json!(details.security.then_some(true))),
        ("blocked_by", list(edges.blocked_by)),
        ("blocks", list(edges.blocks)),
        ("files", list(texts(&details.files))),
        ("verify", json!(details.verify)),
        ("estimate", duration(details.estimate)),
        ("retries", json!(details.retries)),
        ("timeout", duration(details.timeout)),
        (
            "rubric",
            list(
                details
                    .rubric
                    .iter()
                    .map(|criterion| json!(criterion))
                    .collect(),
            ),
        ),
        ("metadata", json!(details.metadata)),
    ])
}

#[derive(Clone, Default)]
struct Edges<'a> {
    blocked_by: Vec<&'a str>,
    blocks: Vec<&'a str>,
}

/// Edges go under `blocked_by`. But an id with a comma would read there as two, so its edge goes under its `blocks`.
fn edges(team: &Team) -> PerTask<Edges<'_>> {
    let id = |task: TaskId| team.tasks[task].id.as_str();
    let has_comma = |task: TaskId| split_list(id(task)) != [(0, id(task))];
    let mut edges = PerTask::from(vec![Edges::default(); team.tasks.len()]);
    for (at, task) in team.tasks.iter_enumerated() {
        // Blockers keep the order of the file: `blocks` of earlier tasks, `blocked_by`, then `blocks` of later ones.
        let blockers = &task.blockers;
        let start = blockers
            .iter()
            .rposition(|blocker| **blocker < at && has_comma(**blocker))
            .map_or(0, |it| it + 1);
        let end = blockers
            .iter()
            .position(|blocker| **blocker > at && has_comma(**blocker))
            .unwrap_or(blockers.len());
        for (place, blocker) in blockers.iter().enumerate() {
            if (start..end).contains(&place) {
                edges[at].blocked_by.push(id(**blocker));
            } else {
                edges[**blocker].blocks.push(id(at));
            }
        }
    }
    edges
}

fn waiver(waiver: &Waiver) -> Value {
    let subjects = waiver
        .subjects
        .iter()
        .map(|subject| subject.as_str())
        .collect();
    mapping([
        ("rule", json!(waiver.rule.value)),
        ("reason", json!(waiver.reason)),
        ("for", list(subjects)),
    ])
}

fn model(model: &Model) -> &str {
    model.pinned.as_ref().unwrap_or(&model.name)
}

/// The keys that have a value. With none, it is itself no value.
fn mapping<const N: usize>(pairs: [(&str, Value); N]) -> Value {
    let given = pairs.into_iter().filter(|(_, value)| !value.is_null());
    let map: Map<String, Value> = given.map(|(key, value)| (key.to_owned(), value)).collect();
    if map.is_empty() {
        Value::Null
    } else {
        map.into()
    }
}

fn list(items: Vec<impl Into<Value>>) -> Value {
    if items.is_empty() {
        Value::Null
    } else {
        items.into()
    }
}

fn word(choice: Option<impl Into<&'static str>>) -> Value {
    choice.map(Into::<&str>::into).into()
}

fn duration(duration: Option<Duration>) -> Value {
    duration
        .map(|duration| humantime::format_duration(duration).to_string())
        .into()
}
