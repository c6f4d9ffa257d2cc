//! `teamplan owner`

use std::fmt;
use std::path::{Path, PathBuf, is_separator};

use clap::Args;
use serde::Serialize;

use super::load::{ShowFindings, load_checked};
use super::{Exit, TextOrJson};
use crate::base::error::Result;
use crate::base::escape::printable;
use crate::base::text::{backticked, join};
use crate::check::ResolvedPlan;
use crate::check::project::Options;
use crate::os::files::working_directory;
use crate::os::platform;
use crate::repo::Repo;
use crate::team::ownership::{Access, as_file};

#[derive(Args)]
pub struct Arguments {
    /// The plan; `-` is standard input
    plan: PathBuf,
    /// Files, which need not exist; a folder stands for a new file in it
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the answers
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
}

/// It serialises as `owner --format json`.
#[derive(Serialize)]
struct Answers {
    version: u32,
    paths: Vec<Answer>,
}

#[derive(Default, Serialize)]
struct Answer {
    /// The path as it was given.
    path: String,
    /// The path from the root, with its links followed. `None` is outside the repository.
    resolved: Option<String>,
    owners: Vec<Writer>,
    /// Why there is no owner.
    reason: Option<String>,
    generated: bool,
}

#[derive(Serialize)]
struct Writer {
    name: String,
    /// The entry that includes the path. `None` for a teammate's journal.
    entry: Option<String>,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let Some(checked) = load_checked(&arguments.plan, options, ShowFindings::OnError)? else {
        return Ok(Exit::Failure);
    };
    let start = starting_folder(&checked.plan.project.repo)?;

    let mut paths = Vec::new();
    for path in &arguments.paths {
        paths.push(answer(&checked.plan, &start, path)?);
    }

    arguments.format.print(&Answers { version: 1, paths })?;
    Ok(Exit::Success)
}

/// Where relative paths start: in the working directory if that is in the repository, or else at the root.
fn starting_folder(repo: &Repo) -> Result<PathBuf> {
    let here = working_directory()?;
    let any_file_here = here.join("x");
    match repo.resolve_path(&any_file_here)? {
        Some(_) => Ok(here),
        None => Ok(repo.root().to_owned()),
    }
}

fn answer(plan: &ResolvedPlan, start: &Path, given: &Path) -> Result<Answer> {
    let repo = &plan.project.repo;
    let path = given.to_string_lossy().into_owned();
    let Some(resolved) = repo.resolve_path(&platform::place(start, given)?)? else {
        return Ok(Answer {
            path,
            reason: Some("is outside the repository".to_owned()),
            ..Answer::default()
        });
    };

    let is_folder = path.ends_with(is_separator) || repo.is_folder(&resolved.path) == Some(true);
    let file = as_file(&resolved.path, is_folder);

    let ownership = &plan.ownership;
    let mut owners = Vec::new();
    for owner in ownership.writers(&file) {
        let entry = match ownership.access(owner, &file) {
            Access::Included(entry) => Some(entry.to_owned()),
            _ => None,
        };
        let name = ownership.sets[owner].name.clone();
        owners.push(Writer { name, entry });
    }

    Ok(Answer {
        path,
        resolved: Some(resolved.path.clone()),
        reason: owners.is_empty().then(|| ownership.describe_owner(&file)),
        owners,
        generated: ownership.is_generated(&file),
    })
}

impl fmt::Display for Answers {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for answer in &self.paths {
            writeln!(out, "{}", printable(&answer.to_string()))?;
        }
        Ok(())
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.path)?;
        if let Some(resolved) = &self.resolved
            && !resolved.is_empty()
            && resolved != self.path.trim_end_matches(is_separator)
        {
            write!(out, " → {resolved}")?;
        }

        match &self.reason {
            Some(reason) => write!(out, " {reason}")?,
            None => write!(out, " belongs to {}", join(&self.owners, "and"))?,
        }
        if self.generated {
            write!(out, "; tools may rewrite it")?;
        }
        Ok(())
    }
}

impl fmt::Display for Writer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = backticked(&self.name);
        match &self.entry {
            Some(entry) => write!(out, "{name} (by {})", backticked(entry)),
            None => write!(out, "{name} (its journal)"),
        }
    }
}
