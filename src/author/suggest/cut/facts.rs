//! What the cut knows of a repository: what each file is for, and which others it uses.

use std::collections::{BTreeMap, BTreeSet};

use crate::author::read;
use crate::author::suggest::input::PlanningInput;
use crate::author::suggest::layouts::{KNOWN, extension};
use crate::author::suggest::tree::Tree;
use crate::base::text::{backticked_list, count};
use crate::imports::{ImportGraph, Package};
use crate::paths::{child, folders_above, split_last};
use crate::repo::kinds;

/// How many files of a folder are read to see what a new one there would import.
const MOST_SIBLINGS: usize = 12;
/// How many files are read to see what one test reaches. The nearest come first.
const MOST_REACHED: usize = 60;

pub struct Facts<'a> {
    pub(super) input: &'a PlanningInput,
    /// The repository's files, with the named ones that are yet to be made.
    pub(super) files: &'a Tree,
    graph: ImportGraph<'a>,
}

/// What a file is to the work. A task is named after its files with the first of these roles.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Source,
    Test,
    /// A template, a style sheet, a script or a config.
    Other,
    Docs,
    Manifest,
    /// Data or a snapshot that tests read.
    Fixture,
    /// What a tool writes.
    Generated,
}

impl Role {
    pub fn of(file: &str) -> Self {
        let is_source = language(file).is_some();
        if kinds::is_test(file) {
            if is_source { Self::Test } else { Self::Fixture }
        } else if KNOWN.is_generated(file) {
            Self::Generated
        } else if kinds::is_manifest(file) {
            Self::Manifest
        } else if is_source {
            Self::Source
        } else if kinds::is_docs(file) {
            Self::Docs
        } else {
            Self::Other
        }
    }
}

/// Files of one language can import each other. `None` for a file that is no source.
pub fn language(file: &str) -> Option<&str> {
    match extension(file) {
        "pyi" => Some("py"),
        _ if KNOWN.is_browser_source(file) => Some("js"),
        other => KNOWN.is_source(file).then_some(other),
    }
}

impl<'a> Facts<'a> {
    pub fn new(input: &'a PlanningInput) -> Self {
        let files = &input.survey.files;
        let graph = ImportGraph::new(&input.project.repo, files.all());
        Self {
            input,
            files,
            graph,
        }
    }

    /// `None` for a file that is yet to be made.
    pub(super) fn size(&self, file: &str) -> Option<u64> {
        let repo = &self.input.project.repo;
        repo.is_folder(file).map(|_| repo.size(file))
    }

    /// The files that a file imports, also through re-exports and, for a test, through its helpers and fixtures.
    pub fn uses(&self, file: &str) -> Vec<String> {
        let mut used = self.graph.used_by(file);
        if !kinds::is_test(file) {
            return used;
        }

        // pytest loads these for every test below them, with no import.
        if language(file) == Some("py") {
            let places = folders_above(file).map(|folder| child(folder, "conftest.py"));
            used.extend(places.filter(|place| self.files.has(place)));
        }
        spread(used, |it| match kinds::is_test(it) {
            true => self.graph.used_by(it),
            false => Vec::new(),
        })
    }

    /// The files that a file uses, and those that they import in turn.
    pub(super) fn reaches(&self, file: &str) -> Vec<String> {
        spread(self.uses(file), |it| self.graph.direct_uses(it))
    }

    /// For a file that is yet to be made, the share of its like beside it that import each path.
    pub(super) fn usual_imports(&self, file: &str) -> BTreeMap<String, f64> {
        let mut siblings = self.files.right_inside(split_last(file).0);
        siblings.retain(|it| language(it) == language(file) && Role::of(it) == Role::of(file));
        siblings.retain(|it| self.size(it).is_some());
        siblings.truncate(MOST_SIBLINGS);

        let mut shares = BTreeMap::new();
        for imported in siblings.iter().flat_map(|it| self.graph.direct_uses(it)) {
            *shares.entry(imported).or_default() += 1.0 / siblings.len() as f64;
        }
        shares
    }

    /// The files that use one of the names which a file declares.
    pub fn callers(&self, file: &str, names: &[&str]) -> Vec<&'a str> {
        let all = self.files.iter().map(String::as_str);
        all.filter(|it| *it != file && language(it) == language(file))
            .filter(|it| self.graph.mentions(it, names))
            .filter(|it| self.reaches(it).iter().any(|reached| reached == file))
            .collect()
    }

    /// Whether a file's text ends a string with the name of another, as code does that opens it.
    pub(super) fn quotes_name_of(&self, file: &str, other: &str) -> bool {
        let name = split_last(other).1;
        let text = read(&self.input.project.repo, file);
        text.match_indices(name).any(|(at, _)| {
            text[..at].ends_with(['"', '\'', '/'])
                && text[at + name.len()..].starts_with(['"', '\''])
        })
    }

    pub(super) fn package(&self, file: &str) -> Option<Package> {
        self.graph.package_of(file)
    }

    /// The file that has to declare a Rust module.
    pub(super) fn parent_module(&self, file: &str) -> Option<&'a str> {
        let module = file.strip_suffix(".rs")?;
        let (folder, name) = split_last(module.strip_suffix("/mod").unwrap_or(module));
        if matches!(name, "lib" | "main") {
            return None;
        }

        let places = [
            child(folder, "mod.rs"),
            format!("{folder}.rs"),
            child(folder, "lib.rs"),
            child(folder, "main.rs"),
        ];
        places.iter().find_map(|place| self.files.get(place))
    }

    /// Sentences on the sources of the work whose imports could not be read.
    pub fn blind_spots(&self) -> Vec<String> {
        let files = self.input.files.iter();
        let unread: BTreeSet<String> = files
            .filter(|file| language(file).is_some() && !ImportGraph::can_read(file))
            .map(|file| format!(".{}", extension(file)))
            .collect();

        let mut notes = Vec::new();
        if !unread.is_empty() {
            let unread = backticked_list(unread, "and");
            notes.push(format!(
                "The imports of {unread} files are not read, so check the order of the tasks."
            ));
        }
        if self.graph.skipped() > 0 {
            let skipped = count(self.graph.skipped(), "source file");
            notes.push(format!(
                "Skipped as unparsable, huge, minified or binary: {skipped}."
            ));
        }
        notes
    }
}

/// The files, then those that they lead to, the nearest first.
fn spread(mut files: Vec<String>, leads_to: impl Fn(&str) -> Vec<String>) -> Vec<String> {
    let mut seen = BTreeSet::from_iter(files.iter().cloned());
    let mut next = 0;
    while next < files.len().min(MOST_REACHED) {
        let further = leads_to(&files[next]).into_iter();
        files.extend(further.filter(|file| seen.insert(file.clone())));
        next += 1;
    }
    files
}
