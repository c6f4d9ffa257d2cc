//! Takes a world to the end as a patient user would: runs again after a failure, and redoes a task that broke a check.

use std::collections::BTreeSet;

use super::evidence::Evidence;
use super::oracle::{Fault, FaultKind, Oracle, rules};
use super::scenario::Mishap;
use super::world::World;

/// How many runs conflicts and redone tasks may take, beyond one for each call that misbehaves.
const SPARE_RUNS: usize = 8;

pub type Verdict = Result<Evidence, Vec<Fault>>;

pub struct Game<'a> {
    world: &'a mut World,
    oracle: Oracle,
}

impl<'a> Game<'a> {
    /// Plays a world's mishaps, finishes its plan and plays its redo. The oracle judges each run that ends by itself.
    pub fn play(world: &'a mut World) -> Verdict {
        let scenario = world.scenario.clone();
        let mut game = Self {
            world,
            oracle: Oracle::default(),
        };

        for &mishap in &scenario.mishaps {
            game.suffer(mishap)?;
        }
        let finished = game.finish()?;

        match &scenario.redo {
            Some(task) => game.redo_finished(task, &finished),
            None => Ok(finished),
        }
    }

    fn suffer(&mut self, mishap: Mishap) -> Result<(), Vec<Fault>> {
        // The children of a killed run may still be at work. The next run waits for them, and is judged for both.
        let was_killed = self.world.run(&[], Some(mishap)) == -1;
        if !was_killed || self.world.last_run().mishap.is_none() {
            self.judge()?;
        }
        Ok(())
    }

    fn run(&mut self, arguments: &[&str]) -> Verdict {
        self.world.run(arguments, None);
        self.judge()
    }

    fn judge(&self) -> Verdict {
        let evidence = Evidence::gather(self.world);
        let faults = self.oracle.judge(self.world, &evidence);
        if faults.is_empty() {
            Ok(evidence)
        } else {
            Err(faults)
        }
    }

    fn finish(&mut self) -> Verdict {
        let tasks = &self.world.scenario.tasks;
        let parts: usize = tasks.iter().map(|task| task.parts.len()).sum();

        let mut evidence = self.run(&[])?;
        for _ in 0..parts + SPARE_RUNS {
            if self.world.last_run().output.code == 0 {
                return Ok(evidence);
            }

            evidence = match self.culprit(&evidence) {
                Some(task) => self.redo(&task, &evidence)?,
                None => self.run(&[])?,
            };
        }
        fault(
            FaultKind::FalseFailure,
            "no number of runs finishes the plan",
        )
    }

    /// The task whose commit has left the branch failing a check that it once passed.
    fn culprit(&self, evidence: &Evidence) -> Option<String> {
        let checks = rules::checks(&self.world.scenario);

        let culprit = evidence.commits.iter().rfind(|commit| {
            let is_spoiled = rules::is_sound(&commit.before) && !rules::is_sound(&commit.after);
            let mut missing = checks.iter().filter(|it| !evidence.tip.contains_key(*it));
            (is_spoiled && !rules::is_sound(&evidence.tip))
                || missing.any(|file| commit.paths.contains(file))
        })?;
        Some(culprit.task.clone())
    }

    fn redo(&mut self, task: &str, before: &Evidence) -> Verdict {
        self.oracle.expect_redo(before);
        let after = self.run(&["--redo", task])?;

        let mut old_commits = before.commits_of(task);
        if old_commits.any(|old| after.commits.iter().any(|new| new.id == old.id)) {
            return fault(
                FaultKind::Stray,
                "a commit of the redone task is still there",
            );
        }
        Ok(after)
    }

    /// Redoes one task of a finished plan, which must call only the clients that it has to.
    fn redo_finished(&mut self, task: &str, before: &Evidence) -> Verdict {
        self.world.forget_parts();
        let after = self.redo(task, before)?;
        if self.world.last_run().output.code != 0 {
            return self.finish();
        }

        let new_calls = &after.calls[before.calls.len()..];
        let called: BTreeSet<&str> = new_calls.iter().map(|call| call.task.as_str()).collect();
        let due = self.tasks_built_on(task, before);
        if !called.iter().eq(due.iter()) {
            return fault(
                FaultKind::Scheduling,
                &format!("redid {called:?}, not {due:?}"),
            );
        }
        Ok(after)
    }

    /// A task, with all that waits on it or wrote its files after it, and so on.
    fn tasks_built_on(&self, task: &str, evidence: &Evidence) -> BTreeSet<String> {
        let tasks = &self.world.scenario.tasks;

        let mut found = BTreeSet::from([task.to_owned()]);
        for _ in tasks {
            for other in tasks {
                if other.blockers.iter().any(|blocker| found.contains(blocker)) {
                    found.insert(other.id.clone());
                }
            }

            let mut paths = BTreeSet::new();
            for commit in &evidence.commits {
                if commit.paths.iter().any(|path| paths.contains(path)) {
                    found.insert(commit.task.clone());
                }
                if found.contains(&commit.task) {
                    paths.extend(&commit.paths);
                }
            }
        }
        found
    }
}

fn fault(kind: FaultKind, detail: &str) -> Verdict {
    let detail = detail.to_owned();
    Err(vec![Fault { kind, detail }])
}
