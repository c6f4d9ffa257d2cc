//! `--dry-run`: the commands that a run would start, in the order that the estimates give.

use std::collections::BTreeMap;
use std::env;

use serde::Serialize;

use super::model::RunState;
use super::store::{self, Saved};
use super::workspace::Repository;
use super::{Request, jobs, migration, outline, start};
use crate::base::error::Result;
use crate::base::escape::{printable_lines, quote};
use crate::base::ids::TaskId;
use crate::base::template;
use crate::launch::preflight::Preflight;
use crate::os::sandbox;
use crate::plan::runtimes::RuntimeId;
use crate::runtime::claude::preflight::check_login_in_fence;
use crate::runtime::{Agent, Call, Purpose};

/// The context of `preview.txt`.
#[derive(Serialize)]
struct Preview<'a> {
    branch: String,
    delivers: bool,
    setup: Option<&'a str>,
    verify: Option<&'a str>,
    /// The tasks whose work `--redo` would discard.
    discarded: Vec<String>,
    steps: Vec<Step<'a>>,
}

#[derive(Serialize)]
struct Step<'a> {
    id: &'a str,
    subject: &'a str,
    owner: &'a str,
    is_done: bool,
    after: Vec<&'a str>,
    question: Option<&'a str>,
    command: String,
    verify: Option<&'a str>,
}

pub fn preview(preflight: &Preflight, request: &Request<'_>) -> Result<String> {
    let plan = &preflight.checked.plan;
    let team = &plan.team;
    let repository = Repository::open(plan.project.repo.root(), &team.name, None, drop)?;
    let state = last_state(preflight, request)?;
    start::check(&repository, &preflight.checked, request, &state)?;
    let agents = jobs::find_agents(team, request.claude)?;
    check_agents(preflight, request, &agents)?;

    let redone = request.redo.iter();
    let discarded = state
        .outline
        .ids(redone.flat_map(|redo| start::affected(&state, redo.task)));
    let done = state.done_ids();

    let mut steps = Vec::new();
    for booking in preflight.checked.schedule().bookings {
        let task = &team.tasks[booking.task];
        let owner = &team.teammates[booking.owner];
        steps.push(Step {
            id: &task.id,
            subject: &task.subject,
            owner: &owner.name,
            is_done: done.contains(task.id.as_str()) && !discarded.contains(&task.id),
            question: task.details.question.as_deref(),
            after: team.blocker_ids(task),
            command: command_line(preflight, request, &agents[&owner.runtime], booking.task)?,
            verify: task.details.verify.as_deref(),
        });
    }

    let preview = Preview {
        branch: team.branch(),
        delivers: team.delivers_to_checkout(),
        setup: team.settings.setup.as_deref(),
        verify: team.settings.verify.as_deref(),
        discarded,
        steps,
    };
    Ok(printable_lines(&template::render("preview.txt", &preview)))
}

/// Refuses a run in which a teammate's program could not start as the user has set it up.
pub(super) fn check_agents(
    preflight: &Preflight,
    request: &Request<'_>,
    agents: &BTreeMap<RuntimeId, Agent>,
) -> Result<()> {
    for teammate in &preflight.checked.plan.team.teammates {
        if let Some(&task) = teammate.tasks.first() {
            command_line(preflight, request, &agents[&teammate.runtime], task)?;
        }
    }

    if agents.contains_key(&RuntimeId::default()) && request.wants_fence && sandbox::is_available()
    {
        check_login_in_fence(&preflight.installed)?;
    }
    Ok(())
}

fn last_state(preflight: &Preflight, request: &Request<'_>) -> Result<RunState> {
    let folder = &preflight.state;
    if request.restart {
        return Ok(RunState::default());
    }

    match store::open(folder)? {
        Saved::Nothing => Ok(RunState::default()),
        Saved::Current(reader) => Ok(reader.state),
        Saved::Earlier(bytes) => {
            migration::view(folder, &bytes, outline::of(&preflight.checked, folder))
        }
    }
}

fn command_line(
    preflight: &Preflight,
    request: &Request<'_>,
    agent: &Agent,
    task: TaskId,
) -> Result<String> {
    let plan = &preflight.checked.plan;
    let command = agent.command(&Call {
        purpose: Purpose::Task(preflight.task_spec(task)?),
        prompt: "",
        folder: plan.project.repo.root(),
        temp_folder: &env::temp_dir(),
        budget: None,
        resume: None,
        env: &[],
        passed_on: request.passed_on,
    })?;

    let words = [command.get_program()]
        .into_iter()
        .chain(command.get_args());
    let quoted: Vec<String> = words.map(|word| quote(&word.to_string_lossy())).collect();
    Ok(quoted.join(" "))
}
