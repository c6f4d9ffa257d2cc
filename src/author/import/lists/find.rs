//! Finds the list in a file or a folder, and tells its format.

use std::path::{Path, PathBuf};

use super::markdown::Document;
use super::{TaskList, gsd, limits, numbered, spec_kit, spec_kitty, superpowers, task_master};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::text::backticked_list;
use crate::os::files::{folder_of, paths_in};

/// Where the tools keep their lists, from the root of a project.
const USUAL_FOLDERS: [&str; 9] = [
    "specs",
    "changes",
    "openspec/changes",
    ".kiro/specs",
    "kitty-specs",
    ".planning",
    "docs/plans",
    "docs/superpowers/plans",
    "plans",
];

/// A list that was found and is not yet read.
enum Found {
    /// GSD plans, of one phase or of several.
    Plans(Vec<PathBuf>),
    /// Spec Kitty work packages.
    Packages(Vec<PathBuf>),
    /// A list that is one file.
    File(PathBuf),
}

/// The list that a file holds. `None` if it has no tasks.
pub fn in_file(source: &Source) -> Result<Option<TaskList>> {
    let document = Document::new(source)?;

    // Spec Kitty's `tasks.md` only sums up the packages beside it.
    if let Some(file) = document.path()
        && document.file_name() == spec_kit::FILE_NAME
        && let Some(packages @ Found::Packages(_)) = directly_in(folder_of(file))
    {
        return packages.read();
    }

    in_documents(&[document], Extent::OneFile)
}

/// The list that some texts would make as the files of one folder.
#[cfg(any(test, fuzzing))]
pub fn in_sources(sources: &[Source]) -> Result<Option<TaskList>> {
    let documents: Result<Vec<Document>> = sources.iter().map(Document::new).collect();
    in_documents(&documents?, Extent::Folder)
}

/// The first document tells the format.
fn in_documents(documents: &[Document], extent: Extent) -> Result<Option<TaskList>> {
    let first = &documents[0];
    if spec_kitty::is_package(first) {
        spec_kitty::read(documents, extent).map(Some)
    } else if gsd::is_plan(first) {
        gsd::read(documents, extent).map(Some)
    } else {
        in_document(first)
    }
}

/// The one list in a folder, or in the folders where its tool would keep it. `None` if there is none.
pub fn in_folder(folder: &Path) -> Result<Option<TaskList>> {
    if let Some(found) = directly_in(folder) {
        return found.read();
    }

    let mut candidates = lists_below(folder);
    for usual in USUAL_FOLDERS {
        candidates.extend(lists_below(&folder.join(usual)));
    }
    candidates.sort_by(|a, b| a.path().cmp(b.path()));
    candidates.dedup_by(|a, b| a.path() == b.path());

    match &candidates[..] {
        [] => Ok(None),
        [only] => only.read(),
        several => {
            let names = several.iter().map(|found| found.path().to_string_lossy());
            let names = backticked_list(names, "or");
            let cause = format!("it holds {} lists; name one: {names}", several.len());
            Err(Error::file("import", folder, cause))
        }
    }
}

/// How much of a list that has a file for each task was asked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    OneFile,
    Folder,
}

impl Found {
    fn read(&self) -> Result<Option<TaskList>> {
        match self {
            Self::Plans(files) => gsd::read(&read_all(files)?, Extent::Folder).map(Some),
            Self::Packages(files) => spec_kitty::read(&read_all(files)?, Extent::Folder).map(Some),
            Self::File(file) => {
                let document = Document::read(file)?;
                let list = in_document(&document)?;
                list.map(Some)
                    .ok_or_else(|| document.place(0).error(super::UNKNOWN_FORMAT))
            }
        }
    }

    /// What the user would name to get this list.
    fn path(&self) -> &Path {
        match self {
            Self::Plans(files) | Self::Packages(files) => folder_of(&files[0]),
            Self::File(file) => file,
        }
    }
}

fn in_document(document: &Document) -> Result<Option<TaskList>> {
    if let Some(list) = task_master::read(document)? {
        return Ok(Some(list));
    }
    if numbered::format_by_folder(document).is_some()
        && let Some(list) = numbered::read(document)?
    {
        return Ok(Some(list));
    }

    // A spec-kit list may have a heading such as "Task 1", and a superpowers plan a box with an id, so
    // the reading with more tasks wins. Both may number the steps of a task.
    let readings = [superpowers::read(document)?, spec_kit::read(document)?];
    let longest = readings.into_iter().max_by_key(|list| list.tasks.len());
    match longest.filter(|list| !list.tasks.is_empty()) {
        Some(list) => Ok(Some(list)),
        None => numbered::read(document),
    }
}

/// The list of a feature or a phase, given its own folder.
fn directly_in(folder: &Path) -> Option<Found> {
    let packages_in = |folder: &Path| files_named(folder, spec_kitty::is_package_name);
    let tasks = folder.join("tasks");
    let mut packages = packages_in(folder);
    // Older versions keep a package in a folder named after its lane.
    for above_lanes in [folder, &tasks] {
        for lane in spec_kitty::LANE_FOLDERS {
            packages.extend(packages_in(&above_lanes.join(lane)));
        }
    }
    packages.extend(packages_in(&tasks));
    if !packages.is_empty() {
        return Some(Found::Packages(packages));
    }

    let plans = files_named(folder, gsd::is_plan_name);
    if !plans.is_empty() {
        return Some(Found::Plans(plans));
    }

    let files =
        [spec_kit::FILE_NAME, "tasks.json", "tasks/tasks.json"].map(|name| folder.join(name));
    // VS Code has a `tasks.json` too.
    let is_list = |file: &PathBuf| file.is_file() && !folder.ends_with(".vscode");
    files.into_iter().find(is_list).map(Found::File)
}

/// The lists among a folder's own files and in its subfolders. All GSD phases are one list.
fn lists_below(folder: &Path) -> Vec<Found> {
    let mut lists = Vec::new();
    let mut plans = Vec::new();

    for path in [entries(folder), entries(&folder.join("phases"))].concat() {
        match directly_in(&path) {
            Some(Found::Plans(phase)) => plans.extend(phase),
            Some(found) => lists.push(found),
            None if holds_tasks(&path) => lists.push(Found::File(path)),
            None => {}
        }
    }

    if !plans.is_empty() {
        lists.push(Found::Plans(plans));
    }
    lists
}

fn holds_tasks(file: &Path) -> bool {
    let is_markdown = file.extension().is_some_and(|extension| extension == "md");
    if !is_markdown || !file.is_file() {
        return false;
    }

    let list = Document::read(file).and_then(|document| in_document(&document));
    list.is_ok_and(|list| list.is_some())
}

/// The files of a list that has one for each task.
fn read_all(files: &[PathBuf]) -> Result<Vec<Document>> {
    let mut documents = Vec::new();
    let mut bytes = 0;

    for file in files {
        let document = Document::read(file)?;
        bytes += document.bytes;
        let place = document.place(0);
        documents.push(document);
        limits::ensure_size(bytes, &place)?;
        limits::ensure(documents.len(), limits::TASKS, "tasks", &place)?;
    }
    Ok(documents)
}

fn files_named(folder: &Path, is_wanted: fn(&str) -> bool) -> Vec<PathBuf> {
    let mut files = entries(folder);
    files.retain(|file| {
        let name = file.file_name().and_then(|name| name.to_str());
        name.is_some_and(is_wanted) && file.is_file()
    });
    files
}

/// What a folder holds, by name. Empty if it is no folder.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(paths_in(folder));
    paths.sort();
    paths
}
