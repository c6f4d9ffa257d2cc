//! Where a team's last run stands, for `teamplan status`.

use std::path::Path;
use std::time::SystemTime;

use serde::Serialize;

use super::activity::Activities;
use super::table::{Row, Screen, Table};
use super::{SavedRun, no_run, saved_events};
use crate::base::escape::{self, printable};
use crate::base::text::backticked;
use crate::os::git::Git;
use crate::plan::enums::Workspace;
use crate::repo::Repo;
use crate::run::model::{RunState, Spending, Timestamp};
use crate::run::workspace::drift::Drift;

/// The latest action of each running task is looked for in this much of the events.
const RECENT_BYTES: u64 = 128 << 10;

pub struct StatusView<'a> {
    state: &'a RunState,
    status: RunStatus,
    activities: Activities,
    now: Timestamp,
    drift: Option<Drift>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum RunStatus {
    NoRun,
    Running,
    Succeeded,
    Failed,
    /// The run was killed, or is of a release that did not say how a run ended.
    Stopped,
}

/// `schemas/status.schema.json` describes it.
#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    team: &'a str,
    status: RunStatus,
    workspace: Workspace,
    branch: &'a str,
    started: Option<Timestamp>,
    ended: Option<Timestamp>,
    base_moved: Option<&'a Drift>,
    #[serde(flatten)]
    spent: Spending,
    tasks: &'a [Row<'a>],
}

impl<'a> StatusView<'a> {
    /// `root` is that of the plan.
    pub fn new(run: &'a SavedRun, root: &Path) -> Self {
        let state = run.state();
        let status = match state.run.end {
            Some((_, true)) => RunStatus::Succeeded,
            Some((_, false)) => RunStatus::Failed,
            None if run.is_alive => RunStatus::Running,
            None => RunStatus::Stopped,
        };

        // The clock of a run that was killed stands still at its last fact.
        let mut now = state.updated;
        let mut activities = Activities::default();
        if status == RunStatus::Running {
            now = SystemTime::now().into();
            for event in saved_events(run.folder(), RECENT_BYTES) {
                activities.apply(&event);
            }
        }
        Self {
            state,
            status,
            activities,
            now,
            drift: Repo::checkout_above(root)
                .and_then(|top| Drift::of(&Git::new(top), &state.tip.commit).ok()?),
        }
    }

    /// `planned` has the plan's tasks, all waiting.
    pub fn before_any_run(planned: &'a RunState) -> Self {
        Self {
            state: planned,
            status: RunStatus::NoRun,
            activities: Activities::default(),
            now: planned.updated,
            drift: None,
        }
    }

    pub fn text(&self, has_colour: bool) -> String {
        let outline = &self.state.outline;
        let verb = match self.status {
            RunStatus::NoRun => return format!("{}\n", no_run(&outline.team)),
            RunStatus::Running => "is running",
            RunStatus::Succeeded => "has finished",
            RunStatus::Failed => "has ended without success",
            RunStatus::Stopped => "is not running",
        };

        let (team, branch) = (
            backticked(&outline.team),
            backticked(printable(&outline.branch)),
        );
        let mut text = format!("Team {team} {verb}; its branch is {branch}\n");
        for line in self.table().lines(Screen::unlimited(has_colour)) {
            text.extend([&line, "\n"]);
        }
        if let Some(drift) = &self.drift {
            text += &format!("note: {}\n", printable(&drift.describe()));
        }
        text
    }

    pub fn json(&self) -> String {
        let RunState { outline, run, .. } = self.state;
        let table = self.table();

        escape::json(&Document {
            version: 1,
            team: &outline.team,
            status: self.status,
            workspace: outline.workspace,
            branch: &outline.branch,
            started: (self.status != RunStatus::NoRun).then_some(run.started),
            ended: run.end.map(|(time, _)| time),
            base_moved: self.drift.as_ref(),
            spent: table.total_spent(),
            tasks: &table.rows,
        })
    }

    fn table(&self) -> Table<'_> {
        Table::new(
            self.state,
            self.status == RunStatus::Running,
            &self.activities,
            self.now,
        )
    }
}
