//! `teamplan check`

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::{Exit, output, read_plan};
use crate::error::{Error, Result};
use crate::project::{Options, Project, folder_of};
use crate::repo::{self, Repo};
use crate::report::{Report, Summary, human, json, short};
use crate::words::codes;

#[derive(Args)]
pub struct Arguments {
    /// Plans, or folders to search for `*.team.yaml` and `*.team.yml`; `-` is standard input
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Human,
    Short,
    Json,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let mut exit = Exit::Fine;
    let (mut projects, mut reports) = (Vec::new(), Vec::new());
    for file in plan_files(&arguments.paths)? {
        match read_plan(&file) {
            Ok(source) => reports.push(project_for(&file, options, &mut projects)?.check(source)),
            // The other plans are still checked.
            Err(error) => exit = output::fail(&error),
        }
    }
    if !reports.is_empty() {
        output::print(&render(&reports, arguments.format))?;
    }
    let summary = Summary::of(&reports);
    let fails = summary.errors > 0 || (arguments.strict && summary.warnings > 0);
    // The process is about to end, and freeing a large plan piece by piece takes a tenth of its check.
    std::mem::forget(reports);
    Ok(exit.max(if fails { Exit::PlanAtFault } else { Exit::Fine }))
}

fn render(reports: &[Report], format: Format) -> String {
    match format {
        Format::Human => {
            let in_colour = output::in_colour(&io::stdout());
            let findings: String = reports.iter().map(|report| human::render(report, in_colour)).collect();
            format!("{findings}{}\n", Summary::of(reports))
        }
        Format::Short => short::render(reports),
        Format::Json => json::render(reports),
    }
}

/// The files named and the plans under the folders named, each once.
fn plan_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if super::is_standard_input(path) || !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        for entry in repo::walk(path) {
            match entry {
                Ok(entry) if is_plan(entry.path()) && entry.path().is_file() => {
                    files.push(entry.path().strip_prefix(".").unwrap_or(entry.path()).to_owned());
                }
                Ok(_) => {}
                Err(cause) => return Err(Error::file("search", path, cause)),
            }
        }
    }
    let mut seen = BTreeSet::new();
    files.retain(|file| seen.insert(std::path::absolute(file).unwrap_or_else(|_| file.clone())));
    if files.is_empty() {
        let folders = codes(paths.iter().map(|path| path.to_string_lossy()), "or");
        return Err(Error::new(format!("there is no `*.team.yaml` or `*.team.yml` under {folders}")));
    }
    Ok(files)
}

fn is_plan(path: &Path) -> bool {
    let name = path.as_os_str().as_encoded_bytes();
    name.ends_with(b".team.yaml") || name.ends_with(b".team.yml")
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
