//! The task graph, as Mermaid, Graphviz and the page draw it.

use serde::Serialize;

use super::Overview;
use super::tasks::ScheduledTask;
use crate::base::escape::printable;
use crate::base::text::{duration, one_line, shorten};

/// One for each owner, in turn. The first six are Okabe and Ito's, which most colour-blind readers can tell apart.
const COLOURS: [&str; 11] = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8662d6", "#8a9a1b",
    "#a0694b", "#d6336c", "#5f7f95",
];
const LONGEST_LINE: usize = 48;

/// Nodes are known by position, so a plan's text is only ever in a label.
#[derive(Serialize)]
pub struct Graph<'a> {
    team: &'a str,
    colours: Vec<&'static str>,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

#[derive(Serialize)]
struct Node {
    lines: [String; 3],
    lane: usize,
    critical: bool,
}

#[derive(Clone, Copy, Serialize)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub critical: bool,
    /// No dependency: the critical path goes this way because one teammate has both tasks.
    pub queued: bool,
}

impl<'a> Graph<'a> {
    pub fn new(overview: &Overview<'a>) -> Self {
        let line = |text: &str| printable(&shorten(&one_line(text), LONGEST_LINE)).into_owned();
        let node = |run: &ScheduledTask<'_>| Node {
            lines: [
                line(run.id),
                line(run.subject),
                format!("{}, {}", run.owner, duration(run.duration())),
            ],
            lane: run.lane,
            critical: run.critical,
        };
        Self {
            team: overview.team,
            colours: colours(overview.teammates.len()),
            nodes: overview.tasks.iter().map(node).collect(),
            edges: edges(&overview.tasks),
        }
    }
}

pub fn colours(owners: usize) -> Vec<&'static str> {
    COLOURS.into_iter().cycle().take(owners).collect()
}

pub fn edges(runs: &[ScheduledTask<'_>]) -> Vec<Edge> {
    let into = runs.iter().enumerate().flat_map(|(to, run)| {
        let critical = run.held_up_by.filter(|_| run.critical);
        let queued = critical.filter(|earlier| !run.blockers.contains(earlier));
        let sources = run.blockers.iter().copied().chain(queued);
        sources.map(move |from| Edge {
            from,
            to,
            critical: critical == Some(from),
            queued: queued == Some(from),
        })
    });
    into.collect()
}
