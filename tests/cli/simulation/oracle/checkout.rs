//! The checkout keeps all that is the user's. It gains only the work of a run that has passed, and then all of it.

use super::{FaultKind, Inquiry, rules};
use crate::simulation::checkout::{Files, differing_paths, files_of};
use crate::simulation::scenario::BRANCH;

/// What runs have put into the checkout.
#[derive(Default)]
pub struct Delivered {
    /// The files of the branch after the last run that ended with exit 0.
    files: Option<Files>,
    /// How many runs there had been by then.
    runs: usize,
}

impl Delivered {
    pub fn forget(&mut self) {
        self.files = None;
    }
}

impl Inquiry<'_> {
    pub(super) fn judge_checkout(&mut self, delivered: &mut Delivered) {
        let world = self.world;
        let (own, now) = (&world.checkout, &self.evidence.checkout);

        if (&own.branch, &own.commit) != (&now.branch, &now.commit) {
            let detail = format!("it is on {} at {}", now.branch, now.commit);
            self.report(FaultKind::CheckoutChanged, detail);
        }
        if own.index != now.index {
            self.report(FaultKind::CheckoutChanged, "its index".to_owned());
        }

        let has_delivered = world.scenario.delivers() && world.last_run().output.code == 0;
        if has_delivered {
            delivered.files = Some(files_of(&world.scratch, BRANCH));
            delivered.runs = world.runs.len();
        }
        if has_delivered
            && let [path, ..] = &rules::in_the_way_of_delivery(world, self.evidence)[..]
        {
            let detail = format!("exit 0, and the user's {path} is in the way");
            self.report(FaultKind::FalseSuccess, detail);
        }

        let expected = self.checkout_with(delivered.files.as_ref());
        let mut wrong = differing_paths(&expected, &now.files);

        // A mishap may have cut a delivery short, which leaves each file in either its old form or its new one.
        let mut later_runs = world.runs[delivered.runs..].iter();
        if world.scenario.delivers()
            && later_runs.any(|run| run.mishap.is_some())
            && rules::is_finished(world, self.evidence)
        {
            let next = self.checkout_with(Some(&files_of(&world.scratch, BRANCH)));
            wrong.retain(|&path| now.files.get(path) != next.get(path));
        }

        for path in wrong {
            let kind = if has_delivered && now.files.get(path) == own.files.get(path) {
                FaultKind::FalseSuccess
            } else {
                FaultKind::CheckoutChanged
            };
            self.report(
                kind,
                format!("{path} is not as it should be in the checkout"),
            );
        }
    }

    /// The files of a commit, or else of `HEAD`, with the user's uncommitted changes on top.
    fn checkout_with(&self, commit: Option<&Files>) -> Files {
        let world = self.world;
        let mut files = commit.unwrap_or(&world.committed).clone();

        for path in world.users_paths() {
            files.remove(path);
            let own = world.checkout.files.get(path).cloned();
            files.extend(own.map(|file| (path.clone(), file)));
        }
        files
    }
}
