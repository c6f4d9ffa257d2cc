//! The overview for a terminal.

use super::Overview;
use super::roster::{Member, SharedPath, Sharing};
use super::tasks::ScheduledTask;
use crate::base::escape::printable;
use crate::base::text::{self, backticked, columns, count, dollars, duration, one_line, shorten};
use crate::plan::profile::LEAD;

/// One long cell would widen every row.
const LONGEST_NAME: usize = 40;
const LONGEST_TEXT: usize = 60;
const MOST_BLOCKERS: usize = 4;
const BAR_WIDTH: usize = 30;
const NO_PRICE: &str = "no price";

impl Overview<'_> {
    pub fn text(&self) -> String {
        let sections = [
            ("Teammates", self.roster()),
            ("Paths", columns(&self.paths())),
            ("Schedule", self.schedule()),
            ("Critical path", self.critical_steps()),
            ("Time and cost", self.totals()),
            ("Worth knowing", bullets(&self.remarks)),
            ("Assumptions", bullets(&self.cost.assumptions)),
        ];
        let filled = sections.into_iter().filter(|(_, body)| !body.is_empty());
        self.heading()
            + &filled
                .map(|(title, body)| format!("\n{title}\n{body}"))
                .collect::<String>()
    }

    fn heading(&self) -> String {
        let size = format!(
            "{}, {}",
            count(self.teammates.len(), "teammate"),
            count(self.tasks.len(), "task")
        );
        let goal = self
            .description
            .map(|goal| format!("{}\n", printable(&one_line(goal))))
            .unwrap_or_default();
        let pattern = self.pattern.as_ref().map(|pattern| {
            format!(
                "Pattern {}; * marks what came from it\n",
                printable(&format!("{}, {}", pattern.id, pattern.slug))
            )
        });
        format!(
            "Team {}: {size}, for Claude Code {}\n{goal}{}",
            backticked(self.team),
            self.client,
            pattern.unwrap_or_default()
        )
    }

    fn roster(&self) -> String {
        let describe = |member: &Member<'_>| {
            let value = |key: &str, text: &str| {
                starred(
                    &printable(&one_line(text)),
                    member.from_pattern.contains(&key),
                )
            };
            let settings = [
                Some(value("subagent_type", member.subagent_type)),
                Some(value("model", member.model)),
                member
                    .role
                    .filter(|role| *role != member.name)
                    .map(|role| format!("role {}", printable(role))),
                member.mode.map(|mode| format!("mode {mode}")),
                member.effort.map(|effort| format!("effort {effort}")),
                member.isolated.then(|| "in a worktree".to_owned()),
            ];
            let entries = |key: &str, verb: &str, entries: &[&str]| {
                let verb = if member.from_pattern.contains(&key) {
                    format!("{verb}*")
                } else {
                    verb.to_owned()
                };
                (!entries.is_empty()).then(|| format!("{verb} {}", entries.join(", ")))
            };
            let lines = [
                Some(
                    settings
                        .into_iter()
                        .flatten()
                        .collect::<Vec<_>>()
                        .join(", "),
                ),
                member.description.map(|text| value("description", text)),
                entries("exclusive_write", "writes", &member.exclusive_write),
                entries("shared_read", "reads", &member.shared_read),
            ];
            let mut name = Some(value("name", member.name));
            lines
                .into_iter()
                .flatten()
                .map(move |line| [name.take().unwrap_or_default(), line])
        };
        // The second cell is not padded, since a list of paths can be very long.
        let rows: Vec<[String; 2]> = self.teammates.iter().flat_map(describe).collect();
        let width = rows.iter().map(|[name, _]| name.len()).max().unwrap_or(0);
        rows.iter()
            .map(|[name, line]| format!("  {name:width$}  {line}\n"))
            .collect()
    }

    fn paths(&self) -> Vec<Vec<String>> {
        let lists = [
            (
                starred("everyone reads", self.from_pattern.contains(&"shared_read")),
                &self.shared_read,
            ),
            ("the lead writes".to_owned(), &self.lead.exclusive_write),
            ("protected".to_owned(), &self.protected),
            ("generated".to_owned(), &self.generated),
        ];
        let lists = lists.into_iter().filter(|(_, entries)| !entries.is_empty());
        let shared = self.shared_paths.iter().map(
            |SharedPath {
                 owners: [first, second],
                 example,
                 how,
             }| {
                let (label, who) = match how {
                    Sharing::Handoff => ("handed over", format!("from {first} to {second}")),
                    Sharing::Merge => ("merged", format!("from {first} and {second}")),
                    Sharing::Overlap => ("written at once", format!("by {first} and {second}")),
                };
                vec![
                    label.to_owned(),
                    format!("{who}, such as {}", printable(example)),
                ]
            },
        );
        lists
            .map(|(label, entries)| vec![label, entries.join(", ")])
            .chain(shared)
            .collect()
    }

    fn schedule(&self) -> String {
        let row = |run: &ScheduledTask<'_>| {
            let mut after: Vec<String> = run
                .blocked_by
                .iter()
                .take(MOST_BLOCKERS)
                .map(|id| name(id))
                .collect();
            after.extend(
                run.blocked_by
                    .get(MOST_BLOCKERS)
                    .map(|_| format!("{} more", run.blocked_by.len() - MOST_BLOCKERS)),
            );
            vec![
                duration(run.start),
                duration(run.end),
                starred(&name(run.id), run.from_pattern),
                format!("{}{}", run.owner, if run.owner_assigned { "?" } else { "" }),
                format!("{}{}", run.kind, if run.kind_guessed { "?" } else { "" }),
                printable(&shorten(&one_line(run.subject), LONGEST_TEXT)).into_owned(),
                after.join(", "),
            ]
        };
        let rows = [cells([
            "start", "end", "task", "owner", "kind", "subject", "after",
        ])]
        .into_iter();
        let has_guess = self
            .tasks
            .iter()
            .any(|run| run.owner_assigned || run.kind_guessed);
        columns(&rows.chain(self.tasks.iter().map(row)).collect::<Vec<_>>())
            + if has_guess {
                "  ? marks what the plan leaves to a guess\n"
            } else {
                ""
            }
    }

    fn critical_steps(&self) -> String {
        let step = |run: &ScheduledTask<'_>| {
            let is_queued = run
                .held_up_by
                .is_some_and(|earlier| !run.blockers.contains(&earlier));
            let reason = if is_queued {
                format!("once {} is free", run.owner)
            } else {
                String::new()
            };
            vec![name(run.id), duration(run.duration()), reason]
        };
        columns(
            &self
                .tasks
                .iter()
                .filter(|run| run.critical)
                .map(step)
                .collect::<Vec<_>>(),
        )
    }

    fn totals(&self) -> String {
        let (time, cost) = (&self.time, &self.cost);
        let price = |sum: Option<f64>| sum.map_or(NO_PRICE.to_owned(), dollars);
        let mut rows = vec![cells(["", "cost", "time", "idle"])];
        for (lane, (member, agent)) in self.teammates.iter().zip(&cost.agents).enumerate() {
            let [busy, idle] = [member.busy, member.idle].map(duration);
            rows.push(cells([
                member.name,
                &price(agent.dollars),
                &busy,
                &idle,
                &self.bar(lane),
            ]));
        }
        rows.push(cells([
            LEAD,
            &price(cost.agents.last().and_then(|lead| lead.dollars)),
        ]));
        rows.push(cells([
            "the team",
            &dollars(cost.team),
            &duration(time.team),
        ]));
        rows.push(cells([
            "one agent",
            &price(cost.one_agent),
            &duration(time.one_agent),
        ]));
        let gain = (time.team < time.one_agent).then(|| {
            let saved = text::duration(time.one_agent - time.team);
            format!(
                "  The team is {} times as fast as one agent, and ends {saved} sooner.\n",
                time.speedup
            )
        });
        columns(&rows) + &gain.unwrap_or_default()
    }

    /// When a teammate works: each character is a moment of the run.
    fn bar(&self, lane: usize) -> String {
        let runs: Vec<&ScheduledTask<'_>> =
            self.tasks.iter().filter(|run| run.lane == lane).collect();
        let mark = |cell: usize| {
            let moment = self
                .time
                .team
                .mul_f64((cell as f64 + 0.5) / BAR_WIDTH as f64);
            let current = runs.get(runs.partition_point(|run| run.end <= moment));
            if current.is_some_and(|run| run.start <= moment) {
                '█'
            } else {
                '·'
            }
        };
        (0..BAR_WIDTH).map(mark).collect()
    }
}

fn name(id: &str) -> String {
    printable(&shorten(id, LONGEST_NAME)).into_owned()
}

fn starred(text: &str, is_inherited: bool) -> String {
    format!("{text}{}", if is_inherited { "*" } else { "" })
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
