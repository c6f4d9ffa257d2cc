//! Reads Task Master's `tasks.json`. A task with subtasks gives those as its steps, and `dependencies` give the order.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::markdown::Document;
use super::{Dependency, Format, ListedTask, Place, TaskList, is_among, limits, pattern, steps};
use crate::base::error::Result;
use crate::base::source::Source;
use crate::base::text::{backticked, backticked_list};

const USUAL_TAG: &str = "master";
/// A task that is `deferred`, or in `review`, still has work to do.
const FINISHED: &str = "done completed cancelled canceled";
/// Task Master appends an agent's notes to `details` behind this. They name whatever the agent looked at.
const NOTE_ON_PROGRESS: &str = "<info added on";

static TITLE: LazyLock<Regex> = LazyLock::new(|| pattern(r#""title"\s*:\s*"((?:[^"\\]|\\.)*)""#));

/// A task or a subtask. Task Master writes `null` for what it does not know, and an id as a number or a string.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Task {
    id: Value,
    title: String,
    description: Option<String>,
    details: Option<String>,
    test_strategy: Option<String>,
    status: Option<String>,
    dependencies: Option<Vec<Value>>,
    subtasks: Option<Vec<Task>>,
}

/// `None` if the file is no JSON with `tasks`.
pub fn read(document: &Document) -> Result<Option<TaskList>> {
    let lines = document.lines.iter().map(|line| line.text.as_str());
    let text = Vec::from_iter(lines).join("\n");
    if !text.trim_start().starts_with('{') || !text.contains("\"tasks\"") {
        return Ok(None);
    }
    let root: Value = serde_json::from_str(&text).map_err(|cause| {
        let place = document.place(cause.line().saturating_sub(1));
        place.error(format!("the file cannot be read as JSON: {cause}"))
    })?;

    let tags = tags(&root);
    let current = document.path().and_then(current_tag);
    let current = current.and_then(|tag| tags.get_key_value(tag.as_str()));
    let wanted = current.or(tags.get_key_value(USUAL_TAG));
    let Some((&tag, &listed)) = wanted.or(tags.first_key_value()) else {
        return Ok(None);
    };

    let start = document.place(0);
    let listed = Vec::<Task>::deserialize(listed).map_err(|cause| {
        start.error(format!(
            "a task of the tag {} cannot be read: {cause}",
            backticked(tag)
        ))
    })?;

    let mut list = TaskList::new(
        Format::TaskMaster,
        tag.to_owned(),
        tasks(&listed, document)?,
    );
    if tags.len() > 1 {
        let others = backticked_list(tags.keys().filter(|&&other| other != tag), "and");
        list.warnings.push(start.message(format!(
            "the tag {} was read, and not {others}; `task-master use-tag` chooses another",
            backticked(tag)
        )));
    }
    Ok(Some(list))
}

/// The tasks of each tag that has any. An older file has one list, and no tags.
fn tags(root: &Value) -> BTreeMap<&str, &Value> {
    let tags = root.as_object().into_iter().flatten();
    let tags = tags.map(|(tag, content)| (tag.as_str(), content));
    let lists = tags
        .chain([(USUAL_TAG, root)])
        .map(|(tag, content)| (tag, &content["tasks"]));
    lists
        .filter(|(_, tasks)| tasks[0].get("title").is_some())
        .collect()
}

/// The tag that the user last chose, from the `state.json` above the list's folder.
fn current_tag(list: &Path) -> Option<String> {
    let file = list.with_file_name("../state.json");
    let source = file.is_file().then(|| Source::read(&file))?.ok()?;
    let state: Value = serde_json::from_str(source.text()).ok()?;
    state["currentTag"].as_str().map(str::to_owned)
}

fn tasks(listed: &[Task], document: &Document) -> Result<Vec<ListedTask>> {
    let mut lines = BTreeMap::new();
    for (position, line) in document.lines.iter().enumerate().rev() {
        for title in TITLE.captures_iter(&line.text) {
            lines.insert(title[1].to_owned(), position);
        }
    }
    let line_of = |task: &Task| lines.get(&task.title).copied().unwrap_or(0);
    let all = listed
        .iter()
        .flat_map(|task| task.subtasks().iter().chain([task]));
    limits::ensure_tasks(document, all.map(line_of))?;

    let mut tasks = Vec::new();
    let mut awaited: Vec<BTreeSet<String>> = Vec::new();
    // The ids of the imported tasks that stand for each id of the list.
    let mut parts: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for task in listed {
        let id = text_of(&task.id);
        let first = tasks.len();
        let inherited = task.dependencies(&document.place(line_of(task)))?;

        let full_id = |subtask: &Task| {
            let own = text_of(&subtask.id);
            format!("{id}.{}", own.rsplit('.').next().unwrap_or(&own))
        };
        let siblings: BTreeSet<String> = task.subtasks().iter().map(full_id).collect();
        let text = task.text();
        for subtask in task.subtasks() {
            let mut step = subtask.listed(full_id(subtask), document.place(line_of(subtask)))?;
            step.is_done |= task.is_finished();
            step.parent = Some(id.clone());
            steps::put_under(&mut step, &format!("{id}. {}", task.title), &text);

            // A bare number is a sibling's. Failing that, it is a task's.
            let own = subtask.dependencies(&step.place)?.into_iter().map(|other| {
                let sibling = format!("{id}.{other}");
                siblings.get(&sibling).cloned().unwrap_or(other)
            });
            let own = own.filter(|other| *other != id && *other != step.id);
            awaited.push(own.chain(inherited.iter().cloned()).collect());
            parts.insert(step.id.clone(), vec![step.id.clone()]);
            tasks.push(step);
        }

        // A task that is open though its subtasks are finished has something left of its own.
        if task.subtasks().is_empty()
            || (!task.is_finished() && task.subtasks().iter().all(Task::is_finished))
        {
            tasks.push(task.listed(id.clone(), document.place(line_of(task)))?);
            awaited.push(&inherited | &siblings);
        }
        let part_ids = tasks[first..].iter().map(|part| part.id.clone());
        parts.insert(id, part_ids.collect());
    }

    for (task, awaited) in tasks.iter_mut().zip(awaited) {
        for id in awaited {
            // `order` refuses an id that the list lacks, but what a finished task waited for no longer matters.
            let missing = Vec::from_iter((!task.is_done).then(|| id.clone()));
            for id in parts.get(&id).cloned().unwrap_or(missing) {
                let place = task.place.clone();
                task.depends_on.push(Dependency { id, place });
            }
        }
    }
    Ok(tasks)
}

impl Task {
    fn listed(&self, id: String, place: Place) -> Result<ListedTask> {
        let mut task = ListedTask {
            text: format!("{id} {}\n\n{}", self.title, self.text())
                .trim()
                .to_owned(),
            id,
            place,
            subject: self.title.clone(),
            is_done: self.is_finished(),
            ..ListedTask::default()
        };
        if self.status.as_deref() == Some("deferred") {
            let id = backticked(&task.id);
            task.warnings.push(format!(
                "{id} is deferred; take it out of the plan if it should still wait"
            ));
        }

        // How the work is tested says nothing of what is written, and `details` often holds code.
        let rest = [&self.description, &self.details].into_iter().flatten();
        let work = rest.fold(self.title.clone(), |work, text| work + "\n\n" + text);
        let work = work.split(NOTE_ON_PROGRESS).next().unwrap_or_default();
        let work = Document::new(&Source::new(&task.place.name, work))?;
        task.add_sentences(&work.all_prose());
        Ok(task)
    }

    fn text(&self) -> String {
        let tests = self.test_strategy.as_ref().filter(|text| !text.is_empty());
        let tests = tests.map(|text| format!("How to test it: {text}"));
        let parts = [&self.description, &self.details, &tests].into_iter();
        let mut parts: Vec<&str> = parts.flatten().map(|text| text.trim()).collect();
        parts.retain(|text| !text.is_empty());
        parts.join("\n\n")
    }

    fn dependencies(&self, place: &Place) -> Result<BTreeSet<String>> {
        let ids = self.dependencies.as_deref().unwrap_or_default();
        limits::ensure_dependencies(ids.len(), place)?;
        Ok(ids.iter().map(text_of).collect())
    }

    fn subtasks(&self) -> &[Self] {
        self.subtasks.as_deref().unwrap_or_default()
    }

    fn is_finished(&self) -> bool {
        is_among(self.status.as_deref().unwrap_or_default(), FINISHED)
    }
}

/// An id as text. Anything but a string or a number is no id.
fn text_of(id: &Value) -> String {
    match id {
        Value::String(text) => text.trim().to_owned(),
        // `2.0` is `2`.
        Value::Number(number) => number.as_f64().unwrap_or_default().to_string(),
        _ => String::new(),
    }
}
