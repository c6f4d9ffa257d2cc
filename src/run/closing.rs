//! The end of a run: the plan's `verify`, the audit, the table and the hand-off.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::json;

use super::runner::Runner;
use super::scheduler::TaskStatus;
use super::state::Record;
use super::workspace::baseline::{Baseline, changed_paths};
use crate::base::error::Result;
use crate::base::escape::{printable, printable_lines};
use crate::base::ids::TaskId;
use crate::base::template;
use crate::base::text::{backticked_list, columns, count, dollars, duration, one_line, shorten};
use crate::enforce::audit::Audit;
use crate::prompt;
use crate::repo::WORKTREES;

const LONGEST_ID: usize = 40;
const MOST_LESSONS: usize = 20;

pub struct RunSummary {
    pub text: String,
    /// Every task is done, the plan's `verify` passed, and no file is astray or left uncommitted.
    pub is_success: bool,
    /// The signal that stopped the run.
    pub signal: Option<u8>,
}

pub(super) fn close(mut runner: Runner<'_>) -> Result<RunSummary> {
    let (site, team) = (runner.site, runner.team);
    let (plan, checkout, base) = (site.plan(), &site.checkout, runner.state.base.clone());
    let done = runner.board.tasks_in(TaskStatus::Done).count();
    let is_complete = done == team.tasks.len();

    // Taken before `verify`, whose leavings are not the team's.
    let mut changed = runner.state.baseline.changes(checkout, base.as_deref())?;
    changed.extend(runner.state.baseline.disturbed(checkout));
    let audit = Audit::new(plan, checkout, &changed, None);
    // No commit takes what is written in the checkout after its owner's last task there.
    let mut left_behind = match site.branch {
        Some(_) if is_complete => runner.state.baseline.changes(checkout, None)?,
        _ => BTreeSet::new(),
    };
    let root = plan.project.repo.root();
    left_behind.retain(|path| {
        audit
            .allowed()
            .any(|allowed| root.join(allowed) == checkout.join(path))
    });
    runner.state.changed = Some(changed);
    runner.save()?;

    let mut verify_failure = None;
    if let Some(command) = team.settings.verify.as_ref().filter(|_| is_complete) {
        site.say("running the plan's `verify`");
        let logs = site.new_logs("+closing")?;
        let verified = site.run_command("verify", command, root, team.settings.timeout, &logs);
        verify_failure = verified.err().map(|error| error.to_string());
    }
    let others = changed_paths(checkout, base.as_deref())?
        .into_iter()
        .filter(|path| !runner.state.is_the_teams(path));
    runner.state.baseline = Baseline::of(checkout, others);
    runner.save()?;

    let signal = site.children.signal();
    let is_success =
        is_complete && verify_failure.is_none() && audit.stray.is_empty() && left_behind.is_empty();
    let failure = |(&task, reason): (&TaskId, &String)| {
        format!(
            "{}: {}",
            runner.id(task),
            reason.lines().next().unwrap_or("")
        )
    };
    let worktrees = runner
        .state
        .tasks
        .values()
        .filter_map(|record| record.worktree.as_ref());
    let worktrees = worktrees
        .map(|name| format!("{WORKTREES}/{name}"))
        .filter(|path| checkout.join(path).exists());
    let context = json!({
        "has_verify": team.settings.verify.is_some(),
        "verify_failure": verify_failure,
        "audit": audit.to_string(),
        "strays": audit.stray.len(),
        "left_behind": left_behind,
        "table": table(&runner),
        "failures": runner.failures.iter().map(failure).collect::<Vec<_>>(),
        "worktrees": worktrees.collect::<Vec<_>>(),
        "done": done,
        "total": team.tasks.len(),
        "is_stopped": signal.is_some(),
        "max_cost": team.settings.max_cost.filter(|_| !is_complete && runner.is_over_budget()).map(dollars),
        "branch": site.branch.as_ref().map(|branch| &branch.name),
        "logs": site.shown(&site.launch.state.join("logs")),
        "handoff": prompt::handoff(team, &learned(&runner)),
    });
    Ok(RunSummary {
        text: printable_lines(&template::render("closing.txt", &context)),
        is_success,
        signal,
    })
}

/// What a run can know of it. The teammates' own notes are in their journals and reports.
fn learned(runner: &Runner<'_>) -> String {
    let journals = runner
        .team
        .teammates
        .iter()
        .filter_map(|teammate| teammate.journal());
    let journals: Vec<String> = journals
        .filter(|path| runner.site.plan().project.repo.root().join(path).exists())
        .collect();
    let notes = if journals.is_empty() {
        String::new()
    } else {
        format!("; see {}", backticked_list(journals, "and"))
    };
    let lessons = runner
        .lessons
        .iter()
        .take(MOST_LESSONS)
        .map(|lesson| format!("\n  - {lesson}"));
    format!(
        "{} in this run{notes}{}",
        count(runner.lessons.len(), "setback"),
        lessons.collect::<String>()
    )
}

fn table(runner: &Runner<'_>) -> String {
    let (team, phases) = (runner.team, &runner.board.phases);
    let is_blocked = team
        .graph
        .waits_on(runner.board.tasks_in(TaskStatus::Failed));
    let row = |task: TaskId| {
        let status = match phases[task] {
            TaskStatus::Done => "done",
            TaskStatus::Failed => "failed",
            TaskStatus::Waiting if is_blocked[task].is_some() => "blocked",
            TaskStatus::Waiting => "waiting",
            TaskStatus::Running | TaskStatus::Merging | TaskStatus::Stopped => "stopped",
        };
        let id = printable(&shorten(&one_line(&team.tasks[task].id), LONGEST_ID)).into_owned();
        let owner = team.teammates[runner.site.launch.checked.plan.team.owner_of(task)]
            .name
            .value
            .clone();
        let figures = |record: &Record| {
            [
                record.tries.to_string(),
                time(record.seconds),
                dollars(record.cost),
            ]
        };
        [id, owner, status.to_owned()]
            .into_iter()
            .chain(runner.record(task).into_iter().flat_map(figures))
            .collect()
    };
    let heading = ["task", "owner", "status", "tries", "time", "cost"]
        .map(str::to_owned)
        .to_vec();
    let seconds = runner
        .state
        .tasks
        .values()
        .map(|record| record.seconds)
        .sum();
    let total = [
        ["total", "", "", ""].map(str::to_owned).to_vec(),
        vec![time(seconds), dollars(runner.state.cost())],
    ];
    columns(
        &[
            vec![heading],
            team.task_ids().map(row).collect(),
            vec![total.concat()],
        ]
        .concat(),
    )
}

fn time(seconds: f64) -> String {
    duration(Duration::try_from_secs_f64(seconds).unwrap_or_default())
}
