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
    let file = arguments
        .output
        .as_deref()
        .filter(|file| !is_standard_input(file));
    let mut plan = match team_at(&arguments.source)? {
        Some(team) => from_team(&team, arguments, file, options)?,
        None if arguments.tasks.is_some() => {
            return Err(Error::new(
                "`--tasks` goes with a team's folder, not a file",
            ));
        }
        None => ownership_map::read(&read_plan(&arguments.source)?)?,
    };
    let stem = |path: &Path| name_from(path.file_prefix()?.to_str()?);
    let of_source = (!plan.name.is_empty())
        .then(|| name_from(&plan.name))
        .flatten();
    let name = arguments
        .name
        .clone()
        .or(of_source)
        .or_else(|| stem(file?))
        .or_else(|| stem(&arguments.source));
    plan.name = name.unwrap_or_else(|| "imported".to_owned());

    let text = plan.render();
    file.map_or_else(|| output::print(&text), |file| files::create(file, &text))?;
    if plan.gaps() > 0 {
        output::log(&format!(
            "`TODO` marks {} to fill in; then run `teamplan check`\n",
            count(plan.gaps(), "gap")
        ));
    }
    Ok(Exit::Success)
}

/// The folder of the team that the source names. `None` is a file of another kind.
fn team_at(source: &Path) -> Result<Option<PathBuf>> {
    if source.file_name().is_some_and(|name| name == CONFIG) {
        return real_path(folder_of(source)).map(Some);
    }
    if is_standard_input(source) || (source.exists() && !source.is_dir()) {
        return Ok(None);
    }
    let by_name = user_folder().map(|folder| folder.join("teams").join(source));
    match [Some(source.to_owned()), by_name]
        .into_iter()
        .flatten()
        .find(|team| team.join(CONFIG).exists())
    {
        Some(team) => real_path(&team).map(Some),
        None if source.is_dir() => Err(Error::file(
            "import",
            source,
            format!("it has no `{CONFIG}`; a team's folder is `~/.claude/teams/NAME`"),
        )),
        None => Err(Error::file(
            "import",
            source,
            "there is no such file, and no such team in `~/.claude/teams`",
        )),
    }
}

fn from_team(
    team: &Path,
    arguments: &Arguments,
    file: Option<&Path>,
    options: &Options,
) -> Result<Imported> {
    let tasks = arguments
        .tasks
        .as_deref()
        .map(real_path)
        .transpose()?
        .or_else(|| team_folder::tasks_of(team));
    if let Some(file) = file {
        let folder = real_path(folder_of(file))?;
        if tasks
            .as_deref()
            .into_iter()
            .chain([team])
            .any(|source| folder.starts_with(source))
        {
            return Err(Error::file(
                "write",
                file,
                "it is inside the team's folders, which are the client's",
            ));
        }
    }
    team_folder::read(team, tasks.as_deref(), &Project::open(".", options)?.client)
}
