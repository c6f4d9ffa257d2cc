//! Makes the engine's outline of a plan.

use super::model::{Outline, TaskOutline};
use crate::check::Checked;
use crate::launch::StateFolder;
use crate::launch::fingerprint::digest;
use crate::plan::enums::Kind;
use crate::prompt::entry_texts;
use crate::team::lineup::Needs;
use crate::team::{Task, Team};

/// The outline of a run with no flags.
pub fn of(checked: &Checked, folder: &StateFolder) -> Outline {
    let team = &checked.plan.team;
    let mut outline = Outline {
        team: team.name.value.clone(),
        branch: team.branch(),
        workspace: team.workspace(),
        delivers: team.delivers_to_checkout(),
        goal: team
            .settings
            .description
            .as_deref()
            .unwrap_or_default()
            .trim()
            .to_owned(),
        verify: team.settings.verify.clone(),
        max_cost: team.settings.max_cost,
        commands: commands_of(team),
        has_resources: team.tasks.iter().any(|task| !task.details.uses.is_empty()),
        ..Outline::default()
    };

    for (task, needs) in team
        .tasks
        .iter()
        .zip(Needs::of_tasks(team, &checked.handoffs))
    {
        let owner = &team.teammates[needs.owner];
        outline.tasks.push(TaskOutline {
            id: task.id.value.clone(),
            owner: owner.name.value.clone(),
            runtime: owner.runtime.name().to_owned(),
            model: owner.model_in_run().to_owned(),
            text: text_of(task),
            retries: team.retries(task),
            is_evaluation: *task.kind == Kind::Evaluate,
            writes: task.writes(),
            question: task.details.question.clone(),
            verify: task.details.verify.clone(),
            partners: checked.partners_of(needs.owner).collect(),
            last_log: folder.last_log(&task.id),
            needs,
        });
    }
    outline
}

fn commands_of(team: &Team) -> String {
    let of_tasks: Vec<_> = team
        .tasks
        .iter()
        .map(|task| (&task.subject.value, &task.details.verify))
        .collect();
    let parts = (&team.settings.setup, &team.settings.verify, of_tasks);
    digest(&serde_json::to_string(&parts).expect("the parts hold no map"))
}

/// The digest of what a plan asks of a task. Saved state holds it, so its parts and their order have to stay.
pub fn text_of(task: &Task) -> String {
    let details = &task.details;
    let criteria: Vec<&str> = task
        .rubric()
        .iter()
        .map(|row| row.criterion.as_str())
        .collect();

    let parts = (
        &task.subject.value,
        &details.description,
        entry_texts(&details.files),
        &details.verify,
        criteria,
    );
    let question = details.question.as_deref().unwrap_or_default();
    digest(&(serde_json::to_string(&parts).expect("the parts hold no map") + question))
}
