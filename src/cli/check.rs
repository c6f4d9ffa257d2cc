//! `teamplan check`

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::{Exit, fix, is_standard_input, output};
use crate::base::error::Result;
use crate::check::cross_plan;
use crate::check::inputs::disk::{self, Plan};
use crate::check::inputs::staged::Staged;
use crate::check::project::Options;
use crate::check::report::{Report, Summary, github, human, json, sarif, short};

#[derive(Args)]
pub struct Arguments {
    /// Plans, or folders to search for `*.team.yaml` and `*.team.yml`; `-` is standard input [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    fixing: fix::Arguments,
    /// Check the plans that the next commit bears on, with every file as it is in git's index
    // A fix would put the staged text over the working copy.
    #[arg(long, conflicts_with = "fixing")]
    staged: bool,
    /// Also compare the plans with each other, as teams that run at once
    #[arg(long)]
    together: bool,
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
    let Arguments {
        paths,
        format,
        together,
        ..
    } = arguments;
    let start = options
        .root
        .as_ref()
        .or(paths.first())
        .map_or(Path::new("."), PathBuf::as_path);
    let staged = arguments
        .staged
        .then(|| Staged::around(start, options))
        .transpose()?;
    let plans = match &staged {
        Some(staged) => staged.plans(paths, *together)?,
        None => disk::on_disk(paths, options)?,
    };
    // A commit without plans passes silently, but a program still gets its document.
    let is_empty_document = plans.is_empty() && matches!(format, Format::Json | Format::Sarif);

    let (mut exit, mut projects, mut reports) = (Exit::Success, Vec::new(), Vec::new());
    for plan in plans {
        match plan {
            Ok(Plan { project, source }) => {
                reports.push(arguments.fixing.check(&project, source, &mut exit));
                projects.push(project);
            }
            // The other plans are still checked.
            Err(error) => exit = output::fail(&error),
        }
    }
    if *together {
        cross_plan::compare(&projects, &mut reports);
    }
    staged
        .iter()
        .try_for_each(|staged| staged.index.ensure_intact())?;
    if arguments
        .fixing
        .takes_output(paths.iter().any(|path| is_standard_input(path)))
    {
        output::eprint_raw(&render(&reports, *format, &io::stderr()));
    } else if !reports.is_empty() || is_empty_document {
        output::print(&render(&reports, *format, &io::stdout()))?;
    }
    let summary = Summary::of(&reports);
    let fails = summary.errors > 0 || (arguments.strict && summary.warnings > 0);
    // The process is about to end, and freeing a large plan piece by piece takes a tenth of its check.
    std::mem::forget(reports);
    Ok(exit.max(if fails { Exit::Failure } else { Exit::Success }))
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
