//! Runs a task's `verify` before the task may complete.

use std::time::Duration;

use super::{Answer, Event};
use crate::base::error::Result;
use crate::base::text::backticked;
use crate::check::ResolvedPlan;
use crate::os::process;
use crate::team::{Task, Team};

const DEFAULT_TIMEOUT: Duration = Duration::from_mins(10);

pub fn judge(plan: &ResolvedPlan, event: &Event, subject: &str) -> Result<Answer> {
    let repo = &plan.project.repo;
    let folder = event.worktree(plan)?.map_or_else(
        || repo.root().to_owned(),
        |worktree| repo.root_in(&worktree),
    );
    for task in tasks_meant(&plan.team, event, subject.trim()) {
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

pub fn timeout(team: &Team, task: &Task) -> Duration {
    task.details
        .timeout
        .or(team.settings.timeout)
        .unwrap_or(DEFAULT_TIMEOUT)
}

/// The client numbers tasks in its own way, so one is known by its text. If several fit, each has to pass.
fn tasks_meant<'a>(team: &'a Team, event: &Event, subject: &str) -> Vec<&'a Task> {
    let last_line = event
        .task_description
        .as_deref()
        .and_then(|description| description.lines().next_back());
    let signed = last_line.and_then(|line| {
        team.tasks
            .iter()
            .find(|task| task.signature() == line.trim())
    });
    if let Some(task) = signed {
        return vec![task];
    }
    let named: Vec<&Task> = team
        .tasks
        .iter()
        .filter(|task| task.subject.value == subject)
        .collect();
    let owner = event
        .teammate_name
        .as_deref()
        .and_then(|name| team.teammate(name));
    let own: Vec<&Task> = named
        .iter()
        .copied()
        .filter(|task| task.owner == owner)
        .collect();
    if own.is_empty() { named } else { own }
}
