//! Runs a task's `verify` before the task may complete.

use std::time::Duration;

use super::{Answer, GuardRequest};
use crate::base::error::Result;
use crate::base::text::backticked;
use crate::check::ResolvedPlan;
use crate::os::process;
use crate::team::{Task, Team};

const DEFAULT_TIMEOUT: Duration = Duration::from_mins(10);

/// A task that an agent wants to mark as done, as the runtime describes it.
#[derive(Debug)]
pub struct Completion<'a> {
    pub subject: &'a str,
    pub description: Option<&'a str>,
    pub teammate: Option<&'a str>,
}

pub(super) fn judge(
    plan: &ResolvedPlan,
    request: &GuardRequest<'_>,
    completion: &Completion<'_>,
) -> Result<Answer> {
    let repo = &plan.project.repo;
    let folder = match request.worktree(plan)? {
        Some(worktree) => repo.root_in(&worktree),
        None => repo.root().to_owned(),
    };

    for task in tasks_meant(&plan.team, completion) {
        let Some(command) = &task.details.verify else {
            continue;
        };

        if let Some(failure) = process::failure(command, &folder, timeout(&plan.team, task))? {
            let id = backticked(&task.id.value);
            return Ok(Answer::KeepOpen(format!(
                "teamplan: task {id} stays open until its `verify` passes. {failure}"
            )));
        }
    }
    Ok(Answer::Silent)
}

/// How long a task's `verify` may take.
pub fn timeout(team: &Team, task: &Task) -> Duration {
    task.details
        .timeout
        .or(team.settings.timeout)
        .unwrap_or(DEFAULT_TIMEOUT)
}

/// The client numbers tasks in its own way, so one is known by its text. If several fit, each has to pass.
fn tasks_meant<'a>(team: &'a Team, completion: &Completion<'_>) -> Vec<&'a Task> {
    if let Some(task) = signed_task(team, completion) {
        return vec![task];
    }

    let subject = completion.subject.trim();
    let mut tasks: Vec<&Task> = team.tasks.iter().collect();
    tasks.retain(|task| task.subject.value == subject);

    let owner = completion.teammate.and_then(|name| team.teammate(name));
    if tasks.iter().any(|task| task.owner == owner) {
        tasks.retain(|task| task.owner == owner);
    }
    tasks
}

/// The task whose signature ends the description.
fn signed_task<'a>(team: &'a Team, completion: &Completion<'_>) -> Option<&'a Task> {
    let last_line = completion.description?.lines().next_back()?.trim();
    team.tasks.iter().find(|task| task.signature() == last_line)
}
