//! The table of tasks that the live view and `status` both show.

use std::time::Duration;

use console::{Style, measure_text_width, truncate_str};
use serde::{Serialize, Serializer};

use super::activity::Activities;
use crate::base::escape::printable;
use crate::base::text::{columns, duration, one_line};
use crate::run::model::{Evidence, Limit, Order, RunState, Spending, Status, Timestamp};
use crate::show::label;

const LONGEST_ID: usize = 24;
const LONGEST_ACTION: usize = 120;
/// Where the screen is too short for every task, those whose status comes first here are shown.
const BY_INTEREST: [Status; 7] = [
    Status::Asking,
    Status::Running,
    Status::Failed,
    Status::Stopped,
    Status::Waiting,
    Status::Blocked,
    Status::Done,
];

/// A run at one moment.
pub struct Table<'a> {
    pub rows: Vec<Row<'a>>,
    state: &'a RunState,
    is_alive: bool,
    now: Timestamp,
}

/// One task at that moment. `status --json` prints it, as `schemas/status.schema.json` describes.
#[derive(Serialize)]
pub struct Row<'a> {
    pub id: &'a str,
    pub owner: &'a str,
    pub status: Status,
    pub tries: usize,
    /// The time of all its tries, with the one that is running.
    #[serde(rename = "seconds", serialize_with = "as_seconds")]
    pub time: Duration,
    #[serde(flatten)]
    pub spent: Spending,
    /// Only a running task has one.
    latest_action: Option<&'a str>,
    #[serde(skip)]
    quiet_for: Option<Duration>,
    pub evidence: Option<Evidence>,
    question: Option<&'a str>,
}

fn as_seconds<S: Serializer>(time: &Duration, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_f64(time.as_secs_f64())
}

/// How much of the table there is room for.
#[derive(Clone, Copy)]
pub struct Screen {
    pub width: usize,
    pub height: usize,
    pub has_colour: bool,
}

impl<'a> Table<'a> {
    /// `is_alive` says whether the run's process is still there.
    pub fn new(
        state: &'a RunState,
        is_alive: bool,
        activities: &'a Activities,
        now: Timestamp,
    ) -> Self {
        let mut rows = Vec::new();
        for (id, &status) in state.statuses(is_alive).iter_enumerated() {
            let (planned, task) = (&state.outline.tasks[id], &state.tasks[id]);
            let activity = activities
                .of(&planned.id)
                .filter(|_| status == Status::Running);
            rows.push(Row {
                id: &planned.id,
                owner: &planned.owner,
                status,
                tries: task.tries,
                time: task.time_at(now),
                spent: activity
                    .and_then(|activity| activity.spent)
                    .unwrap_or(task.spent),
                latest_action: activity.map(|activity| &*activity.latest),
                quiet_for: activity.and_then(|activity| activity.quiet_for(now)),
                evidence: state.evidence(id),
                question: task.question(),
            });
        }

        Self {
            rows,
            state,
            is_alive,
            now,
        }
    }

    /// Lines that are safe to print, and that do not wrap.
    pub fn lines(&self, screen: Screen) -> Vec<String> {
        let mut footer = if self.is_alive {
            self.waits()
        } else {
            Vec::new()
        };
        footer.push(self.totals());

        let room = screen.height.saturating_sub(footer.len());
        let (shown, hidden) = most_interesting(&self.rows, room);
        if !hidden.is_empty() {
            footer.insert(0, format!("  … and {}", tally(hidden)));
        }

        let rows: Vec<Vec<String>> = shown.iter().map(|task| task.cells()).collect();
        let mut lines = Vec::new();
        for (task, line) in shown.iter().zip(columns(&rows).lines()) {
            let (_, style) = task.mark_and_style();
            lines.push(screen.fit(line, style));
        }
        for line in &footer {
            lines.push(screen.fit(&printable(line), Style::new().bold()));
        }

        lines.split_off(lines.len().saturating_sub(screen.height))
    }

    /// Tasks that the plan has since lost count too, as they do towards `max_cost`.
    pub fn total_spent(&self) -> Spending {
        let retired = self.state.retired.values().map(|task| task.spent);
        self.rows.iter().map(|row| row.spent).chain(retired).sum()
    }

    /// What holds the whole run up, a line for each cause.
    fn waits(&self) -> Vec<String> {
        let RunState { run, outline, .. } = self.state;
        let mut waits = Vec::new();
        for (runtime, limit) in &run.limits {
            if let Limit::Paused(pause) = limit
                && pause.until > self.now
            {
                let left = duration(pause.until.since(self.now));
                waits.push(format!(
                    "{runtime} is at a limit; the next try is in {left}"
                ));
            }
        }

        let mut checks = Vec::new();
        for job in run.jobs.values() {
            if let Order::Check { probe, .. } = &job.order {
                checks.push(one_line(outline.command(probe.check)));
            }
        }
        if !checks.is_empty() {
            waits.push(format!("checking the result: {}", checks.join(" · ")));
        }
        waits
    }

    /// "2 running, 1 done · 4m 12s · $1.42".
    fn totals(&self) -> String {
        let run = &self.state.run;
        let time = match run.end {
            Some((end, _)) => format!("last run {}", duration(end.since(run.started))),
            None if self.now == run.started => String::new(),
            None => duration(self.now.since(run.started)),
        };

        let mut parts = vec![
            tally(self.rows.iter().collect()),
            time,
            self.total_spent().to_string(),
        ];
        parts.retain(|part| !part.is_empty());
        parts.join(" · ")
    }
}

impl Row<'_> {
    fn cells(&self) -> Vec<String> {
        let (mark, _) = self.mark_and_style();
        let time = match self.time {
            Duration::ZERO => String::new(),
            time => duration(time),
        };

        vec![
            format!("{mark} {}", label(self.id, LONGEST_ID)),
            self.status.to_string(),
            time,
            self.spent.to_string(),
            self.remark(),
        ]
    }

    fn remark(&self) -> String {
        let mut parts = Vec::new();
        if self.tries > 1 {
            parts.push(format!("try {}", self.tries));
        }
        if let Some(silence) = self.quiet_for {
            parts.push(format!("quiet for {}m", silence.as_secs() / 60));
        }
        if let Some(text) = self.question.or(self.latest_action) {
            parts.push(label(text, LONGEST_ACTION));
        }
        parts.join(" · ")
    }

    /// The sign before a task, and the colour of its line.
    fn mark_and_style(&self) -> (char, Style) {
        let plain = Style::new();
        match self.status {
            Status::Running if self.quiet_for.is_some() => ('?', plain.yellow()),
            Status::Running => ('▸', plain),
            Status::Asking => ('?', plain.magenta().bold()),
            Status::Done => ('✓', plain.green()),
            Status::Failed => ('✗', plain.red()),
            Status::Stopped => ('■', plain.yellow()),
            Status::Waiting | Status::Blocked => ('·', plain.dim()),
        }
    }
}

impl Screen {
    pub fn unlimited(has_colour: bool) -> Self {
        Self {
            width: usize::MAX,
            height: usize::MAX,
            has_colour,
        }
    }

    fn fit(self, line: &str, style: Style) -> String {
        let is_too_wide = line.len() > self.width && measure_text_width(line) > self.width;
        let line = if is_too_wide {
            truncate_str(line, self.width, "…")
        } else {
            line.into()
        };

        let style = style.force_styling(self.has_colour);
        style.apply_to(line).to_string()
    }
}

/// The tasks to show, in the plan's order, and the rest. A line is left for counting the rest.
fn most_interesting<'r, 'a>(
    tasks: &'r [Row<'a>],
    room: usize,
) -> (Vec<&'r Row<'a>>, Vec<&'r Row<'a>>) {
    if tasks.len() <= room {
        return (tasks.iter().collect(), Vec::new());
    }

    let mut shown: Vec<usize> = (0..tasks.len()).collect();
    shown.sort_by_key(|&at| BY_INTEREST.iter().position(|it| *it == tasks[at].status));
    let hidden = shown.split_off(room.saturating_sub(1));
    shown.sort_unstable();

    (
        shown.into_iter().map(|at| &tasks[at]).collect(),
        hidden.into_iter().map(|at| &tasks[at]).collect(),
    )
}

/// "2 running, 1 done".
fn tally(tasks: Vec<&Row<'_>>) -> String {
    let mut counts = Vec::new();
    for status in BY_INTEREST {
        let count = tasks.iter().filter(|task| task.status == status).count();
        if count > 0 {
            counts.push(format!("{count} {status}"));
        }
    }
    counts.join(", ")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;
    use crate::run::model::{Entry, Fact, Inheritance};

    const SCREEN: Screen = Screen {
        width: 60,
        height: 6,
        has_colour: false,
    };

    fn drawn(statuses: &[&str], events: &[Value], now: u64) -> Vec<String> {
        let mut run = Inheritance::default();
        for (number, status) in statuses.iter().enumerate() {
            let planned = json!({
                "id": format!("t{number}"), "owner": "api", "runtime": "", "model": "", "text": "", "retries": 0,
                "needs": {"owner": 0, "blockers": [], "resources": [], "urgency": Duration::ZERO},
                "is_evaluation": false, "partners": [], "last_log": 0,
            });
            let stage = match *status {
                "running" => json!("reading"),
                "failed" => json!({"failed": {"reason": "", "resume": "with_call"}}),
                other => json!(other),
            };
            run.outline.tasks.push(from_value(planned).unwrap());
            let task = from_value(json!({"stage": stage, "tries": 1}));
            run.tasks.insert(format!("t{number}"), task.unwrap());
        }
        let state = RunState::from_iter([Entry {
            time: Timestamp(0),
            fact: Fact::Migrated(run.into()),
        }]);

        let mut activities = Activities::default();
        for event in events {
            activities.apply(&from_value(event.clone()).unwrap());
        }

        Table::new(&state, true, &activities, Timestamp(now)).lines(SCREEN)
    }

    fn action(target: &str) -> Value {
        json!({"time": 1000, "task": "t0", "event": "action", "tool": "Bash", "target": target})
    }

    #[test]
    fn a_running_task_shows_its_time_cost_and_latest_action() {
        let spent = json!({"time": 1000, "task": "t0", "event": "spent", "cost": 0.25});

        assert_eq!(
            drawn(&["running", "waiting"], &[action("npm test"), spent], 5000),
            [
                "  ▸ t0  running  5s  $0.25  Bash npm test",
                "  · t1  waiting",
                "1 running, 1 waiting · 5s · $0.25",
            ]
        );
    }

    #[test]
    fn a_quiet_agent_is_marked_and_a_long_verify_is_not() {
        let verify = json!({"time": 1000, "task": "t1", "event": "step", "step": "verify"});

        let lines = drawn(&["running"; 2], &[action("ls"), verify], 180_000);

        assert_eq!(lines[0], "  ? t0  running  3m    quiet for 2m · Bash ls");
        assert_eq!(lines[1], "  ▸ t1  running  3m    running verify");
    }

    #[test]
    fn a_short_screen_keeps_what_is_running_or_has_failed() {
        let mut statuses = vec!["done"; 30];
        statuses.extend(["waiting"; 28]);
        statuses.extend(["failed", "running"]);

        let lines = drawn(&statuses, &[], 1000);

        assert_eq!(
            lines,
            [
                "  · t30  waiting",
                "  · t31  waiting",
                "  ✗ t58  failed",
                "  ▸ t59  running  1s",
                "  … and 26 waiting, 30 done",
                "1 running, 1 failed, 28 waiting, 30 done · 1s",
            ]
        );
    }

    #[test]
    fn an_action_neither_wraps_nor_moves_the_cursor() {
        let target = format!("\x1b[2J\r{}", "界".repeat(100));

        let lines = drawn(&["running"], &[action(&target)], 2000);

        assert!(measure_text_width(&lines[0]) <= SCREEN.width);
        assert!(lines[0].contains("\\u{1b}[2J 界"), "{}", lines[0]);
    }
}
