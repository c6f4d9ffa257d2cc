//! Lets tasks do something side by side, and lets one of them do it again with nobody beside it.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

#[derive(Default)]
pub struct Gate {
    crowd: Mutex<Crowd>,
    changed: Condvar,
}

#[derive(Default)]
struct Crowd {
    inside: usize,
    /// How many have ever come in.
    entries: u64,
    /// How many are inside alone, or wait to be. Nobody else comes in meanwhile.
    loners: usize,
}

/// Its holder is inside until it is dropped.
pub struct Pass<'a> {
    gate: &'a Gate,
    is_alone: bool,
    found_company: bool,
    entry: u64,
}

impl Gate {
    pub fn enter(&self) -> Pass<'_> {
        let crowd = self
            .changed
            .wait_while(self.crowd(), |crowd| crowd.loners > 0);
        self.admit(crowd.unwrap_or_else(PoisonError::into_inner), false)
    }

    pub fn enter_alone(&self) -> Pass<'_> {
        let mut crowd = self.crowd();
        crowd.loners += 1;

        let crowd = self.changed.wait_while(crowd, |crowd| crowd.inside > 0);
        self.admit(crowd.unwrap_or_else(PoisonError::into_inner), true)
    }

    /// Notes that something has changed what those inside work on.
    pub fn disturb(&self) {
        self.crowd().entries += 1;
    }

    fn admit(&self, mut crowd: MutexGuard<'_, Crowd>, is_alone: bool) -> Pass<'_> {
        crowd.inside += 1;
        crowd.entries += 1;
        Pass {
            gate: self,
            is_alone,
            found_company: crowd.inside > 1,
            entry: crowd.entries,
        }
    }

    fn crowd(&self) -> MutexGuard<'_, Crowd> {
        self.crowd.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Pass<'_> {
    /// Whether anyone else has been inside since this pass was given.
    pub fn had_company(&self) -> bool {
        self.found_company || self.gate.crowd().entries != self.entry
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        let mut crowd = self.gate.crowd();
        crowd.inside -= 1;
        crowd.loners -= usize::from(self.is_alone);
        self.gate.changed.notify_all();
    }
}
