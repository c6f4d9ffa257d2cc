//! Finds the plans that the next commit bears on, as they are in git's index.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{PlanInput, is_standard_input, pre_commit};
use crate::base::error::{Error, Result};
use crate::base::finding::Severity;
use crate::base::source::Source;
use crate::check::project::{Options, Project};
use crate::check::report::Report;
use crate::check::rules::REMOVED_PATH;
use crate::os::files::{folder_of, real_path, working_directory};
use crate::paths::{child, nfc};
use crate::plan::{self, config};
use crate::repo::{AGENTS, Index, Repo};

pub struct Staged<'a> {
    pub index: Arc<Index>,
    options: &'a Options,
    working_directory: PathBuf,
}

/// The paths of the command line, from the top of the checkout.
#[derive(Default)]
struct Selection {
    files: BTreeSet<String>,
    /// Each ends with `/`, except the top, which is empty.
    folders: Vec<String>,
    /// Whether `files` is pre-commit's choice among the changed plans, so that any other was left out on purpose.
    is_from_pre_commit: bool,
}

impl Selection {
    fn has_plan_in_a_folder(&self, path: &str) -> bool {
        plan::is_named_as_one(Path::new(path))
            && self.folders.iter().any(|folder| path.starts_with(folder))
    }
}

impl<'a> Staged<'a> {
    /// The index of the checkout that holds a path, which need not be on disk.
    pub fn around(path: &Path, options: &'a Options) -> Result<Self> {
        let working_directory = working_directory()?;
        let nearest_on_disk = working_directory
            .join(path)
            .ancestors()
            .find_map(|folder| real_path(folder).ok());
        let Some(checkout) = nearest_on_disk.as_deref().and_then(Repo::checkout_above) else {
            return Err(Error::new(format!(
                "`{}` is not in a git repository, so nothing is staged",
                path.display()
            )));
        };

        Ok(Self {
            index: Arc::new(Index::open(checkout)?),
            options,
            working_directory,
        })
    }

    /// The files among `paths`, and the changed plans under the folders among them, or else under the root.
    ///
    /// The unchanged plans there come too if what they are checked against has changed, if they are to be compared
    /// with a plan that has, or if the commit removes a path that they name.
    pub fn plans(&self, paths: &[PathBuf], are_compared: bool) -> Result<Vec<Result<PlanInput>>> {
        let root = [self.root()?];
        let mut selection = self.select(if paths.is_empty() { &root } else { paths })?;

        for path in self.index.changed() {
            if selection.has_plan_in_a_folder(path) && !self.index.is_deleted(path) {
                selection.files.insert(path.to_owned());
            }
        }
        self.with_unchanged_plans(&selection, are_compared)
    }

    /// As [`Self::plans`] under the root, where `files` are the changed plans that pre-commit has not excluded.
    pub fn plans_for_pre_commit(
        &self,
        files: &[PathBuf],
        are_compared: bool,
    ) -> Result<Vec<Result<PlanInput>>> {
        let mut selection = self.select(&[files, &[self.root()?]].concat())?;
        selection.is_from_pre_commit = true;
        self.with_unchanged_plans(&selection, are_compared)
    }

    fn with_unchanged_plans(
        &self,
        selection: &Selection,
        are_compared: bool,
    ) -> Result<Vec<Result<PlanInput>>> {
        let mut files = selection.files.clone();
        let may_bear_on_plans = !files.is_empty() || self.may_change_settings();
        // Most commits end here, after one `git diff`.
        if !may_bear_on_plans && !self.index.has_deletions() {
            return Ok(Vec::new());
        }

        // A broken config is an error only if there is a plan to check with it.
        let project = self.project();
        let settings_differ = match &project {
            Ok(project) => self.changes_settings(project),
            Err(_) => may_bear_on_plans,
        };
        if settings_differ || (are_compared && !files.is_empty()) {
            files.extend(self.plans_in_folders(selection)?);
        } else if let Ok(project) = &project
            && self.index.has_deletions()
        {
            let plans = self.plans_in_folders(selection)?.into_iter();
            files.extend(plans.filter(|plan| self.names_a_removed_path(plan, project)));
        }
        if files.is_empty() {
            return Ok(Vec::new());
        }

        let project = project?;
        Ok(files
            .iter()
            .map(|path| self.input(path, &project))
            .collect())
    }

    fn names_a_removed_path(&self, plan: &str, project: &Project) -> bool {
        self.read(plan).is_ok_and(|source| {
            let report = project.check(source);
            let mut findings = report.diagnostics().iter();
            findings.any(|it| it.rule == REMOVED_PATH.id && it.severity > Severity::Note)
        })
    }

    fn plans_in_folders(&self, selection: &Selection) -> Result<Vec<String>> {
        let mut plans = self.index.search(&["*.team.y*"])?;
        plans.retain(|path| selection.has_plan_in_a_folder(path));

        if selection.is_from_pre_commit {
            let file = self.index.checkout().join(pre_commit::CONFIG);
            if let Some(config) = self.index.source(pre_commit::CONFIG, &file)? {
                plans = pre_commit::let_through(config.text(), &plans);
            }
            plans.retain(|path| !self.index.is_changed(path));
        }
        Ok(plans)
    }

    /// Checks one plan as it is staged. `None` for a plan that is not in the index.
    pub fn check(&self, file: &Path) -> Result<Option<Report>> {
        let report = match self.path_in_index(file) {
            Ok(path) if self.index.is_folder(&path) == Some(false) => {
                Some(self.project()?.check(self.read(&path)?))
            }
            _ => None,
        };
        self.index.ensure_intact()?;
        Ok(report)
    }

    fn select(&self, paths: &[PathBuf]) -> Result<Selection> {
        let mut selection = Selection::default();
        for path in paths {
            let inside = self.path_in_index(path)?;
            if self
                .index
                .is_folder(&inside)
                .unwrap_or_else(|| path.is_dir())
            {
                selection.folders.push(child(&inside, ""));
            } else {
                selection.files.insert(inside);
            }
        }
        Ok(selection)
    }

    fn root(&self) -> Result<PathBuf> {
        self.options.root_for(self.index.checkout())
    }

    fn project(&self) -> Result<Project> {
        let repo = Repo::new(self.root()?, !self.options.no_repo).staged(&self.index);
        Project::in_repo(repo, self.options)
    }

    /// A quick test that is true wherever [`Self::changes_settings`] is, and needs no config.
    fn may_change_settings(&self) -> bool {
        let mut changed = self.index.changed();
        self.options.config.is_some()
            || changed.any(|path| path.ends_with(".toml") || path.contains(AGENTS))
    }

    /// Whether the commit changes the config, a pattern or one of the project's agents.
    fn changes_settings(&self, project: &Project) -> bool {
        let root = project.repo.root();
        let config = match &self.options.config {
            Some(file) => self.working_directory.join(file),
            None => root.join(config::FILE_NAME),
        };

        let pattern_folders = project.config.pattern_folders.iter();
        let mut settings: Vec<PathBuf> = pattern_folders.map(|folder| root.join(folder)).collect();
        settings.extend([root.join(AGENTS), config]);
        settings.iter().any(|setting| self.changes(setting))
    }

    /// Whether the commit changes a file, or anything in a folder. If that is a link, both it and its target count.
    fn changes(&self, path: &Path) -> bool {
        let places = [self.path_in_index(path).ok(), self.index.locate(path)];
        places.iter().flatten().any(|place| {
            let mut changed = self.index.changed();
            changed.any(|changed| Path::new(changed).starts_with(place))
        })
    }

    /// A path from the top of the checkout. If its last segment is a link, that link is not followed.
    fn path_in_index(&self, path: &Path) -> Result<String> {
        if is_standard_input(path) {
            return Err(Error::new(
                "standard input is not in git's index; leave out `-` or `--staged`",
            ));
        }

        let absolute = self.working_directory.join(path);
        if let Some(folder) = self.index.locate(folder_of(&absolute))
            && let Some(name) = absolute.file_name().and_then(|name| name.to_str())
        {
            return Ok(nfc(&child(&folder, name)).into_owned());
        }

        self.index.locate(&absolute).ok_or_else(|| {
            let checkout = self.index.checkout().display();
            Error::file(
                "read",
                path,
                format!("it is outside the index of `{checkout}`"),
            )
        })
    }

    fn input(&self, path: &str, project: &Project) -> Result<PlanInput> {
        Ok(PlanInput {
            source: self.read(path)?,
            project: project.clone(),
        })
    }

    /// Findings call the plan by its path from the working directory.
    fn read(&self, path: &str) -> Result<Source> {
        let file = self.index.checkout().join(path);
        let name = relative_to(&self.working_directory, &file);

        let source = self.index.source(&name.to_string_lossy(), &file)?;
        source.ok_or_else(|| Error::file("read", &name, "it is not in git's index; `git add` it"))
    }
}

/// The way from a folder to a file, with as many `..` as it takes. Both are absolute.
fn relative_to(folder: &Path, file: &Path) -> PathBuf {
    for (steps_up, ancestor) in folder.ancestors().enumerate() {
        if let Ok(way_down) = file.strip_prefix(ancestor) {
            return Path::new(&"../".repeat(steps_up)).join(way_down);
        }
    }
    file.to_owned()
}
