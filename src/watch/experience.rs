//! Gathers the tasks that have been done in a checkout, for `show` to estimate from.

use std::path::Path;

use super::SavedRun;
use crate::launch::StateFolder;
use crate::os::files;
use crate::run::model::{Outline, TaskState};
use crate::show::PastTask;

/// The done tasks of every team that is not running. State that cannot be read teaches nothing, and stops nothing.
pub fn past_tasks(root: &Path) -> Vec<PastTask> {
    let Ok(all_teams) = StateFolder::of_all_teams(root) else {
        return Vec::new();
    };

    let mut past = Vec::new();
    for entry in files::entries(&all_teams) {
        let team = entry.file_name().to_string_lossy().into_owned();
        let Some(run) = finished_run(root, &team) else {
            continue;
        };

        for (id, task) in run.state().all_tasks() {
            past.extend(past_task(&team, id, task));
        }
    }
    past
}

fn finished_run(root: &Path, team: &str) -> Option<SavedRun> {
    let folder = StateFolder::find(root, team).ok()?;
    let run = SavedRun::open(&folder, || Ok(Outline::default())).ok()??;
    (!run.is_alive).then_some(run)
}

fn past_task(team: &str, id: &str, task: &TaskState) -> Option<PastTask> {
    (task.is_done() && !task.time.is_zero()).then(|| PastTask {
        team: team.to_owned(),
        id: id.to_owned(),
        time: task.time,
        model: task.calls.last().map(|call| call.model.clone()),
        dollars: task.spent.cost.filter(|_| !task.spent.has_unknown_cost),
    })
}
