//! Finds what broke a closing check, by halves. The search has no memory but the results that are known.

use super::setbacks;
use crate::base::ids::TaskId;
use crate::os::git::CommitId;
use crate::repo::kinds;
use crate::run::model::{Blame, CheckId, Probe, RunState, TaskState};

/// The ignored files of this many tasks are tried, the latest first.
const MOST_IGNORED_PROBES: usize = 3;

pub enum Search {
    /// The check has to run like this before more can be said.
    Try(Probe),
    Found(Blame),
}

/// `commits` lead from the base to the tip, on which the check has failed.
pub fn search(state: &RunState, check: CheckId, commits: &[CommitId]) -> Search {
    if check == CheckId::OldTests {
        let authors = state.tasks_where(|task| !task.findings.undo_tests.is_empty());
        return Search::Found(Blame::ChangedTests(authors.collect()));
    }

    let history = History {
        state,
        check,
        commits,
    };
    history.culprit().map_or_else(Search::Try, Search::Found)
}

/// What is known, or else what has to be tried to know it.
type Known<T> = Result<T, Probe>;

/// A commit is named by its place in the history.
struct History<'a> {
    state: &'a RunState,
    check: CheckId,
    commits: &'a [CommitId],
}

impl History<'_> {
    fn tip(&self) -> usize {
        self.commits.len() - 1
    }

    fn culprit(&self) -> Known<Blame> {
        // The check passed when a task landed, but in a worktree that had more than a commit.
        if let Some((task, place)) = self.last_landing() {
            if self.passes(place, 0)? {
                return self.culprit_after(place);
            }
            if self.passes(place, 1)? {
                return Ok(Blame::Flaky);
            }
            if let Some(blame) = self.harmful_mend(place)? {
                return Ok(blame);
            }
            let paths = self.state.run.closing.only_in_pool.clone();
            return Ok(self
                .author_of_ignored()?
                .unwrap_or(Blame::Ignored { task, paths }));
        }

        if let Some(good) = self.find_good()? {
            return self.culprit_after(good);
        }
        if self.passes(self.tip(), 1)? {
            return Ok(Blame::Flaky);
        }
        Ok(self
            .author_of_ignored()?
            .unwrap_or_else(|| self.never_passed()))
    }

    fn culprit_after(&self, mut good: usize) -> Known<Blame> {
        let mut bad = self.tip();
        while bad - good > 1 {
            let middle = good.midpoint(bad);
            if self.passes(middle, 0)? {
                good = middle;
            } else {
                bad = middle;
            }
        }

        // One failure could be chance.
        if good == bad || self.passes(bad, 1)? {
            return Ok(Blame::Flaky);
        }

        let commit = self.commits[bad].clone();
        let Some(task) = self.state.author_of(&commit) else {
            return Ok(Blame::Commit(commit));
        };
        let has_only_tests = self.state.tasks[task]
            .wrote
            .keys()
            .all(|path| kinds::is_test(path));
        let coders = if has_only_tests {
            setbacks::code_under_test(self.state, task)
        } else {
            Vec::new()
        };
        if coders.is_empty() {
            return Ok(Blame::Task { task, commit });
        }

        // Tests that were written first are red until their code lands, and something later may be the real cause.
        let is_coders = |commit: &CommitId| {
            self.state
                .author_of(commit)
                .is_some_and(|author| coders.contains(&author))
        };
        match self.commits.iter().rposition(is_coders) {
            Some(last) if bad < last && self.passes(last, 0)? => self.culprit_after(last),
            _ => Ok(Blame::Tests(task)),
        }
    }

    /// The later mend with which a commit fails, if it passes with those before that.
    fn harmful_mend(&self, place: usize) -> Known<Option<Blame>> {
        let mut probe = self.probe(place);
        while let Some(commit) = probe.mends.pop() {
            if self.result(probe.clone(), 0)? {
                return Ok(self
                    .state
                    .author_of(&commit)
                    .map(|task| Blame::Task { task, commit }));
            }
        }
        Ok(None)
    }

    /// A commit that passes. A check may need some task's work, so if the base fails, a few later commits are tried.
    fn find_good(&self) -> Known<Option<usize>> {
        let tip = self.tip();
        let guesses = [0, tip.saturating_sub(1), tip / 2, tip * 3 / 4, tip / 4];
        for place in guesses.into_iter().filter(|&place| place < tip) {
            if self.passes(place, 0)? {
                return Ok(Some(place));
            }
        }
        Ok(None)
    }

    /// A task's own check passes nowhere only if its commit was moved to another base, which it then has to meet.
    fn never_passed(&self) -> Blame {
        if let CheckId::Task(task) = self.check
            && let Some(commit) = self.state.tasks[task].commits.last().cloned()
        {
            return Blame::Task { task, commit };
        }
        Blame::NeverPassed
    }

    /// The task with whose ignored files the tip would pass.
    fn author_of_ignored(&self) -> Known<Option<Blame>> {
        let tasks = &self.state.tasks;
        let mut writers: Vec<TaskId> = self
            .state
            .tasks_where(|task| !task.ignored.is_empty())
            .collect();
        writers.sort_by_key(|&task| tasks[task].place);

        for task in writers.into_iter().rev().take(MOST_IGNORED_PROBES) {
            let probe = Probe {
                with_ignored_of: Some(task),
                ..self.probe(self.tip())
            };
            if self.result(probe, 0)? {
                let paths = tasks[task].ignored.iter().cloned().collect();
                return Ok(Some(Blame::Ignored { task, paths }));
            }
        }
        Ok(None)
    }

    /// The latest commit on which this check passed as a task's own, with that task.
    fn last_landing(&self) -> Option<(TaskId, usize)> {
        let outline = &self.state.outline;
        let is_its_check = |task: TaskId| match self.check {
            CheckId::Plan => outline.tasks[task].verify == outline.verify,
            check => check == CheckId::Task(task),
        };

        let tasks = self.state.tasks.keys().filter(|&task| is_its_check(task));
        let landings = tasks.filter_map(|task| {
            let done_at = self.state.tasks[task].done_at.as_ref()?;
            Some((task, self.commits.iter().position(|it| it == done_at)?))
        });
        landings.max_by_key(|(_, place)| *place)
    }

    /// A commit is tried with the later mends of the tasks that are in it, so that a second culprit shows behind the first.
    fn probe(&self, place: usize) -> Probe {
        let (earlier, later) = self.commits.split_at(place + 1);
        let is_in_it =
            |task: &&TaskState| task.commits.iter().any(|commit| earlier.contains(commit));
        let menders = self.state.tasks.iter().filter(|it| !it.mends.is_empty());
        let all_mends: Vec<&CommitId> = menders.filter(is_in_it).flat_map(|it| &it.mends).collect();
        let mends = later.iter().filter(|commit| all_mends.contains(commit));
        Probe {
            mends: mends.cloned().collect(),
            ..Probe::plain(self.check, &self.commits[place])
        }
    }

    /// Whether the check passed on a commit, in its run of this number.
    fn passes(&self, place: usize, run: usize) -> Known<bool> {
        self.result(self.probe(place), run)
    }

    fn result(&self, probe: Probe, run: usize) -> Known<bool> {
        let results = self.state.run.passes.get(&probe);
        results
            .and_then(|results| results.get(run).copied())
            .ok_or(probe)
    }
}
