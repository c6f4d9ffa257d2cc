//! `emit --format headless`: the script that starts a run, and what a run cannot honour.

use serde::Serialize;

use super::script::ScriptHeader;
use crate::base::error::Result;
use crate::base::escape::printable;
use crate::base::ids::TaskId;
use crate::base::template;
use crate::base::text::{backticked, backticked_list, columns, one_line};
use crate::check::Checked;
use crate::plan::enums::Mode;
use crate::run::workspace::branch::Branch;
use crate::runtime::claude::preflight::is_sensitive;
use crate::team::schedule::Schedule;
use crate::team::{Team, Teammate};

const HEADING: [&str; 5] = ["task", "owner", "model", "after", "subject"];

/// The context of `headless.sh`.
#[derive(Serialize)]
struct HeadlessScript<'a> {
    header: ScriptHeader,
    /// The lines of a table of the tasks.
    table: Vec<&'a str>,
    branch: Option<String>,
}

pub fn render(checked: &Checked) -> Result<String> {
    let team = &checked.plan.team;

    let mut rows = vec![HEADING.map(str::to_owned).to_vec()];
    for slot in &Schedule::new(team).slots {
        rows.push(row(team, slot.task));
    }
    let table = columns(&rows);

    let script = HeadlessScript {
        header: ScriptHeader::new(&checked.plan)?,
        table: table.lines().collect(),
        branch: Branch::of(team).map(|branch| branch.name),
    };
    Ok(template::render("headless.sh", &script))
}

/// The cells of one task, as text that is safe in a comment.
fn row(team: &Team, task: TaskId) -> Vec<String> {
    let owner = &team.teammates[team.owner_of(task)];
    let task = &team.tasks[task];
    let blockers = team.blocker_ids(task).join(", ");

    let cells: [&str; 5] = [
        &task.id,
        &owner.name,
        &owner.model.name,
        &blockers,
        &task.subject,
    ];
    let cells = cells.map(|cell| printable(&one_line(cell)).into_owned());
    cells.to_vec()
}

/// Why the team cannot run without a lead, if it cannot.
pub fn refusal(team: &Team) -> Option<String> {
    let awaits_approval = |teammate: &&Teammate| {
        teammate
            .launch
            .mode
            .is_some_and(|mode| mode.value == Mode::Plan)
            && team.tasks_of(teammate).any(|task| task.writes())
    };
    team.teammates.iter().find(awaits_approval).map(|teammate| {
        format!(
            "{} has `mode: plan` and writes nothing until a lead approves, but a headless run has no lead; \
             remove `mode`, or emit `--format shell`",
            backticked(&teammate.name.value)
        )
    })
}

/// What the plan says that a run has no use for, or cannot give.
pub fn omissions(team: &Team) -> Vec<String> {
    let lead = &team.lead;
    let has_lead =
        lead.model.is_some() || lead.agent_type.is_some() || !lead.exclusive_write.is_empty();
    let foreground = team
        .teammates
        .iter()
        .filter(|teammate| teammate.launch.run_in_background == Some(false));
    let foreground = backticked_list(foreground.map(|teammate| &teammate.name.value), "and");
    let mut details = team.tasks.iter().map(|task| &task.details);
    let asking = team.teammates.iter().filter(|it| {
        it.launch
            .mode
            .is_none_or(|mode| *mode != Mode::BypassPermissions)
    });
    let entries = asking
        .flat_map(|teammate| &teammate.exclusive_write)
        .filter(|entry| !entry.negated);
    let sensitive = backticked_list(
        entries
            .map(|entry| entry.text.as_str())
            .filter(|entry| is_sensitive(entry)),
        "and",
    );
    let omissions = [
        (
            !sensitive.is_empty(),
            format!("Claude Code asks before each write to {sensitive}, and a headless run has nobody to answer"),
        ),
        (
            details.any(|task| task.metadata.is_some() || task.active_form.is_some()),
            "a headless run has no task list, so `metadata` and `active_form` are unused".to_owned(),
        ),
        (has_lead, "a headless run has no lead, so `lead` is unused and nobody writes its paths".to_owned()),
        (
            !foreground.is_empty(),
            format!("`run_in_background` of {foreground} is unused; `--jobs 1` runs one task at a time"),
        ),
        (
            team.settings.setup.is_some() && Branch::of(team).is_none(),
            "`setup` prepares each new worktree, and this run makes none; prepare the checkout yourself".to_owned(),
        ),
    ];
    omissions
        .into_iter()
        .filter_map(|(applies, text)| applies.then_some(text))
        .collect()
}
