//! Keeps the edges that one round of fixes adds from closing a cycle between them.

use rustc_hash::FxHashMap;

use crate::base::source::Span;
use crate::team::Team;

/// Edges that follow the tasks' present order can all be added at once. Any other has a round to itself.
pub struct NewEdges<'a> {
    /// The place of each task in dependency order, by its id and by where that is written.
    rank_by_id: FxHashMap<&'a str, usize>,
    rank_by_place: FxHashMap<usize, usize>,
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
            added: Added::None,
        };

        for (rank, task) in team.graph.in_order().enumerate() {
            let id = &team.tasks[task].id;
            edges.rank_by_id.insert(id.as_str(), rank);
            edges.rank_by_place.insert(id.span.start(), rank);
        }
        edges
    }

    /// Adds an edge from the task whose id is at `waiter`, unless it has to wait for the next round. Says whether it did.
    pub fn reserve(&mut self, waiter: Span, blocker: &str) -> bool {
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
