//! What a plan takes from its pattern, and the task of a teammate that is given none.

use std::collections::BTreeSet;

use super::{OwnerSource, Task, Teammate, kinds};
use crate::base::ids::{PerTask, PerTeammate, TaskId, TeammateId};
use crate::base::source::{Origin, Span, Spanned};
use crate::paths::PathEntry;
use crate::plan::Key;
use crate::plan::enums::Kind;
use crate::plan::patterns::{Pattern, Role};
use crate::plan::{self, Details, Entries, InvalidKeys, SpawnOptions};

pub fn inherit(entries: &[PathEntry], cause: Span) -> Entries {
    entries
        .iter()
        .map(|entry| cause.with_origin(Origin::Pattern).holding(entry.clone()))
        .collect()
}

/// One for each role that is not optional.
pub fn teammates(pattern: &Spanned<std::sync::Arc<Pattern>>) -> Vec<plan::Teammate> {
    let named = |role: &Role| plan::Teammate {
        name: pattern
            .span
            .with_origin(Origin::Pattern)
            .holding(role.name.clone()),
        role: None,
        subagent_type: None,
        model: None,
        description: None,
        prompt: None,
        exclusive_write: None,
        shared_read: None,
        launch: SpawnOptions::default(),
        invalid_keys: InvalidKeys::default(),
    };
    pattern
        .roles
        .iter()
        .filter(|role| !role.optional)
        .map(named)
        .collect()
}

/// Fills in each key that the teammate leaves out. A key that it got wrong is not left out.
pub fn apply_role(teammate: &mut plan::Teammate, role: &Role, cause: Span) {
    let text = |value: &Option<String>| {
        trimmed(value.as_deref()).map(|value| cause.with_origin(Origin::Pattern).holding(value))
    };
    let invalid_keys = &teammate.invalid_keys;
    fill(
        &mut teammate.subagent_type,
        invalid_keys.has(Key::SubagentType),
        text(&role.subagent_type),
    );
    fill(
        &mut teammate.model,
        invalid_keys.has(Key::Model),
        text(&role.model),
    );
    fill(
        &mut teammate.description,
        invalid_keys.has(Key::Description),
        text(&role.description),
    );
    fill(
        &mut teammate.prompt,
        invalid_keys.has(Key::Prompt),
        trimmed(role.prompt.as_deref()),
    );
    fill(
        &mut teammate.exclusive_write,
        invalid_keys.has(Key::ExclusiveWrite),
        Some(inherit(&role.exclusive_write, cause)),
    );
    fill(
        &mut teammate.shared_read,
        invalid_keys.has(Key::SharedRead),
        Some(inherit(&role.shared_read, cause)),
    );
}

/// As a plan's own text is read. TOML keeps the line end before a closing `"""`.
fn trimmed(text: Option<&str>) -> Option<String> {
    text.map(str::trim)
        .filter(|text| !text.is_empty())
        .map(str::to_owned)
}

fn fill<T>(slot: &mut Option<T>, was_written: bool, default: Option<T>) {
    if slot.is_none() && !was_written {
        *slot = default;
    }
}

/// The pattern's tasks for the roles present, then one for each teammate that still has none.
pub fn tasks(pattern: Option<&Pattern>, teammates: &PerTeammate<Teammate>) -> PerTask<Task> {
    let mut tasks = pattern
        .map(|pattern| pattern_tasks(pattern, teammates))
        .unwrap_or_default();
    for (owner, teammate) in teammates.iter_enumerated() {
        if tasks.iter().all(|task| task.owner != Some(owner)) {
            let subject = teammate.description.as_ref().map(|text| text.value.clone());
            let subject =
                subject.unwrap_or_else(|| format!("Do the work of {}", teammate.name.value));
            let span = teammate.name.span.with_origin(Origin::Nearby);
            let task = new_task(
                unused_id(&teammate.name, &tasks),
                subject,
                kinds::usual_for(teammate),
                owner,
                span,
            );
            tasks.push(Task {
                is_implied: true,
                ..task
            });
        }
    }
    tasks
}

fn pattern_tasks(pattern: &Pattern, teammates: &PerTeammate<Teammate>) -> PerTask<Task> {
    let mut tasks: PerTask<Task> = PerTask::new();
    // What waiting on each pattern task comes to: its copies or, if its role is absent, its own blockers.
    let mut stand_ins: Vec<(&str, BTreeSet<TaskId>)> = Vec::new();
    for template in &pattern.tasks {
        let waited_on = stand_ins
            .iter()
            .filter(|(id, _)| template.blocked_by.iter().any(|blocker| blocker == id));
        let blockers: BTreeSet<TaskId> = waited_on
            .flat_map(|(_, tasks)| tasks.iter().copied())
            .collect();
        let has_role = |(owner, teammate): (TeammateId, &Teammate)| {
            teammate
                .role
                .filter(|role| Some(role.value) == pattern.role(&template.role))
                .map(|role| (owner, role.span))
        };
        let owners: Vec<(TeammateId, Span)> =
            teammates.iter_enumerated().filter_map(has_role).collect();
        let first = tasks.len();
        for &(owner, cause) in &owners {
            let (name, span) = (
                &teammates[owner].name.value,
                cause.with_origin(Origin::Pattern),
            );
            let (id, subject) = match owners.len() {
                1 => (template.id.clone(), template.subject.trim().to_owned()),
                _ => (
                    format!("{}-{name}", template.id),
                    format!("{} ({name})", template.subject.trim()),
                ),
            };
            let (description, complexity) = (
                trimmed(template.description.as_deref()),
                template.complexity,
            );
            tasks.push(Task {
                blockers: blockers
                    .iter()
                    .map(|&blocker| span.holding(blocker))
                    .collect(),
                details: Details {
                    description,
                    complexity,
                    security: template.security,
                    ..Details::default()
                },
                ..new_task(unused_id(&id, &tasks), subject, template.kind, owner, span)
            });
        }
        stand_ins.push((
            &template.id,
            if owners.is_empty() {
                blockers
            } else {
                (first..tasks.len()).map(TaskId::from).collect()
            },
        ));
    }
    tasks
}

fn unused_id(wanted: &str, tasks: &PerTask<Task>) -> String {
    let mut ids = [wanted.to_owned()]
        .into_iter()
        .chain((2..).map(|number| format!("{wanted}-{number}")));
    ids.find(|id| tasks.iter().all(|task| task.id.value != *id))
        .unwrap_or_default()
}

fn new_task(id: String, subject: String, kind: Kind, owner: TeammateId, span: Span) -> Task {
    Task {
        id: span.holding(id),
        subject: span.holding(subject),
        owner: Some(owner),
        claim: OwnerSource::Named(span),
        kind: span.holding(kind),
        is_kind_guessed: false,
        is_implied: false,
        blockers: Vec::new(),
        details: Details::default(),
        invalid_keys: InvalidKeys::default(),
    }
}
