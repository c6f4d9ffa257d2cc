//! Groups the pieces into tasks, and orders them.
//!
//! It starts from the smallest groups that the links allow. It then merges two at a time, always the two whose
//! merging costs least, and keeps the cheapest grouping that it passes. One input always gives one result.

use std::collections::BTreeSet;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::facts::Role;
use super::links::{CERTAIN, Links};
use super::pieces::Piece;
use super::team::MOST_TEAMMATES;

const MOST_TASKS: usize = 12;
/// Trying every merge takes time by the fourth power, so more groups than this are first merged with their neighbours.
const MOST_GROUPS: usize = 32;

/// A task waits on another once this many imports from it are expected.
const WORTH_WAITING: f64 = 0.35;
/// For a need that is less likely, a task still waits if that loses less than this share of the time for each import.
const PRICE_OF_WAIT: f64 = 0.05;
/// A wait that would not pay even this share is left out, so that the plan stays easy to read.
const LEAST_WORTH: f64 = 0.005;

/// Costs, each as a share of the time that one agent would take.
const COST_OF_TASK: f64 = 0.001;
const COST_OF_MISSED_IMPORT: f64 = 0.01;
/// For each further language in one task. Docs count as one.
const COST_OF_MIXING: f64 = 0.003;
/// Of the time of code that only a later task tests. That task would be blamed for its faults.
const COST_OF_LATE_TESTS: f64 = 0.3;
/// Sizes are rough, so the last of several tasks is expected to end after the longest: by the norm of this order.
const NORM: i32 = 4;
/// At this order the norm is all but the longest.
const SHARP_NORM: i32 = 40;

/// The pieces of one task.
#[derive(Clone, Default)]
pub struct Group {
    pub pieces: Vec<usize>,
    /// The earlier groups that it waits on through no other.
    pub blockers: Vec<usize>,
    lines: f64,
    has_source: bool,
    has_tests: bool,
    /// A bit for each language among its pieces.
    languages: u64,
}

/// One way to group the pieces.
#[derive(Clone)]
struct Grouping {
    groups: Vec<Group>,
    /// From one group to another, the surest first.
    needs: Vec<(usize, usize, f64)>,
}

/// For each group, a bit for itself and for every group that it waits on, directly or not.
#[derive(Clone)]
struct Waits(Vec<u64>);

/// Each group stands after those that it waits on.
pub fn groups(pieces: &[Piece], links: &Links) -> Vec<Group> {
    let mut grouping = Grouping::finest(pieces, links);
    let mut lowest = grouping.cost().unwrap_or(f64::INFINITY);
    let mut best = grouping.clone();
    while let Some((cost, merged)) = grouping.cheapest_merge() {
        if cost <= lowest || best.groups.len() > MOST_TASKS {
            lowest = cost;
            best = merged.clone();
        }
        grouping = merged;
    }
    best.in_order()
}

impl Grouping {
    /// Pieces that must share a task, or that need each other, are one group.
    fn finest(pieces: &[Piece], links: &Links) -> Self {
        let certain = links.needs.iter().filter(|(_, weight)| **weight == CERTAIN);
        let both_ways = links.same_task.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
        let each_piece = (0..pieces.len()).map(|at| (at, at));
        let edges = certain
            .map(|(ends, _)| *ends)
            .chain(both_ways)
            .chain(each_piece);

        // The components come in the order of their imports, so merging neighbours makes no cycle.
        let components = kosaraju_scc(&DiGraph::<(), (), usize>::from_edges(edges));
        let merged = components.len().div_ceil(MOST_GROUPS).max(1);

        let languages = BTreeSet::from_iter(pieces.iter().map(language_of));
        let mut group_of = vec![0; pieces.len()];
        for (at, component) in components.iter().enumerate() {
            for node in component {
                group_of[node.index()] = at / merged;
            }
        }

        let groups = pieces.iter().enumerate().map(|(at, piece)| {
            let language = languages.range(..language_of(piece)).count();
            Group {
                pieces: vec![at],
                blockers: Vec::new(),
                lines: piece.lines,
                has_source: piece.role == Role::Source,
                has_tests: piece.role == Role::Test,
                languages: 1 << language,
            }
        });
        let needs = links
            .needs
            .iter()
            .map(|(&(from, to), &weight)| (from, to, weight));
        let apart = Self {
            groups: groups.collect(),
            needs: needs.collect(),
        };
        apart.regrouped(&group_of)
    }

    /// `targets` has the new position of each group. Groups with one target are merged.
    fn regrouped(&self, targets: &[usize]) -> Self {
        let count = targets.iter().max().map_or(0, |last| last + 1);
        let mut groups = vec![Group::default(); count];
        for (group, &target) in self.groups.iter().zip(targets) {
            groups[target].add(group);
        }

        let mut weights = vec![0.0; count * count];
        for &(from, to, weight) in &self.needs {
            weights[targets[from] * count + targets[to]] += weight;
        }
        let mut needs = Vec::new();
        for (at, &weight) in weights.iter().enumerate() {
            if weight > 0.0 && at / count != at % count {
                needs.push((at / count, at % count, weight));
            }
        }
        needs.sort_by(|a, b| b.2.total_cmp(&a.2));
        Self { groups, needs }
    }

    /// `None` once there is only one group.
    fn cheapest_merge(&self) -> Option<(f64, Self)> {
        let mut cheapest: Option<(f64, Self)> = None;
        for later in 1..self.groups.len() {
            for earlier in 0..later {
                let mut targets = Vec::from_iter(0..self.groups.len() - 1);
                targets.insert(later, earlier);
                let merged = self.regrouped(&targets);
                if let Some(cost) = merged.cost()
                    && cheapest.as_ref().is_none_or(|(lowest, _)| cost < *lowest)
                {
                    cheapest = Some((cost, merged));
                }
            }
        }
        cheapest
    }

    /// The waits for the needs that are likely enough. `None` if groups would surely wait on each other.
    fn waits(&self) -> Option<Waits> {
        let mut waits = Waits((0..self.groups.len()).map(|at| 1 << at).collect());
        for &(from, to, weight) in self.needs.iter().take_while(|it| it.2 >= WORTH_WAITING) {
            if !waits.add(from, to) && weight == CERTAIN {
                return None;
            }
        }
        Some(waits)
    }

    fn cost(&self) -> Option<f64> {
        let waits = self.waits()?;
        let total = self.lines();
        let mut cost = self.finish(&waits, NORM) / total;

        for &(from, to, weight) in &self.needs {
            if !waits.has(from, to) {
                cost += COST_OF_MISSED_IMPORT * weight;
            }
        }

        for (at, group) in self.groups.iter().enumerate() {
            cost += COST_OF_TASK + COST_OF_MIXING * f64::from(group.languages.count_ones() - 1);

            let mut others = self.groups.iter().enumerate();
            if group.has_source
                && !group.has_tests
                && others.any(|(other, it)| it.has_tests && waits.has(other, at))
            {
                cost += COST_OF_LATE_TESTS * group.lines / total;
            }
        }
        Some(cost)
    }

    fn lines(&self) -> f64 {
        self.groups.iter().map(|group| group.lines).sum()
    }

    /// When the work is expected to end, in lines.
    fn finish(&self, waits: &Waits, norm: i32) -> f64 {
        let mut ends = vec![0.0; self.groups.len()];
        let latest = |groups: u64, ends: &[f64], least: f64| {
            let powers: f64 = waits.last_of(groups).map(|at| ends[at].powi(norm)).sum();
            (powers + least.powi(norm)).powf(1.0 / f64::from(norm))
        };
        for at in waits.order() {
            ends[at] = latest(waits.before(at), &ends, 0.0) + self.groups[at].lines;
        }

        let all = (1 << self.groups.len()) - 1;
        latest(all, &ends, self.lines() / MOST_TEAMMATES as f64)
    }

    /// The groups with their blockers. A need that is only possible is waited for too, where that loses little time.
    fn in_order(self) -> Vec<Group> {
        let mut waits = self
            .waits()
            .expect("a grouping with a cycle has no cost, and is never chosen");
        for &(from, to, weight) in &self.needs {
            let mut more = waits.clone();
            more.add(from, to);
            let lost = self.finish(&more, SHARP_NORM) - self.finish(&waits, SHARP_NORM);
            if lost / self.lines() < PRICE_OF_WAIT * weight - LEAST_WORTH {
                waits = more;
            }
        }

        let order = waits.order();
        let mut groups = Vec::new();
        for &at in &order {
            let mut group = self.groups[at].clone();
            let blockers = Vec::from_iter(waits.last_of(waits.before(at)));
            group.blockers = (0..order.len())
                .filter(|&it| blockers.contains(&order[it]))
                .collect();
            group.pieces.sort_unstable();
            groups.push(group);
        }
        groups
    }
}

impl Group {
    fn add(&mut self, other: &Self) {
        self.pieces.extend_from_slice(&other.pieces);
        self.lines += other.lines;
        self.has_source |= other.has_source;
        self.has_tests |= other.has_tests;
        self.languages |= other.languages;
    }
}

fn language_of(piece: &Piece) -> Option<&str> {
    let docs = (piece.role == Role::Docs).then_some("docs");
    piece.language().or(docs)
}

impl Waits {
    fn has(&self, group: usize, other: usize) -> bool {
        self.0[group] & (1 << other) != 0
    }

    /// Has a group wait on another. False, with nothing changed, if that would close a cycle.
    fn add(&mut self, group: usize, other: usize) -> bool {
        if self.has(other, group) {
            return false;
        }
        let further = self.0[other];
        for waits in self
            .0
            .iter_mut()
            .filter(|waits| **waits & (1 << group) != 0)
        {
            *waits |= further;
        }
        true
    }

    /// The groups that are done before one starts.
    fn before(&self, group: usize) -> u64 {
        self.0[group] & !(1 << group)
    }

    /// Those of some groups on which none of the others waits.
    fn last_of(&self, groups: u64) -> impl Iterator<Item = usize> {
        let awaited = members(groups).fold(0, |all, at| all | self.before(at));
        members(groups & !awaited)
    }

    /// Every group, each after those that it waits on.
    fn order(&self) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.0.len());
        order.sort_by_key(|&at| self.0[at].count_ones());
        order
    }
}

/// The positions of the bits that are set.
fn members(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = bits.trailing_zeros() as usize;
        bits &= bits.checked_sub(1)?;
        Some(lowest)
    })
}
