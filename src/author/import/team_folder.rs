//! Reads the `teams/NAME/config.json` and `tasks/NAME/N.json` that Claude Code keeps.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::unknown_paths;
use crate::author::draft::{Draft, DraftLead, DraftTask, DraftTeammate};
use crate::base::error::{Error, Result};
use crate::base::escape;
use crate::base::source::Source;
use crate::base::text::{backticked, one_line, same_name};
use crate::plan::enums::{Ability, Mode};
use crate::plan::profile::{DEFAULT_MODEL, LEAD, RuntimeProfile};
use crate::team::{BUILT_IN_TYPES, SIGNATURE};

pub const CONFIG: &str = "config.json";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SavedTeam {
    #[serde(alias = "team_name")]
    name: String,
    description: Option<String>,
    lead_agent_id: Option<String>,
    members: Vec<SavedMember>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SavedMember {
    name: String,
    agent_id: Option<String>,
    agent_type: Option<String>,
    model: Option<String>,
    prompt: Option<String>,
    #[serde(default)]
    plan_mode_required: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SavedTask {
    id: String,
    subject: String,
    #[serde(default)]
    description: String,
    active_form: Option<String>,
    owner: Option<String>,
    #[serde(default)]
    status: String,
    #[serde(default)]
    blocks: Vec<String>,
    #[serde(default)]
    blocked_by: Vec<String>,
    #[serde(default)]
    metadata: Map<String, Value>,
}

/// Where Claude Code keeps the tasks of a team.
pub fn tasks_of(team: &Path) -> Option<PathBuf> {
    let user_folder = team.parent()?.parent()?;
    Some(user_folder.join("tasks").join(team.file_name()?))
}

pub fn read(folder: &Path, tasks: Option<&Path>, profile: &RuntimeProfile) -> Result<Draft> {
    let team: SavedTeam = read_json(&folder.join(CONFIG))?;
    let saved_tasks = tasks.map(read_tasks).transpose()?.unwrap_or_default();

    let lead = team.members.iter().find(|member| team.is_lead(member));
    let lead_model = lead.and_then(|lead| lead.model.as_deref());
    let lead_type = lead.and_then(|lead| lead.agent_type.clone());
    let tasks = plan_tasks(&saved_tasks, lead.map_or(LEAD, |lead| &lead.name));

    let members = team.members.iter().filter(|member| !team.is_lead(member));
    let mut teammates: Vec<DraftTeammate> =
        members.map(|member| teammate(member, profile)).collect();
    add_departed_owners(&mut teammates, &tasks);
    if teammates.is_empty() {
        let cause = "the team has no teammates; \
                     the client drops each as it shuts down, so import a team while it runs";
        return Err(Error::file("import", folder, cause));
    }

    let mut notes = vec![
        "Imported from a Claude Code team, which records no paths and no task's `kind`.".to_owned(),
    ];
    if tasks.is_empty() {
        notes.push(
            "TODO: no tasks were found; write them, or import again with `--tasks DIR`".to_owned(),
        );
    }

    Ok(Draft {
        lead: DraftLead {
            model: lead_model.map(|model| short_model(model, profile)),
            agent_type: lead_type.filter(|name| name != LEAD),
            ..DraftLead::default()
        },
        name: team.name,
        description: team.description,
        notes,
        teammates,
        tasks,
        ..Draft::default()
    })
}

impl SavedTeam {
    fn is_lead(&self, member: &SavedMember) -> bool {
        member.name == LEAD || (member.agent_id.is_some() && member.agent_id == self.lead_agent_id)
    }
}

fn read_json<T: DeserializeOwned>(file: &Path) -> Result<T> {
    let source = Source::read(file)?;
    if source.damage.is_some() {
        let cause = "it is too large, or is not UTF-8 text";
        return Err(Error::file("read", file, cause));
    }

    serde_json::from_str(source.text()).map_err(|cause| {
        if cause.is_eof() {
            let cause = "it is only half written; if the team is running, try again";
            return Error::file("read", file, cause);
        }
        Error::file("read", file, cause)
    })
}

/// The tasks in the order of their numbers, without those that Claude Code keeps for itself.
fn read_tasks(folder: &Path) -> Result<Vec<SavedTask>> {
    let entries = match fs::read_dir(folder) {
        Ok(entries) => entries,
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        Err(cause) => return Err(Error::file("read", folder, cause)),
    };

    let mut files = Vec::new();
    for entry in entries {
        let entry = entry.map_err(|cause| Error::file("read", folder, cause))?;
        files.push(entry.path());
    }
    files.retain(|file| is_task_file(file));
    // Shorter names come first, so that `9.json` is before `10.json`.
    files.sort_by_cached_key(|file| (file.as_os_str().len(), file.clone()));

    let mut tasks = Vec::new();
    for file in files {
        let task: SavedTask = read_json(&file)?;
        if !task.metadata.contains_key("_internal") && task.status != "deleted" {
            tasks.push(task);
        }
    }
    Ok(tasks)
}

fn is_task_file(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default();
    let is_hidden = name.as_encoded_bytes().starts_with(b".");
    let is_json = file.extension().unwrap_or_default() == "json";
    is_json && !is_hidden && name != CONFIG
}

fn short_model(model: &str, profile: &RuntimeProfile) -> String {
    profile.short_name(model).unwrap_or(model).to_owned()
}

fn teammate(member: &SavedMember, profile: &RuntimeProfile) -> DraftTeammate {
    let model = member.model.as_deref().filter(|model| *model != "inherit");
    let prompt = member.prompt.clone();
    let may_write = member.agent_type.as_deref().is_none_or(can_write);

    let mut notes = Vec::new();
    if member.agent_type.is_none() {
        notes.push("TODO: its `subagent_type` is not recorded".to_owned());
    }
    if model.is_none() {
        notes.push(format!(
            "TODO: its `model` is not recorded; without one it runs on {DEFAULT_MODEL}"
        ));
    }

    DraftTeammate {
        name: member.name.clone(),
        notes,
        subagent_type: member.agent_type.clone(),
        model: model.map(|model| short_model(model, profile)),
        mode: member.plan_mode_required.then(|| Mode::Plan.to_string()),
        prompt: prompt.filter(|prompt| !is_emitted_prompt(prompt, &member.name)),
        exclusive_write: if may_write {
            unknown_paths()
        } else {
            Vec::new()
        },
        ..DraftTeammate::default()
    }
}

/// Whether `emit` wrote the prompt. It will write such a prompt anew from the plan.
fn is_emitted_prompt(prompt: &str, teammate: &str) -> bool {
    prompt.starts_with(&format!("You are `{teammate}`")) && prompt.contains("\n## Your tasks\n")
}

/// A type that is not built in is taken to write.
fn can_write(agent_type: &str) -> bool {
    let mut built_in = BUILT_IN_TYPES.iter();
    let found = built_in.find(|(name, _)| same_name(agent_type, name));
    found.is_none_or(|(_, ability)| *ability == Ability::Writes)
}

/// Claude Code drops a teammate from the roster when it shuts down, but its tasks still name it.
fn add_departed_owners(teammates: &mut Vec<DraftTeammate>, tasks: &[DraftTask]) {
    for owner in tasks.iter().filter_map(|task| task.owner.as_ref()) {
        let mut names = teammates.iter().map(|teammate| &teammate.name);
        if names.any(|name| name.eq_ignore_ascii_case(owner)) {
            continue;
        }

        let note = "TODO: it owns a task but is not on the roster, \
                    so its type and model are not recorded";
        teammates.push(DraftTeammate {
            name: owner.clone(),
            notes: vec![note.to_owned()],
            exclusive_write: unknown_paths(),
            ..DraftTeammate::default()
        });
    }
}

impl SavedTask {
    /// The description without the signature that `emit` ends it with, and the id in that signature.
    fn split_signature(&self) -> (&str, Option<&str>) {
        match self.description.rsplit_once(&format!("\n\n{SIGNATURE}")) {
            Some((text, id)) if !id.contains('\n') => (text, Some(id)),
            _ => (&self.description, None),
        }
    }

    /// The numbers of the tasks that this one waits on or holds up.
    fn linked_numbers(&self) -> impl Iterator<Item = &str> {
        let numbers = self.blocked_by.iter().chain(&self.blocks);
        numbers.map(String::as_str)
    }
}

/// By its number, each saved task and its id in the plan.
type TaskIndex<'a> = BTreeMap<&'a str, (&'a SavedTask, &'a str)>;

/// A task that `emit` made gets its id back, unless that could be taken for another's number.
fn plan_tasks(saved: &[SavedTask], lead: &str) -> Vec<DraftTask> {
    let mut taken = BTreeSet::new();
    for task in saved {
        taken.insert(task.id.as_str());
        taken.extend(task.linked_numbers());
    }

    let mut index = TaskIndex::new();
    for task in saved {
        let (_, signed_id) = task.split_signature();
        let plan_id = signed_id.filter(|id| taken.insert(id)).unwrap_or(&task.id);
        index.insert(&task.id, (task, plan_id));
    }

    let tasks = saved.iter().map(|task| plan_task(task, &index, lead));
    tasks.collect()
}

fn plan_task(task: &SavedTask, index: &TaskIndex<'_>, lead: &str) -> DraftTask {
    let owner = task.owner.clone();
    let owner = owner.filter(|owner| !owner.is_empty() && owner != lead);

    let mut notes = Vec::new();
    if owner.is_none() {
        notes.push("TODO: no teammate owns it".to_owned());
    }
    let missing = task.linked_numbers().filter(|it| !index.contains_key(it));
    for number in missing.map(backticked) {
        notes.push(format!("TODO: task {number} is not in the task list"));
    }

    let (description, _) = task.split_signature();
    let usual_form = format!("Working on: {}", one_line(&task.subject));
    let plan_id = |number: &String| match index.get(number.as_str()) {
        Some((_, id)) => (*id).to_owned(),
        None => number.clone(),
    };
    // An edge that the waiting task states too is written once.
    let blocks = task.blocks.iter().filter(|number| {
        let waiting = index.get(number.as_str());
        waiting.is_none_or(|(waiting, _)| !waiting.blocked_by.contains(&task.id))
    });

    DraftTask {
        id: plan_id(&task.id),
        notes,
        subject: task.subject.clone(),
        description: (description != task.subject).then(|| description.to_owned()),
        active_form: task.active_form.clone().filter(|form| *form != usual_form),
        owner,
        blocked_by: task.blocked_by.iter().map(plan_id).collect(),
        blocks: blocks.map(plan_id).collect(),
        metadata: (!task.metadata.is_empty()).then(|| spaced_json(&task.metadata)),
        ..DraftTask::default()
    }
}

/// JSON on one line, with a space after each colon.
fn spaced_json(metadata: &Map<String, Value>) -> String {
    escape::json(metadata).lines().map(str::trim).collect()
}
