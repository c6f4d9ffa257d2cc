//! `teamplan verdict`

use std::path::PathBuf;

use clap::Args;

use super::{Exit, TextOrJson, checked_quietly, is_standard_input, output, read_plan};
use crate::base::error::{Error, Result};
use crate::base::escape::{self, printable};
use crate::base::text::{backticked, backticked_list};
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
    let Some(checked) = checked_quietly(&arguments.plan, options)? else {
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
            let problem = format!(
                "{}: {problem}; `teamplan schema verdict` has the shape",
                report.name()
            );
            output::log(&format!("error: {}\n", printable(&problem)));
            return Ok(Exit::Failure);
        }
    };
    output::print(&match arguments.format {
        TextOrJson::Text => verdict.to_string(),
        TextOrJson::Json => escape::json(&verdict),
    })?;
    Ok(if verdict.passed {
        Exit::Success
    } else {
        Exit::Failure
    })
}

fn rubric<'a>(team: &'a Team, id: &str) -> Result<&'a [Criterion]> {
    let graded = || team.tasks.iter().filter(|task| !task.rubric().is_empty());
    graded()
        .find(|task| task.id.value == id)
        .map(Task::rubric)
        .ok_or_else(|| {
            let known = backticked_list(graded().map(|task| &task.id.value), "and");
            let known = if known.is_empty() { "none" } else { &known };
            Error::new(format!(
                "{} is not an `evaluate` task with a rubric; the plan has {known}",
                backticked(id)
            ))
        })
}
