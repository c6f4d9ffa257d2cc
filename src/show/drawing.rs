//! Lays out the page's task graph: a column for each teammate, and a row for each step of the work.

use serde::Serialize;

use super::graph::{self, Edge};
use super::tasks::ScheduledTask;
use crate::base::ids::PerTeammate;

// The drawing's units. The browser stretches a column to fit, and a row is that many pixels.
const COLUMN_WIDTH: usize = 100;
const ROW_HEIGHT: usize = 104;
const BOX_HEIGHT: usize = 68;
const ARROWHEAD: usize = 6;
/// How far from a column's middle an edge runs when it passes beside the boxes.
const TRACKS: [usize; 3] = [45, 47, 49];

#[derive(Serialize)]
pub struct Drawing {
    width: usize,
    height: usize,
    row_height: usize,
    box_height: usize,
    /// The place of each task's box.
    boxes: Vec<Cell>,
    lines: Vec<Line>,
}

#[derive(Clone, Copy, Serialize)]
struct Cell {
    column: usize,
    row: usize,
    /// The row of the next box in the same column.
    #[serde(skip)]
    next_row: Option<usize>,
}

#[derive(Serialize)]
struct Line {
    #[serde(flatten)]
    edge: Edge,
    /// An SVG path.
    path: String,
}

impl Drawing {
    pub fn new(tasks: &[ScheduledTask<'_>], teammates: usize) -> Self {
        let boxes = place_boxes(tasks, teammates);
        let bottoms = boxes.iter().map(|cell| box_bottom(cell.row));

        // Critical edges are drawn last, on top of the others.
        let mut edges = graph::edges(tasks);
        edges.sort_by_key(|edge| edge.critical);
        let lines = edges.into_iter().map(|edge| Line {
            edge,
            path: route(boxes[edge.from], boxes[edge.to]),
        });

        Self {
            width: teammates * COLUMN_WIDTH,
            height: bottoms.max().unwrap_or(0),
            row_height: ROW_HEIGHT,
            box_height: BOX_HEIGHT,
            lines: lines.collect(),
            boxes,
        }
    }
}

impl Cell {
    fn middle(self) -> usize {
        self.column * COLUMN_WIDTH + COLUMN_WIDTH / 2
    }
}

/// Puts each task in its owner's column, below its owner's previous task and all that it waits for.
fn place_boxes(tasks: &[ScheduledTask<'_>], teammates: usize) -> Vec<Cell> {
    let mut boxes: Vec<Cell> = Vec::with_capacity(tasks.len());
    let mut latest_task_of = PerTeammate::from(vec![None; teammates]);

    for (position, task) in tasks.iter().enumerate() {
        let previous = latest_task_of[task.teammate].replace(position);
        let above = task
            .blockers
            .iter()
            .chain(&previous)
            .chain(&task.held_up_by);
        let row = above.map(|&task| boxes[task].row + 1).max().unwrap_or(0);

        if let Some(previous) = previous {
            boxes[previous].next_row = Some(row);
        }
        boxes.push(Cell {
            column: task.teammate.into(),
            row,
            next_row: None,
        });
    }
    boxes
}

/// The SVG path of an edge. It runs down the source's column, or beside it where a box is in the
/// way, and crosses to the target in the last gap between rows.
fn route(from: Cell, to: Cell) -> String {
    let mut x = from.middle();
    let mut path = format!("M{x} {}", box_bottom(from.row));

    if let Some(blocked_row) = from.next_row
        && blocked_row < to.row
    {
        let track = TRACKS[from.row % TRACKS.len()];
        let beside = if to.column < from.column {
            x - track
        } else {
            x + track
        };
        path += &descend_and_bend(x, blocked_row - 1, (beside, blocked_row * ROW_HEIGHT));
        x = beside;
    }

    let target = (to.middle(), to.row * ROW_HEIGHT - ARROWHEAD);
    path + &descend_and_bend(x, to.row - 1, target)
}

/// Path commands that go straight down at `x` to the gap below a row, and then curve to a point.
fn descend_and_bend(x: usize, row: usize, (end_x, end_y): (usize, usize)) -> String {
    let turn = box_bottom(row);
    let halfway = turn.midpoint(end_y);
    format!("V{turn}C{x} {halfway} {end_x} {halfway} {end_x} {end_y}")
}

fn box_bottom(row: usize) -> usize {
    row * ROW_HEIGHT + BOX_HEIGHT
}
