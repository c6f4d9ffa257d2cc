//! `teamplan import`

use std::path::{Path, PathBuf};

use clap::Args;

use super::{Exit, is_standard_input, output, read_plan, team_name};
use crate::author::import::team_folder::{self, CONFIG};
use crate::author::import::{Imported, ownership_map};
use crate::base::error::{Error, Result};
use crate::base::text::count;
use crate::check::project::{Options, Project};
use crate::os::files::{self, folder_of, real_path};
use crate::plan::profile::name_from;
use crate::repo::user_folder;

#[derive(Args)]
pub struct Arguments {
    /// A Claude Code team, by name or folder, or a file with an `ownership_map`; `-` is standard input
    source: PathBuf,
    /// The team's tasks [default: where the client keeps them]
    #[arg(long, value_name = "DIR")]
    tasks: Option<PathBuf>,
    /// The plan's `team_name` [default: the source's]
    #[arg(long, value_parser = team_name)]
    name: Option<String>,
    /// Write a new file in place of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let destination = arguments.output.as_deref();
    let destination = destination.filter(|file| !is_standard_input(file));

    let mut plan = match team_at(&arguments.source)? {
        Some(team) => from_team(&team, arguments, destination, options)?,
        None if arguments.tasks.is_some() => {
            let message = "`--tasks` goes with a team's folder, not a file";
            return Err(Error::new(message));
        }
        None => ownership_map::read(&read_plan(&arguments.source)?)?,
    };
    plan.name = choose_name(&plan.name, arguments, destination);

    let text = plan.render();
    match destination {
        Some(file) => files::create(file, &text)?,
        None => output::print(&text)?,
    }

    if plan.gaps() > 0 {
        let gaps = count(plan.gaps(), "gap");
        output::log(&format!(
            "`TODO` marks {gaps} to fill in; then run `teamplan check`\n"
        ));
    }
    Ok(Exit::Success)
}

/// The plan's name is the first that there is of `--name`, the name in the source, the new file's
/// name and the source file's name.
fn choose_name(in_source: &str, arguments: &Arguments, destination: Option<&Path>) -> String {
    if let Some(name) = &arguments.name {
        return name.clone();
    }
    if !in_source.is_empty()
        && let Some(name) = name_from(in_source)
    {
        return name;
    }

    destination
        .and_then(name_from_file)
        .or_else(|| name_from_file(&arguments.source))
        .unwrap_or_else(|| "imported".to_owned())
}

fn name_from_file(file: &Path) -> Option<String> {
    name_from(file.file_prefix()?.to_str()?)
}

/// The folder of the team that the source names. `None` is a file of another kind.
fn team_at(source: &Path) -> Result<Option<PathBuf>> {
    if source.file_name().is_some_and(|name| name == CONFIG) {
        return real_path(folder_of(source)).map(Some);
    }
    if is_standard_input(source) || (source.exists() && !source.is_dir()) {
        return Ok(None);
    }

    let mut candidates = vec![source.to_owned()];
    candidates.extend(user_folder().map(|folder| folder.join("teams").join(source)));
    if let Some(team) = candidates.iter().find(|team| team.join(CONFIG).exists()) {
        return real_path(team).map(Some);
    }

    let cause = if source.is_dir() {
        format!("it has no `{CONFIG}`; a team's folder is `~/.claude/teams/NAME`")
    } else {
        "there is no such file, and no such team in `~/.claude/teams`".to_owned()
    };
    Err(Error::file("import", source, cause))
}

fn from_team(
    team: &Path,
    arguments: &Arguments,
    destination: Option<&Path>,
    options: &Options,
) -> Result<Imported> {
    let tasks = match &arguments.tasks {
        Some(folder) => Some(real_path(folder)?),
        None => team_folder::tasks_of(team),
    };

    if let Some(file) = destination {
        let folder = real_path(folder_of(file))?;
        let is_among_tasks = tasks
            .as_ref()
            .is_some_and(|tasks| folder.starts_with(tasks));
        if is_among_tasks || folder.starts_with(team) {
            let cause = "it is inside the team's folders, which are the client's";
            return Err(Error::file("write", file, cause));
        }
    }

    let project = Project::open(".", options)?;
    team_folder::read(team, tasks.as_deref(), &project.client)
}
