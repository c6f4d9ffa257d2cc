//! Takes a world to the end as a patient user would: runs again after a failure, redoes a task that broke a check,
//! accepts a bent test or has it redone, and puts aside changes of their own that are in the way.

use std::collections::BTreeSet;

use super::checkout::{self, differing_paths};
use super::evidence::Evidence;
use super::oracle::{Fault, FaultKind, Oracle, rules};
use super::scenario::{Mishap, Sequel, TEAMMATES};
use super::world::World;

/// How many runs conflicts and redone tasks may take, beyond one for each call that misbehaves.
const SPARE_RUNS: usize = 8;

pub type Verdict = Result<Evidence, Vec<Fault>>;

pub struct Game<'a> {
    world: &'a mut World,
    oracle: Oracle,
}

impl<'a> Game<'a> {
    /// Plays a world's mishaps, finishes its plan and plays its sequel. The oracle judges each run that ends by itself.
    pub fn play(world: &'a mut World) -> Verdict {
        let scenario = world.scenario.clone();
        let mut game = Self {
            world,
            oracle: Oracle::default(),
        };

        if !rules::in_the_way_of_start(game.world).is_empty() {
            game.run(&[])?;
        }
        for &mishap in &scenario.mishaps {
            game.suffer(&[], mishap)?;
        }
        let finished = game.finish()?;

        match &scenario.sequel {
            Some(Sequel::Redo(task, None)) => game.redo_finished(task, &finished),
            Some(Sequel::Redo(task, Some(mishap))) => {
                game.oracle.expect_redo(&finished);
                game.suffer(&["--redo", task], *mishap)?;
                let finished = game.finish()?;
                game.redo_finished(task, &finished)
            }
            Some(Sequel::Discard(mishap)) => game.discard(*mishap, &finished),
            None => Ok(finished),
        }
    }

    fn suffer(&mut self, arguments: &[&str], mishap: Mishap) -> Result<(), Vec<Fault>> {
        // The children of a killed run may still be at work. The next run waits for them, and is judged for both.
        let was_killed = self.world.run(arguments, Some(mishap)) == -1;
        if !was_killed || self.world.last_run().mishap.is_none() {
            self.judge()?;
        }
        self.get_ready_for_next_run()
    }

    fn run(&mut self, arguments: &[&str]) -> Verdict {
        self.world.run(arguments, None);
        let evidence = self.judge()?;

        let in_the_way = rules::in_the_way_of_delivery(self.world, &evidence);
        if self.world.last_run().output.code != 0 && rules::is_finished(self.world, &evidence) {
            self.world.put_aside(&in_the_way);
        }
        self.get_ready_for_next_run()?;
        Ok(evidence)
    }

    fn judge(&mut self) -> Verdict {
        let evidence = Evidence::gather(self.world);
        let faults = self.oracle.judge(self.world, &evidence);
        if faults.is_empty() {
            Ok(evidence)
        } else {
            Err(faults)
        }
    }

    fn get_ready_for_next_run(&mut self) -> Result<(), Vec<Fault>> {
        let in_the_way = rules::in_the_way_of_start(self.world);
        if !in_the_way.is_empty() {
            self.world.put_aside(&in_the_way);
        }

        let number = self.world.runs.len() - 1;
        let chores = self.world.scenario.chores.get(number).cloned();
        for chore in chores.unwrap_or_default() {
            self.world.runs[number].chores.push(chore);
            if let Err(said) = chore.carry_out(self.world) {
                return fault(FaultKind::FalseFailure, &format!("{chore:?}: {said}"));
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Verdict {
        let tasks = &self.world.scenario.tasks;
        let parts: usize = tasks.iter().map(|task| task.parts.len()).sum();

        let mut evidence = self.run(&[])?;
        for _ in 0..parts + SPARE_RUNS {
            if self.world.last_run().output.code == 0 {
                return Ok(evidence);
            }

            evidence = self.go_on(&evidence)?;
        }
        fault(
            FaultKind::FalseFailure,
            "no number of runs finishes the plan",
        )
    }

    /// Makes the run that a failure calls for.
    fn go_on(&mut self, evidence: &Evidence) -> Verdict {
        let (scenario, run) = (&self.world.scenario, self.world.last_run());
        let mut ids = scenario.tasks.iter().map(|task| task.id.clone());

        match (
            ids.find(|id| run.offers_to_accept(id)),
            self.culprit(evidence),
        ) {
            (Some(task), _) if scenario.accepts_bent_tests => self.run(&["--accept", &task]),
            (Some(task), _) | (_, Some(task)) => self.redo(&task, evidence),
            _ if evidence.are_all_done() && evidence.commits.is_empty() => {
                self.world.forget_parts();
                self.run(&["--restart"])
            }
            _ => self.run(&[]),
        }
    }

    /// The task whose commit has left the branch failing a check that it once passed.
    fn culprit(&self, evidence: &Evidence) -> Option<String> {
        let checks = rules::checks(&self.world.scenario);

        let culprit = evidence.commits.iter().rfind(|commit| {
            let is_spoiled = rules::is_sound(&commit.before) && !rules::is_sound(&commit.after);
            let mut missing = checks.iter().filter(|it| !evidence.tip.contains_key(*it));
            let has_spoiled = |folder: &&str| {
                rules::spoils(commit, folder) && !rules::works(&evidence.tip, folder)
            };
            (is_spoiled && !rules::is_sound(&evidence.tip))
                || TEAMMATES.iter().any(has_spoiled)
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

    /// Throws away what is in the checkout of a finished plan. Another run must put it back, and call no client.
    fn discard(&mut self, mishap: Option<Mishap>, before: &Evidence) -> Verdict {
        let own = &self.world.checkout.files;
        let delivered = differing_paths(own, &before.checkout.files);
        checkout::restore(&self.world.scratch, &delivered, own);
        self.oracle.expect_discard();

        if let Some(mishap) = mishap {
            self.suffer(&[], mishap)?;
        }
        let after = self.run(&[])?;
        if self.world.last_run().output.code != 0 || after.calls.len() != before.calls.len() {
            return fault(FaultKind::FalseFailure, "a finished plan is not finished");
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

fn fault<T>(kind: FaultKind, detail: &str) -> Result<T, Vec<Fault>> {
    let detail = detail.to_owned();
    Err(vec![Fault { kind, detail }])
}
