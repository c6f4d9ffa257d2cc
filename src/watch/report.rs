//! The account of a run, for a pull request: as Markdown, or on the page of `show`.

use serde::Serialize;

use super::{saved_events, timeline};
use crate::base::escape::printable_lines;
use crate::base::template;
use crate::check::Checked;
use crate::os::git::short_id;
use crate::run::state::{Check, Record, RunStatus, State, StateFolder, Status, Strays};
use crate::show::{Overview, RealRun};

/// A pull request's text has room for only so much.
const MOST_FILES: usize = 50;

#[derive(Serialize)]
pub struct Report<'a> {
    #[serde(skip)]
    checked: &'a Checked,
    team: &'a str,
    goal: Option<&'a str>,
    branch: Option<&'a str>,
    is_success: bool,
    done: usize,
    seconds: f64,
    cost: String,
    tasks: Vec<TaskReport<'a>>,
    /// The checks that the run closed with.
    checks: &'a [Check],
}

#[derive(Default, Serialize)]
struct TaskReport<'a> {
    id: &'a str,
    /// Empty if the plan no longer has the task.
    subject: &'a str,
    owner: &'a str,
    status: String,
    tries: usize,
    seconds: f64,
    cost: String,
    report: &'a str,
    failure: Option<&'a str>,
    files: Vec<&'a str>,
    more_files: usize,
    commits: Vec<&'a str>,
    check: Option<&'a Check>,
    grants: Vec<&'a str>,
    strays: &'a [Strays],
}

impl<'a> Report<'a> {
    pub fn new(checked: &'a Checked, run: &'a RunStatus, state: &'a State) -> Self {
        let team = &checked.plan.team;

        let mut tasks = Vec::new();
        for status in &run.tasks {
            let planned = team.tasks.iter().find(|task| task.id.value == status.id);
            let record = state.tasks.get(&status.id);

            tasks.push(TaskReport {
                id: &status.id,
                subject: planned.map_or("", |task| &task.subject),
                owner: &status.owner,
                status: status.status.to_string(),
                ..record.map(TaskReport::of).unwrap_or_default()
            });
        }

        // The goal that the run had, which the plan may since have changed.
        let goal = state.goal.as_ref().or(team.settings.description.as_ref());
        let done = run.tasks.iter().filter(|task| task.status == Status::Done);
        Self {
            checked,
            team: &run.team,
            goal: goal.map(String::as_str),
            branch: run.branch.as_deref(),
            is_success: run.is_success == Some(true),
            done: done.count(),
            seconds: tasks.iter().map(|task| task.seconds).sum(),
            cost: state.spent().to_string(),
            tasks,
            checks: &state.checks,
        }
    }

    pub fn markdown(&self) -> String {
        printable_lines(&template::render("report.md", self))
    }

    pub fn html(&self, folder: &StateFolder) -> String {
        let real = RealRun {
            tries: timeline::tries(saved_events(folder, u64::MAX)),
            done: self.done,
            tasks: self.tasks.len(),
            cost: self.cost.clone(),
        };
        Overview::new(self.checked, None).html(Some(real))
    }
}

impl<'a> TaskReport<'a> {
    fn of(record: &'a Record) -> Self {
        let files = record.wrote.keys().map(String::as_str);
        let commits = record.commits.iter();

        Self {
            tries: record.tries,
            seconds: record.seconds,
            cost: record.spent.to_string(),
            report: record.report.trim(),
            failure: record.failure.as_deref(),
            files: files.take(MOST_FILES).collect(),
            more_files: record.wrote.len().saturating_sub(MOST_FILES),
            commits: commits.map(|commit| short_id(commit)).collect(),
            check: record.check.as_ref(),
            grants: record.grants.iter().map(String::as_str).collect(),
            strays: &record.strays,
            ..Self::default()
        }
    }
}
