//! The team as a plan that leaves nothing to its pattern, and reads back the same.
//!
//! A guessed kind and a chosen owner go under `x-` keys: stated outright, they would change what
//! `check` can prove.

use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value};

use super::{inherited, texts};
use crate::base::ids::{PerTask, TaskId};
use crate::base::yaml;
use crate::check::Checked;
use crate::paths::split_list;
use crate::plan::enums::{Complexity, Kind, Workspace};
use crate::plan::runtimes::RuntimeId;
use crate::plan::sizing::Sizing;
use crate::plan::{Criterion, Entries, Waiver};
use crate::team::{Lead, Model, OwnerSource, Task, Team, Teammate};

#[derive(Serialize)]
struct WrittenPlan<'a> {
    version: u32,
    team_name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pattern: Option<&'a str>,
    #[serde(rename = "x-from-pattern", skip_serializing_if = "Vec::is_empty")]
    from_pattern: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sizing: Option<WrittenSizing>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shared_read: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    protected: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    generated: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    runtime: Option<RuntimeId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    workspace: Option<Workspace>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unowned: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    allowed_tools: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    setup: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verify: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_cost: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    retries: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    allow: Vec<WrittenWaiver<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lead: Option<WrittenLead<'a>>,
    teammates: Vec<WrittenTeammate<'a>>,
    tasks: Vec<WrittenTask<'a>>,
}

#[derive(Default, PartialEq, Serialize)]
struct WrittenSizing {
    #[serde(skip_serializing_if = "Option::is_none")]
    files_changed: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    work_areas: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    complexity: Option<Complexity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time_pressure: Option<&'static str>,
}

#[derive(Serialize)]
struct WrittenWaiver<'a> {
    rule: &'a str,
    reason: &'a str,
    #[serde(rename = "for", skip_serializing_if = "Vec::is_empty")]
    subjects: Vec<&'a str>,
}

#[derive(Default, PartialEq, Serialize)]
struct WrittenLead<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    agent_type: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    exclusive_write: Vec<&'a str>,
}

#[derive(Serialize)]
struct WrittenTeammate<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<&'a str>,
    subagent_type: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    runtime: Option<RuntimeId>,
    model: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exclusive_write: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shared_read: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mode: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    isolation: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    effort: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    run_in_background: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    uses: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    allowed_tools: Vec<String>,
    #[serde(rename = "x-from-pattern", skip_serializing_if = "Vec::is_empty")]
    from_pattern: Vec<&'static str>,
}

#[derive(Serialize)]
struct WrittenTask<'a> {
    id: &'a str,
    subject: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    active_form: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    owner: Option<&'a str>,
    #[serde(rename = "x-assigned-owner", skip_serializing_if = "Option::is_none")]
    assigned_owner: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<Kind>,
    #[serde(rename = "x-guessed-kind", skip_serializing_if = "Option::is_none")]
    guessed_kind: Option<Kind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    complexity: Option<Complexity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    security: Option<bool>,
    #[serde(flatten)]
    edges: Edges<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verify: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    recheck: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    uses: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    estimate: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    retries: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rubric: Vec<Criterion>,
    #[serde(skip_serializing_if = "Option::is_none")]
    metadata: Option<&'a Map<String, Value>>,
}

#[derive(Clone, Default, Serialize)]
struct Edges<'a> {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    blocked_by: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    blocks: Vec<&'a str>,
}

pub fn yaml(checked: &Checked) -> String {
    let plan = serde_json::to_value(WrittenPlan::new(&checked.plan.team));
    yaml::write(plan.expect("every key of a plan is a string"))
}

impl<'a> WrittenPlan<'a> {
    fn new(team: &'a Team) -> Self {
        let settings = &team.settings;

        let mut teammates = Vec::new();
        for teammate in &team.teammates {
            teammates.push(WrittenTeammate::new(team, teammate));
        }

        let mut tasks = Vec::new();
        for (task, edges) in team.tasks.iter().zip(edges(team)) {
            tasks.push(WrittenTask::new(team, task, edges));
        }

        Self {
            version: 1,
            team_name: &team.name,
            description: settings.description.as_deref(),
            pattern: team.pattern.as_ref().map(|pattern| pattern.id.as_str()),
            from_pattern: inherited::team_keys(team),
            sizing: settings
                .sizing
                .and_then(|sizing| unless_empty(WrittenSizing::new(&sizing))),
            shared_read: settings.shared_read.as_ref().map(texts),
            protected: texts(&settings.protected),
            generated: texts(&settings.generated),
            runtime: settings.runtime.map(|runtime| runtime.value),
            workspace: settings.workspace,
            unowned: settings.unowned.map(|unowned| unowned.value.into()),
            allowed_tools: settings.allowed_tools.clone(),
            setup: settings.setup.as_deref(),
            verify: settings.verify.as_deref(),
            max_cost: settings.max_cost,
            retries: settings.retries,
            timeout: settings.timeout.map(duration_text),
            allow: settings.allow.iter().map(WrittenWaiver::new).collect(),
            lead: unless_empty(WrittenLead::new(&team.lead)),
            teammates,
            tasks,
        }
    }
}

impl WrittenSizing {
    fn new(sizing: &Sizing) -> Self {
        Self {
            files_changed: sizing.files_changed,
            work_areas: sizing.work_areas,
            complexity: sizing.complexity,
            time_pressure: sizing.time_pressure.map(Into::into),
        }
    }
}

impl<'a> WrittenWaiver<'a> {
    fn new(waiver: &'a Waiver) -> Self {
        Self {
            rule: &waiver.rule,
            reason: &waiver.reason,
            subjects: waiver.subjects.iter().map(|name| name.as_str()).collect(),
        }
    }
}

impl<'a> WrittenLead<'a> {
    fn new(lead: &'a Lead) -> Self {
        let agent_type = lead.agent_type.as_ref();

        Self {
            model: lead.model.as_ref().map(model_as_given),
            agent_type: agent_type.map(|agent_type| agent_type.name.as_str()),
            exclusive_write: texts(&lead.exclusive_write),
        }
    }
}

impl<'a> WrittenTeammate<'a> {
    fn new(team: &'a Team, teammate: &'a Teammate) -> Self {
        let role = team.role(teammate);
        let role_writes = role.is_some_and(|role| !role.exclusive_write.is_empty());
        let role_reads = role.is_some_and(|role| !role.shared_read.is_empty());
        let options = &teammate.launch;

        Self {
            name: &teammate.name,
            role: team.role_name(teammate),
            subagent_type: &teammate.agent_type.name,
            runtime: options.runtime.map(|runtime| runtime.value),
            model: model_as_given(&teammate.model),
            description: teammate.description.as_ref().map(|text| text.as_str()),
            prompt: teammate.prompt.as_deref(),
            exclusive_write: own_entries(&teammate.exclusive_write, role_writes),
            shared_read: own_entries(&teammate.shared_read, role_reads),
            mode: options.mode.map(|mode| mode.value.into()),
            isolation: options.isolation.map(|isolation| isolation.value.into()),
            effort: options.effort.map(|effort| effort.value.into()),
            run_in_background: options.run_in_background,
            uses: teammate.uses.clone(),
            allowed_tools: options.allowed_tools.clone(),
            from_pattern: inherited::teammate_keys(team, teammate),
        }
    }
}

impl<'a> WrittenTask<'a> {
    fn new(team: &'a Team, task: &'a Task, edges: Edges<'a>) -> Self {
        let details = &task.details;
        let owner = task.owner.map(|owner| team.teammates[owner].name.as_str());
        let is_owner_assigned = task.claim == OwnerSource::Open;

        Self {
            id: &task.id,
            subject: &task.subject,
            description: details.description.as_deref(),
            active_form: details.active_form.as_deref(),
            owner: owner.filter(|_| !is_owner_assigned),
            assigned_owner: owner.filter(|_| is_owner_assigned),
            kind: (!task.is_kind_guessed).then_some(*task.kind),
            guessed_kind: task.is_kind_guessed.then_some(*task.kind),
            complexity: details.complexity,
            security: details.security.then_some(true),
            edges,
            files: texts(&details.files),
            verify: details.verify.as_deref(),
            recheck: details.recheck,
            uses: details.uses.clone(),
            estimate: details.estimate.map(duration_text),
            retries: details.retries,
            timeout: details.timeout.map(duration_text),
            rubric: details.rubric.clone(),
            metadata: details.metadata.as_deref(),
        }
    }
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
    (role_has_some || !entries.is_empty()).then(|| texts(entries))
}

fn model_as_given(model: &Model) -> &str {
    model.pinned.as_ref().unwrap_or(&model.name)
}

/// A mapping with no keys is not written.
fn unless_empty<T: Default + PartialEq>(mapping: T) -> Option<T> {
    (mapping != T::default()).then_some(mapping)
}

fn duration_text(duration: Duration) -> String {
    humantime::format_duration(duration).to_string()
}
