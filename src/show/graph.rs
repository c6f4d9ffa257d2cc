//! The task graph, as Mermaid, Graphviz and the page draw it.

use serde::Serialize;

use super::Overview;
use super::tasks::ScheduledTask;
use crate::base::escape::printable;
use crate::base::text::{duration, one_line, shorten};

/// Owners take these colours in turn. The first six are Okabe and Ito's, which most colour-blind
/// readers can tell apart.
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
    /// The position of the owner's colour.
    colour: usize,
    critical: bool,
}

/// An arrow between two tasks, by their positions in the order of start.
#[derive(Clone, Copy, Serialize)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub critical: bool,
    /// The edge is no dependency: the critical path takes it because both tasks need one teammate or resource.
    pub queued: bool,
}

impl<'a> Graph<'a> {
    pub fn new(overview: &Overview<'a>) -> Self {
        Self {
            team: overview.team,
            colours: colours(overview.teammates.len()),
            nodes: overview.tasks.iter().map(Node::new).collect(),
            edges: edges(&overview.tasks),
        }
    }
}

impl Node {
    fn new(task: &ScheduledTask<'_>) -> Self {
        let owner_and_time = format!("{}, {}", task.owner, duration(task.duration()));

        Self {
            lines: [label(task.id), label(task.subject), owner_and_time],
            colour: task.teammate.into(),
            critical: task.critical,
        }
    }
}

fn label(text: &str) -> String {
    printable(&shorten(&one_line(text), LONGEST_LINE)).into_owned()
}

pub fn colours(owners: usize) -> Vec<&'static str> {
    COLOURS.into_iter().cycle().take(owners).collect()
}

pub fn edges(tasks: &[ScheduledTask<'_>]) -> Vec<Edge> {
    let mut edges = Vec::new();

    for (to, task) in tasks.iter().enumerate() {
        for &from in &task.blockers {
            edges.push(Edge {
                from,
                to,
                critical: task.critical && task.held_up_by == Some(from),
                queued: false,
            });
        }

        if task.critical
            && let Some(from) = task.queued_behind()
        {
            edges.push(Edge {
                from,
                to,
                critical: true,
                queued: true,
            });
        }
    }
    edges
}
