//! The task graph, as Mermaid, Graphviz and the page draw it.

use serde::Serialize;
use serde_json::{Value, json};

use super::tasks::ScheduledTask;
use super::{Overview, label};
use crate::base::template;
use crate::base::text::duration;

/// Owners take these colours in turn. The first six are Okabe and Ito's, which most colour-blind
/// readers can tell apart.
const COLOURS: [&str; 11] = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8662d6", "#8a9a1b",
    "#a0694b", "#d6336c", "#5f7f95",
];
const LONGEST_LINE: usize = 48;

/// An arrow between two tasks, by their positions in the order of start.
#[derive(Clone, Copy, Serialize)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub critical: bool,
    /// The edge is no dependency: the critical path takes it because both tasks need one teammate or resource.
    pub queued: bool,
}

impl Overview<'_> {
    /// `template_name` is `graph.mmd` or `graph.dot`. Nodes are known by position, so a plan's text is only ever in a label.
    pub fn graph(&self, template_name: &str) -> String {
        let context = json!({
            "team": self.team,
            "colours": colours(self.teammates.len()),
            "nodes": self.tasks.iter().map(node).collect::<Value>(),
            "edges": edges(&self.tasks),
        });
        template::render(template_name, &context)
    }
}

fn node(task: &ScheduledTask<'_>) -> Value {
    let owner_and_time = format!("{}, {}", task.owner, duration(task.duration()));
    json!({
        "lines": [label(task.id, LONGEST_LINE), label(task.subject, LONGEST_LINE), owner_and_time],
        // The position of the owner's colour.
        "colour": task.teammate,
        "critical": task.critical,
    })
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
