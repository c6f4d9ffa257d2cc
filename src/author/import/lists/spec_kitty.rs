//! Reads Spec Kitty's `tasks/WPnn-name.md` files. Each work package is one task, and runs as soon as
//! its `dependencies` allow.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::find::Extent;
use super::markdown::Document;
use super::{Format, ListedTask, TaskList, front_matter, is_among, numbers_in};
use crate::base::error::{Error, Result};
use crate::base::source::Source;

pub const LANE_FOLDERS: [&str; 4] = ["planned", "doing", "for_review", "done"];
/// A package that is only `approved` has not been merged, so its work is not in the checkout.
const FINISHED_LANES: &str = "done canceled cancelled";

/// A feature's `status.json`.
#[derive(Default, Deserialize)]
struct Status {
    #[serde(default)]
    work_packages: BTreeMap<String, PackageStatus>,
}

#[derive(Deserialize)]
struct PackageStatus {
    lane: Option<String>,
}

pub fn is_package_name(name: &str) -> bool {
    let number = name.strip_prefix("WP").unwrap_or_default();
    number.starts_with(|c: char| c.is_ascii_digit()) && name.ends_with(".md")
}

pub fn is_package(document: &Document) -> bool {
    is_package_name(document.file_name())
        || front_matter::field(document, "work_package_id").is_some()
}

pub fn read(documents: &[Document], extent: Extent) -> Result<TaskList> {
    // From a package, the feature's folder is above `tasks/`, and above the lane's folder if any.
    let first = &documents[0];
    let levels_up = if lane_folder(first).is_some() { 2 } else { 1 };
    let status = read_status(first.folder(levels_up))?;

    let mut tasks = Vec::new();
    for document in documents {
        let mut task = task(document, &status);
        for dependency in front_matter::dependencies(document)? {
            let lane = status.lane(&dependency.id).unwrap_or_default();
            if extent == Extent::Folder {
                task.depends_on.push(dependency);
            } else if !is_among(lane, FINISHED_LANES) {
                task.warn_of_outside_dependency(&dependency.id);
            }
        }
        tasks.push(task);
    }
    tasks.sort_by_cached_key(|task| numbers_in(&task.id));

    let name = first.folder_name(levels_up);
    Ok(TaskList::new(Format::SpecKitty, name, tasks))
}

impl Status {
    fn lane(&self, id: &str) -> Option<&str> {
        self.work_packages.get(id)?.lane.as_deref()
    }
}

fn read_status(feature: Option<PathBuf>) -> Result<Status> {
    let file = feature.map(|folder| folder.join("status.json"));
    let Some(file) = file.filter(|file| file.is_file()) else {
        return Ok(Status::default());
    };

    let source = Source::read(&file)?;
    serde_json::from_str(source.text()).map_err(|cause| Error::file("read", &file, cause))
}

fn task(document: &Document, status: &Status) -> ListedTask {
    let id_in_name = document.file_name().split(['-', '_', '.']).next();
    let id = front_matter::text(document, "work_package_id");
    let id = id.or(id_in_name.map(str::to_owned)).unwrap_or_default();
    let title = front_matter::text(document, "title");

    let lane = status.lane(&id).map(str::to_owned);
    let lane = lane.or_else(|| front_matter::text(document, "lane"));
    let lane = lane.or_else(|| lane_folder(document));

    let mut task = ListedTask {
        id,
        place: document.place(0),
        subject: title.unwrap_or(document.title().unwrap_or_default().to_owned()),
        text: document.body(),
        is_done: lane.is_some_and(|lane| is_among(&lane, FINISHED_LANES)),
        ..ListedTask::default()
    };

    // Such a package may touch anything, whatever it lists.
    if front_matter::text(document, "scope").is_some_and(|scope| scope == "codebase-wide") {
        return task;
    }
    task.add_entries(document, "owned_files");
    task.add_entries(document, "create_intent");
    task
}

fn lane_folder(document: &Document) -> Option<String> {
    let folder = document.folder_name(0);
    LANE_FOLDERS.contains(&folder.as_str()).then_some(folder)
}
