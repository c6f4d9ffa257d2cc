//! The account of a run, for a pull request: as Markdown, or on the page of `show`.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{SavedRun, saved_events, timeline};
use crate::base::escape::printable_lines;
use crate::base::template;
use crate::check::Checked;
use crate::launch::StateFolder;
use crate::os::git::CommitId;
use crate::run::model::{CheckResult, Evidence, Strays};
use crate::run::outline::text_of;
use crate::show::{Overview, RealRun};
use crate::team::Task;

/// In bytes. GitHub takes 65,536 characters.
const LONGEST_REPORT: usize = 65_000;
/// In characters. An agent's report or a failure is cut no further than to about this.
const SHORTEST_TEXT: usize = 300;

#[derive(Serialize)]
pub struct RunReport<'a> {
    #[serde(skip)]
    checked: &'a Checked,
    team: &'a str,
    /// The goal that the run had, which the plan may since have changed.
    goal: &'a str,
    branch: &'a str,
    is_success: bool,
    has_checks: bool,
    done: usize,
    seconds: f64,
    cost: String,
    tasks: Vec<TaskReport<'a>>,
    /// The checks that the run closed with.
    checks: &'a [CheckResult],
    /// How many characters of a report or a failure are shown, and how many tasks. [`Self::markdown`] lowers both.
    longest_text: usize,
    most_tasks: usize,
}

#[derive(Serialize)]
struct TaskReport<'a> {
    id: &'a str,
    /// Empty if the plan no longer has the task as it was done.
    subject: &'a str,
    owner: &'a str,
    status: String,
    tries: usize,
    seconds: f64,
    cost: String,
    report: &'a str,
    failure: Option<&'a str>,
    files: Vec<&'a String>,
    commits: Vec<&'a str>,
    check: Option<&'a CheckResult>,
    evidence: Option<Evidence>,
    changed_tests: &'a BTreeSet<String>,
    left_out: &'a BTreeSet<String>,
    grants: &'a BTreeSet<String>,
    strays: &'a [Strays],
}

impl<'a> RunReport<'a> {
    pub fn new(checked: &'a Checked, run: &'a SavedRun) -> Self {
        let state = run.state();
        let planned = checked.plan.team.tasks.iter();
        let planned: BTreeMap<&str, &Task> = planned.map(|task| (task.id.as_str(), task)).collect();

        let mut tasks = Vec::new();
        let mut done = 0;
        for (id, status) in state.statuses(run.is_alive).iter_enumerated() {
            let (outline, task) = (&state.outline.tasks[id], &state.tasks[id]);
            let planned = planned.get(outline.id.as_str());
            let is_outdated =
                task.is_done() && planned.is_some_and(|planned| !task.is_for(&text_of(planned)));
            done += usize::from(task.is_done() && !is_outdated);

            tasks.push(TaskReport {
                id: &outline.id,
                subject: planned
                    .filter(|_| !is_outdated)
                    .map_or("", |planned| &planned.subject),
                owner: &outline.owner,
                status: if is_outdated {
                    "done before the plan changed it".to_owned()
                } else {
                    status.to_string()
                },
                tries: task.tries,
                seconds: task.time.as_secs_f64(),
                cost: task.spent.to_string(),
                report: task.report.trim(),
                failure: task.failure.as_deref(),
                files: task.wrote.keys().collect(),
                commits: task.commits.iter().map(CommitId::short).collect(),
                check: task.check.as_ref(),
                evidence: state.evidence(id),
                changed_tests: &task.findings.changed_tests,
                left_out: &task.left_out,
                grants: &task.grants,
                strays: &task.strays,
            });
        }

        Self {
            checked,
            team: &state.outline.team,
            goal: &state.outline.goal,
            branch: &state.outline.branch,
            is_success: state.is_success(),
            has_checks: state.has_checks(),
            done,
            seconds: tasks.iter().map(|task| task.seconds).sum(),
            cost: state.spent.to_string(),
            most_tasks: tasks.len(),
            longest_text: LONGEST_REPORT,
            tasks,
            checks: &state.checks,
        }
    }

    /// As much as fits a pull request: the texts are cut shorter and shorter, and then the later tasks are left out.
    pub fn markdown(mut self) -> String {
        loop {
            let text = printable_lines(&template::render("report.md", &self));
            if text.len() <= LONGEST_REPORT || self.most_tasks == 0 {
                return text;
            }

            if self.longest_text > SHORTEST_TEXT {
                self.longest_text /= 2;
            } else {
                self.most_tasks = self.most_tasks * 3 / 4;
            }
        }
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
