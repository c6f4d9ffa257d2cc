//! What waits for what: first as the list says, and then as it must be to be safe.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use super::ListedTask;
use super::writes::{Meetings, Writes};
use crate::base::error::{Error, Result};
use crate::base::text::backticked;

/// A partial order of tasks, which are known by position. A task waits only for earlier ones.
pub struct PartialOrder {
    /// For each task, the fewest blockers that give the order.
    pub blockers: Vec<Vec<usize>>,
    /// For each task, all that it waits for, directly or not.
    ancestors: Vec<FixedBitSet>,
}

impl PartialOrder {
    /// The order in which `later` waits for `earlier` wherever `must_wait(later, earlier)`.
    pub fn new(tasks: usize, must_wait: impl Fn(usize, usize) -> bool) -> Self {
        let mut order = Self {
            blockers: Vec::new(),
            ancestors: Vec::new(),
        };

        for later in 0..tasks {
            let mut blockers = Vec::new();
            let mut ancestors = FixedBitSet::with_capacity(tasks);
            // Going backwards, an edge is added only where the edges so far do not imply it.
            for earlier in (0..later).rev() {
                if !ancestors.contains(earlier) && must_wait(later, earlier) {
                    blockers.push(earlier);
                    ancestors.insert(earlier);
                    ancestors.union_with(&order.ancestors[earlier]);
                }
            }

            blockers.reverse();
            order.blockers.push(blockers);
            order.ancestors.push(ancestors);
        }
        order
    }

    /// The list's own order, by its stages and dependencies. The tasks have been through [`sort`].
    pub fn as_listed(tasks: &[ListedTask]) -> Self {
        let dependencies = dependency_positions(tasks);
        Self::new(tasks.len(), |later, earlier| {
            tasks[earlier].stage < tasks[later].stage || dependencies[later].contains(earlier)
        })
    }

    /// The order among groups of the tasks, which keeps what the others passed on. No group has a task of another between two of its own.
    pub fn among(&self, groups: &[Vec<usize>]) -> Self {
        Self::new(groups.len(), |later, earlier| {
            let awaits_group =
                |&task: &usize| groups[earlier].iter().any(|&other| self.waits(task, other));
            groups[later].iter().any(awaits_group)
        })
    }

    /// This order with what the list's notes add, and with any two tasks that may write one path in turn.
    pub fn made_safe(&self, tasks: &[ListedTask], writes: &[Writes], meetings: &Meetings) -> Self {
        Self::new(tasks.len(), |later, earlier| {
            self.waits(later, earlier)
                || tasks[later].noted_after.contains(&tasks[earlier].id)
                || writes[later].is_open
                || writes[earlier].is_open
                || meetings.contains(later, earlier)
        })
    }

    pub fn waits(&self, later: usize, earlier: usize) -> bool {
        self.ancestors[later].contains(earlier)
    }

    /// Whether no other task can run while this one does.
    pub fn runs_alone(&self, task: usize) -> bool {
        let mut later_tasks = task + 1..self.ancestors.len();
        self.ancestors[task].count_ones(..) == task
            && later_tasks.all(|later| self.waits(later, task))
    }
}

/// Puts each task after its dependencies, and otherwise keeps to the stages and then to the list.
pub fn sort(mut tasks: Vec<ListedTask>) -> Result<Vec<ListedTask>> {
    ensure_ids_resolve(&tasks)?;
    tasks.sort_by_key(|task| task.stage);

    let dependencies = dependency_positions(&tasks);
    let mut placed = FixedBitSet::with_capacity(tasks.len());
    let mut ranks = vec![0; tasks.len()];
    for rank in 0..tasks.len() {
        let mut waiting = placed.zeroes();
        let Some(ready) = waiting.find(|&task| dependencies[task].is_subset(&placed)) else {
            return Err(cycle_error(&tasks, &dependencies, &placed));
        };
        placed.insert(ready);
        ranks[ready] = rank;
    }

    let ranked: BTreeMap<usize, ListedTask> = ranks.into_iter().zip(tasks).collect();
    Ok(ranked.into_values().collect())
}

/// For each task, the positions of those that it depends on.
fn dependency_positions(tasks: &[ListedTask]) -> Vec<FixedBitSet> {
    let ids = tasks.iter().map(|task| task.id.as_str());
    let positions: BTreeMap<&str, usize> = ids.zip(0..).collect();

    let mut all = vec![FixedBitSet::with_capacity(tasks.len()); tasks.len()];
    for (task, dependencies) in tasks.iter().zip(&mut all) {
        for dependency in &task.depends_on {
            dependencies.insert(positions[dependency.id.as_str()]);
        }
    }
    all
}

fn ensure_ids_resolve(tasks: &[ListedTask]) -> Result<()> {
    let mut places = BTreeMap::new();
    for task in tasks {
        if task.id.trim().is_empty() {
            return Err(task.place.error("the task has no id; give it one"));
        }
        // A plan's `blocked_by` would read it as two ids.
        if task.id.contains(',') {
            let message = format!("the id {} has a comma; take it out", backticked(&task.id));
            return Err(task.place.error(message));
        }
        if let Some(first) = places.insert(&task.id, &task.place) {
            let id = backticked(&task.id);
            let message = format!("{id} is also the id of the task at {first}; give each its own");
            return Err(task.place.error(message));
        }
    }

    for task in tasks {
        for dependency in &task.depends_on {
            if !places.contains_key(&dependency.id) {
                return Err(dependency.place.error(format!(
                    "{} depends on {}, which is not in the list",
                    backticked(&task.id),
                    backticked(&dependency.id),
                )));
            }
        }
    }
    Ok(())
}

/// Each task that is not `placed` depends on another such task, so following those edges finds a cycle.
fn cycle_error(tasks: &[ListedTask], dependencies: &[FixedBitSet], placed: &FixedBitSet) -> Error {
    let mut path = Vec::new();
    let mut current = placed.zeroes().next().unwrap_or_default();
    while !path.contains(&current) {
        path.push(current);
        let next = dependencies[current].difference(placed).next();
        current = next.expect("a task with no dependency left would have been placed");
    }

    let cycle = path
        .into_iter()
        .skip_while(|&task| task != current)
        .chain([current]);
    let ids: Vec<String> = cycle.map(|task| backticked(&tasks[task].id)).collect();
    let message = format!("the dependencies form a cycle: {}", ids.join(" → "));
    tasks[current].place.error(message)
}
