//! What the cut knows of a repository: its files, their imports and their history.

use std::collections::BTreeSet;

use super::pieces::Piece;
use crate::author::suggest::entry::{DraftEntry, any_holds};
use crate::author::suggest::input::PlanningInput;
use crate::author::suggest::layouts::{KNOWN, extension};
use crate::author::suggest::tree::{Tree, is_within};
use crate::imports::{ImportGraph, ImportKind};
use crate::paths::{child, split_last};
use crate::plan::enums::RepoArea;
use crate::repo::history;

/// Fewer commits show no habit.
const FEWEST_COMMITS: usize = 5;
/// A commit of so many files is a change like any other, however small the repository.
const ORDINARY_COMMIT: usize = 10;
/// How many files of a folder are read to see what a new one there would import.
const MOST_SIBLINGS: usize = 20;

pub struct Facts<'a> {
    /// With the named files that are yet to be made.
    pub files: &'a Tree,
    /// The files of each, newest first.
    pub commits: Vec<Vec<String>>,
    input: &'a PlanningInput,
    graph: ImportGraph<'a>,
    unwritten: Vec<DraftEntry>,
}

/// What a file is to the work.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Source,
    Test,
    Docs,
    /// A tool writes it.
    Generated,
    Other,
}

impl<'a> Facts<'a> {
    pub fn new(input: &'a PlanningInput) -> Self {
        let repo = &input.project.repo;
        Self {
            files: &input.survey.files,
            input,
            graph: ImportGraph::new(repo, input.survey.files.all()),
            commits: telling_commits(input),
            unwritten: input.unwritten(),
        }
    }

    /// Whether any import, manifest or run of commits says something of the named pieces.
    pub fn know_of(&self, named: &[Piece<'_>]) -> bool {
        let mut folders = BTreeSet::new();
        for change in named.iter().flat_map(|piece| &piece.changes) {
            let models = self.models_for(&change.file);
            if models.iter().any(|file| !self.imports(file).is_empty())
                || !self.dependencies(&change.file).is_empty()
            {
                return true;
            }
            folders.insert(split_last(&change.file).0);
        }

        let near = self.commits.iter().filter(|commit| {
            let mut files = commit.iter();
            commit.len() > 1 && files.any(|file| folders.contains(split_last(file).0))
        });
        near.count() >= FEWEST_COMMITS
    }

    /// `None` for a file that is yet to be made.
    pub fn size(&self, file: &str) -> Option<u64> {
        let repo = &self.input.project.repo;
        repo.is_folder(file).map(|_| repo.size(file))
    }

    pub fn role(&self, file: &str) -> Role {
        let survey = &self.input.survey;
        if KNOWN.is_generated(file) {
            Role::Generated
        } else if survey.is_in(RepoArea::Tests, file) {
            Role::Test
        } else if KNOWN.is_source(file) || ImportGraph::can_read(file) {
            Role::Source
        } else if survey.is_in(RepoArea::Docs, file) {
            Role::Docs
        } else {
            Role::Other
        }
    }

    /// Files of one language can import each other. `None` for a file that is no source.
    pub fn language<'f>(&self, file: &'f str) -> Option<&'f str> {
        if KNOWN.is_browser_source(file) {
            return Some("js");
        }
        KNOWN.is_source(file).then(|| extension(file))
    }

    pub fn imports(&self, file: &str) -> Vec<&'a str> {
        let imports = self.graph.imports_of(file);
        imports
            .iter()
            .filter(|import| import.kind == ImportKind::Use)
            .filter_map(|import| self.files.get(&import.target))
            .collect()
    }

    /// The files whose imports stand for a file's: itself or, if it is yet to be made, those of its kind beside it.
    pub fn models_for<'f>(&'f self, file: &'f str) -> Vec<&'f str> {
        if self.size(file).is_some() {
            return vec![file];
        }

        let siblings = self.files.right_inside(split_last(file).0).into_iter();
        siblings
            .filter(|it| ImportGraph::can_read(it) && self.language(it) == self.language(file))
            .filter(|it| self.role(it) == self.role(file) && self.size(it).is_some())
            .take(MOST_SIBLINGS)
            .collect()
    }

    /// How many of the sources that were asked about could not be read.
    pub fn skipped(&self) -> usize {
        self.graph.skipped()
    }

    /// The folder of a file's package.
    pub fn package(&self, file: &str) -> Option<String> {
        Some(self.graph.package_of(file)?.folder.clone())
    }

    /// The folders of the packages that a file's package depends on.
    pub fn dependencies(&self, file: &str) -> Vec<String> {
        let package = self.graph.package_of(file);
        package.map_or_else(Vec::new, |package| package.depends_on.clone())
    }

    /// The file that has to declare a Rust module.
    pub fn parent_module(&self, file: &str) -> Option<&'a str> {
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

    /// The file of types that lies beside a Python or JavaScript module.
    pub fn stub(&self, file: &str) -> Option<&'a str> {
        let stub = match file.rsplit_once('.')? {
            (module, "py") => format!("{module}.pyi"),
            (module, "js") => format!("{module}.d.ts"),
            _ => return None,
        };
        self.files.get(&stub)
    }

    /// Whether a file that was not named may be given to a teammate.
    pub fn may_give(&self, file: &str) -> bool {
        self.files.has(file) && self.is_open(file)
    }

    pub fn may_give_folder(&self, folder: &str) -> bool {
        let is_there = !folder.is_empty() && !self.files.under(folder).is_empty();
        is_there && self.is_open(&child(folder, ""))
    }

    /// Hidden paths configure CI, editors and agents, so only the user gives them out. A named folder is given already.
    fn is_open(&self, path: &str) -> bool {
        let is_hidden = path.starts_with('.') || path.contains("/.");
        let mut named = self.input.work.folders.iter();
        !is_hidden
            && !any_holds(&self.unwritten, path)
            && !named.any(|folder| is_within(path, folder))
    }
}

/// Leaves out each commit that brought in much of the repository at once. Empty if too few remain.
fn telling_commits(input: &PlanningInput) -> Vec<Vec<String>> {
    let largest = ORDINARY_COMMIT.max(input.survey.files.all().len() / 3);
    let mut commits = history::commits(&input.project.repo);
    commits.retain(|commit| commit.len() <= largest);

    if commits.len() < FEWEST_COMMITS {
        commits.clear();
    }
    commits
}
