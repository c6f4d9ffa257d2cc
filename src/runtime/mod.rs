//! The agent programs that do the tasks, with one folder for each, and what all of them are handed.

pub mod claude;

use std::env;
use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::base::escape::quote;
use crate::base::ids::TaskId;
use crate::check::ResolvedPlan;
use crate::plan::profile::RuntimeProfile;

/// All that an adapter needs to start its program on one task.
pub struct TaskSpec<'a> {
    pub plan: &'a ResolvedPlan,
    pub task: TaskId,
    /// The shell command that runs the guard for the task's owner.
    pub guard: String,
    /// Where the task's `verify` is saved, if the program has to be given it as a file.
    pub verify_file: PathBuf,
}

/// A teamplan command on this plan, as someone at the root would type it.
pub fn command(plan: &ResolvedPlan, subcommand: &str) -> String {
    let project = &plan.project;
    let mut command = format!("teamplan {subcommand} {}", plan_argument(plan));

    let default_version = project
        .config
        .client
        .unwrap_or_else(|| RuntimeProfile::new(None).version);
    if project.client.version != default_version {
        command += &format!(" --client {}", project.client.version);
    }

    if project.repo.root_from_top() != Path::new("") {
        command += " --root .";
    }

    if let Some(config) = &project.config_file {
        let from_root = project.repo.relative(config);
        let path = from_root.unwrap_or_else(|| config.display().to_string());
        command += &format!(" --config {}", quote(&path));
    }

    command
}

/// The plan's file as a word of a shell command, which cannot pass for an option.
fn plan_argument(plan: &ResolvedPlan) -> String {
    let file = plan
        .project
        .path_of(&plan.source)
        .or_else(|| plan.source.path().map(|path| path.display().to_string()))
        .unwrap_or_else(|| format!("{}.team.yaml", plan.team.name.value));

    let prefix = if file.starts_with('-') { "./" } else { "" };
    format!("{prefix}{}", quote(&file))
}

/// This very binary, as a word of a shell command.
pub fn own_binary() -> Result<String> {
    let binary = env::current_exe()
        .map_err(|cause| Error::new(format!("cannot find the teamplan binary: {cause}")))?;
    Ok(quote_path(&binary))
}

/// A path as a word of a shell command.
pub fn quote_path(path: &Path) -> String {
    quote(&path.to_string_lossy())
}
