//! Whether two owners can be writing at the same time.

use crate::paths::{Budget, Undecided};
use crate::team::{Claim, Graph, Team};

/// Following an edge for 64 tasks at once costs this fraction of an automaton step.
const EDGES_PER_STEP: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    /// Every writing task of one waits on, or is waited on by, every writing task of the other.
    Ordered,
    /// With a task of each, earlier first, that an edge could put in order.
    Unordered(Option<(usize, usize)>),
}

pub fn order(team: &Team, first: usize, second: usize, budget: &Budget) -> Result<Order, Undecided> {
    let sides = [judged_tasks(team, first), judged_tasks(team, second)];
    budget.spend(sides.iter().map(Vec::len).sum::<usize>() / 4)?;
    if sides.iter().any(Vec::is_empty) {
        return Ok(Order::Unordered(None));
    }
    let graph = &team.graph;
    let mut tasks = sides.concat();
    tasks.sort_unstable_by_key(|&task| (graph.knot_of(task), team.tasks[task].owner));
    let same_owner = |a: &usize, b: &usize| team.tasks[*a].owner == team.tasks[*b].owner;
    if tasks.windows(2).any(|pair| graph.knot_of(pair[0]) == graph.knot_of(pair[1]) && !same_owner(&pair[0], &pair[1]))
    {
        return Ok(Order::Unordered(None));
    }
    // In dependency order the owners take turns. Waiting is transitive, so each turn need only wait on the last.
    let turns: Vec<&[usize]> = tasks.chunk_by(same_owner).collect();
    for pair in turns.windows(2) {
        if let Some(gap) = gap(graph, pair[0], pair[1], budget)? {
            return Ok(Order::Unordered(Some(gap)));
        }
    }
    Ok(Order::Ordered)
}

/// An owner's writing tasks or, if it has none, all of them. The lead has none.
fn judged_tasks(team: &Team, owner: usize) -> Vec<usize> {
    let tasks = team.teammates.get(owner).map_or(&[][..], |teammate| &teammate.tasks);
    let named = tasks.iter().copied().filter(|&task| team.tasks[task].claim != Claim::Open);
    let writing: Vec<usize> = named.clone().filter(|&task| team.tasks[task].may_write()).collect();
    if writing.is_empty() { named.collect() } else { writing }
}

/// A task of `earlier` and one of `later` that does not wait on it. Both are in dependency order.
fn gap(
    graph: &Graph,
    earlier: &[usize],
    later: &[usize],
    budget: &Budget,
) -> Result<Option<(usize, usize)>, Undecided> {
    let knot = |task: usize| graph.knot_of(task);
    // Whatever waits on a task waits on that task's blockers too, so those need no check of their own.
    let is_covered = |task: usize| {
        let is_earlier = |other: usize| earlier.binary_search_by_key(&knot(other), |&task| knot(task)).is_ok();
        graph.dependents(task).any(|dependent| knot(dependent) != knot(task) && is_earlier(dependent))
    };
    let sources: Vec<usize> = earlier.iter().copied().filter(|&task| !is_covered(task)).collect();
    let last = later.last().map_or(0, |&task| knot(task));
    for chunk in sources.chunks(u64::BITS as usize) {
        let first = knot(chunk[0]);
        let (mut reached, mut edges) = (vec![0_u64; last + 1 - first], 0);
        chunk.iter().enumerate().for_each(|(bit, &source)| reached[knot(source) - first] |= 1 << bit);
        for current in first..=last {
            for blocker in graph.knot(current).flat_map(|task| graph.blockers(task)) {
                edges += 1;
                reached[current - first] |= knot(blocker).checked_sub(first).map_or(0, |at| reached[at]);
            }
        }
        budget.spend((edges + reached.len()) / EDGES_PER_STEP)?;
        let missed = |&task: &usize| Some((*chunk.get(reached[knot(task) - first].trailing_ones() as usize)?, task));
        if let Some(gap) = later.iter().find_map(missed) {
            return Ok(Some(gap));
        }
    }
    Ok(None)
}
