//! `teamplan verdict`

use std::path::PathBuf;

use clap::Args;

use super::load::{ShowFindings, load_checked, say};
use super::{Exit, TextOrJson};
use crate::base::error::{Error, Result};
use crate::base::finding::Severity;
use crate::base::text::{backticked, backticked_list};
use crate::check::inputs::{is_standard_input, read_plan};
use crate::check::project::Options;
use crate::enforce::verdict::Verdict;
use crate::plan::Criterion;
use crate::team::{Task, Team};

#[derive(Args)]
pub struct Arguments {
    /// The plan
    plan: PathBuf,
    /// The id of an `evaluate` task
    task: String,
    /// The verdict, or the evaluator's report that ends with it; `-` is standard input
    file: PathBuf,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    if is_standard_input(&arguments.plan) && is_standard_input(&arguments.file) {
        return Err(Error::new(
            "the plan and the verdict cannot both come from standard input",
        ));
    }
    let Some(checked) = load_checked(&arguments.plan, options, ShowFindings::OnError)? else {
        return Ok(Exit::Failure);
    };
    let rubric = rubric(&checked.plan.team, &arguments.task)?;

    let report = read_plan(&arguments.file)?;
    if report.damage.is_some() {
        return Err(Error::file(
            "read",
            &arguments.file,
            "it is too large, or is not text",
        ));
    }

    let verdict = match Verdict::read(report.text(), rubric) {
        Ok(verdict) => verdict,
        Err(problem) => {
            let name = report.name();
            let message = format!("{name}: {problem}; `teamplan schema verdict` has the shape");
            say(Severity::Error, &message);
            return Ok(Exit::Failure);
        }
    };

    arguments.format.print(&verdict)?;
    Ok(Exit::success_if(verdict.passed))
}

fn rubric<'a>(team: &'a Team, id: &str) -> Result<&'a [Criterion]> {
    let graded: Vec<&Task> = team
        .tasks
        .iter()
        .filter(|task| !task.rubric().is_empty())
        .collect();
    if let Some(task) = graded.iter().find(|task| task.id.value == id) {
        return Ok(task.rubric());
    }

    let known = backticked_list(graded.iter().map(|task| &task.id.value), "and");
    let known = if known.is_empty() { "none" } else { &known };
    Err(Error::new(format!(
        "{} is not an `evaluate` task with a rubric; the plan has {known}",
        backticked(id)
    )))
}
