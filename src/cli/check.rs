//! `teamplan check`

use std::io::{self, IsTerminal};
use std::mem;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::{Exit, choices, fix, output};
use crate::base::error::{Error, Result};
use crate::check::cross_plan;
use crate::check::inputs::staged::Staged;
use crate::check::inputs::{PlanInput, disk, is_standard_input};
use crate::check::project::Options;
use crate::check::report::{Report, Summary, github, human, json, sarif, short};
use crate::plan::target;

#[derive(Args)]
pub struct Arguments {
    /// Plans, or folders to search for `*.team.yaml` and `*.team.yml`; `-` is standard input [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    /// Judge the plans for one format of `emit`; `headless` is also that of `run`
    #[arg(long, value_parser = choices::described::<target::Format>(), value_name = "FORMAT")]
    target: Option<target::Format>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    fixing: fix::Arguments,
    /// Check the plans that the next commit bears on, with every file as it is in git's index
    // A fix would put the staged text over the working copy.
    #[arg(long, conflicts_with = "fixing")]
    staged: bool,
    /// With --staged, as pre-commit's hook: the paths are the changed plans that its config lets through
    #[arg(long, requires = "staged", hide = true)]
    pre_commit: bool,
    /// Also compare the plans with each other, as teams that run at once
    #[arg(long)]
    together: bool,
    /// Also parse the code, and report a task that imports another's files and does not wait on it
    #[arg(long, conflicts_with = "staged")]
    imports: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// The marked lines, for a person
    Human,
    /// One line for each finding
    Short,
    /// For a program; `teamplan schema findings` describes it
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    if arguments.imports && options.no_repo {
        return Err(Error::new(
            "`--imports` reads the code, which `--no-repo` forbids",
        ));
    }
    let options = &Options {
        reads_imports: arguments.imports,
        format: arguments.target,
        ..options.clone()
    };

    let staged = open_index(arguments, options)?;
    let plans = match &staged {
        Some(staged) if arguments.pre_commit => {
            staged.plans_for_pre_commit(&arguments.paths, arguments.together)?
        }
        Some(staged) => staged.plans(&arguments.paths, arguments.together)?,
        None => disk::plans(&arguments.paths, options)?,
    };
    let found_no_plan = plans.is_empty();

    let mut exit = Exit::Success;
    let mut projects = Vec::new();
    let mut reports = Vec::new();
    for plan in plans {
        match plan {
            Ok(PlanInput { project, source }) => {
                reports.push(arguments.fixing.check(&project, source, &mut exit));
                projects.push(project);
            }
            // The other plans are still checked.
            Err(error) => exit = output::fail(&error),
        }
    }
    if arguments.together {
        cross_plan::compare(&projects, &mut reports);
    }
    if let Some(staged) = &staged {
        staged.index.ensure_intact()?;
    }

    print_reports(&reports, arguments, found_no_plan)?;
    let summary = Summary::of(&reports);
    let fails = summary.errors > 0 || (arguments.strict && summary.warnings > 0);

    // The process is about to end, and freeing a large plan piece by piece takes a tenth of its check.
    mem::forget(reports);
    Ok(exit.max(Exit::success_if(!fails)))
}

/// Under `--staged`, the index of the checkout that holds the root, or else the first path.
fn open_index<'a>(arguments: &Arguments, options: &'a Options) -> Result<Option<Staged<'a>>> {
    if !arguments.staged {
        return Ok(None);
    }
    let named = options.root.as_ref().or(arguments.paths.first());
    let start = named.map_or(Path::new("."), PathBuf::as_path);
    Staged::around(start, options).map(Some)
}

fn print_reports(reports: &[Report], arguments: &Arguments, found_no_plan: bool) -> Result<()> {
    let format = arguments.format;
    let reads_standard_input = arguments.paths.iter().any(|path| is_standard_input(path));

    // Annotations are meant as commands, and each format escapes the plan's text for itself.
    if arguments.fixing.takes_output(reads_standard_input) {
        output::eprint_raw(&render(reports, format, &io::stderr()));
        return Ok(());
    }

    // A commit without plans passes silently, but a program still gets its document.
    let is_document = matches!(format, Format::Json | Format::Sarif);
    if !reports.is_empty() || (found_no_plan && is_document) {
        output::print_raw(render(reports, format, &io::stdout()).as_bytes())?;
    }
    Ok(())
}

fn render(reports: &[Report], format: Format, stream: &impl IsTerminal) -> String {
    match format {
        Format::Human => {
            let in_colour = output::in_colour(stream);
            let findings: String = reports
                .iter()
                .map(|report| human::render(report, in_colour))
                .collect();
            format!("{findings}{}\n", Summary::of(reports))
        }
        Format::Short => short::render(reports),
        Format::Json => json::render(reports),
        Format::Sarif => sarif::render(reports),
        Format::Github => github::render(reports),
    }
}
