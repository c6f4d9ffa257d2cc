//! Where each task stands, in one small file that another process can read at any time.

use std::fs;
use std::io::ErrorKind;

use serde::{Deserialize, Serialize};
use strum::Display;

use super::{Record, Spending, Stage, State, StateFolder};
use crate::base::error::{Error, Result};
use crate::os::files;
use crate::plan::enums::Workspace;
use crate::run::event::Timestamp;
use crate::run::workspace::branch::Branch;
use crate::team::Team;

const FILE_NAME: &str = "status.json";

/// The last run, or the one that is under way.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct RunStatus {
    pub team: String,
    pub workspace: Workspace,
    pub branch: Option<String>,
    pub started: Timestamp,
    /// `None` while it lasts, and if it was killed.
    pub ended: Option<Timestamp>,
    pub is_success: Option<bool>,
    /// In the order of the plan.
    pub tasks: Vec<TaskStatus>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct TaskStatus {
    pub id: String,
    pub owner: String,
    pub status: Status,
    pub tries: usize,
    /// Of the tries that have ended.
    pub seconds: f64,
    /// When the try that is running began.
    pub running_since: Option<Timestamp>,
    pub spent: Spending,
}

#[derive(Clone, Copy, Debug, PartialEq, Display, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Waiting,
    Running,
    Done,
    Failed,
    /// It waits on a task that has failed.
    Blocked,
    Stopped,
}

impl RunStatus {
    /// `None` if no run has left one. The tasks that a killed run was at are `stopped`.
    pub fn load(folder: &StateFolder) -> Result<Option<Self>> {
        let was_alive = folder.is_run_alive();

        let file = folder.path().join(FILE_NAME);
        let bytes = match fs::read(&file) {
            Ok(bytes) => bytes,
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            Err(cause) => return Err(Error::file("read", &file, cause)),
        };
        let mut status: Self =
            serde_json::from_slice(&bytes).map_err(|cause| Error::file("read", &file, cause))?;

        // Asked before and after, since a run may begin or end in between.
        if !was_alive && !folder.is_run_alive() {
            status.mark_stopped();
        }
        Ok(Some(status))
    }

    /// As far as the saved tasks tell, which is all that there is of a run that left no status.
    pub fn of(team: &Team, state: &State, started: Timestamp) -> Self {
        let unstarted = Record::default();

        let mut tasks = Vec::new();
        for (id, task) in team.tasks.iter_enumerated() {
            let record = state.tasks.get(task.id.as_str()).unwrap_or(&unstarted);
            let status = match record.stage {
                Stage::Done => Status::Done,
                _ if record.failure.is_some() => Status::Failed,
                _ if record.tries > 0 => Status::Stopped,
                _ => Status::Waiting,
            };

            tasks.push(TaskStatus {
                id: task.id.value.clone(),
                owner: team.teammates[team.owner_of(id)].name.value.clone(),
                status,
                tries: record.tries,
                seconds: record.seconds,
                running_since: None,
                spent: record.spent,
            });
        }

        let mut status = Self {
            team: team.name.value.clone(),
            workspace: state.workspace,
            branch: Branch::of(team).map(|branch| branch.name),
            started,
            ended: None,
            is_success: None,
            tasks,
        };
        status.mark_blocked(team);
        status
    }

    /// Marks the tasks that wait on one that has failed.
    pub fn mark_blocked(&mut self, team: &Team) {
        let tasks = team.task_ids().zip(&self.tasks);
        let failed = tasks.filter(|(_, task)| task.status == Status::Failed);
        let waits = team.graph.waits_on(failed.map(|(id, _)| id));

        for (task, failure) in self.tasks.iter_mut().zip(waits) {
            if task.status == Status::Waiting && failure.is_some() {
                task.status = Status::Blocked;
            }
        }
    }

    pub fn save(&self, folder: &StateFolder) -> Result<()> {
        let text = serde_json::to_string(self).expect("a status holds no map");
        files::save(&folder.path().join(FILE_NAME), &text)
    }

    fn mark_stopped(&mut self) {
        for task in &mut self.tasks {
            if task.status == Status::Running {
                task.status = Status::Stopped;
                task.running_since = None;
            }
        }
    }
}
