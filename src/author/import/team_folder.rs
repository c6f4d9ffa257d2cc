//! Reads the `teams/NAME/config.json` and `tasks/NAME/N.json` that Claude Code keeps.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{Imported, Task, Teammate};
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
struct Config {
    #[serde(alias = "team_name")]
    name: String,
    description: Option<String>,
    lead_agent_id: Option<String>,
    members: Vec<Member>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Member {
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

/// Where the client keeps the tasks of a team.
pub fn tasks_of(team: &Path) -> Option<PathBuf> {
    Some(
        team.parent()?
            .parent()?
            .join("tasks")
            .join(team.file_name()?),
    )
}

pub fn read(team: &Path, tasks: Option<&Path>, client: &RuntimeProfile) -> Result<Imported> {
    let config: Config = read_json(&team.join(CONFIG))?;
    let is_lead = |member: &Member| {
        member.name == LEAD
            || (member.agent_id.is_some() && member.agent_id == config.lead_agent_id)
    };
    let (leads, members): (Vec<&Member>, Vec<&Member>) =
        config.members.iter().partition(|member| is_lead(member));
    let lead = leads.first();
    let saved = tasks.map(read_tasks).transpose()?.unwrap_or_default();
    let mut plan = Imported {
        notes: vec![
            "Imported from a Claude Code team, which records no paths and no task's `kind`."
                .to_owned(),
        ],
        lead_model: lead
            .and_then(|lead| lead.model.as_deref())
            .map(|model| short_model(model, client)),
        lead_type: lead
            .and_then(|lead| lead.agent_type.clone())
            .filter(|name| name != LEAD),
        teammates: members
            .iter()
            .map(|member| teammate(member, client))
            .collect(),
        tasks: plan_tasks(&saved, lead.map_or(LEAD, |lead| &lead.name)),
        name: config.name.clone(),
        description: config.description.clone(),
        ..Imported::default()
    };
    for owner in plan.tasks.iter().filter_map(|task| task.owner.clone()) {
        if !plan
            .teammates
            .iter()
            .any(|teammate| teammate.name.eq_ignore_ascii_case(&owner))
        {
            let note = "TODO: it owns a task but is not on the roster, so its type and model are not recorded";
            let notes = vec![note.to_owned()];
            plan.teammates.push(Teammate {
                name: owner,
                notes,
                lacks_paths: true,
                ..Teammate::default()
            });
        }
    }
    if plan.teammates.is_empty() {
        let cause = "the team has no teammates; the client drops each as it shuts down, so import a team while it runs";
        return Err(Error::file("import", team, cause));
    }
    if plan.tasks.is_empty() {
        plan.notes.push(
            "TODO: no tasks were found; write them, or import again with `--tasks DIR`".to_owned(),
        );
    }
    Ok(plan)
}

fn read_json<T: DeserializeOwned>(file: &Path) -> Result<T> {
    let source = Source::read(file)?;
    if source.damage.is_some() {
        return Err(Error::file(
            "read",
            file,
            "it is too large, or is not UTF-8 text",
        ));
    }
    serde_json::from_str(source.text()).map_err(|cause| match cause.is_eof() {
        true => Error::file(
            "read",
            file,
            "it is only half written; if the team is running, try again",
        ),
        false => Error::file("read", file, cause),
    })
}

/// In the order of their numbers, without those that the client keeps for itself.
fn read_tasks(folder: &Path) -> Result<Vec<SavedTask>> {
    let entries = match fs::read_dir(folder) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.and_then(Iterator::collect::<std::io::Result<Vec<_>>>),
    };
    let mut files: Vec<PathBuf> = entries
        .map_err(|cause| Error::file("read", folder, cause))?
        .iter()
        .map(fs::DirEntry::path)
        .collect();
    files.retain(|file| {
        file.file_name()
            .is_some_and(|name| !name.as_encoded_bytes().starts_with(b".") && name != CONFIG)
            && file
                .extension()
                .is_some_and(|extension| extension == "json")
    });
    files.sort_by_cached_key(|file| (file.as_os_str().len(), file.clone()));
    let mut tasks = files
        .iter()
        .map(|file| read_json(file))
        .collect::<Result<Vec<SavedTask>>>()?;
    tasks.retain(|task| !task.metadata.contains_key("_internal") && task.status != "deleted");
    Ok(tasks)
}

fn short_model(model: &str, client: &RuntimeProfile) -> String {
    client.short_name(model).unwrap_or(model).to_owned()
}

fn teammate(member: &Member, client: &RuntimeProfile) -> Teammate {
    let is_named = |name: &str| {
        member
            .agent_type
            .as_deref()
            .is_some_and(|known| same_name(known, name))
    };
    let cannot_write = BUILT_IN_TYPES
        .iter()
        .any(|(name, ability)| is_named(name) && *ability != Ability::Writes);
    let model = member.model.as_deref().filter(|model| *model != "inherit");
    let notes = [
        member
            .agent_type
            .is_none()
            .then(|| "TODO: its `subagent_type` is not recorded".to_owned()),
        model.is_none().then(|| {
            format!("TODO: its `model` is not recorded; without one it runs on {DEFAULT_MODEL}")
        }),
    ];
    // `emit` writes such a prompt anew from the plan.
    let is_emitted = |prompt: &&String| {
        prompt.starts_with(&format!("You are `{}`", member.name))
            && prompt.contains("\n## Your tasks\n")
    };
    Teammate {
        name: member.name.clone(),
        notes: notes.into_iter().flatten().collect(),
        subagent_type: member.agent_type.clone(),
        model: model.map(|model| short_model(model, client)),
        mode: member.plan_mode_required.then(|| Mode::Plan.to_string()),
        prompt: member
            .prompt
            .as_ref()
            .filter(|prompt| !is_emitted(prompt))
            .cloned(),
        lacks_paths: !cannot_write,
        ..Teammate::default()
    }
}

impl SavedTask {
    /// The description, and the id that the task had in a plan, if `emit` made it.
    fn signed(&self) -> (&str, Option<&str>) {
        let signed = self
            .description
            .rsplit_once(&format!("\n\n{SIGNATURE}"))
            .filter(|(_, id)| !id.contains('\n'));
        signed.map_or((&self.description, None), |(text, id)| (text, Some(id)))
    }
}

fn plan_tasks(saved: &[SavedTask], lead: &str) -> Vec<Task> {
    // A task gets its id back, unless that could be taken for the number of another.
    let edges = saved
        .iter()
        .flat_map(|task| task.blocked_by.iter().chain(&task.blocks).chain([&task.id]));
    let mut taken: BTreeSet<&str> = edges.map(String::as_str).collect();
    let mut known: BTreeMap<&str, (&SavedTask, &str)> = BTreeMap::new();
    for task in saved {
        known.insert(
            &task.id,
            (
                task,
                task.signed()
                    .1
                    .filter(|id| taken.insert(id))
                    .unwrap_or(&task.id),
            ),
        );
    }
    let id_of = |number: &String| {
        known
            .get(number.as_str())
            .map_or(number.as_str(), |(_, id)| id)
            .to_owned()
    };
    let convert = |task: &SavedTask| {
        let is_listed_there = |number: &&String| {
            known
                .get(number.as_str())
                .is_some_and(|(other, _)| other.blocked_by.contains(&task.id))
        };
        let lost = task
            .blocked_by
            .iter()
            .chain(&task.blocks)
            .filter(|number| !known.contains_key(number.as_str()));
        let lost =
            lost.map(|number| format!("TODO: task {} is not in the task list", backticked(number)));
        let owner = task
            .owner
            .clone()
            .filter(|owner| !owner.is_empty() && owner != lead);
        let unowned = owner
            .is_none()
            .then(|| "TODO: no teammate owns it".to_owned());
        let usual_form = format!("Working on: {}", one_line(&task.subject));
        Task {
            id: id_of(&task.id),
            notes: unowned.into_iter().chain(lost).collect(),
            subject: task.subject.clone(),
            description: Some(task.signed().0.to_owned()).filter(|text| *text != task.subject),
            active_form: task.active_form.clone().filter(|form| *form != usual_form),
            owner,
            blocked_by: task.blocked_by.iter().map(id_of).collect(),
            blocks: task
                .blocks
                .iter()
                .filter(|number| !is_listed_there(number))
                .map(id_of)
                .collect(),
            metadata: (!task.metadata.is_empty()).then(|| {
                escape::json(&task.metadata)
                    .lines()
                    .map(str::trim)
                    .collect()
            }),
        }
    };
    saved.iter().map(convert).collect()
}
