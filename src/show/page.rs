//! Gathers what the HTML page shows, and cuts a very large plan down to what a page can hold.

use std::time::Duration;

use serde_json::{Value, json};

use super::drawing::Drawing;
use super::tasks::ScheduledTask;
use super::tree::Tree;
use super::{Overview, RealRun, graph, roster};
use crate::base::ci_log;
use crate::base::escape::printable_lines;
use crate::base::template;

// More tasks or edges than these are of no use to a reader, and slow in a browser.
const MOST_TASKS: usize = 1000;
const MOST_EDGES: usize = 10_000;

const MOST_TICKS: u64 = 6;
/// The steps between the timeline's labels, in seconds, up to three hours.
const SHORT_STEPS: [u64; 13] = [
    1, 5, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800,
];

impl Overview<'_> {
    pub fn html(mut self, real: Option<RealRun>) -> String {
        let write_sets = &self.checked.plan.ownership.sets;
        let owners: Vec<&str> = write_sets.iter().map(|set| set.name.as_str()).collect();
        let write_order = roster::write_order(self.checked, &self.tasks);
        let tree = Tree::new(self.checked, &write_order);

        let all_tasks = self.tasks.len();
        self.tasks.truncate(drawable_count(&self.tasks));
        let ends = self.tasks.iter().map(|task| task.end);
        let span = ends.max().unwrap_or_default();

        let page = json!({
            // The overview, with only the tasks that are drawn.
            "plan": self,
            "all_tasks": all_tasks,
            "owners": owners,
            "colours": graph::colours(owners.len()),
            "drawing": Drawing::new(&self.tasks, self.teammates.len()),
            "span": span.as_secs_f64(),
            "ticks": ticks(span.as_secs()),
            "tree": tree,
            "real": real.map(real_timeline),
        });
        let html = printable_lines(&template::render("page.html", &page));
        ci_log::escape_commands(&html, ci_log::entity).into_owned()
    }
}

/// A run has a scale of its own, since it can be far shorter or longer than was planned.
fn real_timeline(mut run: RealRun) -> Value {
    let is_cut = run.tries.len() > MOST_TASKS;
    run.tries.truncate(MOST_TASKS);

    let ends = run.tries.iter().map(|attempt| attempt.end);
    let span = ends.max().unwrap_or_default().max(Duration::from_millis(1));
    json!({
        "run": run,
        "is_cut": is_cut,
        "span": span.as_secs_f64(),
        "ticks": ticks(span.as_secs()),
    })
}

/// How many of the first tasks fit on the page with their edges.
fn drawable_count(tasks: &[ScheduledTask<'_>]) -> usize {
    let mut edges = 0;
    for (position, task) in tasks.iter().enumerate() {
        edges += task.blockers.len();
        if position == MOST_TASKS || edges > MOST_EDGES {
            return position;
        }
    }
    tasks.len()
}

/// The seconds at which a timeline has labels: round times from zero, none so near the end that its label would not fit.
fn ticks(span: u64) -> Vec<u64> {
    let long_steps =
        (0..).flat_map(|power| [5, 10, 20].map(|hours| hours * 3600 * 10_u64.pow(power)));
    let mut steps = SHORT_STEPS.into_iter().chain(long_steps);
    let step = steps.find(|step| span <= step * MOST_TICKS).unwrap_or(1);

    let latest = span - span.div_ceil(8);
    (0..=latest / step).map(|tick| tick * step).collect()
}
