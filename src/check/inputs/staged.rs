//! Finds the plans that the next commit bears on, as they are in git's index.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::disk::Plan;
use super::is_standard_input;
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::check::project::{Options, Project};
use crate::check::report::Report;
use crate::os::files::{folder_of, working_directory};
use crate::paths::child;
use crate::plan::{self, config};
use crate::repo::{AGENTS, Index, Repo};

pub struct Staged<'a> {
    pub index: Arc<Index>,
    options: &'a Options,
    working_directory: PathBuf,
}

impl<'a> Staged<'a> {
    /// The index of the checkout that holds a path, which need not be on disk.
    pub fn around(path: &Path, options: &'a Options) -> Result<Self> {
        let working_directory = working_directory()?;
        let folder = working_directory
            .join(path)
            .ancestors()
            .find_map(|folder| folder.canonicalize().ok());
        let checkout = folder
            .as_deref()
            .and_then(Repo::checkout_above)
            .ok_or_else(|| {
                Error::new(format!(
                    "`{}` is not in a git repository, so nothing is staged",
                    path.display()
                ))
            })?;
        Ok(Self {
            index: Index::open(checkout)?.into(),
            options,
            working_directory,
        })
    }

    /// The files among `paths`, and the changed plans under the folders among them, or else under the root.
    ///
    /// The unchanged plans there come too if what they are checked against has changed, or if they are to be compared
    /// with a plan that has.
    pub fn plans(&self, paths: &[PathBuf], are_compared: bool) -> Result<Vec<Result<Plan>>> {
        let root = [self.root()?];
        let (mut files, mut folders) = (BTreeSet::new(), Vec::new());
        for path in if paths.is_empty() { &root } else { paths } {
            let inside = self.inside(path)?;
            match self
                .index
                .is_folder(&inside)
                .unwrap_or_else(|| path.is_dir())
            {
                true => folders.push(child(&inside, "")),
                false => drop(files.insert(inside)),
            }
        }
        let is_wanted = |path: &str| {
            plan::is_named_as_one(Path::new(path))
                && folders.iter().any(|folder| path.starts_with(folder))
        };
        let changed = self
            .index
            .changed()
            .filter(|path| is_wanted(path) && !self.index.is_deleted(path));
        files.extend(changed.map(str::to_owned));
        // Most commits end here, after one `git diff`.
        let may_be_setting = |path: &str| path.ends_with(".toml") || path.contains(AGENTS);
        if files.is_empty()
            && self.options.config.is_none()
            && !self.index.changed().any(may_be_setting)
        {
            return Ok(Vec::new());
        }

        let project = self.project();
        let settings_differ = project
            .as_ref()
            .map_or(true, |project| self.changes_settings(project));
        if settings_differ || (are_compared && !files.is_empty()) {
            files.extend(
                self.index
                    .search(&["*.team.y*"])?
                    .into_iter()
                    .filter(|path| is_wanted(path)),
            );
        }
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let project = project?;
        Ok(files
            .iter()
            .map(|path| {
                Ok(Plan {
                    source: self.read(path)?,
                    project: project.clone(),
                })
            })
            .collect())
    }

    /// `None` for a plan that is not in the index.
    pub fn check(&self, file: &Path) -> Result<Option<Report>> {
        let Some(path) = self
            .inside(file)
            .ok()
            .filter(|path| self.index.is_folder(path) == Some(false))
        else {
            return self.index.ensure_intact().map(|()| None);
        };
        let report = self.project()?.check(self.read(&path)?);
        self.index.ensure_intact().map(|()| Some(report))
    }

    fn root(&self) -> Result<PathBuf> {
        self.options.root_for(self.index.checkout())
    }

    fn project(&self) -> Result<Project> {
        let repo = Repo::new(self.root()?, !self.options.no_repo).staged(&self.index);
        Project::in_repo(repo, self.options)
    }

    /// Whether the commit changes the config, a pattern or one of the project's agents.
    fn changes_settings(&self, project: &Project) -> bool {
        let config = self
            .options
            .config
            .as_ref()
            .map(|file| self.working_directory.join(file));
        let root = project.repo.root();
        let folders = project
            .config
            .pattern_folders
            .iter()
            .map(String::as_str)
            .chain([AGENTS]);
        let settings = folders
            .map(|folder| root.join(folder))
            .chain([config.unwrap_or(root.join(config::FILE_NAME))]);
        // If a setting is a link, both it and its target count.
        let mut places = settings
            .flat_map(|path| [self.inside(&path).ok(), self.index.locate(&path)])
            .flatten();
        places.any(|place| {
            self.index
                .changed()
                .any(|path| Path::new(path).starts_with(&place))
        })
    }

    /// A path from the top of the checkout. If it names a link, it still does.
    fn inside(&self, path: &Path) -> Result<String> {
        if is_standard_input(path) {
            return Err(Error::new(
                "standard input is not in git's index; leave out `-` or `--staged`",
            ));
        }
        let absolute = self.working_directory.join(path);
        let in_its_folder = || {
            Some(child(
                &self.index.locate(folder_of(&absolute))?,
                absolute.file_name()?.to_str()?,
            ))
        };
        let found = in_its_folder().map(|path| crate::paths::nfc(&path).into_owned());
        found
            .or_else(|| self.index.locate(&absolute))
            .ok_or_else(|| {
                Error::file(
                    "read",
                    path,
                    format!(
                        "it is outside the index of `{}`",
                        self.index.checkout().display()
                    ),
                )
            })
    }

    /// Findings call the plan by its path from the working directory.
    fn read(&self, path: &str) -> Result<Source> {
        let file = self.index.checkout().join(path);
        let from =
            |(up, folder)| Some(Path::new(&"../".repeat(up)).join(file.strip_prefix(folder).ok()?));
        let name = self
            .working_directory
            .ancestors()
            .enumerate()
            .find_map(from)
            .unwrap_or_else(|| file.clone());
        let source = self.index.source(&name.to_string_lossy(), &file)?;
        source.ok_or_else(|| Error::file("read", &name, "it is not in git's index; `git add` it"))
    }
}
