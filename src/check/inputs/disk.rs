//! Finds the plans that `check` is asked about, as they are on disk.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{PlanInput, is_standard_input, read_plan};
use crate::base::error::{Error, Result};
use crate::base::text::backticked_list;
use crate::check::project::{Options, Project};
use crate::os::files::folder_of;
use crate::plan;
use crate::repo::{self, Repo};

/// Each plan among `paths` or under them, or why it cannot be read. No path at all is the working directory.
pub fn plans(paths: &[PathBuf], options: &Options) -> Result<Vec<Result<PlanInput>>> {
    let here = [PathBuf::from(".")];
    let paths = if paths.is_empty() { &here } else { paths };

    let mut open_projects = Vec::new();
    let mut plans = Vec::new();
    for file in plan_files(paths)? {
        match read_plan(&file) {
            Ok(source) => {
                let project = project_for(&file, options, &mut open_projects)?;
                plans.push(Ok(PlanInput { project, source }));
            }
            Err(error) => plans.push(Err(error)),
        }
    }
    Ok(plans)
}

/// The files named and the plans under the folders named, each once.
fn plan_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !is_standard_input(path) && path.is_dir() {
            files.extend(plans_under(path)?);
        } else {
            files.push(path.clone());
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

fn plans_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in repo::walk(folder) {
        let entry = entry.map_err(|cause| Error::file("search", folder, cause))?;
        let path = entry.path();
        if plan::is_named_as_one(path) && path.is_file() {
            files.push(path.strip_prefix(".").unwrap_or(path).to_owned());
        }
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
