//! Finds the plans that `check` is asked about.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{is_standard_input, read_plan};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::text::backticked_list;
use crate::check::project::{Options, Project};
use crate::os::files::folder_of;
use crate::plan;
use crate::repo::{self, Repo};

/// A plan's text, and the project to check it in.
pub struct Plan {
    pub project: Project,
    pub source: Source,
}

/// Each plan, or why it cannot be read.
pub fn on_disk(paths: &[PathBuf], options: &Options) -> Result<Vec<Result<Plan>>> {
    let (mut projects, mut plans, here) = (Vec::new(), Vec::new(), [PathBuf::from(".")]);
    for file in plan_files(if paths.is_empty() { &here } else { paths })? {
        plans.push(match read_plan(&file) {
            Ok(source) => Ok(Plan {
                project: project_for(&file, options, &mut projects)?,
                source,
            }),
            Err(error) => Err(error),
        });
    }
    Ok(plans)
}

/// The files named and the plans under the folders named, each once.
fn plan_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if is_standard_input(path) || !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        for entry in repo::walk(path) {
            match entry {
                Ok(entry) if plan::is_named_as_one(entry.path()) && entry.path().is_file() => {
                    files.push(
                        entry
                            .path()
                            .strip_prefix(".")
                            .unwrap_or(entry.path())
                            .to_owned(),
                    );
                }
                Ok(_) => {}
                Err(cause) => return Err(Error::file("search", path, cause)),
            }
        }
    }
    let mut seen = BTreeSet::new();
    files.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
    if files.is_empty() {
        let folders = backticked_list(paths.iter().map(|path| path.to_string_lossy()), "or");
        return Err(Error::new(format!(
            "there is no `*.team.yaml` or `*.team.yml` under {folders}"
        )));
    }
    Ok(files)
}

/// Plans in one repository share a project, so its config and folders are read once.
fn project_for(file: &Path, options: &Options, open: &mut Vec<Project>) -> Result<Project> {
    let root = options.root_for(folder_of(file))?;
    if let Some(project) = open.iter().find(|project| project.repo.root() == root) {
        return Ok(project.clone());
    }
    let project = Project::in_repo(Repo::new(root, !options.no_repo), options)?;
    open.push(project.clone());
    Ok(project)
}
