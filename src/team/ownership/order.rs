//! Whether two owners can be writing at the same time.

use crate::base::ids::{Owner, TaskId};
use crate::paths::{Budget, Undecided};
use crate::team::{Graph, OwnerSource, Team};

/// Following an edge for 64 tasks at once costs this fraction of an automaton step.
const EDGES_PER_STEP: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    /// Every writing task of one waits on, or is waited on by, every writing task of the other.
    Ordered,
    /// With a task of each, earlier first, that an edge could put in order.
    Unordered(Option<(TaskId, TaskId)>),
}

pub fn order(
    team: &Team,
    first: Owner,
    second: Owner,
    budget: &Budget,
) -> Result<Order, Undecided> {
    let sides = [judged_tasks(team, first), judged_tasks(team, second)];
    budget.spend(sides.iter().map(Vec::len).sum::<usize>() / 4)?;
    if sides.iter().any(Vec::is_empty) {
        return Ok(Order::Unordered(None));
    }
    let graph = &team.graph;
    let mut tasks = sides.concat();
    tasks.sort_unstable_by_key(|&task| (graph.scc_of(task), team.tasks[task].owner));
    let same_owner = |a: &TaskId, b: &TaskId| team.tasks[*a].owner == team.tasks[*b].owner;
    if tasks.windows(2).any(|pair| {
        graph.scc_of(pair[0]) == graph.scc_of(pair[1]) && !same_owner(&pair[0], &pair[1])
    }) {
        return Ok(Order::Unordered(None));
    }
    // In dependency order the owners take turns. Waiting is transitive, so each turn need only wait on the last.
    let turns: Vec<&[TaskId]> = tasks.chunk_by(same_owner).collect();
    for pair in turns.windows(2) {
        if let Some(gap) = gap(graph, pair[0], pair[1], budget)? {
            // Neither waits on the other, so the edge may as well follow the plan's own order.
            return Ok(Order::Unordered(Some((gap.0.min(gap.1), gap.0.max(gap.1)))));
        }
    }
    Ok(Order::Ordered)
}

/// An owner's writing tasks or, if it has none, all of them. The lead has none.
fn judged_tasks(team: &Team, owner: Owner) -> Vec<TaskId> {
    let tasks = team
        .as_teammate(owner)
        .map_or(&[][..], |teammate| &teammate.tasks);
    let named = tasks
        .iter()
        .copied()
        .filter(|&task| team.tasks[task].claim != OwnerSource::Open);
    let writing: Vec<TaskId> = named
        .clone()
        .filter(|&task| team.tasks[task].may_write())
        .collect();
    if writing.is_empty() {
        named.collect()
    } else {
        writing
    }
}

/// A task of `earlier` and one of `later` that does not wait on it. Both are in dependency order.
fn gap(
    graph: &Graph,
    earlier: &[TaskId],
    later: &[TaskId],
    budget: &Budget,
) -> Result<Option<(TaskId, TaskId)>, Undecided> {
    let knot = |task: TaskId| graph.scc_of(task);
    // Whatever waits on a task waits on that task's blockers too, so those need no check of their own.
    let is_covered = |task: TaskId| {
        let is_earlier = |other: TaskId| {
            earlier
                .binary_search_by_key(&knot(other), |&task| knot(task))
                .is_ok()
        };
        graph
            .dependents(task)
            .any(|dependent| knot(dependent) != knot(task) && is_earlier(dependent))
    };
    let sources: Vec<TaskId> = earlier
        .iter()
        .copied()
        .filter(|&task| !is_covered(task))
        .collect();
    let last = later.last().map_or(0, |&task| knot(task));
    for chunk in sources.chunks(u64::BITS as usize) {
        let first = knot(chunk[0]);
        let (mut reached, mut edges) = (vec![0_u64; last + 1 - first], 0);
        chunk
            .iter()
            .enumerate()
            .for_each(|(bit, &source)| reached[knot(source) - first] |= 1 << bit);
        for current in first..=last {
            for blocker in graph.scc(current).flat_map(|task| graph.blockers(task)) {
                edges += 1;
                reached[current - first] |=
                    knot(blocker).checked_sub(first).map_or(0, |at| reached[at]);
            }
        }
        budget.spend((edges + reached.len()) / EDGES_PER_STEP)?;
        let missed = |&task: &TaskId| {
            Some((
                *chunk.get(reached[knot(task) - first].trailing_ones() as usize)?,
                task,
            ))
        };
        if let Some(gap) = later.iter().find_map(missed) {
            return Ok(Some(gap));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::{Value, json};

    use super::*;
    use crate::base::ids::TeammateId;
    use crate::{Options, Project, Source};

    /// Each task is its owner's position and its blockers.
    fn order_of(tasks: &[(usize, Vec<usize>)]) -> Order {
        let task = |(id, (owner, blockers)): (usize, &(usize, Vec<usize>))| json!({"id": id, "subject": "Build", "owner": format!("w{owner}"), "blocked_by": blockers});
        let tasks: Vec<Value> = tasks.iter().enumerate().map(task).collect();
        let plan = json!({"team_name": "t", "teammates": [{"name": "w0"}, {"name": "w1"}, {"name": "w2"}], "tasks": tasks});
        let project = Project::open(
            ".",
            &Options {
                no_repo: true,
                ..Options::default()
            },
        )
        .unwrap();
        let plan = project
            .resolve(
                &Arc::new(Source::new("plan", plan.to_string())),
                &mut Vec::new(),
            )
            .unwrap();
        order(
            &plan.team,
            TeammateId::from(0).into(),
            TeammateId::from(1).into(),
            &Budget::default(),
        )
        .unwrap()
    }

    /// Mostly edges to earlier tasks, so that many graphs are in order and some have cycles.
    fn tasks() -> impl Strategy<Value = Vec<(usize, Vec<usize>)>> {
        let task = (0..3_usize, prop::collection::vec(0..100_u8, 7));
        prop::collection::vec(task, 2..7).prop_map(|tasks| {
            let blockers = |at: usize, rolls: &[u8]| {
                (0..tasks.len())
                    .filter(|&other| rolls[other] < if other < at { 65 } else { 3 })
                    .collect()
            };
            tasks
                .iter()
                .enumerate()
                .map(|(at, (owner, rolls))| (*owner, blockers(at, rolls)))
                .collect()
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn order_is_as_its_definition_says(tasks in tasks()) {
            let waits = |from: usize, to: usize| {
                let further = |reached: &Vec<usize>| Some((0..tasks.len()).filter(|next| reached.iter().any(|&task| tasks[task].1.contains(next))).collect());
                std::iter::successors(Some(vec![from]), further).skip(1).take(tasks.len()).any(|reached| reached.contains(&to))
            };
            let of = |owner: usize| (0..tasks.len()).filter(|&task| tasks[task].0 == owner).collect::<Vec<_>>();
            let is_ordered = !of(0).is_empty() && !of(1).is_empty() && of(0).iter().all(|&a| of(1).iter().all(|&b| waits(a, b) != waits(b, a)));
            let order = order_of(&tasks);
            prop_assert_eq!(order == Order::Ordered, is_ordered);
            if let Order::Unordered(Some((a, b))) = order {
                let [a, b] = [a, b].map(usize::from);
                prop_assert!(tasks[a].0 + tasks[b].0 == 1 && !waits(a, b) && !waits(b, a));
            }
        }
    }

    #[test]
    fn one_missing_edge_among_many_is_found() {
        let through_a_hub = |left_out: usize| {
            let hub = (2, (0..150).filter(|&task| task != left_out).collect());
            order_of(&[vec![(0, vec![]); 150], vec![hub, (1, vec![150])]].concat())
        };
        assert_eq!(through_a_hub(usize::MAX), Order::Ordered);
        for task in [0, 63, 64, 149] {
            assert_eq!(
                through_a_hub(task),
                Order::Unordered(Some((task.into(), 151.into())))
            );
        }
    }
}
