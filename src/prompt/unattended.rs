//! What the agent of one task of a run is told.

use serde::Serialize;

use super::{Placement, PromptContext};
use crate::base::ids::TaskId;
use crate::base::template;
use crate::base::text::shorten;
use crate::check::Checked;
use crate::team::Team;

/// A prompt lists this many of the team's tasks, around its own.
const MOST_TASKS: usize = 30;
/// In characters. The reports of tasks that are not its own blockers share what those leave of this.
const ROOM_FOR_REPORTS: usize = 8000;
/// In characters, of a report that has to give way.
const SHORTEST_REPORT: usize = 200;

/// What has happened in the run so far.
#[derive(Serialize)]
pub struct History {
    /// What each task that this one builds on has reported, the nearest first.
    #[serde(skip)]
    pub reports: Vec<(TaskId, String)>,
    pub was_tried: bool,
    /// Whether what earlier tries wrote is still in its worktree.
    pub has_earlier_work: bool,
    pub failure: Option<String>,
    pub objections: Vec<String>,
    /// What the user has told it.
    pub note: Option<String>,
    /// Whether that asks for a change to work that has landed.
    pub is_amending: bool,
    /// The report that the note may answer.
    pub last_report: Option<String>,
    /// The patch of the work that the user has discarded.
    pub discarded: Option<String>,
    /// What has become of its worktree since the last try.
    pub news: Option<String>,
    /// A command that runs its `verify`, and that the client is sure to allow.
    pub verify_script: Option<String>,
}

/// The context of `unattended.md`.
#[derive(Serialize)]
struct Context<'a> {
    #[serde(flatten)]
    teammate: PromptContext<'a>,
    history: &'a History,
    outline: Vec<OtherTask<'a>>,
    reports: Vec<OtherTask<'a>>,
    /// The owner's entries that the task's `files` do not repeat.
    further_writes: Vec<&'a str>,
    may_take_unowned: bool,
    /// `None` if it may run any.
    commands: Option<Vec<&'a str>>,
}

#[derive(Serialize)]
struct OtherTask<'a> {
    id: &'a str,
    owner: &'a str,
    subject: &'a str,
    report: String,
}

pub fn render(checked: &Checked, task: TaskId, history: &History) -> String {
    let team = &checked.plan.team;
    let owner = team.owner_of(task);

    let mut teammate = PromptContext::new(checked, owner, &[task], Placement::Worktree);
    teammate.is_unattended = true;
    teammate
        .protected
        .retain(|entry| !is_always_protected(entry));

    let mut further_writes = teammate.writes.clone();
    further_writes.retain(|entry| !teammate.tasks[0].files.contains(entry));
    let first = usize::from(task)
        .saturating_sub(MOST_TASKS / 2)
        .min(team.tasks.len().saturating_sub(MOST_TASKS));

    let context = Context {
        outline: team
            .task_ids()
            .skip(first)
            .take(MOST_TASKS)
            .map(|id| OtherTask::new(team, id, ""))
            .collect(),
        reports: reports(team, task, &history.reports),
        may_take_unowned: team.grants_unowned() && team.teammates[owner].can_write(),
        commands: commands(team, task),
        teammate,
        history,
        further_writes,
    };
    template::render("unattended.md", &context)
        .trim_end()
        .to_owned()
}

/// The prompt says these in a few words, or they are of no concern to a task.
fn is_always_protected(entry: &str) -> bool {
    entry.contains(".team.")
        || entry.starts_with(".teamplan/")
        || entry.starts_with(".claude/")
        || [".git/**", "**/MEMORY.md", "teamplan.toml"].contains(&entry)
}

/// An evaluator is never told what the work's author said of it.
fn reports<'a>(team: &'a Team, task: TaskId, reports: &[(TaskId, String)]) -> Vec<OtherTask<'a>> {
    let task = &team.tasks[task];
    if task.is_evaluation() {
        return Vec::new();
    }

    let (direct, further): (Vec<_>, Vec<_>) = reports
        .iter()
        .partition(|(id, _)| task.blockers.iter().any(|it| it.value == *id));
    let taken: usize = direct.iter().map(|(_, report)| report.len()).sum();
    let share =
        (ROOM_FOR_REPORTS.saturating_sub(taken) / further.len().max(1)).max(SHORTEST_REPORT);

    let further = further
        .iter()
        .rev()
        .map(|(id, report)| OtherTask::new(team, *id, &shorten(report, share)));
    further
        .chain(
            direct
                .iter()
                .map(|(id, report)| OtherTask::new(team, *id, report)),
        )
        .collect()
}

/// The shell commands that `allowed_tools` names for a task. `None` if it allows any.
fn commands(team: &Team, task: TaskId) -> Option<Vec<&str>> {
    let own = &team.owner(task).launch.allowed_tools;
    let mut rules = team.settings.allowed_tools.iter().chain(own);

    let commands = rules
        .clone()
        .filter_map(|rule| rule.strip_prefix("Bash(")?.strip_suffix(')'))
        .collect();
    (!rules.any(|rule| rule == "Bash" || rule == "Bash(*)")).then_some(commands)
}

impl<'a> OtherTask<'a> {
    fn new(team: &'a Team, task: TaskId, report: &str) -> Self {
        Self {
            id: &team.tasks[task].id,
            owner: &team.owner(task).name,
            subject: &team.tasks[task].subject,
            report: report.to_owned(),
        }
    }
}
