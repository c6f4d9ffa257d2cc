//! `emit --format headless`: the script that starts a run.

use serde::Serialize;

use super::script::ScriptHeader;
use crate::base::error::Result;
use crate::base::escape::comment;
use crate::base::ids::TaskId;
use crate::base::template;
use crate::base::text::columns;
use crate::check::Checked;
use crate::team::Team;

const HEADING: [&str; 5] = ["task", "owner", "model", "after", "subject"];

/// The context of `headless.sh`.
#[derive(Serialize)]
struct HeadlessScript<'a> {
    header: ScriptHeader,
    /// The lines of a table of the tasks.
    table: Vec<&'a str>,
    branch: String,
    delivers: bool,
}

pub fn render(checked: &Checked) -> Result<String> {
    let team = &checked.plan.team;

    let mut rows = vec![HEADING.map(str::to_owned).to_vec()];
    for booking in &checked.schedule().bookings {
        rows.push(row(team, booking.task));
    }
    let table = columns(&rows);

    let script = HeadlessScript {
        header: ScriptHeader::new(&checked.plan)?,
        table: table.lines().collect(),
        branch: team.branch(),
        delivers: team.delivers_to_checkout(),
    };
    Ok(template::render("headless.sh", &script))
}

/// The cells of one task, as text that is safe in a comment.
fn row(team: &Team, task: TaskId) -> Vec<String> {
    let owner = &team.teammates[team.owner_of(task)];
    let task = &team.tasks[task];
    let blockers = team.blocker_ids(task).join(", ");

    let mut model = owner.model.name.value.clone();
    if !owner.runtime.is_default() {
        model += &format!(" on {}", owner.runtime);
    }

    let cells: [&str; 5] = [&task.id, &owner.name, &model, &blockers, &task.subject];
    cells.map(comment).to_vec()
}
