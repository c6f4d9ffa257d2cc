//! Everything between taking the lock and starting the first task: refusals, the branch, and what earlier runs left.

mod branch;
mod redo;
mod resume;

use std::collections::BTreeSet;
use std::path::Path;

use super::context::checkout_of;
use super::event::EventKind;
use super::state::{Stage, State};
use super::workspace::baseline::{Baseline, changed_paths, is_output};
use super::workspace::branch::Branch;
use super::workspace::pool;
use super::{Request, RunContext};
use crate::base::error::{Error, Result};
use crate::base::ids::TaskId;
use crate::base::schemas::SCHEMA_FILE;
use crate::base::text::{backticked_list, count};
use crate::check::ResolvedPlan;
use crate::launch::fingerprint::digest;
use crate::os::files::real_path;
use crate::os::git::{self, Git};
use crate::plan::config;
use crate::prompt::entry_texts;
use crate::team::Team;

/// Refuses a run that cannot start. It changes nothing, so a dry run calls it too. Returns the run's own files.
pub fn check(
    plan: &ResolvedPlan,
    request: &Request<'_>,
    state: &State,
) -> Result<BTreeSet<String>> {
    let checkout = checkout_of(plan);
    if pool::is_inside(&checkout) {
        return Err(Error::new(
            "this is the worktree of a task; run the team from the checkout that it began in",
        ));
    }

    check_workspace(&plan.team, state)?;
    match &request.redo {
        Some(redo) => drop(redo::find_task(&plan.team, state, redo.task)?),
        None => check_goal(&plan.team, state)?,
    }

    let own_files = own_files(plan, request)?;
    if let Some(branch) = Branch::of(&plan.team) {
        let git = Git::new(&checkout, None);
        branch::check(&branch, &git, &plan.team, state, &own_files)?;
        branch::starting_point(&branch, &git, &plan.team, state, request.restart)?;
    }
    Ok(own_files)
}

/// Gets onto the team's branch, if it has one, and brings the state in line with what is really there.
pub fn prepare(run: &RunContext<'_>, request: &Request<'_>, state: &mut State) -> Result<()> {
    let team = run.team();
    let own_files = check(run.plan(), request, state)?;

    if let Some(branch) = &run.branch {
        branch::enter(branch, run, state, request.restart)?;
    }
    describe_run(run, request, &own_files)?;

    resume::reconcile(run, state)?;
    if let Some(redo) = &request.redo {
        redo::reopen(run, state, redo)?;
    }
    warn_of_changed_goal(run, state);
    warn_of_changed_tasks(run, state);

    if !run.is_private() {
        take_baseline(run, state, &own_files)?;
        resume::open_ledger(run, state)?;
    }
    state.workspace = team.workspace();
    state.goal = Some(goal_of(team).to_owned());
    state.changed = None;
    state.checks.clear();
    Ok(())
}

/// The digest of what a plan asks of a task.
pub fn text_of(team: &Team, task: TaskId) -> String {
    let task = &team.tasks[task];
    let details = &task.details;
    let criteria: Vec<&str> = task
        .rubric()
        .iter()
        .map(|row| row.criterion.as_str())
        .collect();

    let facts = (
        &task.subject.value,
        &details.description,
        entry_texts(&details.files),
        &details.verify,
        criteria,
    );
    digest(&serde_json::to_string(&facts).expect("the facts hold no map"))
}

fn goal_of(team: &Team) -> &str {
    team.settings
        .description
        .as_deref()
        .unwrap_or_default()
        .trim()
}

fn check_workspace(team: &Team, state: &State) -> Result<()> {
    if state.tasks.is_empty() || state.workspace == team.workspace() {
        return Ok(());
    }

    Err(Error::new(format!(
        "this team began with a {kind} workspace; go on with `--workspace {kind}`, or begin afresh with `--restart`",
        kind = state.workspace
    )))
}

/// Every task would be skipped, and the run would report the new goal as reached.
fn check_goal(team: &Team, state: &State) -> Result<()> {
    let mut records = team
        .tasks
        .iter()
        .map(|task| state.tasks.get(task.id.as_str()));
    let is_finished =
        records.all(|record| record.is_some_and(|record| record.stage == Stage::Done));

    if is_finished && has_new_goal(team, state) {
        return Err(Error::new(
            "the plan has a new `description`, and its tasks are all done for the old one; \
             pass `--restart` to do them for the new one",
        ));
    }
    Ok(())
}

fn has_new_goal(team: &Team, state: &State) -> bool {
    let last = state.goal.as_deref();
    last.is_some_and(|goal| goal != goal_of(team))
}

fn warn_of_changed_goal(run: &RunContext<'_>, state: &State) {
    let mut stages = state.tasks.values().map(|record| record.stage);
    if has_new_goal(run.team(), state) && stages.any(|stage| stage == Stage::Done) {
        let message = "the plan has a new `description`, and tasks that were done for the old one are still skipped; \
                       `--restart` does them again"
            .to_owned();
        run.emit(None, EventKind::Warning { message });
    }
}

fn warn_of_changed_tasks(run: &RunContext<'_>, state: &State) {
    let team = run.team();
    for (task, planned) in team.tasks.iter_enumerated() {
        let record = state.tasks.get(planned.id.as_str());
        let done_as = record
            .filter(|record| record.stage == Stage::Done)
            .and_then(|record| record.text.as_ref());

        if done_as.is_some_and(|text| *text != text_of(team, task)) {
            let message = "has changed in the plan since it was done, and is still skipped; `--redo` does it again";
            run.emit(
                Some(task),
                EventKind::Warning {
                    message: message.to_owned(),
                },
            );
        }
    }
}

/// Says what this kind of run does not do.
fn describe_run(
    run: &RunContext<'_>,
    request: &Request<'_>,
    own_files: &BTreeSet<String>,
) -> Result<()> {
    let mut notes = Vec::new();

    if run.is_private() {
        let mut dirty = git::status_paths(&run.checkout)?;
        dirty.retain(|path| !own_files.contains(path));
        if !dirty.is_empty() {
            let changes = count(dirty.len(), "uncommitted change");
            notes.push(format!(
                "not included: {changes} in the checkout, to {}",
                backticked_list(&dirty, "and")
            ));
        }
        if request.wants_fence && !run.is_fenced {
            notes.push("this system has no Landlock, so there is no fence to keep agents in their workspaces".to_owned());
        }
    } else {
        notes.push(
            "tasks share this checkout; with `workspace: private` each has its own, and only verified work reaches a branch"
                .to_owned(),
        );
    }

    for message in notes {
        run.emit(None, EventKind::Note { message });
    }
    Ok(())
}

/// Notes which changes are in a shared checkout before the team starts.
fn take_baseline(
    run: &RunContext<'_>,
    state: &mut State,
    own_files: &BTreeSet<String>,
) -> Result<()> {
    let mut there = changed_paths(&run.checkout, state.base.as_deref())?;
    there.retain(|path| own_files.contains(path) || !state.is_the_teams(path));

    state.baseline = Baseline::of(&run.checkout, there);
    Ok(())
}

/// The plan, its schema, the config, the script and the run's own output, from the top of the checkout. They need no commit.
fn own_files(plan: &ResolvedPlan, request: &Request<'_>) -> Result<BTreeSet<String>> {
    let checkout = checkout_of(plan);
    let default_config = plan.project.repo.root().join(config::FILE_NAME);
    let config = plan
        .project
        .config_file
        .as_deref()
        .unwrap_or(&default_config);

    let mut paths = git::status_paths(&checkout)?;
    paths.retain(|path| is_output(&checkout.join(path)));

    let schema = plan.project.repo.root().join(SCHEMA_FILE);
    let named = [
        plan.source.path(),
        Some(config),
        Some(schema.as_path()),
        request.script,
    ];
    paths.extend(
        named
            .into_iter()
            .flatten()
            .filter_map(|file| from_top(&checkout, file)),
    );
    Ok(paths)
}

fn from_top(checkout: &Path, file: &Path) -> Option<String> {
    let real = real_path(file).ok()?;
    Some(real.strip_prefix(checkout).ok()?.to_str()?.to_owned())
}
