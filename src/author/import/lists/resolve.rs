//! Turns the paths that a list names into a plan's entries.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::writes::Writes;
use super::{Format, ListedTask, is_among, limits};
use crate::author::goal::file_entry;
use crate::author::suggest::layouts::KNOWN;
use crate::author::unwritable::Unwritable;
use crate::base::error::Result;
use crate::base::text::backticked;
use crate::check::project::Project;
use crate::paths::{PathEntry, child, split_last, split_list, upwards};
use crate::repo::{IgnoreRules, Repo, kinds};

/// The folders, at the top of a project or a package, in which the tools keep their lists.
const TOOL_FOLDERS: &str = ".kiro .planning .taskmaster docs kitty-specs openspec plans specs";
/// A sentence that names one of these with no folder means the one at the root.
const ROOT_FILES: &str = "cargo.toml composer.json docker-compose.yml dockerfile gemfile go.mod \
    justfile makefile package.json pom.xml pyproject.toml requirements.txt setup.py tsconfig.json";
/// A path that starts with a slash starts at the project's root, unless it goes on with one of these.
const SYSTEM_FOLDERS: &str =
    "etc home mnt opt private root srv tmp users usr var volumes workspace workspaces";

/// What the paths of a list are read against.
pub struct Resolver<'a> {
    repo: &'a Repo,
    unwritable: Unwritable,
    ignore_rules: IgnoreRules<'a>,
    /// The folder at which the list's paths start. Empty for the root.
    pub package: String,
    /// The paths with folders that the list and its design name, and a namesake in the repository, by their last segments.
    by_name: BTreeMap<String, BTreeSet<String>>,
    /// The name of each folder of the repository, at any depth.
    folder_names: BTreeSet<String>,
    is_inferred: bool,
    /// How many paths have been read, with their braces written out.
    paths: usize,
    wide_paths: usize,
}

impl<'a> Resolver<'a> {
    /// `designed` are the paths that the documents beside the list name.
    pub fn new(
        tasks: &[ListedTask],
        designed: &[String],
        format: Format,
        project: &'a Project,
    ) -> Result<Self> {
        let mut resolver = Self {
            repo: &project.repo,
            unwritable: Unwritable::new(project),
            ignore_rules: IgnoreRules::new(&project.repo),
            package: String::new(),
            by_name: BTreeMap::new(),
            folder_names: BTreeSet::new(),
            is_inferred: format.has_paths_in_sentences(),
            paths: 0,
            wide_paths: 0,
        };
        for task in tasks {
            resolver.count_paths(task.paths.len(), task)?;
        }

        let paths: Vec<&String> = tasks
            .iter()
            .flat_map(|task| &task.paths)
            .map(|path| &path.text)
            .chain(designed)
            .collect();
        for &path in &paths {
            if let Some((_, name)) = path.rsplit_once('/') {
                let namesakes = resolver.by_name.entry(name.to_owned()).or_default();
                namesakes.insert(path.clone());
            }
        }
        for file in project.repo.files(&KNOWN.skipped) {
            let (folder, name) = split_last(&file);
            resolver
                .folder_names
                .extend(folder.split('/').map(str::to_owned));

            // A bare name may as well mean this file as the one that the list gives in full.
            if let Some(namesakes) = resolver.by_name.get_mut(name)
                && namesakes.len() == 1
                && !namesakes
                    .iter()
                    .any(|path| Path::new(&file).ends_with(path.trim_start_matches('/')))
            {
                namesakes.insert(file.to_owned());
            }
        }

        if let Some(list) = tasks[0].place.path_from_root(project) {
            resolver.package = resolver.package_of(&list, &paths);
        }
        Ok(resolver)
    }

    pub fn writes(&mut self, task: &ListedTask) -> Result<Writes> {
        let mut writes = Writes {
            is_inferred: self.is_inferred,
            ..Writes::default()
        };

        // A file may be mentioned under one spelling and stated under another, so the stated come first.
        let mut paths = Vec::from_iter(&task.paths);
        paths.sort_by_key(|path| !path.is_stated);
        for path in paths {
            let written = &path.text;
            if self.is_inferred && is_given_in_full(written, task) {
                continue;
            }
            let mut warn = |problem: &str| {
                let (id, shown) = (backticked(&task.id), backticked(written));
                if path.is_stated {
                    writes
                        .warnings
                        .push(format!("{id} names {shown}, which {problem}"));
                }
            };

            let Some(entry) = self.entry(written) else {
                warn("is no path in this repository, so the task runs alone");
                writes.unplaced.insert(written.clone());
                continue;
            };
            self.count_globs(&entry, task)?;

            if self.unwritable.holds(&entry) {
                warn("is protected; make that change yourself");
            } else if self.is_ignored(&entry) {
                warn("git ignores, so a run will not commit it");
            } else if writes.entries.iter().all(|known| known.text != entry.text) {
                // A run takes a change to CI only from a task that names the file.
                if !path.is_stated && !kinds::is_control(&entry.text) {
                    writes.mentioned.insert(entry.text.clone());
                }
                writes.entries.push(entry);
            }
        }

        writes.is_open = task.may_write_more
            || !task.names_a_file()
            || writes.entries.len() == writes.mentioned.len()
            || !writes.unplaced.is_empty();
        Ok(writes)
    }

    /// Adds the files that an agent found for a task. If a plan can name them all, the task's files are known.
    pub fn add_found(
        &mut self,
        paths: &[String],
        task: &ListedTask,
        writes: &mut Writes,
    ) -> Result<()> {
        self.count_paths(paths.len(), task)?;

        let mut are_all_named = writes.unplaced.is_empty();
        let mut has_any = false;
        for path in paths {
            match file_entry(path, self.repo, &self.unwritable) {
                Ok(entry) if self.is_ignored(&entry) => {}
                Ok(entry) => {
                    has_any = true;
                    writes.mentioned.remove(&entry.text);
                    writes.entries.retain(|known| known.text != entry.text);
                    writes.entries.push(entry);
                }
                Err(problem) => {
                    are_all_named = false;
                    // What follows the semicolon is advice for a model.
                    let problem = problem.split(';').next().unwrap_or(problem);
                    let (id, path) = (backticked(&task.id), backticked(path));
                    writes.warnings.push(format!(
                        "the agent gave {id} the path {path}, which {problem}"
                    ));
                }
            }
        }
        writes.is_open = !(has_any && are_all_named);
        Ok(())
    }

    /// The entry for a path of the design, if it is one file that a teammate may be given.
    pub fn designed_file(&mut self, written: &str) -> Option<String> {
        let entry = self.entry(written)?;
        let is_one_file = matches!(&entry.globs[..], [only] if only.is_literal());
        let is_for_agents = !self.unwritable.holds(&entry) && !kinds::is_junk(&entry.text);
        (is_one_file && is_for_agents && !self.is_ignored(&entry)).then_some(entry.text)
    }

    fn is_ignored(&mut self, entry: &PathEntry) -> bool {
        let mut globs = entry.globs.iter();
        globs.any(|glob| self.ignore_rules.ignores(glob))
    }

    /// The nearest folder above a list that has a manifest, or that holds more of the list's paths than the root does.
    fn package_of(&self, list: &str, paths: &[&String]) -> String {
        let folders = split_last(list).0.split('/');
        let above_tool: Vec<&str> = folders
            .take_while(|name| !is_among(name, TOOL_FOLDERS))
            .collect();
        let above_tool = above_tool.join("/");

        let depth_in = |folder: &str| -> usize {
            let depths = paths.iter().map(|path| self.known_depth(folder, path));
            depths.sum()
        };
        let at_root = depth_in("");
        let package = upwards(&above_tool).find(|folder| {
            let items = self.repo.list(folder);
            items.iter().any(|item| kinds::is_manifest(&item.name)) || depth_in(folder) > at_root
        });
        package.unwrap_or_default().to_owned()
    }

    /// How many segments of a path exist, if it starts at a folder.
    fn known_depth(&self, folder: &str, path: &str) -> usize {
        let slashes = path.match_indices('/').map(|(end, _)| end);
        let exists = |&end: &usize| end > 0 && self.repo.has(&child(folder, &path[..end]));
        slashes.chain([path.len()]).take_while(exists).count()
    }

    /// A path starts at the list's package, unless it fits better at the root.
    fn in_package(&self, path: &str) -> String {
        if self.known_depth("", path) > self.known_depth(&self.package, path) {
            path.to_owned()
        } else {
            child(&self.package, path)
        }
    }

    fn count_paths(&mut self, more: usize, task: &ListedTask) -> Result<()> {
        self.paths += more;
        limits::ensure(self.paths, limits::PATHS, "paths", &task.place)
    }

    /// Counts what an entry adds to the one path that it was counted as.
    fn count_globs(&mut self, entry: &PathEntry, task: &ListedTask) -> Result<()> {
        self.count_paths(entry.globs.len().saturating_sub(1), task)?;

        self.wide_paths += entry.globs.iter().filter(|glob| !glob.is_literal()).count();
        let what = "folders and paths with wildcards";
        limits::ensure(self.wide_paths, limits::WIDE_PATHS, what, &task.place)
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
            (Some(only), None) => self.with_folder(only),
            _ => format!("**/{path}"),
        }
    }

    /// Whether `tests/a.py` may stand for `api/tests/a.py`, since the list or the repository has such a longer path.
    fn may_be_shortened(&self, path: &str) -> bool {
        let Some((first, _)) = path.split_once('/').filter(|(first, _)| !first.is_empty()) else {
            return false;
        };
        let (folder, name) = split_last(path);

        let ending = format!("/{path}");
        let mut namesakes = self.by_name.get(name).into_iter().flatten();
        let is_longer_named = namesakes.any(|other| other.ends_with(&ending) && **other != ending);
        (is_longer_named && !self.has(folder))
            || (self.folder_names.contains(first) && !self.has(first))
    }

    fn has(&self, path: &str) -> bool {
        self.repo.has(&self.in_package(path))
    }

    fn is_at_root(&self, name: &str) -> bool {
        let stem = name.split('.').next().unwrap_or_default();
        // `README.md` and `.prettierrc` both have no small letter before the first dot.
        let is_conventional = !stem.contains(|c: char| c.is_lowercase() || c == '*');
        is_conventional || is_among(name, ROOT_FILES) || self.has(name)
    }

    /// A path from the root. An absolute path may be from the machine where the list was written.
    fn rooted(&self, path: &str) -> Option<String> {
        let Some(inside) = path.strip_prefix('/') else {
            return Some(self.in_package(path));
        };
        if let Some(relative) = self.repo.relative(Path::new(path)) {
            return Some(relative);
        }

        let first = inside.split('/').next()?;
        if !is_among(first, SYSTEM_FOLDERS) {
            return Some(self.in_package(inside));
        }

        let project = self.repo.root().file_name()?.to_str()?;
        let (_, relative) = path.split_once(&format!("/{project}/"))?;
        Some(relative.to_owned())
    }

    fn entry(&self, written: &str) -> Option<PathEntry> {
        let mut path = self.rooted(&self.with_folder(written))?;
        // In a sentence, `src/*` is all of `src`.
        if self.is_inferred && path.ends_with("/*") {
            path.pop();
        }
        let path = path.as_str();

        let parse = |text: &str| PathEntry::parse_in(text, &|path| self.repo.has(path)).ok();
        let mut entry = parse(path)?;
        let is_unmarked_folder = !path.ends_with('/') && self.repo.is_folder(path) == Some(true);
        if is_unmarked_folder {
            entry = parse(&format!("{path}/"))?;
        }

        // A plan would read a comma as the end of an entry, and `!` as taking a path away.
        let is_one_path = split_list(path).len() == 1 && !entry.negated;
        is_one_path.then_some(entry)
    }
}

/// Whether the task also names a longer path that ends in this one: "Add `a.py` in `src/a.py`".
fn is_given_in_full(path: &str, task: &ListedTask) -> bool {
    let ending = format!("/{path}");
    !path.contains('/') && task.paths.iter().any(|other| other.text.ends_with(&ending))
}
