//! Lays out the HTML page. The graph has a column for each teammate, and a row for each step of the work.

use serde::Serialize;

use super::graph::{self, Edge};
use super::tasks::ScheduledTask;
use super::tree::Tree;
use super::{Overview, roster};
use crate::base::escape::printable_lines;
use crate::base::template;

/// More than this is of no use to a reader, and slow in a browser.
const MOST_TASKS: usize = 1000;
const MOST_EDGES: usize = 10_000;
const MOST_TICKS: u64 = 6;
const TICK_SECONDS: [u64; 13] = [
    1, 5, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800,
];

// The drawing's units. The browser stretches a column to fit, and a row is that many pixels.
const COLUMN: usize = 100;
const ROW: usize = 104;
const BOX_HEIGHT: usize = 68;
const ARROWHEAD: usize = 6;
/// Where edges run down beside a column, from its middle.
const TRACKS: [usize; 3] = [45, 47, 49];

#[derive(Serialize)]
struct Page<'a> {
    plan: Overview<'a>,
    /// `plan` holds only the tasks that are drawn.
    all_tasks: usize,
    owners: Vec<&'a str>,
    colours: Vec<&'static str>,
    drawing: Drawing,
    /// Where the timeline ends, and its labels, in seconds.
    span: f64,
    ticks: Vec<u64>,
    tree: Tree,
}

#[derive(Serialize)]
struct Drawing {
    width: usize,
    height: usize,
    row_height: usize,
    box_height: usize,
    /// One for each task.
    boxes: Vec<Cell>,
    lines: Vec<Line>,
}

#[derive(Clone, Copy, Serialize)]
struct Cell {
    lane: usize,
    row: usize,
    /// The row of the next box in its column.
    #[serde(skip)]
    next_row: usize,
}

#[derive(Serialize)]
struct Line {
    #[serde(flatten)]
    edge: Edge,
    /// An SVG path.
    path: String,
}

impl Overview<'_> {
    pub fn html(mut self) -> String {
        let sets = &self.checked.plan.ownership.sets;
        let tree = Tree::new(self.checked, &roster::turns(self.checked, &self.tasks));
        let all_tasks = self.tasks.len();
        let mut edges = 0;
        let fitting = self.tasks.iter().take(MOST_TASKS).take_while(|run| {
            edges += run.blockers.len();
            edges <= MOST_EDGES
        });
        self.tasks.truncate(fitting.count());
        let span = self
            .tasks
            .iter()
            .map(|run| run.end)
            .max()
            .unwrap_or_default();
        let page = Page {
            all_tasks,
            owners: sets.iter().map(|set| set.name.as_str()).collect(),
            colours: graph::colours(sets.iter().count()),
            drawing: Drawing::new(&self.tasks, self.teammates.len()),
            span: span.as_secs_f64(),
            ticks: ticks(span.as_secs()),
            tree,
            plan: self,
        };
        printable_lines(&template::render("page.html", &page))
    }
}

impl Drawing {
    fn new(runs: &[ScheduledTask<'_>], lanes: usize) -> Self {
        let mut boxes: Vec<Cell> = Vec::with_capacity(runs.len());
        let mut latest_of = vec![None; lanes];
        for (at, run) in runs.iter().enumerate() {
            let previous = latest_of[run.lane].replace(at);
            let row = run
                .blockers
                .iter()
                .chain(&previous)
                .map(|&above| boxes[above].row + 1)
                .max()
                .unwrap_or(0);
            previous
                .into_iter()
                .for_each(|above| boxes[above].next_row = row);
            boxes.push(Cell {
                lane: run.lane,
                row,
                next_row: usize::MAX,
            });
        }
        let mut edges = graph::edges(runs);
        edges.sort_by_key(|edge| edge.critical);
        Self {
            width: lanes * COLUMN,
            height: boxes
                .iter()
                .map(|cell| cell.row * ROW + BOX_HEIGHT)
                .max()
                .unwrap_or(0),
            row_height: ROW,
            box_height: BOX_HEIGHT,
            lines: edges
                .into_iter()
                .map(|edge| Line {
                    edge,
                    path: route(boxes[edge.from], boxes[edge.to]),
                })
                .collect(),
            boxes,
        }
    }
}

/// Down the source's column, or beside it where a box is in the way, then across to the target in the last gap.
fn route(from: Cell, to: Cell) -> String {
    let middle = |cell: Cell| cell.lane * COLUMN + COLUMN / 2;
    let gap_below = |row: usize| row * ROW + BOX_HEIGHT;
    let bend = |(x, y): (usize, usize), (to_x, to_y): (usize, usize)| {
        let half = y.midpoint(to_y);
        format!("C{x} {half} {to_x} {half} {to_x} {to_y}")
    };
    let (mut x, start) = (middle(from), gap_below(from.row));
    let mut path = format!("M{x} {start}");
    if from.next_row < to.row {
        let track = TRACKS[from.row % TRACKS.len()];
        let beside = if to.lane < from.lane {
            x - track
        } else {
            x + track
        };
        let turn = gap_below(from.next_row - 1);
        path += &format!("V{turn}{}", bend((x, turn), (beside, from.next_row * ROW)));
        x = beside;
    }
    let last_gap = gap_below(to.row - 1);
    path + &format!(
        "V{last_gap}{}",
        bend((x, last_gap), (middle(to), to.row * ROW - ARROWHEAD))
    )
}

/// Round times from zero, none so near the end that its label would not fit.
fn ticks(span: u64) -> Vec<u64> {
    let hours = (0..).flat_map(|power| [5, 10, 20].map(|hours| hours * 3600 * 10_u64.pow(power)));
    let step = TICK_SECONDS
        .into_iter()
        .chain(hours)
        .find(|step| span <= step * MOST_TICKS)
        .unwrap_or(1);
    (0..)
        .map(|tick| tick * step)
        .take_while(|&time| time <= span - span.div_ceil(8))
        .collect()
}
