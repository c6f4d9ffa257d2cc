use rustc_hash::FxHashMap;
use std::collections::VecDeque;

use crate::base::finding::Finding;
use crate::base::ids::TaskId;
use crate::base::text::{backticked, count};
use crate::check::rules::{Check, Context, Rule};
use crate::plan::config::Level;
use crate::team::Team;

pub const RULE: Rule = Rule {
    id: "task-cycle",
    level: Level::Error,
    summary: "tasks that wait on each other",
    docs: "\
The client accepts the edges, and none of the tasks ever starts. There is one finding for each knot of tasks, with a
shortest cycle written out. Remove one of its edges.",
    check: Check::Fixed(check),
};

/// The most tasks that a message names. The finding's `tasks` has them all.
const SHOWN: usize = 20;

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    let cycles = (0..team.graph.scc_count())
        .filter_map(|knot| Some((shortest_cycle(context, knot)?, team.graph.scc(knot).len())));
    cycles
        .map(|(cycle, knot_size)| finding(team, &cycle, knot_size))
        .collect()
}

/// Each task of the result waits on the next, and the last on the first.
fn shortest_cycle(context: &Context<'_>, knot: usize) -> Option<Vec<TaskId>> {
    let graph = &context.team.graph;
    if let Some(task) = graph
        .scc(knot)
        .filter(|&task| graph.blockers(task).any(|blocker| blocker == task))
        .min()
    {
        return Some(vec![task]);
    }
    if graph.scc(knot).len() == 1 {
        return None;
    }
    let mut starts: Vec<TaskId> = graph.scc(knot).collect();
    starts.sort_unstable();
    let mut best: Option<Vec<TaskId>> = None;
    for start in starts {
        let (cycle, steps) = cycle_from(
            context.team,
            start,
            best.as_ref().map_or(usize::MAX, Vec::len),
        );
        best = cycle.or(best);
        // In a vast knot, a cycle that is found soon serves as well as the shortest.
        if context.advice_budget.spend(steps * 4).is_err() {
            break;
        }
    }
    best
}

/// The shortest cycle of fewer than `bound` tasks in which `start` comes first in the plan, and the work that it took.
fn cycle_from(team: &Team, start: TaskId, bound: usize) -> (Option<Vec<TaskId>>, usize) {
    let mut waiter_of = FxHashMap::default();
    let (mut queue, mut steps) = (VecDeque::from([(start, 1)]), 0);
    while let Some((task, length)) = queue.pop_front().filter(|&(_, length)| length < bound) {
        for blocker in team.tasks[task]
            .blockers
            .iter()
            .map(|blocker| blocker.value)
        {
            steps += 1;
            if blocker == start {
                let mut cycle: Vec<TaskId> =
                    std::iter::successors(Some(task), |task| waiter_of.get(task).copied())
                        .collect();
                cycle.reverse();
                return (Some(cycle), steps);
            }
            if blocker > start
                && team.graph.scc_of(blocker) == team.graph.scc_of(start)
                && !waiter_of.contains_key(&blocker)
            {
                waiter_of.insert(blocker, task);
                queue.push_back((blocker, length + 1));
            }
        }
    }
    (None, steps)
}

fn finding(team: &Team, cycle: &[TaskId], knot_size: usize) -> Finding {
    let id = |task: TaskId| backticked(&team.tasks[task].id.value);
    let mut edges =
        cycle
            .iter()
            .zip(cycle.iter().cycle().skip(1))
            .filter_map(|(&waiter, &blocker)| {
                let edge = team.tasks[waiter]
                    .blockers
                    .iter()
                    .find(|edge| edge.value == blocker)?;
                Some((
                    edge.span,
                    format!("{} waits on {}", id(waiter), id(blocker)),
                ))
            });
    let (span, label) = edges.next().unwrap_or_default();
    let elided = (cycle.len() > SHOWN).then(|| format!("{} more", cycle.len() - SHOWN));
    let route: Vec<String> = cycle
        .iter()
        .take(SHOWN)
        .map(|&task| id(task))
        .chain(elided)
        .chain([id(cycle[0])])
        .collect();
    let message = match cycle {
        [only] => format!("task {} waits on itself", id(*only)),
        _ => format!(
            "{} tasks wait on each other, so none can start: {}",
            cycle.len(),
            route.join(" → ")
        ),
    };
    let mut help = if cycle.len() == 1 {
        "remove the edge"
    } else {
        "remove one of these edges"
    }
    .to_owned();
    if knot_size > cycle.len() {
        help += &format!(
            ", then check again: other cycles tie in {}",
            count(knot_size - cycle.len(), "more task")
        );
    }
    let tasks = cycle
        .iter()
        .map(|&task| team.tasks[task].id.value.clone())
        .collect();
    Finding {
        related: edges.collect(),
        tasks,
        ..Finding::new(span, message).label(label).help(help)
    }
}
