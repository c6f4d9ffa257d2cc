//! Whether the tasks can run and are checked, and every teammate has one.

pub mod idle_teammate;
pub mod import_order;
pub mod pattern_order;
pub mod task_cycle;
pub mod unchecked_task;
pub mod unowned_task;
pub mod verify_cannot_fail;

use super::Context;
use crate::base::finding::Finding;
use crate::team::Task;

pub const TITLE: &str = "Tasks";

/// Names a task and its owner in a finding, so that a waiver can be `for` either.
pub(super) fn of_task(context: &Context<'_>, mut finding: Finding, task: &Task) -> Finding {
    if let Some(owner) = task.owner {
        finding = finding.teammate(&context.team.teammates[owner].name);
    }
    finding.task(&task.id)
}
