//! `emit --format headless`: the script that starts a run.

use serde_json::json;

use super::script;
use crate::base::error::Result;
use crate::base::escape::comment;
use crate::base::ids::TaskId;
use crate::base::template;
use crate::base::text::columns;
use crate::check::Checked;
use crate::team::Team;

const HEADING: [&str; 5] = ["task", "owner", "model", "after", "subject"];

pub fn render(checked: &Checked) -> Result<String> {
    let team = &checked.plan.team;

    let mut rows = vec![HEADING.map(str::to_owned).to_vec()];
    for booking in &checked.schedule().bookings {
        rows.push(row(team, booking.task));
    }

    let context = json!({
        "header": script::header(&checked.plan)?,
        "table": columns(&rows),
        "branch": team.branch(),
        "delivers": team.delivers_to_checkout(),
    });
    Ok(template::render("headless.sh", &context))
}

/// The cells of one task, as text that is safe in a comment.
fn row(team: &Team, task: TaskId) -> Vec<String> {
    let owner = team.owner(task);
    let task = &team.tasks[task];
    let blockers = team.blocker_ids(task).join(", ");

    let mut model = owner.model.name.value.clone();
    if !owner.runtime.is_default() {
        model += &format!(" on {}", owner.runtime);
    }

    let cells: [&str; 5] = [&task.id, &owner.name, &model, &blockers, &task.subject];
    cells.map(comment).to_vec()
}
