//! The closing report.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::Findings;
use super::blame::Blame;
use super::checks::{FailedCheck, closing_checks};
use crate::base::escape::{printable, printable_lines, quote};
use crate::base::ids::TaskId;
use crate::base::template;
use crate::base::text::{
    backticked, backticked_list, columns, count, dollars, duration, one_line, shorten,
};
use crate::os::git::short_id;
use crate::prompt;
use crate::run::RunContext;
use crate::run::dispatcher::Dispatcher;
use crate::run::dispatcher::scheduler::Phase;
use crate::run::state::{RunStatus, Status};
use crate::run::workspace::{journals, judge};
use crate::runtime;

const LONGEST_ID: usize = 40;
const MOST_SETBACKS: usize = 20;

/// The context of `closing.txt`.
#[derive(Serialize)]
struct Summary<'a> {
    /// What became of the plan's `verify`, if it has one.
    verify: Option<String>,
    recheck: Vec<String>,
    audit: Option<String>,
    table: String,
    failures: Vec<String>,
    strays: Vec<String>,
    grants: Vec<String>,
    workspaces: Vec<String>,
    handoff: Option<String>,

    done: usize,
    total: usize,
    branch: Option<&'a str>,
    logs: String,
    /// Why the run is no success, or what to mind if it is.
    remarks: Vec<String>,
    /// Commands, each with what it does.
    next: String,
}

pub fn render(dispatcher: &Dispatcher<'_>, status: &RunStatus, findings: &Findings) -> String {
    let run = dispatcher.run;
    let team = run.team();

    let mut failures = Vec::new();
    for (&task, reason) in &dispatcher.failures {
        failures.push(format!(
            "{}: {}",
            run.id(task),
            reason.lines().next().unwrap_or_default()
        ));
    }

    let mut summary = Summary {
        verify: verify(run, findings),
        recheck: recheck(run, findings),
        audit: findings.audit.as_ref().map(ToString::to_string),
        table: table(dispatcher, status),
        failures,
        strays: Vec::new(),
        grants: Vec::new(),
        workspaces: Vec::new(),
        handoff: (!run.is_stopped()).then(|| prompt::handoff(team, &learned(dispatcher))),
        done: dispatcher.scheduler.tasks_in(Phase::Done).count(),
        total: team.tasks.len(),
        branch: run.branch.as_ref().map(|branch| branch.name.as_str()),
        logs: run.shown(&run.folder.logs()),
        remarks: remarks(dispatcher, findings),
        next: columns(&next_commands(dispatcher, findings)),
    };
    for task in team.task_ids() {
        summary.add_task(dispatcher, task);
    }

    printable_lines(&template::render("closing.txt", &summary))
}

impl Summary<'_> {
    fn add_task(&mut self, dispatcher: &Dispatcher<'_>, task: TaskId) {
        let run = dispatcher.run;
        let Some(record) = dispatcher.record(task) else {
            return;
        };
        let id = run.id(task);
        let owner = backticked(&run.team().teammates[run.team().owner_of(task)].name.value);

        for strays in &record.strays {
            let paths = backticked_list(&strays.paths, "and");
            self.strays
                .push(format!("{id}: {paths}, in `{}`", strays.kept_in));
        }
        for path in &record.grants {
            self.grants.push(format!("`{path}` went to {id}; to put that in the plan, add it to the `exclusive_write` of {owner}"));
        }
        if let Some(folder) = &record.workspace {
            self.workspaces.push(format!("{id}: {}", folder.display()));
        }
    }
}

fn verify(run: &RunContext<'_>, findings: &Findings) -> Option<String> {
    run.team().settings.verify.as_ref()?;

    Some(
        match findings
            .failed_checks
            .iter()
            .find(|failed| failed.task.is_none())
        {
            Some(failed) => describe(run, failed),
            None if findings.is_checked => "passed".to_owned(),
            None => "not run, since the work is not complete".to_owned(),
        },
    )
}

fn recheck(run: &RunContext<'_>, findings: &Findings) -> Vec<String> {
    let mut lines = Vec::new();
    for failed in &findings.failed_checks {
        if let Some(task) = failed.task {
            let level = if failed.is_fatal { "" } else { "warning: " };
            lines.push(format!(
                "{level}{} no longer passes: {}",
                run.id(task),
                describe(run, failed)
            ));
        }
    }

    let of_tasks =
        closing_checks(run.team()).len() - usize::from(run.team().settings.verify.is_some());
    if lines.is_empty() && findings.is_checked && of_tasks > 0 {
        lines.push(format!("{} passed", count(of_tasks, "command")));
    }
    lines
}

fn describe(run: &RunContext<'_>, failed: &FailedCheck) -> String {
    match &failed.blame {
        Some(blame) => format!("{}\n{}", failed.failure, blame.describe(run)),
        None => failed.failure.clone(),
    }
}

fn table(dispatcher: &Dispatcher<'_>, status: &RunStatus) -> String {
    let heading = ["task", "owner", "status", "tries", "time", "cost"];
    let mut rows = vec![heading.map(str::to_owned).to_vec()];

    for (task, row) in dispatcher.run.team().task_ids().zip(&status.tasks) {
        let id = printable(&shorten(&one_line(&row.id), LONGEST_ID)).into_owned();
        let mut cells = vec![id, row.owner.clone(), row.status.to_string()];
        if row.tries > 0 {
            cells.extend([
                row.tries.to_string(),
                time(row.seconds),
                row.spent.to_string(),
            ]);
        }
        if row.status == Status::Done && has_changed_nothing(dispatcher, task) {
            cells.push("changed nothing".to_owned());
        }
        rows.push(cells);
    }

    let state = &dispatcher.state;
    let mut total = ["total", "", "", ""].map(str::to_owned).to_vec();
    total.push(time(
        state.tasks.values().map(|record| record.seconds).sum(),
    ));
    total.push(state.spent().to_string());
    rows.push(total);
    columns(&rows)
}

/// Of a task that is meant to write. State version 1 did not record what a task wrote, nor its calls.
fn has_changed_nothing(dispatcher: &Dispatcher<'_>, task: TaskId) -> bool {
    let plan = dispatcher.run.plan();
    let record = dispatcher
        .record(task)
        .filter(|record| !record.calls.is_empty());

    plan.team.tasks[task].writes()
        && record.is_some_and(|record| {
            record
                .wrote
                .keys()
                .all(|path| judge::is_journal(plan, path))
        })
}

fn time(seconds: f64) -> String {
    duration(Duration::try_from_secs_f64(seconds).unwrap_or_default())
}

fn remarks(dispatcher: &Dispatcher<'_>, findings: &Findings) -> Vec<String> {
    let run = dispatcher.run;
    let max_cost = run.team().settings.max_cost;

    let mut remarks = Vec::new();
    remarks.extend(
        findings
            .loss
            .iter()
            .map(|loss| format!("The run has failed: {loss}.")),
    );
    remarks.extend(dispatcher.limits.halts.values().cloned());

    if let Some(most) = max_cost.filter(|_| dispatcher.is_out_of_money()) {
        remarks.push(format!(
            "The `max_cost` of {} is spent. To go on, raise it and run again.",
            dollars(most)
        ));
    } else if run.is_stopped() {
        remarks
            .push("The run was stopped. Run again to go on: what is done is skipped.".to_owned());
    } else if !dispatcher.failures.is_empty() {
        remarks.push(
            "Run again to go on: what is done is skipped, and a failed task is told why it failed."
                .to_owned(),
        );
    } else if let Some(failed) = findings.failed_checks.iter().find(|failed| failed.is_fatal) {
        let check = if failed.task.is_some() {
            "The recheck"
        } else {
            "The plan's `verify`"
        };
        remarks.push(format!("{check} failed. Run again to repeat it."));
    }

    if max_cost.is_some() && dispatcher.state.spent().has_unknown_cost {
        remarks.push(
            "Some call did not report its cost, so `max_cost` could not count it.".to_owned(),
        );
    }
    if findings
        .audit
        .as_ref()
        .is_some_and(|audit| !audit.stray.is_empty())
    {
        remarks.push("The audit found changes that the plan gives to nobody.".to_owned());
    }
    if !findings.uncommitted.is_empty() {
        let paths = backticked_list(&findings.uncommitted, "and");
        remarks.push(format!(
            "No task has committed {paths}, which changed in the checkout. Commit or discard that."
        ));
    }
    remarks
}

fn next_commands(dispatcher: &Dispatcher<'_>, findings: &Findings) -> Vec<Vec<String>> {
    let run = dispatcher.run;
    let plan = run.plan();
    let run_again = runtime::command(plan, "run") + &plan.project.run_flags();

    let mut commands = Vec::new();
    if findings.is_success() {
        match (&run.branch, &dispatcher.state.base) {
            (Some(branch), Some(base)) => {
                let name = quote(&branch.name);
                let switch = if run.is_private() {
                    ""
                } else {
                    "git switch - && "
                };
                commands.push((
                    format!("git log --stat {}..{name}", short_id(base)),
                    "read the work",
                ));
                commands.push((runtime::command(plan, "report"), "write it up"));
                commands.push((format!("{switch}git merge {name}"), "take it"));
                commands.push((runtime::command(plan, "clean"), "remove the workspaces"));
            }
            _ => commands.push(("git status".to_owned(), "see the work, then commit it")),
        }
    } else {
        if let Some(&task) = dispatcher.failures.keys().next() {
            let id = quote(&plan.team.tasks[task].id);
            let separator = if id.starts_with('-') { " -- " } else { " " };
            let logs = runtime::command(plan, "logs") + separator + &id;
            commands.push((logs, "see why it failed"));
        }

        let mut culprits = BTreeSet::new();
        for failed in &findings.failed_checks {
            if let Some(Blame::Task { task, .. }) = failed.blame {
                culprits.insert(quote(&plan.team.tasks[task].id));
            }
        }
        for id in &culprits {
            commands.push((format!("{run_again} --redo={id}"), "do it again"));
        }
        if culprits.is_empty() {
            commands.push((run_again, "go on"));
        }
    }

    let rows = commands
        .into_iter()
        .map(|(command, purpose)| vec![command, format!("# {purpose}")]);
    rows.collect()
}

/// What a run can know of it. The teammates' own notes are in their journals and reports.
fn learned(dispatcher: &Dispatcher<'_>) -> String {
    let run = dispatcher.run;
    let setbacks = &dispatcher.reporter.setbacks;
    let root: PathBuf = if run.is_private() {
        journals::folder(run)
    } else {
        run.plan().project.repo.root().to_owned()
    };

    let mut journals = Vec::new();
    for teammate in &run.team().teammates {
        let file = teammate.journal().map(|path| root.join(path));
        journals.extend(
            file.filter(|file| file.exists())
                .map(|file| run.shown(&file)),
        );
    }

    let mut text = format!("{} in this run", count(setbacks.len(), "setback"));
    if !journals.is_empty() {
        text += &format!("; see {}", backticked_list(journals, "and"));
    }
    for setback in setbacks.iter().take(MOST_SETBACKS) {
        text += &format!("\n  - {setback}");
    }
    text
}
