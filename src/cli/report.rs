//! `teamplan report`

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::last_run::LastRun;
use super::load::{ShowFindings, take_checked};
use super::{Exit, output};
use crate::base::error::Result;
use crate::check::project::Options;
use crate::watch::report::RunReport;

#[derive(Args)]
pub struct Arguments {
    /// The plan
    plan: PathBuf,
    /// What to print
    #[arg(long, value_enum, default_value = "markdown")]
    format: Format,
    /// Write to a file in place of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// The goal, and each task's report, files and checks, for a pull request
    Markdown,
    /// The page of `show`, with the real timeline beside the planned one
    Html,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let file = output::destination(arguments.output.as_deref(), &arguments.plan)?;
    let Some(last_run) = LastRun::find(&arguments.plan, options)? else {
        return Ok(Exit::Failure);
    };
    let run = last_run.required()?;

    let findings = last_run.project.check(last_run.source);
    let Some(checked) = take_checked(findings, ShowFindings::OnError) else {
        return Ok(Exit::Failure);
    };

    let report = RunReport::new(&checked, &run);
    let text = match arguments.format {
        Format::Markdown => report.markdown(),
        Format::Html => report.html(&last_run.folder),
    };

    output::deliver(file, &text)?;
    Ok(Exit::Success)
}
