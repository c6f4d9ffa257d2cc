//! Gathers the tasks that have been done in a checkout, for `show` to estimate from.

use std::path::Path;

use super::SavedRun;
use crate::launch::StateFolder;
use crate::run::model::{Outline, TaskState};
use crate::show::PastTask;

/// The done tasks of every team that is not running. State that cannot be read teaches nothing, and stops nothing.
pub fn past_tasks(root: &Path) -> Vec<PastTask> {
    let mut past = Vec::new();
    for folder in StateFolder::all(root) {
        if let Ok(Some(run)) = SavedRun::open(&folder, || Ok(Outline::default()))
            && !run.is_alive
        {
            let tasks = run.state().all_tasks();
            past.extend(tasks.filter_map(|(id, task)| past_task(folder.team(), id, task)));
        }
    }
    past
}

fn past_task(team: String, id: &str, task: &TaskState) -> Option<PastTask> {
    (task.is_done() && !task.time.is_zero()).then(|| PastTask {
        team,
        id: id.to_owned(),
        time: task.time,
        model: task.calls.last().map(|call| call.model.clone()),
        dollars: task.spent.cost.filter(|_| !task.spent.has_unknown_cost),
    })
}
