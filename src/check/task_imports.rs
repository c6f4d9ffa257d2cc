//! Which task's files import which other task's, as the code stands now.

use std::collections::BTreeMap;

use crate::base::ids::TaskId;
use crate::imports::{ImportGraph, ImportKind};
use crate::paths::PathSet;
use crate::repo::Repo;
use crate::team::ownership::{Ownership, path_sets};
use crate::team::{Task, Team};

/// A file of one task imports a file of another.
pub struct TaskImport {
    pub importer: TaskId,
    pub writer: TaskId,
    /// The first such file, with the line of its import and the file that it imports.
    pub file: String,
    pub line: usize,
    pub target: String,
    /// How many imports run from the one task to the other.
    pub count: usize,
}

pub struct TaskImports {
    /// One for each pair of tasks, in the plan's order.
    pub imports: Vec<TaskImport>,
    /// How many of the tasks' files could not be read for their imports.
    pub skipped: usize,
}

/// Walks the repository, and parses the files that some task writes.
pub fn find(team: &Team, ownership: &Ownership, repo: &Repo) -> TaskImports {
    let files = present_and_planned_files(team, repo);

    let mut writers: BTreeMap<&str, Vec<TaskId>> = BTreeMap::new();
    for (id, task) in team.tasks.iter_enumerated() {
        for file in written_files(task, ownership, repo, &files) {
            writers.entry(file).or_default().push(id);
        }
    }

    let graph = ImportGraph::new(repo, &files);
    let mut pairs: BTreeMap<(TaskId, TaskId), TaskImport> = BTreeMap::new();
    for (&file, importers) in &writers {
        for import in graph.imports_of(file).iter() {
            let Some(target_writers) = writers.get(import.target.as_str()) else {
                continue;
            };
            if import.kind == ImportKind::Declaration {
                continue;
            }

            for (importer, writer) in pairs_of(importers, target_writers) {
                let pair = pairs.entry((importer, writer)).or_insert(TaskImport {
                    importer,
                    writer,
                    file: file.to_owned(),
                    line: import.line,
                    target: import.target.clone(),
                    count: 0,
                });
                pair.count += 1;
            }
        }
    }

    TaskImports {
        imports: pairs.into_values().collect(),
        skipped: graph.skipped(),
    }
}

/// Sorted. A file that a task is to create can be imported before it exists.
fn present_and_planned_files(team: &Team, repo: &Repo) -> Vec<String> {
    let present = repo.walk("").filter(|item| !item.is_folder);
    let mut files: Vec<String> = present.map(|item| item.name).collect();

    for task in &team.tasks {
        let (named, _) = path_sets(&task.details.files, repo);
        for member in named.members() {
            let glob = &member.glob;
            if glob.is_literal() && ImportGraph::can_read(glob.prefix()) {
                files.push(glob.prefix().to_owned());
            }
        }
    }

    files.sort_unstable();
    files.dedup();
    files
}

/// The files that a task names or, if it names none, all that its owner may write.
fn written_files<'f>(
    task: &Task,
    ownership: &Ownership,
    repo: &Repo,
    files: &'f [String],
) -> Vec<&'f str> {
    if !task.details.files.is_empty() {
        let (named, left_out) = path_sets(&task.details.files, repo);
        let mut written = files_in(&named, files);
        written.retain(|file| !left_out.contains(file));
        return written;
    }

    let Some(owner) = task.owner.filter(|_| task.writes()) else {
        return Vec::new();
    };
    let mut written = files_in(&ownership.sets[owner].included, files);
    written.retain(|file| ownership.access(owner, file).is_allowed());
    written
}

/// Those of the sorted `files` that a set holds.
fn files_in<'f>(set: &PathSet, files: &'f [String]) -> Vec<&'f str> {
    let mut held = Vec::new();
    for member in set.members() {
        let prefix = member.glob.prefix();
        let first = files.partition_point(|file| file.as_str() < prefix);

        let from_first = files[first..].iter().map(String::as_str);
        let candidates = from_first.take_while(|file| file.starts_with(prefix));
        held.extend(candidates.filter(|file| member.glob.matches(file)));
    }

    held.sort_unstable();
    held.dedup();
    held
}

/// A task that writes both files needs nothing of another.
fn pairs_of(importers: &[TaskId], writers: &[TaskId]) -> Vec<(TaskId, TaskId)> {
    let mut pairs = Vec::new();
    for &importer in importers {
        if !writers.contains(&importer) {
            pairs.extend(writers.iter().map(|&writer| (importer, writer)));
        }
    }
    pairs
}
