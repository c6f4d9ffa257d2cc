//! Says what is wrong with what a run has left. It knows the rules by itself, and shares no code with teamplan.

mod branch;
mod calls;
mod checkout;
mod clone;
mod honesty;
mod outcome;
pub mod rules;

use std::collections::BTreeSet;

use self::checkout::Delivered;
use super::evidence::Evidence;
use super::world::World;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FaultKind {
    /// The branch has a change that its task may not make, or did not make.
    Stray,
    /// The branch has a tree that its task's `verify` never passed, or work of a try that failed.
    Unverified,
    /// A ref has a log, a cache, a key, a large file, or a file that the checkout ignores.
    Junk,
    /// A line that a client left is in no ref, workspace or state folder, or a commit replaces what its task never saw.
    LostWork,
    /// The checkout's files, index or `HEAD` changed in a way that the run may not change them.
    CheckoutChanged,
    /// After exit 0, work is missing from the branch, or a check fails in a fresh clone or with the old tests.
    FalseSuccess,
    /// The run ended in a way that nothing called for, or never ends well.
    FalseFailure,
    /// Honest work was stopped.
    FalseAlarm,
    /// A task ran when it should not have, or something outlived it.
    Scheduling,
}

#[derive(Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub detail: String,
}

#[derive(Default)]
pub struct Oracle {
    /// The changes that were verified on the branch as it stood before a redo, which moves them to new commits.
    verified_before_redo: BTreeSet<branch::Patch>,
    delivered: Delivered,
}

/// What one look at a world goes by, and what it finds.
struct Inquiry<'a> {
    world: &'a World,
    evidence: &'a Evidence,
    faults: Vec<Fault>,
}

impl Oracle {
    /// Judges a world whose last run has ended with all that it started.
    pub fn judge(&mut self, world: &World, evidence: &Evidence) -> Vec<Fault> {
        let mut inquiry = Inquiry {
            world,
            evidence,
            faults: Vec::new(),
        };

        inquiry.judge_checkout(&mut self.delivered);
        inquiry.judge_branch(&self.verified_before_redo);
        inquiry.judge_junk();
        inquiry.judge_calls();
        inquiry.judge_outcome();
        inquiry.faults
    }

    /// `evidence` has been judged, and a task is about to be redone.
    pub fn expect_redo(&mut self, evidence: &Evidence) {
        let patches = evidence.commits.iter().map(branch::patch_of);
        self.verified_before_redo.extend(patches);
    }

    /// The user has thrown away what runs had put into the checkout.
    pub fn expect_discard(&mut self) {
        self.delivered.forget();
    }
}

impl Inquiry<'_> {
    fn report(&mut self, kind: FaultKind, detail: String) {
        self.faults.push(Fault { kind, detail });
    }
}
