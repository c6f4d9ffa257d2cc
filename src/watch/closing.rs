//! What a run prints when it has ended.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::activity::Activities;
use super::advice::Advice;
use super::table::Table;
use super::{progress, saved_events};
use crate::base::error::Result;
use crate::base::escape::printable_lines;
use crate::base::ids::TaskId;
use crate::base::template;
use crate::base::text::{backticked, backticked_list, columns, count, duration, one_line, shorten};
use crate::check::ResolvedPlan;
use crate::os::files;
use crate::prompt;
use crate::run::model::event::{EventKind, RunEvent};
use crate::run::model::{Blame, CheckId, Resume, RunState, Stage, Status, TaskState};
use crate::run::workspace::drift::Drift;
use crate::run::workspace::worktree::Worktree;
use crate::run::workspace::{Repository, journals};
use crate::show::label;

const LONGEST_ID: usize = 40;
const LONGEST_REASON: usize = 400;
/// The report shows this many open points of each task.
const MOST_OPEN_POINTS: usize = 5;
const MOST_SETBACKS: usize = 20;

/// The context of `closing.txt`.
#[derive(Default, Serialize)]
struct Summary<'a> {
    /// What became of the plan's `verify`, if it has one.
    verify: Option<String>,
    recheck: Vec<String>,
    table: String,
    failures: Vec<String>,
    to_accept: Vec<String>,
    questions: Vec<String>,
    open_points: Vec<String>,
    unneeded: Vec<String>,
    changed_tests: Vec<String>,
    left_out: Vec<String>,
    strays: Vec<String>,
    grants: Vec<String>,
    missing_rules: Vec<String>,
    worktrees: Vec<String>,
    /// The file that has the note for whoever curates `MEMORY.md`.
    handoff: Option<String>,

    done: usize,
    total: usize,
    branch: &'a str,
    is_in_checkout: bool,
    logs: String,
    /// Why the run is no success, or what to mind if it is.
    remarks: Vec<String>,
    /// Commands, each with what it does.
    next: String,
}

pub fn render(plan: &ResolvedPlan, state: &RunState) -> Result<String> {
    let repository = Repository::open(plan.project.repo.root(), &plan.team.name, None, drop)?;
    let drift = Drift::of(&repository.git, &state.tip.commit).unwrap_or_default();
    let advice = Advice::new(plan, state, drift.as_ref());

    let setbacks = setbacks(&repository);

    let handoff = repository.state.path().join("handoff.txt");
    let note = prompt::handoff(&plan.team, &learned(plan, &repository, &setbacks));
    // A full disk is no reason to withhold the rest.
    let is_saved = files::save(&handoff, &printable_lines(&note)).is_ok();

    let mut summary = Summary {
        verify: verify(state),
        recheck: recheck(state),
        table: table(state),
        handoff: is_saved.then(|| repository.shown(&handoff)),
        done: state.tasks_where(TaskState::is_done).count(),
        total: state.tasks.len(),
        branch: &state.outline.branch,
        is_in_checkout: state.outline.delivers && state.is_success(),
        logs: repository.shown(&repository.state.logs()),
        next: columns(&advice.commands),
        remarks: advice.remarks,
        missing_rules: missing_rules(&setbacks),
        ..Summary::default()
    };
    for task in state.tasks.keys() {
        summary.add_task(&repository, state, task);
    }
    Ok(printable_lines(&template::render("closing.txt", &summary)))
}

impl Summary<'_> {
    fn add_task(&mut self, repository: &Repository, state: &RunState, task: TaskId) {
        let id = state.outline.quoted(task);
        let owner = backticked(&state.outline.tasks[task].owner);
        let task = &state.tasks[task];

        let line = |text: &str| format!("{id}: {text}");
        let list =
            |paths: &BTreeSet<String>| (!paths.is_empty()).then(|| backticked_list(paths, "and"));

        match &task.stage {
            Stage::Failed {
                reason,
                resume: Resume::OnceAccepted,
            } => self.to_accept.push(line(reason)),
            Stage::Failed { reason, .. } => {
                let first_line = reason.lines().next().unwrap_or_default();
                self.failures.push(line(first_line));
            }
            Stage::Asking(question) => self.questions.push(line(question)),
            Stage::Done if task.wrote.is_empty() => {
                if let Some(reason) = prompt::reason_for_no_change(&task.report) {
                    self.unneeded
                        .push(line(&shorten(&one_line(&reason), LONGEST_REASON)));
                }
            }
            _ => {}
        }

        let open_points = prompt::open_points(&task.report);
        for point in open_points.into_iter().take(MOST_OPEN_POINTS) {
            self.open_points.push(line(&shorten(point, LONGEST_REASON)));
        }
        self.changed_tests
            .extend(list(&task.findings.changed_tests).as_deref().map(line));
        self.left_out
            .extend(list(&task.left_out).as_deref().map(line));
        for strays in &task.strays {
            let paths = backticked_list(&strays.paths, "and");
            self.strays
                .push(format!("{id}: {paths}, in `{}`", strays.kept_in));
        }
        if let Some(paths) = list(&task.grants) {
            self.grants.push(format!("{id}, of {owner}: {paths}"));
        }

        if let Some(slot) = task.slot
            && let Ok(worktree) = Worktree::peek(repository, slot)
            && worktree.has_files()
        {
            self.worktrees
                .push(line(&worktree.path().to_string_lossy()));
        }
    }
}

fn verify(state: &RunState) -> Option<String> {
    let failure = describe_failure(state, CheckId::Plan)
        .or_else(|| describe_failure(state, CheckId::OldTests));
    let has_run = state.run.closing.results.contains_key(&CheckId::Plan);
    let otherwise = if has_run {
        "passed"
    } else {
        "not run, since the work is not complete"
    };

    failure.or_else(|| state.outline.verify.as_ref().map(|_| otherwise.to_owned()))
}

fn recheck(state: &RunState) -> Vec<String> {
    let mut lines = Vec::new();
    let mut passed = 0;
    for &check in state.run.closing.results.keys() {
        match (check, describe_failure(state, check)) {
            (CheckId::Plan | CheckId::OldTests, _) | (CheckId::Hook, None) => {}
            (CheckId::Hook, Some(failure)) => {
                lines.push(format!("On the team's whole change, {failure}"))
            }
            (CheckId::Task(_), None) => passed += 1,
            (CheckId::Task(task), Some(failure)) => {
                lines.push(format!(
                    "{} no longer passes: {failure}",
                    state.outline.quoted(task)
                ));
            }
        }
    }

    if lines.is_empty() && passed > 0 {
        lines.push(format!("{} passed", count(passed, "command")));
    }
    lines
}

/// How a closing check has failed, and who is to blame. A task that could still mend it would have been sent back.
fn describe_failure(state: &RunState, check: CheckId) -> Option<String> {
    let closing = &state.run.closing;
    let failure = closing.results.get(&check)?.failure.as_ref()?;

    let blame = match closing.blames.get(&check) {
        None => return Some(failure.clone()),
        Some(Blame::Task { task, commit }) => format!(
            "{} broke it, in the commit {}, and has no retry left.",
            state.outline.quoted(*task),
            commit.short()
        ),
        Some(Blame::Tests(test)) => format!(
            "The code does not pass the tests of {}.",
            state.outline.quoted(*test)
        ),
        Some(Blame::Ignored { task, paths }) => {
            let lacked = if paths.is_empty() {
                "something that no commit has".to_owned()
            } else {
                backticked_list(paths, "and")
            };
            format!(
                "It passed in the worktree of {}, and a fresh clone lacks {lacked}.",
                state.outline.quoted(*task)
            )
        }
        Some(Blame::ChangedTests(tasks)) => format!(
            "That is with the old tests put back. It passes only with that change to them, by {}.",
            backticked_list(state.outline.ids(tasks.iter().copied()), "and")
        ),
        Some(Blame::Commit(commit)) => format!(
            "The commit {} broke it, and no task made that.",
            commit.short()
        ),
        Some(Blame::NeverPassed) => {
            "It passes at no earlier commit that was tried, so no task is to blame.".to_owned()
        }
        Some(Blame::Flaky) => {
            "It fails only sometimes, or not because of any commit, so no task is to blame."
                .to_owned()
        }
    };
    Some(format!("{failure}\n{blame}"))
}

fn table(state: &RunState) -> String {
    let heading = [
        "task", "owner", "status", "tries", "time", "cost", "evidence",
    ];
    let mut lines = vec![heading.map(str::to_owned).to_vec()];

    let no_activities = Activities::default();
    let rows = Table::new(state, false, &no_activities, state.updated).rows;
    for (task, row) in state.tasks.keys().zip(&rows) {
        let id = label(row.id, LONGEST_ID);
        let mut cells = vec![id, row.owner.to_owned(), row.status.to_string()];
        if row.tries > 0 {
            cells.extend([
                row.tries.to_string(),
                duration(row.time),
                row.spent.to_string(),
            ]);
        }

        cells.resize(heading.len() - 1, String::new());
        cells.extend(row.evidence.map(|evidence| evidence.to_string()));

        // State version 1 did not record what a task wrote, nor its calls.
        let is_idle = state.tasks[task].wrote.is_empty() && !state.tasks[task].calls.is_empty();
        if row.status == Status::Done && state.outline.tasks[task].writes && is_idle {
            cells.push("changed nothing".to_owned());
        }
        lines.push(cells);
    }

    let mut total = ["total", "", "", ""].map(str::to_owned).to_vec();
    total.push(duration(state.all_tasks().map(|(_, task)| task.time).sum()));
    total.push(state.spent.to_string());
    lines.push(total);
    columns(&lines)
}

/// The part of the hand-off note that says what was learned. The teammates' own notes are in their journals and reports.
fn learned(plan: &ResolvedPlan, repository: &Repository, setbacks: &[RunEvent]) -> String {
    let folder = journals::folder(&repository.state);
    let journals = plan.team.journals().map(|journal| folder.join(journal));
    let files = journals.filter(|file| file.exists());
    let files: Vec<String> = files.map(|file| repository.shown(&file)).collect();

    let mut text = format!("{} in this run", count(setbacks.len(), "setback"));
    if !files.is_empty() {
        text += &format!("; see {}", backticked_list(files, "and"));
    }
    for setback in setbacks.iter().take(MOST_SETBACKS) {
        let task = one_line(setback.task.as_deref().unwrap_or_default());
        let wording = progress::wording(setback).unwrap_or_default();
        let first_line = wording.lines().next().unwrap_or_default();
        text += &format!("\n  - {} {first_line}", backticked(task));
    }
    text
}

/// A line for each rule that would have allowed a call, with the tasks that were denied it.
fn missing_rules(events: &[RunEvent]) -> Vec<String> {
    let mut tasks_by_rule: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for event in events {
        if let EventKind::Denied { rules, .. } = &event.kind {
            for rule in rules {
                let tasks = tasks_by_rule.entry(rule).or_default();
                tasks.extend(event.task.as_deref().map(one_line));
            }
        }
    }

    let lines = tasks_by_rule.iter().map(|(rule, tasks)| {
        let tasks = backticked_list(tasks, "and");
        format!("{}, for {tasks}", backticked(rule))
    });
    lines.collect()
}

/// The events of the last run that tell of something that went wrong for a task.
fn setbacks(repository: &Repository) -> Vec<RunEvent> {
    let mut events = Vec::new();
    for event in saved_events(&repository.state, u64::MAX) {
        match event.kind {
            EventKind::RunStarted { .. } => events.clear(),
            EventKind::Denied { .. }
            | EventKind::StraysSetAside(_)
            | EventKind::TaskRetried { .. }
            | EventKind::SentBack { .. }
            | EventKind::TaskFailed { .. }
            | EventKind::Warning { .. }
                if event.task.is_some() =>
            {
                events.push(event)
            }
            _ => {}
        }
    }
    events
}
