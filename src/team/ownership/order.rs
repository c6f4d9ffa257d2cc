//! Whether two owners can be writing at the same time.

use crate::base::ids::{Owner, TaskId};
use crate::paths::{StepBudget, Undecided};
use crate::team::{Graph, OwnerSource, Team};

/// Following an edge for 64 tasks at once costs this fraction of an automaton step.
const EDGES_PER_STEP: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PairOrder {
    /// Every task in question of one waits on, or is waited on by, every such task of the other.
    Ordered,
    /// With a task of each, earlier first, that an edge could put in order.
    Unordered(Option<(TaskId, TaskId)>),
}

/// The order of two owners by their writing tasks.
pub fn order(
    team: &Team,
    first: Owner,
    second: Owner,
    budget: &StepBudget,
) -> Result<PairOrder, Undecided> {
    let first_tasks = writing_tasks(team, first);
    let second_tasks = writing_tasks(team, second);
    order_of_tasks(team, [&first_tasks, &second_tasks], budget)
}

/// The order of two owners by all their tasks. The guard judges by teammate, so a task of any kind can write.
pub fn full_order(
    team: &Team,
    owners: [Owner; 2],
    budget: &StepBudget,
) -> Result<PairOrder, Undecided> {
    let tasks = owners.map(|owner| match team.as_teammate(owner) {
        Some(teammate) => teammate.tasks.as_slice(),
        None => &[],
    });
    order_of_tasks(team, tasks, budget)
}

/// The order of some tasks of one owner and some of another.
pub(super) fn order_of_tasks(
    team: &Team,
    [first_tasks, second_tasks]: [&[TaskId]; 2],
    budget: &StepBudget,
) -> Result<PairOrder, Undecided> {
    budget.spend((first_tasks.len() + second_tasks.len()) / 4)?;
    if first_tasks.is_empty() || second_tasks.is_empty() {
        return Ok(PairOrder::Unordered(None));
    }

    // In dependency order, the two owners take turns.
    let graph = &team.graph;
    let mut tasks = [first_tasks, second_tasks].concat();
    tasks.sort_unstable_by_key(|&task| (graph.scc_of(task), team.tasks[task].owner));
    let turns: Vec<&[TaskId]> = tasks
        .chunk_by(|&a, &b| team.tasks[a].owner == team.tasks[b].owner)
        .collect();

    if turns
        .windows(2)
        .any(|pair| share_a_cycle(graph, pair[0], pair[1]))
    {
        return Ok(PairOrder::Unordered(None));
    }

    // Waiting is transitive, so each turn need only wait on the one before it.
    for pair in turns.windows(2) {
        if let Some((a, b)) = missing_edge(graph, pair[0], pair[1], budget)? {
            // Neither waits on the other, so the edge may as well follow the plan's own order.
            return Ok(PairOrder::Unordered(Some((a.min(b), a.max(b)))));
        }
    }
    Ok(PairOrder::Ordered)
}

/// An owner's writing tasks or, if it has none, all of them. The lead has none.
fn writing_tasks(team: &Team, owner: Owner) -> Vec<TaskId> {
    let Some(teammate) = team.as_teammate(owner) else {
        return Vec::new();
    };

    let mut tasks = teammate.tasks.clone();
    tasks.retain(|&task| team.tasks[task].claim != OwnerSource::Open);

    if tasks.iter().any(|&task| team.tasks[task].may_write()) {
        tasks.retain(|&task| team.tasks[task].may_write());
    }
    tasks
}

/// Whether one turn ends in the cycle in which the next starts.
fn share_a_cycle(graph: &Graph, earlier: &[TaskId], later: &[TaskId]) -> bool {
    graph.scc_of(earlier[earlier.len() - 1]) == graph.scc_of(later[0])
}

/// A task of `earlier` and one of `later` that does not wait on it. Both are in dependency order.
fn missing_edge(
    graph: &Graph,
    earlier: &[TaskId],
    later: &[TaskId],
    budget: &StepBudget,
) -> Result<Option<(TaskId, TaskId)>, Undecided> {
    // Whatever waits on a task waits on that task's blockers too, so those need no check of their own.
    let mut sources = earlier.to_vec();
    sources.retain(|&task| !blocks_one_of(graph, task, earlier));

    let last_scc = later.last().map_or(0, |&task| graph.scc_of(task));
    for batch in sources.chunks(u64::BITS as usize) {
        let first_scc = graph.scc_of(batch[0]);
        let waited_on = spread(graph, batch, last_scc, budget)?;

        for &task in later {
            let first_missed = waited_on[graph.scc_of(task) - first_scc].trailing_ones();
            if let Some(&source) = batch.get(first_missed as usize) {
                return Ok(Some((source, task)));
            }
        }
    }
    Ok(None)
}

/// Whether one of `tasks`, which are in dependency order, waits directly on `task` from outside its cycle.
fn blocks_one_of(graph: &Graph, task: TaskId, tasks: &[TaskId]) -> bool {
    graph.dependents(task).any(|dependent| {
        let scc = graph.scc_of(dependent);
        let place = tasks.binary_search_by_key(&scc, |&other| graph.scc_of(other));
        scc != graph.scc_of(task) && place.is_ok()
    })
}

/// For each component from that of the first source to `last_scc`, one bit for each source that it is or waits on.
fn spread(
    graph: &Graph,
    sources: &[TaskId],
    last_scc: usize,
    budget: &StepBudget,
) -> Result<Vec<u64>, Undecided> {
    let first_scc = graph.scc_of(sources[0]);
    let mut bits = vec![0_u64; last_scc + 1 - first_scc];
    for (bit, &source) in sources.iter().enumerate() {
        bits[graph.scc_of(source) - first_scc] |= 1 << bit;
    }

    let mut edges = 0;
    for scc in first_scc..=last_scc {
        for blocker in graph.scc(scc).flat_map(|task| graph.blockers(task)) {
            edges += 1;
            if let Some(offset) = graph.scc_of(blocker).checked_sub(first_scc) {
                bits[scc - first_scc] |= bits[offset];
            }
        }
    }

    budget.spend((edges + bits.len()) / EDGES_PER_STEP)?;
    Ok(bits)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::base::ids::TeammateId;
    use crate::{Project, Source};

    /// The number of a task's owner, and those of its blockers.
    type TestTask = (usize, Vec<usize>);

    /// The order of the first two of three teammates.
    fn order_of(tasks: &[TestTask]) -> PairOrder {
        let mut plan =
            "team_name: t\nteammates: [{name: w0}, {name: w1}, {name: w2}]\ntasks:\n".to_owned();
        for (id, (owner, blockers)) in tasks.iter().enumerate() {
            plan += &format!(
                "- {{id: {id}, subject: Build, owner: w{owner}, blocked_by: {blockers:?}}}\n"
            );
        }

        let project = Project::without_disk();
        let source = Arc::new(Source::new("plan", plan));
        let plan = project.resolve(&source, &mut Vec::new()).unwrap();

        let [first, second] = [0, 1].map(|number| TeammateId::from(number).into());
        order(&plan.team, first, second, &StepBudget::default()).unwrap()
    }

    /// Mostly edges to earlier tasks, so that many graphs are in order and some have cycles.
    fn tasks() -> impl Strategy<Value = Vec<TestTask>> {
        let task = (0..3_usize, prop::collection::vec(0..100_u8, 7));

        prop::collection::vec(task, 2..7).prop_map(|rolled| {
            let mut tasks = Vec::new();
            for (id, (owner, rolls)) in rolled.iter().enumerate() {
                let others = 0..rolled.len();
                let blockers =
                    others.filter(|&other| rolls[other] < if other < id { 65 } else { 3 });
                tasks.push((*owner, blockers.collect()));
            }
            tasks
        })
    }

    fn waits(tasks: &[TestTask], waiter: usize, blocker: usize) -> bool {
        let mut reached = Vec::new();
        let mut frontier = tasks[waiter].1.clone();
        while let Some(task) = frontier.pop() {
            if !reached.contains(&task) {
                reached.push(task);
                frontier.extend(&tasks[task].1);
            }
        }
        reached.contains(&blocker)
    }

    fn is_ordered(tasks: &[TestTask]) -> bool {
        let [ours, theirs]: [Vec<usize>; 2] = [0, 1].map(|owner| {
            (0..tasks.len())
                .filter(|&id| tasks[id].0 == owner)
                .collect()
        });

        for &a in &ours {
            if theirs
                .iter()
                .any(|&b| waits(tasks, a, b) == waits(tasks, b, a))
            {
                return false;
            }
        }
        !ours.is_empty() && !theirs.is_empty()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 500,
            rng_seed: RngSeed::Fixed(2),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn order_is_as_its_definition_says(tasks in tasks()) {
            let order = order_of(&tasks);
            prop_assert_eq!(order == PairOrder::Ordered, is_ordered(&tasks));

            if let PairOrder::Unordered(Some((a, b))) = order {
                let [a, b] = [a, b].map(usize::from);
                prop_assert_eq!(tasks[a].0 + tasks[b].0, 1);
                prop_assert!(!waits(&tasks, a, b) && !waits(&tasks, b, a));
            }
        }
    }

    /// 150 tasks of the first teammate, a hub that waits on all but one, and a task of the second behind the hub.
    fn through_a_hub(left_out: usize) -> PairOrder {
        let mut tasks = vec![(0, vec![]); 150];
        tasks.push((2, (0..150).filter(|&task| task != left_out).collect()));
        tasks.push((1, vec![150]));
        order_of(&tasks)
    }

    #[test]
    fn one_missing_edge_among_many_is_found() {
        assert_eq!(through_a_hub(usize::MAX), PairOrder::Ordered);

        for task in [0, 63, 64, 149] {
            let gap = (task.into(), 151.into());
            assert_eq!(through_a_hub(task), PairOrder::Unordered(Some(gap)));
        }
    }
}
