//! What a plan takes from its pattern, and the task of a teammate that is given none.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{OwnerSource, Task, Teammate, kinds};
use crate::base::ids::{PerTask, PerTeammate, TaskId, TeammateId};
use crate::base::source::{Origin, Span, Spanned};
use crate::paths::PathEntry;
use crate::plan::enums::Kind;
use crate::plan::patterns::{Pattern, Role};
use crate::plan::{self, Details, Entries, InvalidKeys, Key, Text};

/// A pattern's entries, placed at the text that brought them in.
pub fn inherit(entries: &[PathEntry], cause: Span) -> Entries {
    let span = cause.with_origin(Origin::Pattern);
    entries
        .iter()
        .map(|entry| span.holding(entry.clone()))
        .collect()
}

/// One teammate for each role that is not optional.
pub fn teammates(pattern: &Spanned<Arc<Pattern>>) -> Vec<plan::Teammate> {
    let span = pattern.span.with_origin(Origin::Pattern);
    let roles = pattern.roles.iter().filter(|role| !role.optional);

    roles
        .map(|role| plan::Teammate {
            name: span.holding(role.name.clone()),
            ..plan::Teammate::default()
        })
        .collect()
}

/// Fills in each key that the teammate leaves out. A key that it got wrong is not left out.
pub fn apply_role(teammate: &mut plan::Teammate, role: &Role, cause: Span) {
    let invalid = &teammate.invalid_keys;

    if teammate.subagent_type.is_none() && !invalid.has(Key::SubagentType) {
        teammate.subagent_type = inherit_text(role.subagent_type.as_deref(), cause);
    }
    if teammate.model.is_none() && !invalid.has(Key::Model) {
        teammate.model = inherit_text(role.model.as_deref(), cause);
    }
    if teammate.description.is_none() && !invalid.has(Key::Description) {
        teammate.description = inherit_text(role.description.as_deref(), cause);
    }
    if teammate.prompt.is_none() && !invalid.has(Key::Prompt) {
        teammate.prompt = trimmed(role.prompt.as_deref());
    }
    if teammate.exclusive_write.is_none() && !invalid.has(Key::ExclusiveWrite) {
        teammate.exclusive_write = Some(inherit(&role.exclusive_write, cause));
    }
    if teammate.shared_read.is_none() && !invalid.has(Key::SharedRead) {
        teammate.shared_read = Some(inherit(&role.shared_read, cause));
    }
}

fn inherit_text(text: Option<&str>, cause: Span) -> Option<Text> {
    Some(cause.with_origin(Origin::Pattern).holding(trimmed(text)?))
}

/// Trims a pattern's text as a plan's own is trimmed. TOML keeps the line end before a closing `"""`.
fn trimmed(text: Option<&str>) -> Option<String> {
    text.map(str::trim)
        .filter(|text| !text.is_empty())
        .map(str::to_owned)
}

/// The pattern's tasks for the roles present, then one for each teammate that still has none.
pub fn tasks(pattern: Option<&Pattern>, teammates: &PerTeammate<Teammate>) -> PerTask<Task> {
    let mut tasks = match pattern {
        Some(pattern) => pattern_tasks(pattern, teammates),
        None => PerTask::new(),
    };

    for (owner, teammate) in teammates.iter_enumerated() {
        if tasks.iter().any(|task| task.owner == Some(owner)) {
            continue;
        }

        let id = unused_id(&teammate.name, &tasks);
        let subject = match &teammate.description {
            Some(description) => description.value.clone(),
            None => format!("Do the work of {}", teammate.name.value),
        };
        let span = teammate.name.span.with_origin(Origin::Nearby);

        let mut task = new_task(id, subject, kinds::usual_for(teammate), owner, span);
        task.is_implied = true;
        tasks.push(task);
    }
    tasks
}

/// A copy of each of the pattern's tasks for each teammate that has its role.
fn pattern_tasks(pattern: &Pattern, teammates: &PerTeammate<Teammate>) -> PerTask<Task> {
    let mut tasks: PerTask<Task> = PerTask::new();
    // What waiting on each pattern task comes to: its copies or, if its role is absent, its own blockers.
    let mut stand_ins: Vec<(&String, BTreeSet<TaskId>)> = Vec::new();

    for template in &pattern.tasks {
        let mut blockers = BTreeSet::new();
        for (id, stand_in) in &stand_ins {
            if template.blocked_by.contains(id) {
                blockers.extend(stand_in.iter().copied());
            }
        }

        let owners = holders_of(pattern.role(&template.role), teammates);
        let mut copies = BTreeSet::new();
        for owner in &owners {
            let mut id = template.id.clone();
            let mut subject = template.subject.trim().to_owned();
            if owners.len() > 1 {
                let name = &teammates[owner.value].name.value;
                id += &format!("-{name}");
                subject += &format!(" ({name})");
            }

            let id = unused_id(&id, &tasks);
            let span = owner.span;
            let mut task = new_task(id, subject, template.kind, owner.value, span);
            task.blockers = blockers.iter().map(|&id| span.holding(id)).collect();
            task.details.description = trimmed(template.description.as_deref());
            task.details.complexity = template.complexity;
            task.details.security = template.security;
            copies.insert(tasks.push_and_get_key(task));
        }

        let stand_in = if copies.is_empty() { blockers } else { copies };
        stand_ins.push((&template.id, stand_in));
    }
    tasks
}

/// The teammates that have a role, each placed at the text that gives it the role.
fn holders_of(role: Option<usize>, teammates: &PerTeammate<Teammate>) -> Vec<Spanned<TeammateId>> {
    let mut holders = Vec::new();
    for (id, teammate) in teammates.iter_enumerated() {
        if let Some(own) = teammate.role
            && Some(own.value) == role
        {
            holders.push(own.span.with_origin(Origin::Pattern).holding(id));
        }
    }
    holders
}

/// `wanted`, or else the first of `wanted-2`, `wanted-3` and so on that no task has.
fn unused_id(wanted: &str, tasks: &PerTask<Task>) -> String {
    let mut id = wanted.to_owned();
    let mut number = 1;
    while tasks.iter().any(|task| task.id.value == id) {
        number += 1;
        id = format!("{wanted}-{number}");
    }
    id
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
