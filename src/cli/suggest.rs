//! `teamplan suggest`

use std::path::PathBuf;

use clap::Args;

use super::{Exit, TextOrJson, choices};
use crate::author::suggest::suggestion::Suggestion;
use crate::author::suggest::{PlanningInput, WorkPaths};
use crate::base::error::Result;
use crate::check::project::{Options, Project};
use crate::plan::enums::{Complexity, TimePressure};
use crate::plan::sizing::Sizing;

#[derive(Args)]
pub struct Arguments {
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
    #[command(flatten)]
    work: WorkArguments,
}

// What `suggest` and `new` are told of the work. A doc comment would replace their help.
#[derive(Args)]
#[command(next_help_heading = "The work")]
pub struct WorkArguments {
    /// The files and folders that will change; they need not exist yet
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Take the paths that have changed since a revision
    #[arg(long, value_name = "REV", conflicts_with_all = ["paths", "no_repo"])]
    diff: Option<String>,
    /// How many files will change [default: from the paths]
    #[arg(long, value_name = "N")]
    files_changed: Option<usize>,
    /// How many parts can be done without each other [default: from the paths]
    #[arg(long, value_name = "N")]
    work_areas: Option<usize>,
    /// How hard it is
    #[arg(long, value_parser = choices::parser::<Complexity>(), ignore_case = true)]
    complexity: Option<Complexity>,
    /// How soon it is needed
    #[arg(long, value_parser = choices::parser::<TimePressure>(), ignore_case = true)]
    time_pressure: Option<TimePressure>,
}

impl WorkArguments {
    pub fn read(&self, project: Project) -> Result<PlanningInput> {
        let work = self.work(&project)?;
        Ok(PlanningInput::new(project, work, self.sizing()))
    }

    pub fn work(&self, project: &Project) -> Result<WorkPaths> {
        match &self.diff {
            Some(revision) => WorkPaths::of_diff(revision, &project.repo),
            None => WorkPaths::of_paths(&self.paths, &project.repo),
        }
    }

    pub fn sizing(&self) -> Sizing {
        Sizing {
            files_changed: self.files_changed,
            work_areas: self.work_areas,
            complexity: self.complexity,
            time_pressure: self.time_pressure,
        }
    }
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let project = Project::open(".", options)?;
    let input = arguments.work.read(project)?;
    arguments.format.print(&Suggestion::new(&input))?;
    Ok(Exit::Success)
}
