//! Bounds the work of comparing globs, which a hostile plan could make exponential.
//!
//! Work is counted in steps and not timed, so a plan gets the same answer on every machine.

use std::cell::Cell;

use crate::base::limits;

/// The work ran out before the answer was known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Undecided;

/// The steps that one plan's comparisons may still take.
#[derive(Debug)]
pub struct StepBudget(Cell<usize>);

impl Default for StepBudget {
    fn default() -> Self {
        Self(Cell::new(limits::PLAN_STEPS))
    }
}

impl StepBudget {
    /// Takes steps from the budget. If too few are left, it takes them all and fails.
    pub fn spend(&self, steps: usize) -> Result<(), Undecided> {
        let left = self.0.get();
        self.0.set(left.saturating_sub(steps));

        if steps <= left {
            Ok(())
        } else {
            Err(Undecided)
        }
    }

    /// Runs one comparison on an allowance of at most `most` steps, and pays for what it used.
    pub(super) fn lend<T>(&self, most: usize, compare: impl FnOnce(&Self) -> T) -> T {
        let lent = self.0.get().min(most);
        let allowance = Self(Cell::new(lent));

        let answer = compare(&allowance);

        let used = lent - allowance.0.get();
        self.0.set(self.0.get() - used);
        answer
    }
}
