//! The overview for a terminal.

use super::roster::{Member, SharedPath, Sharing};
use super::tasks::ScheduledTask;
use super::{Overview, label};
use crate::base::escape::printable;
use crate::base::ids::TeammateId;
use crate::base::text::{backticked, columns, count, dollars, duration, one_line};
use crate::plan::enums::Workspace;
use crate::plan::profile::LEAD;

// Cells are cut short, since one long cell would widen every row.
const LONGEST_ID: usize = 40;
const LONGEST_SUBJECT: usize = 60;
const MOST_BLOCKERS: usize = 4;

const BAR_WIDTH: usize = 30;

impl Overview<'_> {
    pub fn text(&self) -> String {
        let sections = [
            ("Teammates", self.roster()),
            ("Paths", self.paths()),
            ("Schedule", self.schedule()),
            ("Critical path", self.critical_steps()),
            ("Time and cost", self.totals()),
            ("Worth knowing", bullets(&self.remarks)),
            ("Assumptions", bullets(&self.cost.assumptions)),
        ];

        let mut text = self.heading();
        for (title, body) in sections {
            if !body.is_empty() {
                text += &format!("\n{title}\n{body}");
            }
        }
        text
    }

    fn heading(&self) -> String {
        let mut heading = format!(
            "Team {}: {}, {}, for Claude Code {}\n",
            backticked(self.team),
            count(self.teammates.len(), "teammate"),
            count(self.tasks.len(), "task"),
            self.client_version,
        );

        if let Some(description) = self.description {
            heading += &format!("{}\n", printable(&one_line(description)));
        }
        if self.workspace == Workspace::Private {
            heading += "A run leaves its result on the team's branch, and your checkout as it is\n";
        }
        if let Some(pattern) = &self.pattern {
            let name = format!("{}, {}", pattern.id, pattern.slug);
            heading += &format!("Pattern {}; * marks what came from it\n", printable(&name));
        }
        heading
    }

    /// The roster does not use `columns`, which would pad each line to the longest list of paths.
    fn roster(&self) -> String {
        let names: Vec<String> = self
            .teammates
            .iter()
            .map(|member| setting(member, "name", member.name))
            .collect();
        let width = names.iter().map(String::len).max().unwrap_or(0);

        let mut text = String::new();
        for (member, name) in self.teammates.iter().zip(&names) {
            text += &format!("  {name:width$}  {}\n", settings_line(member));
            for line in detail_lines(member) {
                text += &format!("  {:width$}  {line}\n", "");
            }
        }
        text
    }

    fn paths(&self) -> String {
        let everyone_reads = starred("everyone reads", self.from_pattern.contains(&"shared_read"));
        let lists = [
            (everyone_reads.as_str(), &self.shared_read),
            ("the lead writes", &self.lead.exclusive_write),
            ("protected", &self.protected),
            ("generated", &self.generated),
        ];

        let mut rows = Vec::new();
        for (label, entries) in lists {
            if !entries.is_empty() {
                rows.push(cells([label, &entries.join(", ")]));
            }
        }
        rows.extend(self.shared_paths.iter().map(shared_path_row));
        columns(&rows)
    }

    fn schedule(&self) -> String {
        let titles = ["start", "end", "task", "owner", "kind", "subject", "after"];
        let mut rows = vec![cells(titles)];
        rows.extend(self.tasks.iter().map(schedule_row));
        let mut text = columns(&rows);

        let mut tasks = self.tasks.iter();
        if tasks.any(|task| task.owner_assigned || task.kind_guessed) {
            text += "  ? marks what the plan leaves to a guess\n";
        }
        text
    }

    fn critical_steps(&self) -> String {
        let mut rows = Vec::new();
        for task in self.tasks.iter().filter(|task| task.critical) {
            let awaited = task.awaited_resource.unwrap_or(task.owner);
            let reason = match task.queued_behind() {
                Some(_) => format!("once {} is free", short_id(awaited)),
                None => String::new(),
            };
            rows.push(vec![short_id(task.id), duration(task.duration()), reason]);
        }
        columns(&rows)
    }

    fn totals(&self) -> String {
        let Self { time, cost, .. } = self;

        let mut rows = vec![cells(["", "cost", "time", "idle"])];
        for (member, agent) in self.teammates.iter().zip(&cost.agents) {
            rows.push(vec![
                member.name.to_owned(),
                price(agent.dollars),
                duration(member.busy),
                duration(member.idle),
                self.activity_bar(member.id),
            ]);
        }

        let lead_dollars = cost.agents.last().and_then(|lead| lead.dollars);
        rows.extend([
            cells([LEAD, &price(lead_dollars)]),
            cells(["the team", &dollars(cost.team), &duration(time.team)]),
            cells([
                "one agent",
                &price(cost.one_agent),
                &duration(time.one_agent),
            ]),
        ]);

        let mut text = columns(&rows);
        if time.team < time.one_agent {
            text += &format!(
                "  The team is {} times as fast as one agent, and ends {} sooner.\n",
                time.speedup,
                duration(time.one_agent - time.team),
            );
        }
        text
    }

    /// When a teammate works: each character is a moment of the run.
    fn activity_bar(&self, teammate: TeammateId) -> String {
        let own_tasks = self.tasks.iter().filter(|task| task.teammate == teammate);
        let own_tasks: Vec<&ScheduledTask<'_>> = own_tasks.collect();

        let mut bar = String::new();
        for cell in 0..BAR_WIDTH {
            let progress = (cell as f64 + 0.5) / BAR_WIDTH as f64;
            let moment = self.time.team.mul_f64(progress);
            let ended = own_tasks.partition_point(|task| task.end <= moment);
            let next_to_end = own_tasks.get(ended);
            let is_busy = next_to_end.is_some_and(|task| task.start <= moment);
            bar.push(if is_busy { '█' } else { '·' });
        }
        bar
    }
}

/// A teammate's type, model and whatever else sets it apart.
fn settings_line(member: &Member<'_>) -> String {
    let mut settings = vec![
        setting(member, "subagent_type", member.subagent_type),
        setting(member, "model", member.model),
    ];

    if !member.runtime.is_default() {
        settings.push(format!("on {}", member.runtime));
    }
    if let Some(role) = member.role
        && role != member.name
    {
        settings.push(format!("role {}", printable(role)));
    }
    if let Some(mode) = member.mode {
        settings.push(format!("mode {mode}"));
    }
    if let Some(effort) = member.effort {
        settings.push(format!("effort {effort}"));
    }
    if member.isolated {
        settings.push("in a worktree".to_owned());
    }
    settings.join(", ")
}

/// A teammate's description, and what it writes and reads.
fn detail_lines(member: &Member<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(description) = member.description {
        lines.push(setting(member, "description", description));
    }

    for (key, verb, entries) in [
        ("exclusive_write", "writes", &member.exclusive_write),
        ("shared_read", "reads", &member.shared_read),
    ] {
        if !entries.is_empty() {
            let verb = starred(verb, member.from_pattern.contains(&key));
            lines.push(format!("{verb} {}", entries.join(", ")));
        }
    }
    lines
}

/// The value of one of a teammate's keys, with a star if it came from the pattern.
fn setting(member: &Member<'_>, key: &str, value: &str) -> String {
    let is_inherited = member.from_pattern.contains(&key);
    starred(&printable(&one_line(value)), is_inherited)
}

fn shared_path_row(shared: &SharedPath<'_>) -> Vec<String> {
    let [first, second] = shared.owners;
    let (label, owners) = match shared.how {
        Sharing::Handoff => ("handed over", format!("from {first} to {second}")),
        Sharing::Merge => ("merged", format!("from {first} and {second}")),
        Sharing::Overlap => ("written at once", format!("by {first} and {second}")),
    };

    let example = printable(shared.example);
    cells([label, &format!("{owners}, such as {example}")])
}

fn schedule_row(task: &ScheduledTask<'_>) -> Vec<String> {
    let shown_blockers = task.blocked_by.iter().take(MOST_BLOCKERS);
    let mut after: Vec<String> = shown_blockers.map(|id| short_id(id)).collect();
    if task.blocked_by.len() > MOST_BLOCKERS {
        after.push(format!("{} more", task.blocked_by.len() - MOST_BLOCKERS));
    }

    vec![
        duration(task.start),
        duration(task.end),
        starred(&short_id(task.id), task.from_pattern),
        queried(task.owner, task.owner_assigned),
        queried(&task.kind.to_string(), task.kind_guessed),
        label(task.subject, LONGEST_SUBJECT),
        after.join(", "),
    ]
}

fn short_id(id: &str) -> String {
    label(id, LONGEST_ID)
}

fn starred(text: &str, is_inherited: bool) -> String {
    format!("{text}{}", if is_inherited { "*" } else { "" })
}

fn queried(text: &str, is_guess: bool) -> String {
    format!("{text}{}", if is_guess { "?" } else { "" })
}

fn price(sum: Option<f64>) -> String {
    sum.map_or("no price".to_owned(), dollars)
}

fn cells<const N: usize>(texts: [&str; N]) -> Vec<String> {
    texts.map(str::to_owned).into()
}

fn bullets(sentences: &[String]) -> String {
    sentences
        .iter()
        .map(|sentence| format!("  - {}\n", printable(sentence)))
        .collect()
}
