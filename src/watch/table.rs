//! The table of tasks that the live view and `status` both show.

use std::time::Duration;

use console::{Style, measure_text_width, truncate_str};

use super::activity::{Activities, Activity};
use crate::base::escape::printable;
use crate::base::text::{columns, duration, one_line, shorten};
use crate::run::event::Timestamp;
use crate::run::state::{RunStatus, Spending, Status, TaskStatus};

const LONGEST_ID: usize = 24;
const LONGEST_ACTION: usize = 120;
/// Where the screen is too short for every task, those whose status comes first here are shown.
const BY_INTEREST: [Status; 6] = [
    Status::Running,
    Status::Failed,
    Status::Stopped,
    Status::Waiting,
    Status::Blocked,
    Status::Done,
];

/// A run at one moment.
pub struct Table<'a> {
    pub run: &'a RunStatus,
    pub activities: &'a Activities,
    pub now: Timestamp,
}

/// How much of the table there is room for.
#[derive(Clone, Copy)]
pub struct Screen {
    pub width: usize,
    pub height: usize,
    pub has_colour: bool,
}

impl Table<'_> {
    /// Lines that are safe to print, and that do not wrap.
    pub fn lines(&self, screen: Screen) -> Vec<String> {
        let mut footer = self.activities.waits(self.now);
        footer.push(self.totals());

        let room = screen.height.saturating_sub(footer.len());
        let (shown, hidden) = most_interesting(&self.run.tasks, room);
        if !hidden.is_empty() {
            footer.insert(0, format!("  … and {}", tally(hidden)));
        }

        let rows: Vec<Vec<String>> = shown.iter().map(|task| self.row(task)).collect();
        let mut lines = Vec::new();
        for (task, line) in shown.iter().zip(columns(&rows).lines()) {
            lines.push(screen.fit(line, &self.style(task)));
        }
        for line in &footer {
            lines.push(screen.fit(&printable(line), &Style::new().bold()));
        }

        lines.split_off(lines.len().saturating_sub(screen.height))
    }

    pub fn activity(&self, task: &TaskStatus) -> Option<&Activity> {
        let activity = self.activities.of(&task.id);
        activity.filter(|_| task.status == Status::Running)
    }

    /// Of all its tries, with the one that is running.
    pub fn time(&self, task: &TaskStatus) -> Duration {
        let ended = Duration::try_from_secs_f64(task.seconds).unwrap_or_default();
        let running = task.running_since.map(|start| self.now.since(start));
        ended + running.unwrap_or_default()
    }

    pub fn spent(&self, task: &TaskStatus) -> Spending {
        let newer = self.activity(task).and_then(|activity| activity.spent);
        newer.unwrap_or(task.spent)
    }

    pub fn total_spent(&self) -> Spending {
        let tasks = self.run.tasks.iter();
        tasks.fold(Spending::default(), |sum, task| sum + self.spent(task))
    }

    fn row(&self, task: &TaskStatus) -> Vec<String> {
        let id = printable(&shorten(&one_line(&task.id), LONGEST_ID)).into_owned();
        let time = match self.time(task) {
            Duration::ZERO => String::new(),
            time => duration(time),
        };

        vec![
            format!("{} {id}", self.mark(task)),
            task.status.to_string(),
            time,
            self.spent(task).to_string(),
            self.remark(task),
        ]
    }

    fn remark(&self, task: &TaskStatus) -> String {
        let mut parts = Vec::new();
        if task.tries > 1 {
            parts.push(format!("try {}", task.tries));
        }
        if let Some(silence) = self.quiet_for(task) {
            parts.push(format!("quiet for {}m", silence.as_secs() / 60));
        }
        if let Some(activity) = self.activity(task) {
            parts.push(printable(&shorten(&activity.latest, LONGEST_ACTION)).into_owned());
        }
        parts.join(" · ")
    }

    fn quiet_for(&self, task: &TaskStatus) -> Option<Duration> {
        self.activity(task)?.quiet_for(self.now)
    }

    fn mark(&self, task: &TaskStatus) -> char {
        match task.status {
            Status::Running if self.quiet_for(task).is_some() => '?',
            Status::Running => '▸',
            Status::Done => '✓',
            Status::Failed => '✗',
            Status::Stopped => '■',
            Status::Waiting | Status::Blocked => '·',
        }
    }

    fn style(&self, task: &TaskStatus) -> Style {
        let plain = Style::new();
        match task.status {
            Status::Running if self.quiet_for(task).is_some() => plain.yellow(),
            Status::Running => plain,
            Status::Done => plain.green(),
            Status::Failed => plain.red(),
            Status::Stopped => plain.yellow(),
            Status::Waiting | Status::Blocked => plain.dim(),
        }
    }

    /// "2 running, 1 done · 4m 12s · $1.42".
    fn totals(&self) -> String {
        let time = match self.run.ended {
            Some(end) => format!("last run {}", duration(end.since(self.run.started))),
            // A run that was killed has left no time.
            None if self.now == self.run.started => String::new(),
            None => duration(self.now.since(self.run.started)),
        };

        let mut parts = vec![
            tally(self.run.tasks.iter().collect()),
            time,
            self.total_spent().to_string(),
        ];
        parts.retain(|part| !part.is_empty());
        parts.join(" · ")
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

    fn fit(self, line: &str, style: &Style) -> String {
        let is_too_wide = line.len() > self.width && measure_text_width(line) > self.width;
        let line = if is_too_wide {
            truncate_str(line, self.width, "…")
        } else {
            line.into()
        };

        let style = style.clone().force_styling(self.has_colour);
        style.apply_to(line).to_string()
    }
}

/// The tasks to show, in the plan's order, and the rest. A line is left for counting the rest.
fn most_interesting(tasks: &[TaskStatus], room: usize) -> (Vec<&TaskStatus>, Vec<&TaskStatus>) {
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
fn tally(tasks: Vec<&TaskStatus>) -> String {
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
    use serde_json::{Value, json};

    use super::*;

    const SCREEN: Screen = Screen {
        width: 60,
        height: 6,
        has_colour: false,
    };

    fn drawn(statuses: &[&str], events: &[Value], now: u64) -> Vec<String> {
        let mut tasks = Vec::new();
        for (number, status) in statuses.iter().enumerate() {
            tasks.push(json!({
                "id": format!("t{number}"), "owner": "api", "status": status, "tries": 1, "seconds": 0,
                "running_since": (*status == "running").then_some(0), "spent": {},
            }));
        }
        let run = json!({"team": "t", "workspace": "private", "started": 0, "tasks": tasks});

        let mut activities = Activities::default();
        for event in events {
            activities.apply(&serde_json::from_value(event.clone()).unwrap());
        }

        let table = Table {
            run: &serde_json::from_value(run).unwrap(),
            activities: &activities,
            now: Timestamp(now),
        };
        table.lines(SCREEN)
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
