//! Keeps the edges that one round of fixes adds from closing a cycle between them.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::source::Span;
use crate::team::Team;

/// Edges that follow the tasks' present order can all be added at once. Any other has a round to itself.
pub struct NewEdges<'a> {
    /// The place of each task in dependency order, by its id and by where that is written.
    rank_by_id: FxHashMap<&'a str, usize>,
    rank_by_place: FxHashMap<usize, usize>,
    /// The ids that several tasks have. An edge to one of these could lead to the wrong task.
    repeated_ids: FxHashSet<&'a str>,
    added: Added,
}

#[derive(PartialEq)]
enum Added {
    None,
    InOrder,
    OneAgainstOrder,
}

impl<'a> NewEdges<'a> {
    pub fn new(team: &'a Team) -> Self {
        let mut edges = Self {
            rank_by_id: FxHashMap::default(),
            rank_by_place: FxHashMap::default(),
            repeated_ids: FxHashSet::default(),
            added: Added::None,
        };

        for (rank, task) in team.graph.in_order().enumerate() {
            let id = &team.tasks[task].id;
            if edges.rank_by_id.insert(id.as_str(), rank).is_some() {
                edges.repeated_ids.insert(id.as_str());
            }
            edges.rank_by_place.insert(id.span.start(), rank);
        }
        edges
    }

    /// Adds an edge from the task whose id is at `waiter`, unless it has to wait for the next round. Says whether it did.
    pub fn reserve(&mut self, waiter: Span, blocker: &str) -> bool {
        if self.repeated_ids.contains(blocker) {
            return false;
        }

        let waiter = self.rank_by_place.get(&waiter.start());
        let blocker = self.rank_by_id.get(blocker);

        self.added = match (&self.added, blocker < waiter) {
            (Added::None | Added::InOrder, true) => Added::InOrder,
            (Added::None, false) => Added::OneAgainstOrder,
            (Added::InOrder, false) | (Added::OneAgainstOrder, _) => return false,
        };
        true
    }
}
