//! The steps that the lead takes by hand, since no tool call does them.

use serde::Serialize;
use serde_json::json;

use super::Action;
use super::batches::TaskBatch;
use crate::base::template;
use crate::base::text::one_line;
use crate::check::ResolvedPlan;
use crate::os::platform::with_slashes;
use crate::runtime;

/// Each is one branch of `steps.md`.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Note {
    Branch,
    Setup,
    Commit,
    Merge,
    Verdict,
    Close,
    Responses,
}

impl Note {
    /// `batch` is the work that the note is about, if it is about any.
    pub(super) fn action(self, plan: &ResolvedPlan, batch: Option<&TaskBatch>) -> Action {
        let team = &plan.team;
        let tasks = batch.iter().flat_map(|batch| &batch.tasks);
        let ids: Vec<&str> = tasks.map(|&task| team.tasks[task].id.as_str()).collect();
        let context = json!({
            "step": self,
            "team": team.name.value,
            "name": batch.map(|batch| &team.teammates[batch.owner].name.value),
            "tasks": ids,
            "root": with_slashes(plan.project.repo.root_from_top()),
            "setup": team.settings.setup,
            "verify": team.settings.verify,
            "audit": runtime::command(plan, "audit"),
            "verdict": runtime::command(plan, "verdict"),
            "has_worktrees": plan.has_worktrees(),
        });
        let text = template::render("steps.md", &context);

        // A note that quotes a command of the plan keeps its line breaks, and its spaces.
        let note = match self {
            Self::Setup | Self::Verdict | Self::Close => text.trim().to_owned(),
            Self::Branch | Self::Commit | Self::Merge | Self::Responses => one_line(&text),
        };
        Action::Note { note }
    }
}
