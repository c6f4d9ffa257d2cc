//! Finds the commit that broke a closing check, by halves. The search has no memory but the results that are known.

use crate::os::git::CommitId;
use crate::run::model::{Blame, CheckId, RunState};

pub enum Search<'a> {
    /// The check has to run on this commit before more can be said.
    Try(&'a CommitId),
    Found(Blame),
}

/// `commits` lead from the base to the tip, on which the check has failed.
pub fn search<'a>(state: &RunState, check: CheckId, commits: &'a [CommitId]) -> Search<'a> {
    let history = History {
        state,
        check,
        commits,
    };
    match history.culprit() {
        Ok(blame) => Search::Found(blame),
        Err(place) => Search::Try(&commits[place]),
    }
}

/// What is known, or else the place of the commit that has to be tried to know it.
type Known<T> = Result<T, usize>;

struct History<'a> {
    state: &'a RunState,
    check: CheckId,
    commits: &'a [CommitId],
}

impl History<'_> {
    fn culprit(&self) -> Known<Blame> {
        let tip = self.commits.len() - 1;
        if self.passes(tip, 1)? {
            return Ok(Blame::Flaky);
        }
        let Some(mut good) = self.find_good(tip)? else {
            return Ok(Blame::NeverPassed);
        };

        let mut bad = tip;
        while bad - good > 1 {
            let middle = good.midpoint(bad);
            if self.passes(middle, 0)? {
                good = middle;
            } else {
                bad = middle;
            }
        }

        // A verdict on one run each could be chance, so both sides have to hold a second time.
        if good == bad || !self.passes(good, 1)? || self.passes(bad, 1)? {
            return Ok(Blame::Flaky);
        }

        let commit = self.commits[bad].clone();
        let author = self
            .state
            .tasks_where(|task| task.commits.contains(&commit))
            .next();
        Ok(match author {
            Some(task) => Blame::Task { task, commit },
            None => Blame::Commit(commit),
        })
    }

    /// A commit that passes. A check may need some task's work, so if the base fails, a few later commits are tried.
    fn find_good(&self, tip: usize) -> Known<Option<usize>> {
        if let Some(place) = (0..=tip).rfind(|&place| self.passed_on_landing(place)) {
            return Ok(Some(place));
        }

        let guesses = [0, tip.saturating_sub(1), tip / 2, tip * 3 / 4, tip / 4];
        for place in guesses.into_iter().filter(|&place| place < tip) {
            if self.passes(place, 0)? {
                return Ok(Some(place));
            }
        }
        Ok(None)
    }

    /// Whether the check passed on a commit, in its run of this number. The run before a landing is the first.
    fn passes(&self, place: usize, run: usize) -> Known<bool> {
        let key = (self.check, self.commits[place].clone());
        let closing = self
            .state
            .run
            .passes
            .get(&key)
            .into_iter()
            .flatten()
            .copied();
        let is_tip = place == self.commits.len() - 1;
        let landing = (!is_tip && self.passed_on_landing(place)).then_some(true);

        landing.into_iter().chain(closing).nth(run).ok_or(place)
    }

    fn passed_on_landing(&self, place: usize) -> bool {
        match self.check {
            CheckId::Task(task) => {
                self.state.tasks[task].done_at.as_ref() == Some(&self.commits[place])
            }
            CheckId::Plan => false,
        }
    }
}
