//! `teamplan import`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;

use super::load::say;
use super::model_args::{ASKS, ModelArgs};
use super::{Exit, is_standard_input, output, read_plan, team_name};
use crate::author::draft::Draft;
use crate::author::import::lists::{self, ListOptions, TaskList, UNKNOWN_FORMAT};
use crate::author::import::team_folder::{self, CONFIG};
use crate::author::import::{gaps, ownership_map};
use crate::author::runnable;
use crate::base::error::{Error, Result};
use crate::base::finding::Severity;
use crate::base::source::Source;
use crate::base::text::count;
use crate::check::project::{Options, Project};
use crate::os::files::{self, folder_of, real_path};
use crate::plan::profile::name_from;
use crate::repo::user_folder;

#[derive(Args)]
pub struct Arguments {
    /// A task list of spec-kit, OpenSpec, Kiro, Task Master, GSD, Spec Kitty or superpowers, as a file or a folder; a Claude Code team, by name or folder; or a file with an `ownership_map`. `-` is standard input
    source: PathBuf,
    /// Keep a list's finished tasks
    #[arg(long)]
    all: bool,
    /// The most teammates to share a list's tasks among [default: 4]
    #[arg(long, value_name = "N")]
    teammates: Option<NonZeroUsize>,
    /// A Claude Code team's tasks [default: where the client keeps them]
    #[arg(long, value_name = "DIR")]
    tasks: Option<PathBuf>,
    /// The plan's `team_name` [default: the source's]
    #[arg(long, value_parser = team_name)]
    name: Option<String>,
    /// Write a new file in place of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Ask an agent for the files of the tasks whose list names none. It only reads
    #[arg(long, group = ASKS, conflicts_with = "no_repo")]
    find_files: bool,
    #[command(flatten)]
    model: ModelArgs,
}

/// What the source turned out to be.
enum Input {
    List(TaskList),
    /// The folder of a Claude Code team.
    Team(PathBuf),
    Map(Box<Draft>),
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let input = read_input(&arguments.source)?;

    if arguments.tasks.is_some() && !matches!(input, Input::Team(_)) {
        let message = "`--tasks` goes with a team's folder, not a file or a task list";
        return Err(Error::new(message));
    }
    let has_list_flag = arguments.all || arguments.teammates.is_some() || arguments.find_files;
    if has_list_flag && !matches!(input, Input::List(_)) {
        return Err(Error::new(
            "`--find-files`, `--all` and `--teammates` go with a task list",
        ));
    }

    let mut draft = match input {
        Input::List(list) => return import_list(list, arguments, options),
        Input::Team(team) => from_team(&team, arguments, options)?,
        Input::Map(draft) => *draft,
    };
    write(&mut draft, arguments)?;

    if gaps(&draft) > 0 {
        let gaps = count(gaps(&draft), "gap");
        output::log(&format!(
            "`TODO` marks {gaps} to fill in; then run `teamplan check`\n"
        ));
    }
    Ok(Exit::Success)
}

impl Arguments {
    /// The file to make. `None` is standard output.
    fn destination(&self) -> Option<&Path> {
        let file = self.output.as_deref();
        file.filter(|file| !is_standard_input(file))
    }
}

fn read_input(source: &Path) -> Result<Input> {
    if source.file_name().is_some_and(|name| name == CONFIG) {
        return real_path(folder_of(source)).map(Input::Team);
    }
    if is_standard_input(source) || (source.exists() && !source.is_dir()) {
        return read_file(&read_plan(source)?);
    }

    // A list is looked for first, since GSD keeps a `config.json` of its own.
    if let Some(list) = lists::in_folder(source)? {
        return Ok(Input::List(list));
    }

    let mut teams = vec![source.to_owned()];
    teams.extend(user_folder().map(|folder| folder.join("teams").join(source)));
    if let Some(team) = teams.iter().find(|team| team.join(CONFIG).exists()) {
        return real_path(team).map(Input::Team);
    }

    let cause = if source.is_dir() {
        format!(
            "it has no `{CONFIG}` and no task list; a team's folder is `~/.claude/teams/NAME`, \
             and a list is a `tasks.md`, a `tasks.json`, `NN-MM-PLAN.md` files, `WPnn` files or a plan with tasks"
        )
    } else {
        "there is no such file, and no such team in `~/.claude/teams`".to_owned()
    };
    Err(Error::file("import", source, cause))
}

/// A file that has both a map and tasks is imported as its map.
fn read_file(file: &Source) -> Result<Input> {
    let map_error = match ownership_map::read(file) {
        Ok(draft) => return Ok(Input::Map(draft.into())),
        Err(error) => error,
    };

    match lists::in_file(file)? {
        Some(list) => Ok(Input::List(list)),
        None if ownership_map::is_mentioned_in(file) => Err(map_error),
        None => Err(Error::new(format!(
            "{}:1: the file has no `ownership_map`, and {UNKNOWN_FORMAT}",
            file.name()
        ))),
    }
}

fn import_list(list: TaskList, arguments: &Arguments, options: &Options) -> Result<Exit> {
    let folder = arguments.destination().map_or(Path::new("."), folder_of);
    let project = Project::open(folder, options)?;
    let ask = |prompt: &str| {
        // An agent costs money, so what would stop the plan being written is found first.
        arguments.destination().map(files::ensure_new).transpose()?;
        arguments
            .model
            .ask_for("the files", |model| model.ask(prompt, project.repo.root()))
    };
    let list_options = ListOptions {
        find_files: arguments.find_files.then_some(&ask),
        all: arguments.all,
        most_teammates: arguments.teammates.map(NonZeroUsize::get),
    };

    let mut plan = list.into_plan(&project, &list_options)?;
    plan.draft.move_to(arguments.model.runtime());
    let text = write(&mut plan.draft, arguments)?;
    for warning in &plan.warnings {
        say(Severity::Warning, warning);
    }
    output::log(&plan.summary);
    output::log(runnable::warning(&plan.draft).unwrap_or_default());

    // The project's config may raise any rule to an error.
    let name = arguments.destination().unwrap_or(Path::new("<plan>"));
    let report = project.check(Source::new(name.display().to_string(), text));
    if report.checked().is_none() {
        output::log_findings(&report);
        return Ok(Exit::Failure);
    }
    Ok(Exit::Success)
}

/// Names the plan and writes it out. Gives its text.
fn write(draft: &mut Draft, arguments: &Arguments) -> Result<String> {
    draft.name = choose_name(&draft.name, arguments);
    let text = draft.render();

    match arguments.destination() {
        Some(file) => files::create(file, &text)?,
        None => output::print(&text)?,
    }
    Ok(text)
}

/// The plan's name is the first that there is of `--name`, the name in the source, the new file's
/// name and the source file's name.
fn choose_name(in_source: &str, arguments: &Arguments) -> String {
    let name = arguments.name.clone();
    name.or_else(|| name_from(in_source))
        .or_else(|| name_from_file(arguments.destination()?))
        .or_else(|| name_from_file(&arguments.source))
        .unwrap_or_else(|| "imported".to_owned())
}

fn name_from_file(file: &Path) -> Option<String> {
    name_from(file.file_prefix()?.to_str()?)
}

fn from_team(team: &Path, arguments: &Arguments, options: &Options) -> Result<Draft> {
    let tasks = match &arguments.tasks {
        Some(folder) => Some(real_path(folder)?),
        None => team_folder::tasks_of(team),
    };

    if let Some(file) = arguments.destination() {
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
