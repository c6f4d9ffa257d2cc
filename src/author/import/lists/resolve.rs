//! Turns the paths that a list names into a plan's entries.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::writes::Writes;
use super::{Format, ListedTask, is_among, limits};
use crate::author::unwritable::Unwritable;
use crate::base::error::Result;
use crate::base::text::backticked;
use crate::check::project::Project;
use crate::paths::{PathEntry, split_list};
use crate::repo::Repo;

/// A sentence that names one of these with no folder means the one at the root.
const ROOT_FILES: &str = "cargo.toml composer.json docker-compose.yml dockerfile gemfile go.mod \
    justfile makefile package.json pom.xml pyproject.toml requirements.txt setup.py tsconfig.json";
/// A path that starts with a slash starts at the project's root, unless it goes on with one of these.
const SYSTEM_FOLDERS: &str =
    "etc home mnt opt private root srv tmp users usr var volumes workspace workspaces";

/// What the paths of a list are read against.
struct Resolver<'a> {
    repo: &'a Repo,
    unwritable: Unwritable,
    /// The paths with folders that the list's sentences name, by their last segments.
    by_name: BTreeMap<&'a str, BTreeSet<&'a str>>,
    is_inferred: bool,
    /// How many paths have been read, with their braces written out.
    paths: usize,
    wide_paths: usize,
}

/// What each task writes.
pub fn writes(tasks: &[ListedTask], format: Format, project: &Project) -> Result<Vec<Writes>> {
    let mut resolver = Resolver::new(tasks, format, project);
    tasks.iter().map(|task| resolver.writes(task)).collect()
}

impl<'a> Resolver<'a> {
    fn new(tasks: &'a [ListedTask], format: Format, project: &'a Project) -> Self {
        let mut by_name: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for path in tasks.iter().flat_map(|task| &task.paths) {
            if let Some((_, name)) = path.rsplit_once('/') {
                by_name.entry(name).or_default().insert(path);
            }
        }

        Self {
            repo: &project.repo,
            unwritable: Unwritable::new(project),
            by_name,
            is_inferred: format == Format::SpecKit,
            paths: 0,
            wide_paths: 0,
        }
    }

    fn writes(&mut self, task: &ListedTask) -> Result<Writes> {
        self.count_paths(task.paths.len(), task)?;
        let mut writes = Writes {
            is_inferred: self.is_inferred,
            ..Writes::default()
        };

        for written in &task.paths {
            if self.is_inferred && is_given_in_full(written, task) {
                continue;
            }

            let path = self.with_folder(written);
            let entry = self.rooted(&path).and_then(|path| self.entry(&path));
            let Some(entry) = entry else {
                writes.warnings.push(format!(
                    "{} names {}, which is no path in this repository, so the task runs alone",
                    backticked(&task.id),
                    backticked(written),
                ));
                writes.unplaced.insert(path);
                continue;
            };
            self.count_globs(&entry, task)?;

            if self.unwritable.holds(&entry) {
                writes.warnings.push(format!(
                    "{} names {}, which is protected; make that change yourself",
                    backticked(&task.id),
                    backticked(written),
                ));
            } else if writes.entries.iter().all(|known| known.text != entry.text) {
                writes.entries.push(entry);
            }
        }

        writes.is_open =
            task.may_write_more || writes.entries.is_empty() || !writes.unplaced.is_empty();
        Ok(writes)
    }

    fn count_paths(&mut self, more: usize, task: &ListedTask) -> Result<()> {
        self.paths += more;
        if self.paths > limits::PATHS {
            return Err(limits::exceeded(limits::PATHS, "paths", &task.place));
        }
        Ok(())
    }

    /// Counts what an entry adds to the one path that it was counted as.
    fn count_globs(&mut self, entry: &PathEntry, task: &ListedTask) -> Result<()> {
        self.count_paths(entry.globs.len().saturating_sub(1), task)?;

        self.wide_paths += entry.globs.iter().filter(|glob| !glob.is_literal()).count();
        if self.wide_paths > limits::WIDE_PATHS {
            let what = "folders and paths with wildcards";
            return Err(limits::exceeded(limits::WIDE_PATHS, what, &task.place));
        }
        Ok(())
    }

    /// A bare name in a sentence is the file at the root, or the one that the list names in full
    /// elsewhere. Failing both, it may be in any folder.
    fn with_folder(&self, path: &str) -> String {
        if self.is_inferred && self.may_be_shortened(path) {
            return format!("**/{path}");
        }
        if !self.is_inferred || path.contains('/') || self.is_at_root(path) {
            return path.to_owned();
        }

        let mut in_full = self.by_name.get(path).into_iter().flatten();
        match (in_full.next(), in_full.next()) {
            (Some(only), None) => (*only).to_owned(),
            _ => format!("**/{path}"),
        }
    }

    /// Whether `tests/a.py` may stand for the `api/tests/a.py` that the list names elsewhere.
    fn may_be_shortened(&self, path: &str) -> bool {
        let Some((folder, name)) = path.rsplit_once('/') else {
            return false;
        };

        let ending = format!("/{path}");
        let mut namesakes = self.by_name.get(name).into_iter().flatten();
        let is_longer_named = namesakes.any(|other| other.ends_with(&ending) && **other != ending);
        is_longer_named && self.repo.is_folder(folder).is_none()
    }

    fn is_at_root(&self, name: &str) -> bool {
        let stem = name.split('.').next().unwrap_or_default();
        // `README.md` and `.prettierrc` both have no small letter before the first dot.
        let is_conventional = !stem.contains(|c: char| c.is_lowercase() || c == '*');
        is_conventional || is_among(name, ROOT_FILES) || self.repo.is_folder(name).is_some()
    }

    /// A path from the root. An absolute path may be from the machine where the list was written.
    fn rooted(&self, path: &str) -> Option<String> {
        let Some(inside) = path.strip_prefix('/') else {
            return Some(path.to_owned());
        };
        if let Some(relative) = self.repo.relative(Path::new(path)) {
            return Some(relative);
        }

        let first = inside.split('/').next()?;
        if !is_among(first, SYSTEM_FOLDERS) {
            return Some(inside.to_owned());
        }

        let project = self.repo.root().file_name()?.to_str()?;
        let (_, relative) = path.split_once(&format!("/{project}/"))?;
        Some(relative.to_owned())
    }

    fn entry(&self, path: &str) -> Option<PathEntry> {
        let mut entry = PathEntry::parse(path).ok()?;
        let is_unmarked_folder = !path.ends_with('/') && self.repo.is_folder(path) == Some(true);
        if is_unmarked_folder {
            entry = PathEntry::parse(&format!("{path}/")).ok()?;
        }

        // A plan would read a comma as the end of an entry, and `!` as taking a path away.
        let is_one_path = split_list(path).len() == 1 && !entry.negated;
        is_one_path.then_some(entry)
    }
}

/// Whether the task also names a longer path that ends in this one: "Add `a.py` in `src/a.py`".
fn is_given_in_full(path: &str, task: &ListedTask) -> bool {
    let ending = format!("/{path}");
    !path.contains('/') && task.paths.iter().any(|other| other.ends_with(&ending))
}
