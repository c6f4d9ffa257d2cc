//! The cut that the search found, in terms of paths: tasks, their pieces and what they wait on.

use super::blocks::Blocks;
use super::facts::Role;
use super::links::Links;
use super::needs::Need;
use super::pieces::{Change, Piece};
use super::schedule::{Cut, Problem, TrialSchedule};
use crate::author::staffing::renumber;
use crate::plan::enums::Kind;

pub struct Outline<'a> {
    /// Each stands after those that it waits on.
    pub tasks: Vec<OutlinedTask<'a>>,
    pub teammates: usize,
    pub pieces: &'a [Piece<'a>],
    pub links: &'a Links,
    pub task_of_piece: Vec<usize>,
    /// How many times as fast as one agent the team is expected to be.
    pub speed_up: f64,
}

pub struct OutlinedTask<'a> {
    pub owner: usize,
    /// The named ones come first.
    pub pieces: Vec<&'a Piece<'a>>,
    /// Every task that is done before this one starts.
    pub waits_on: Vec<usize>,
    /// Those of them that it waits on through no other.
    pub blockers: Vec<usize>,
}

impl<'a> Outline<'a> {
    pub fn new(
        pieces: &'a [Piece<'a>],
        links: &'a Links,
        blocks: &Blocks,
        problem: &Problem,
        mut cut: Cut,
    ) -> Self {
        let teammates = renumber(&mut cut.owner_of_task);
        let schedule = TrialSchedule::new(&cut, problem);

        let mut tasks = Vec::new();
        for (at, &owner) in cut.owner_of_task.iter().enumerate() {
            tasks.push(OutlinedTask {
                owner,
                pieces: Vec::new(),
                waits_on: schedule.waits_on(at),
                blockers: schedule.blockers(at),
            });
        }

        let mut task_of_piece = Vec::new();
        for (piece, &block) in pieces.iter().zip(&blocks.of_piece) {
            let task = cut.task_of_block[block];
            tasks[task].pieces.push(piece);
            task_of_piece.push(task);
        }

        Self {
            tasks,
            teammates,
            pieces,
            links,
            task_of_piece,
            speed_up: problem.lines.iter().sum::<f64>() / schedule.finish,
        }
    }

    /// The named pieces come first.
    pub fn pieces_of(&self, owner: usize) -> Vec<&'a Piece<'a>> {
        let owners = self.task_of_piece.iter().map(|&at| self.tasks[at].owner);
        let pieces = self.pieces.iter().zip(owners);
        pieces
            .filter_map(|(piece, its_owner)| (its_owner == owner).then_some(piece))
            .collect()
    }

    /// The surest reason why one task needs another.
    pub fn need(&self, task: usize, other: usize) -> Option<&'a Need> {
        let task_of = &self.task_of_piece;
        let needs = self.links.needs.iter();
        needs
            .filter(|need| task_of[need.link.from] == task && task_of[need.link.to] == other)
            .max_by(|a, b| a.surest.total_cmp(&b.surest))
    }

    /// Whether any teammate waits on another.
    pub fn has_handovers(&self) -> bool {
        self.tasks.iter().any(|task| {
            let mut blockers = task.blockers.iter();
            blockers.any(|&blocker| self.tasks[blocker].owner != task.owner)
        })
    }
}

impl<'a> OutlinedTask<'a> {
    /// Whether the task has no named path.
    pub fn is_guess(&self) -> bool {
        !self.pieces.iter().any(|piece| piece.is_named())
    }

    /// What the task is about: its named pieces or, if it has none, its guesses. The largest is first.
    pub fn main_pieces(&self) -> Vec<&'a Piece<'a>> {
        let mut pieces = self.pieces.clone();
        if !self.is_guess() {
            pieces.retain(|piece| piece.is_named());
        }
        pieces.sort_by(|a, b| b.expected_lines().total_cmp(&a.expected_lines()));
        pieces
    }

    pub fn main_changes(&self) -> Vec<&'a Change> {
        let pieces = self.main_pieces().into_iter();
        pieces.flat_map(|piece| &piece.changes).collect()
    }

    pub fn kind(&self) -> Kind {
        let mut changes = self.main_changes();
        changes.retain(|change| change.role != Role::Generated);

        match changes.first().map(|change| change.role) {
            Some(role) if changes.iter().any(|change| change.role != role) => Kind::Implement,
            Some(Role::Test) => Kind::Test,
            Some(Role::Docs) => Kind::Docs,
            _ => Kind::Implement,
        }
    }
}
