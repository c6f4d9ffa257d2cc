//! Which task waits on which.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::{Incoming, Outgoing};
use rustc_hash::FxHashSet;

use super::Task;
use crate::base::ids::{PerTask, TaskId};

#[derive(Debug)]
pub struct Graph {
    /// An edge runs from a task to its blocker.
    edges: DiGraph<(), ()>,
    /// The strongly connected components: sets of tasks that wait on each other, blockers first.
    /// Without a cycle, each is one task.
    sccs: Vec<Vec<NodeIndex>>,
    scc_of: PerTask<usize>,
}

impl Graph {
    pub fn new(tasks: &PerTask<Task>) -> Self {
        let mut edges = DiGraph::with_capacity(tasks.len(), tasks.len());
        let nodes: PerTask<NodeIndex> = tasks.iter().map(|_| edges.add_node(())).collect();
        for (task, &node) in tasks.iter().zip(&nodes) {
            for blocker in &task.blockers {
                edges.add_edge(node, nodes[blocker.value], ());
            }
        }

        // `tarjan_scc` recurses, and overflows the stack on a long chain.
        let sccs = kosaraju_scc(&edges);
        let mut scc_of = PerTask::from(vec![0; tasks.len()]);
        for (scc, members) in sccs.iter().enumerate() {
            for &member in members {
                scc_of[task_at(member)] = scc;
            }
        }

        Self {
            edges,
            sccs,
            scc_of,
        }
    }

    /// An edge runs from a task to its blocker, and a task's node has its number.
    pub fn edges(&self) -> &DiGraph<(), ()> {
        &self.edges
    }

    pub fn blockers(&self, task: TaskId) -> impl Iterator<Item = TaskId> {
        self.edges
            .neighbors_directed(NodeIndex::new(task.into()), Outgoing)
            .map(task_at)
    }

    pub fn dependents(&self, task: TaskId) -> impl Iterator<Item = TaskId> {
        self.edges
            .neighbors_directed(NodeIndex::new(task.into()), Incoming)
            .map(task_at)
    }

    /// The number of a task's component. A task waits only on tasks of the same or a lower component.
    pub fn scc_of(&self, task: TaskId) -> usize {
        self.scc_of[task]
    }

    pub fn scc(&self, scc: usize) -> impl ExactSizeIterator<Item = TaskId> {
        self.sccs[scc].iter().copied().map(task_at)
    }

    pub fn scc_count(&self) -> usize {
        self.sccs.len()
    }

    /// Every task, after those that it waits on.
    pub fn in_order(&self) -> impl DoubleEndedIterator<Item = TaskId> {
        self.sccs.iter().flatten().copied().map(task_at)
    }

    /// For each task, one of `sources` that it waits on, directly or not.
    pub fn waits_on(&self, sources: impl IntoIterator<Item = TaskId>) -> PerTask<Option<TaskId>> {
        let mut found = PerTask::from(vec![None; self.scc_of.len()]);
        let mut frontier: Vec<(TaskId, TaskId)> =
            sources.into_iter().map(|source| (source, source)).collect();

        while let Some((task, source)) = frontier.pop() {
            for dependent in self.dependents(task) {
                if found[dependent].is_none() {
                    found[dependent] = Some(source);
                    frontier.push((dependent, source));
                }
            }
        }
        found
    }

    /// What a task waits on, directly or not.
    pub fn ancestors(&self, task: TaskId) -> FxHashSet<TaskId> {
        let mut found = FxHashSet::default();
        let mut frontier = vec![task];
        while let Some(task) = frontier.pop() {
            frontier.extend(self.blockers(task).filter(|&blocker| found.insert(blocker)));
        }
        found
    }

    /// Each task that waits on one of `sources` by a way that avoids `gate`, with that source.
    /// Unlike [`Self::waits_on`], it costs only as much as it finds.
    pub fn waits_around(&self, sources: &[TaskId], gate: TaskId) -> Vec<(TaskId, TaskId)> {
        let mut seen = FxHashSet::from_iter([gate]);
        let mut found = Vec::new();
        let mut frontier: Vec<_> = sources.iter().map(|&source| (source, source)).collect();

        while let Some((task, source)) = frontier.pop() {
            for dependent in self.dependents(task) {
                if seen.insert(dependent) {
                    found.push((dependent, source));
                    frontier.push((dependent, source));
                }
            }
        }
        found
    }
}

fn task_at(node: NodeIndex) -> TaskId {
    node.index().into()
}
