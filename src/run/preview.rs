//! `--dry-run`: the commands that a run would start, in the order that the estimates give.

use std::env;

use serde::Serialize;

use super::context::{find_agents, runtime_name};
use super::state::Stage;
use super::workspace::branch::Branch;
use super::workspace::is_isolated;
use super::{Request, start};
use crate::base::error::Result;
use crate::base::escape::{printable_lines, quote};
use crate::base::ids::TaskId;
use crate::base::template;
use crate::launch::preflight::Preflight;
use crate::os::sandbox;
use crate::plan::enums::Workspace;
use crate::runtime::{Agent, Call, Work};
use crate::team::schedule::Schedule;

/// The context of `preview.txt`.
#[derive(Serialize)]
struct Preview<'a> {
    branch: Option<String>,
    is_private: bool,
    setup: Option<&'a str>,
    verify: Option<&'a str>,
    /// The task that `--redo` names.
    redo: Option<&'a str>,
    steps: Vec<Step<'a>>,
}

#[derive(Serialize)]
struct Step<'a> {
    id: &'a str,
    subject: &'a str,
    owner: &'a str,
    is_done: bool,
    is_isolated: bool,
    after: Vec<&'a str>,
    command: String,
    verify: Option<&'a str>,
}

pub fn preview(preflight: &Preflight, request: &Request<'_>) -> Result<String> {
    let plan = &preflight.checked.plan;
    let team = &plan.team;
    let state = request.state(preflight)?;
    start::check(plan, request, &state)?;
    let agents = find_agents(plan, request)?;

    let redo = request.redo.as_ref().map(|redo| redo.task);
    let mut steps = Vec::new();
    for slot in &Schedule::new(team).slots {
        let task = &team.tasks[slot.task];
        let record = state
            .tasks
            .get(task.id.as_str())
            .filter(|_| redo != Some(&task.id));
        steps.push(Step {
            id: &task.id,
            subject: &task.subject,
            owner: &team.teammates[slot.owner].name,
            is_done: record.is_some_and(|record| record.stage == Stage::Done),
            is_isolated: is_isolated(team, slot.task),
            after: team.blocker_ids(task),
            command: command_line(
                preflight,
                request,
                &agents[runtime_name(plan, slot.task)],
                slot.task,
            )?,
            verify: task.details.verify.as_deref(),
        });
    }

    let preview = Preview {
        branch: Branch::of(team).map(|branch| branch.name),
        is_private: team.workspace() == Workspace::Private,
        setup: team.settings.setup.as_deref(),
        verify: team.settings.verify.as_deref(),
        redo,
        steps,
    };
    Ok(printable_lines(&template::render("preview.txt", &preview)))
}

fn command_line(
    preflight: &Preflight,
    request: &Request<'_>,
    agent: &Agent,
    task: TaskId,
) -> Result<String> {
    let plan = &preflight.checked.plan;
    let is_private = plan.team.workspace() == Workspace::Private;
    let command = agent.command(&Call {
        work: Work::Task(preflight.task_spec(task)?),
        prompt: "",
        folder: plan.project.repo.root(),
        temp_folder: &env::temp_dir(),
        is_fenced: is_private && request.wants_fence && sandbox::is_available(),
        budget: None,
        resume: None,
        env: &[],
        passed_on: request.passed_on,
    });

    let words = [command.get_program()]
        .into_iter()
        .chain(command.get_args());
    let quoted: Vec<String> = words.map(|word| quote(&word.to_string_lossy())).collect();
    Ok(quoted.join(" "))
}
