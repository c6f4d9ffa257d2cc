//! Where a team's last run stands, for `teamplan status`.

use serde::Serialize;

use super::activity::Activities;
use super::table::{Screen, Table};
use super::{no_run, saved_events};
use crate::base::escape::{self, printable};
use crate::base::text::backticked;
use crate::plan::enums::Workspace;
use crate::run::event::Timestamp;
use crate::run::state::{RunStatus, Spending, StateFolder, Status, TaskStatus};

/// The latest action of each running task is looked for in this much of the events.
const RECENT_BYTES: u64 = 128 << 10;

pub struct Snapshot {
    run: RunStatus,
    outcome: Outcome,
    activities: Activities,
    now: Timestamp,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    NoRun,
    Running,
    Succeeded,
    Failed,
    /// It was killed, or is of a release that did not say how a run ended.
    Stopped,
}

/// `schemas/status.schema.json` describes it.
#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    team: &'a str,
    status: Outcome,
    workspace: Workspace,
    branch: Option<&'a str>,
    started: Option<Timestamp>,
    ended: Option<Timestamp>,
    #[serde(flatten)]
    spent: Spending,
    tasks: Vec<TaskEntry<'a>>,
}

#[derive(Serialize)]
struct TaskEntry<'a> {
    id: &'a str,
    owner: &'a str,
    status: Status,
    tries: usize,
    seconds: f64,
    #[serde(flatten)]
    spent: Spending,
    latest_action: Option<&'a str>,
}

impl Snapshot {
    pub fn new(run: RunStatus, folder: &StateFolder) -> Self {
        let outcome = match run.is_success {
            Some(true) => Outcome::Succeeded,
            Some(false) => Outcome::Failed,
            None if folder.is_run_alive() => Outcome::Running,
            None => Outcome::Stopped,
        };

        let mut activities = Activities::default();
        if outcome == Outcome::Running {
            for event in saved_events(folder, RECENT_BYTES) {
                activities.apply(&event);
            }
        }

        // The clock of a run that was killed stands still, at a time that nobody noted.
        let now = match outcome {
            Outcome::Running => Timestamp::now(),
            _ => run.ended.unwrap_or(run.started),
        };
        Self {
            run,
            outcome,
            activities,
            now,
        }
    }

    /// `planned` has the plan's tasks, all waiting.
    pub fn before_any_run(planned: RunStatus) -> Self {
        Self {
            outcome: Outcome::NoRun,
            activities: Activities::default(),
            now: planned.started,
            run: planned,
        }
    }

    pub fn text(&self, has_colour: bool) -> String {
        let verb = match self.outcome {
            Outcome::NoRun => return format!("{}\n", no_run(&self.run.team)),
            Outcome::Running => "is running",
            Outcome::Succeeded => "has finished",
            Outcome::Failed => "has ended without success",
            Outcome::Stopped => "is not running",
        };

        let mut text = format!("Team {} {verb}", backticked(&self.run.team));
        if let Some(branch) = &self.run.branch {
            text += &format!("; its branch is {}", backticked(printable(branch)));
        }
        text.push('\n');

        for line in self.table().lines(Screen::unlimited(has_colour)) {
            text.extend([&line, "\n"]);
        }
        text
    }

    pub fn json(&self) -> String {
        let run = &self.run;
        let table = self.table();

        escape::json(&Document {
            version: 1,
            team: &run.team,
            status: self.outcome,
            workspace: run.workspace,
            branch: run.branch.as_deref(),
            started: (self.outcome != Outcome::NoRun).then_some(run.started),
            ended: run.ended,
            spent: table.total_spent(),
            tasks: run.tasks.iter().map(|task| entry(&table, task)).collect(),
        })
    }

    fn table(&self) -> Table<'_> {
        Table {
            run: &self.run,
            activities: &self.activities,
            now: self.now,
        }
    }
}

fn entry<'a>(table: &'a Table<'_>, task: &'a TaskStatus) -> TaskEntry<'a> {
    let activity = table.activity(task);

    TaskEntry {
        id: &task.id,
        owner: &task.owner,
        status: task.status,
        tries: task.tries,
        seconds: table.time(task).as_secs_f64(),
        spent: table.spent(task),
        latest_action: activity.map(|activity| activity.latest.as_str()),
    }
}
