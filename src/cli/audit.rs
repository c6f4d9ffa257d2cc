//! `teamplan audit`

use std::path::{Path, PathBuf};

use clap::Args;

use super::load::{ShowFindings, check_plan, take_checked};
use super::{Exit, TextOrJson, named_owner};
use crate::base::error::Result;
use crate::check::Checked;
use crate::check::inputs::staged::Staged;
use crate::check::project::Options;
use crate::check::report::Report;
use crate::enforce::audit::{self, Audit, RunRecord, Unaudited};
use crate::enforce::changed_plan;
use crate::launch::StateFolder;
use crate::os::files::working_directory;
use crate::os::git;
use crate::paths::nfc;
use crate::run::outline;
use crate::watch::SavedRun;

#[derive(Args)]
pub struct Arguments {
    /// The plan; `-` is standard input
    plan: PathBuf,
    /// Also audit what was committed since this revision
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Audit only what is staged, against the plan as it is in git's index
    #[arg(long, conflicts_with = "base")]
    staged: bool,
    /// Hold every change against this teammate's paths, in place of anyone's
    #[arg(long, value_name = "NAME")]
    teammate: Option<String>,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let report = report_on_plan(arguments, options)?;
    let Some(checked) = take_checked(report, ShowFindings::OnError) else {
        return Ok(Exit::Failure);
    };
    let plan = &checked.plan;
    let teammate = named_owner(plan, arguments.teammate.as_deref())?;

    let checkout = audit::checkout(&plan.project.repo, &working_directory()?)?;
    let mut changed = if arguments.staged {
        git::staged_paths(&checkout)?
    } else {
        git::changed_paths(&checkout, arguments.base.as_deref())?
    };

    let plan_path = plan.project.path_of(&plan.source).unwrap_or_default();
    let from_top = plan.project.repo.path_from_top(&plan_path);
    let mut advice = None;
    if let Some(name) = changed.iter().find(|name| nfc(name) == from_top).cloned() {
        advice = if arguments.staged {
            Some(changed_plan::STAGED_ADVICE.to_owned())
        } else {
            changed_plan::advice(&checkout, arguments.base.as_deref(), &name)?
        };
        if advice.is_none() {
            changed.remove(&name);
        }
    }

    let run = last_run(&checked).unwrap_or_default();
    let mut audit = Audit::new(plan, &checkout, &changed, teammate, &run);
    if arguments.base.is_none() && !arguments.staged {
        audit.unaudited = Unaudited::find(&checkout, &from_top, &run)?;
    }
    if let Some(advice) = advice {
        audit.advise_on_plan(&plan_path, &advice);
    }
    arguments.format.print(&audit)?;
    Ok(Exit::success_if(audit.stray.is_empty()))
}

/// `None` if the team has not run in this checkout, or its state cannot be read. No path then counts as granted.
fn last_run(checked: &Checked) -> Option<RunRecord> {
    let team = &checked.plan.team;
    let folder = StateFolder::find(checked.plan.project.repo.root(), &team.name).ok()?;
    let saved = SavedRun::open(&folder, || Ok(outline::of(checked, &folder))).ok()??;
    let state = saved.state();

    let mut record = RunRecord {
        commits: state
            .base
            .clone()
            .map(|base| [base, state.tip.commit.clone()]),
        ..RunRecord::default()
    };
    for (planned, task) in state.outline.tasks.iter().zip(&state.tasks) {
        if let Some(owner) = team.teammate(&planned.owner) {
            record
                .grants
                .extend(task.grants.iter().map(|path| (path.clone(), owner.into())));
        }
    }
    Some(record)
}

/// Under `--staged` the plan comes from git's index, unless git does not track it.
fn report_on_plan(arguments: &Arguments, options: &Options) -> Result<Report> {
    if arguments.staged
        && let Some(report) = Staged::around(Path::new("."), options)?.check(&arguments.plan)?
    {
        return Ok(report);
    }
    check_plan(&arguments.plan, options)
}
