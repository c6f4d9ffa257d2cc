//! Finds the commit of a private run that broke a closing check.

use super::checks::{Checker, ClosingCheck};
use crate::base::error::Result;
use crate::base::ids::TaskId;
use crate::base::text::backticked;
use crate::os::git::short_id;
use crate::run::RunContext;
use crate::run::event::EventKind;

pub enum Blame {
    Task {
        task: TaskId,
        commit: String,
    },
    /// A commit that no task made.
    Commit(String),
    NeverPassed,
    Flaky,
}

/// The check has just failed on `tip`.
pub fn search(checker: &mut Checker<'_, '_>, check: &ClosingCheck<'_>, tip: &str) -> Result<Blame> {
    let run = checker.dispatcher.run;
    let state = &checker.dispatcher.state;
    let base = state.base.clone().unwrap_or_else(|| tip.to_owned());

    let mut commits = run.git.lines(&[
        "rev-list",
        "--first-parent",
        "--reverse",
        tip,
        "--not",
        &base,
        "--",
    ])?;
    commits.insert(0, base);
    let last = commits.len() - 1;
    let passed_at = state.passed_at.get(check.command);
    let known_good = commits.iter().position(|commit| Some(commit) == passed_at);

    let message = format!(
        "{} failed; looking for the commit that broke it",
        backticked(check.command)
    );
    checker
        .dispatcher
        .reporter
        .report(None, EventKind::Note { message });
    let mut search = Search {
        checker,
        check,
        commits,
    };
    if search.passes(last) {
        return Ok(Blame::Flaky);
    }

    let Some(good) = known_good.or_else(|| search.find_good(last)) else {
        return Ok(Blame::NeverPassed);
    };
    if good == last {
        return Ok(Blame::Flaky);
    }

    // A verdict on one run each could be chance, so both sides have to hold a second time.
    let bad = search.bisect(good, last);
    if !search.passes(bad - 1) || search.passes(bad) {
        return Ok(Blame::Flaky);
    }

    let commit = search.commits.swap_remove(bad);
    let dispatcher = &*search.checker.dispatcher;
    let mut tasks = run.team().task_ids();
    let author = tasks.find(|&task| {
        dispatcher
            .record(task)
            .is_some_and(|record| record.commits.contains(&commit))
    });
    Ok(match author {
        Some(task) => Blame::Task { task, commit },
        None => Blame::Commit(commit),
    })
}

struct Search<'s, 'd, 'a> {
    checker: &'s mut Checker<'d, 'a>,
    check: &'s ClosingCheck<'s>,
    /// From the base to the head of the branch.
    commits: Vec<String>,
}

impl Search<'_, '_, '_> {
    fn passes(&mut self, place: usize) -> bool {
        let is_stopped = self.checker.dispatcher.run.is_stopped();
        !is_stopped
            && self
                .checker
                .failure_at(self.check, Some(&self.commits[place]))
                .is_none()
    }

    /// The base if it passes. A check may need a task's work, so failing that, the latest commit that does.
    fn find_good(&mut self, last: usize) -> Option<usize> {
        let mut candidates = (0..last.min(1)).chain((1..last).rev());
        candidates.find(|&place| self.passes(place))
    }

    /// A commit that fails, and whose parent passes.
    fn bisect(&mut self, mut good: usize, mut bad: usize) -> usize {
        while bad - good > 1 {
            let middle = good.midpoint(bad);
            if self.passes(middle) {
                good = middle;
            } else {
                bad = middle;
            }
        }
        bad
    }
}

impl Blame {
    /// For the closing report, which is written only when no task can go back.
    pub fn describe(&self, run: &RunContext<'_>) -> String {
        match self {
            Self::Task { task, commit } => {
                let id = run.id(*task);
                format!(
                    "{id} broke it, in the commit {}, and has no retry left.",
                    short_id(commit)
                )
            }
            Self::Commit(commit) => format!(
                "The commit {} broke it, and no task made that.",
                short_id(commit)
            ),
            Self::NeverPassed => {
                "It passes at no earlier commit of the branch, so no task is to blame.".to_owned()
            }
            Self::Flaky => {
                "It fails only sometimes, or not because of any commit, so no task is to blame."
                    .to_owned()
            }
        }
    }
}
