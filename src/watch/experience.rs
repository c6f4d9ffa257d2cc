//! Gathers the tasks that have been done in a checkout, for `show` to estimate from.

use std::fs;
use std::path::Path;
use std::time::Duration;

use crate::run::state::{Record, Stage, State, StateFolder};
use crate::show::PastTask;

/// The done tasks of every team that is not running. State that cannot be read teaches nothing, and stops nothing.
pub fn past_tasks(root: &Path) -> Vec<PastTask> {
    let Ok(all_teams) = StateFolder::of_all_teams(root) else {
        return Vec::new();
    };

    let mut past = Vec::new();
    for entry in fs::read_dir(all_teams).into_iter().flatten().flatten() {
        let team = entry.file_name().to_string_lossy().into_owned();
        let Some(state) = finished_state(root, &team) else {
            continue;
        };

        for (id, record) in &state.tasks {
            past.extend(past_task(&team, id, record));
        }
    }
    past
}

fn finished_state(root: &Path, team: &str) -> Option<State> {
    let folder = StateFolder::find(root, team).ok()?;
    if folder.is_run_alive() {
        return None;
    }
    State::load(&folder).ok()
}

fn past_task(team: &str, id: &str, record: &Record) -> Option<PastTask> {
    let time = Duration::try_from_secs_f64(record.seconds).ok()?;
    if record.stage != Stage::Done || time.is_zero() {
        return None;
    }

    Some(PastTask {
        team: team.to_owned(),
        id: id.to_owned(),
        time,
        model: record.calls.last().map(|call| call.model.clone()),
        dollars: record.spent.cost.filter(|_| !record.spent.has_unknown_cost),
    })
}
