//! As much of the plan and the flags as the engine decides by. Each run saves its own, so that `status` needs no plan.

use serde::{Deserialize, Serialize};

use super::CheckId;
use crate::base::ids::{PerTask, TaskId, TeammateId};
use crate::base::text::{backticked, one_line};
use crate::plan::enums::Workspace;
use crate::team::lineup::Needs;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Outline {
    pub team: String,
    pub branch: String,
    pub workspace: Workspace,
    /// Whether the result also goes into the checkout.
    pub delivers: bool,
    /// The plan's `description`.
    pub goal: String,
    pub verify: Option<String>,
    /// The digest of `setup`, every `verify` and all else that the trial at the base tries.
    pub commands: String,
    /// Whether some task `uses` a resource, so that no two checks of the whole branch may run at once.
    pub has_resources: bool,
    pub max_cost: Option<f64>,
    /// How many tasks may be active at once. `None` is one for each teammate.
    pub jobs: Option<usize>,
    /// Whether the run sleeps through a limit that would otherwise stop it.
    pub sleeps_through_limits: bool,
    pub tasks: PerTask<TaskOutline>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct TaskOutline {
    pub id: String,
    pub owner: String,
    pub runtime: String,
    pub model: String,
    /// The digest of what the plan asks of the task.
    pub text: String,
    pub needs: Needs,
    pub retries: usize,
    pub is_evaluation: bool,
    /// Whether the task is meant to change files.
    #[serde(default)]
    pub writes: bool,
    pub verify: Option<String>,
    /// With one, the task is for the user to do.
    #[serde(default)]
    pub question: Option<String>,
    /// The teammates that may write some of its owner's paths too.
    pub partners: Vec<TeammateId>,
    /// The highest number among its folders of logs, which outlast a restart.
    pub last_log: usize,
}

impl Outline {
    pub fn command(&self, check: CheckId) -> &str {
        let command = match check {
            CheckId::Plan if self.verify.is_none() => return "setup",
            CheckId::Plan | CheckId::OldTests => &self.verify,
            CheckId::Hook => return "pre-commit",
            CheckId::Task(task) => &self.tasks[task].verify,
        };
        command.as_deref().unwrap_or_default()
    }

    /// Whether one more task or check may start beside so many.
    pub fn has_room_beside(&self, running: usize) -> bool {
        self.jobs.is_none_or(|jobs| running < jobs)
    }

    /// A task's id, as a message quotes it.
    pub fn quoted(&self, task: TaskId) -> String {
        backticked(one_line(&self.tasks[task].id))
    }

    pub fn ids(&self, tasks: impl IntoIterator<Item = TaskId>) -> Vec<String> {
        let ids = tasks.into_iter().map(|task| self.tasks[task].id.clone());
        ids.collect()
    }
}
