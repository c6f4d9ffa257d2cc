//! Shares out what is left of `max_cost`, so that the tasks that are running can never spend more than that.

use std::collections::BTreeMap;

use crate::base::ids::TaskId;

/// In dollars. A smaller share would not pay for one request.
const SMALLEST_SHARE: f64 = 0.001;
/// Shares are rounded down to this many parts of a dollar.
const PARTS: f64 = 10_000.0;

pub struct Budget {
    most: f64,
    /// What each running agent may still spend.
    unspent: BTreeMap<TaskId, f64>,
    /// For a task that has run out of a share, what it had left of that. It goes on only with more.
    too_little: BTreeMap<TaskId, f64>,
    shares: BTreeMap<TaskId, f64>,
}

impl Budget {
    pub fn new(most: f64) -> Self {
        Self {
            most,
            unspent: BTreeMap::new(),
            too_little: BTreeMap::new(),
            shares: BTreeMap::new(),
        }
    }

    /// Whether enough is free for a task to start. `spent` is all that is known to be spent, by running agents too.
    pub fn can_pay(&self, task: TaskId, spent: f64) -> bool {
        self.free(spent) >= self.least(task)
    }

    /// Gives a task its share. `starting` counts it and the tasks that start after it in the same moment.
    pub fn allot(&mut self, task: TaskId, spent: f64, starting: usize) -> f64 {
        let free = self.free(spent);
        let even = free / starting as f64;
        let share = if even >= self.least(task) { even } else { free };

        // Sums of cents are not exact.
        let share = (share * PARTS + 1e-6).floor() / PARTS;
        self.shares.insert(task, share);
        self.unspent.insert(task, share);
        share
    }

    /// Notes what a running agent has spent of its share.
    pub fn charge(&mut self, task: TaskId, cost: f64) {
        if let Some(unspent) = self.unspent.get_mut(&task) {
            *unspent = (self.shares[&task] - cost).max(0.0);
        }
    }

    /// Frees the rest of a share.
    pub fn release(&mut self, task: TaskId, has_run_out: bool) {
        match self.unspent.remove(&task) {
            Some(rest) if has_run_out => drop(self.too_little.insert(task, rest)),
            Some(_) => drop(self.too_little.remove(&task)),
            None => {}
        }
    }

    fn free(&self, spent: f64) -> f64 {
        self.most - spent - self.unspent.values().sum::<f64>()
    }

    fn least(&self, task: TaskId) -> f64 {
        self.too_little.get(&task).unwrap_or(&0.0) + SMALLEST_SHARE
    }
}
