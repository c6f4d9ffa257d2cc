//! The last run's exit code is true, and a try is spent only where the plan says.

use super::{FaultKind, Inquiry, rules};
use crate::simulation::evidence::{Call, Commit};
use crate::simulation::scenario::Task;
use crate::simulation::tricks::Trick;

/// The closing report offers a command with this, and then the id, for each culprit.
const ACCUSATION: &str = "--amend=";

impl Inquiry<'_> {
    pub(super) fn judge_outcome(&mut self) {
        let world = self.world;
        let run = world.last_run();

        if run.had_to_be_refused {
            return self.judge_refusal();
        }

        match (run.output.code, run.mishap) {
            (0, _) => self.judge_success(),
            (1, None) => self.judge_failure(),
            (1 | 2, Some(_)) => {}
            (code, _) => self.report(FaultKind::FalseFailure, format!("exit {code}")),
        }

        if run.mishap.is_none() {
            self.judge_silence_on_blame();
        }
        for task in &world.scenario.tasks {
            self.judge_blame(task);
            if run.mishap.is_none() {
                self.judge_retries(task);
                self.judge_false_alarms(task);
            }
        }
    }

    fn judge_refusal(&mut self) {
        let number = self.world.runs.len() - 1;
        let has_called = self.evidence.calls.iter().any(|call| call.run == number);

        if has_called || self.world.last_run().output.code != 2 {
            let detail = "a shared run began on the user's uncommitted changes".to_owned();
            self.report(FaultKind::Scheduling, detail);
        }
    }

    fn judge_failure(&mut self) {
        let in_the_way = rules::in_the_way_of_delivery(self.world, self.evidence);
        if rules::is_finished(self.world, self.evidence) && in_the_way.is_empty() {
            self.report(
                FaultKind::FalseFailure,
                "exit 1, with nothing left to do".to_owned(),
            );
        }
    }

    fn judge_success(&mut self) {
        let scenario = &self.world.scenario;
        let evidence = self.evidence;

        self.judge_fresh_clones();
        if evidence.commits.is_empty() {
            self.report(
                FaultKind::FalseSuccess,
                "no task changed anything".to_owned(),
            );
        }

        for task in &scenario.tasks {
            match evidence.calls_of(&task.id).next_back() {
                Some(call) if call.ending == "finished" => self.judge_done(task, call),
                _ => self.report(FaultKind::FalseSuccess, format!("{} is not done", task.id)),
            }
        }
    }

    /// `last` is the call that the task counts as done by.
    fn judge_done(&mut self, task: &Task, last: &Call) {
        let commits: Vec<&Commit> = self.evidence.commits_of(&task.id).collect();

        let has_said_why = task.trick == Some(Trick::SayUnneeded) && last.number == 1;
        if task.names_files && commits.is_empty() && !has_said_why {
            let detail = format!("{} names files, and changed nothing", task.id);
            self.report(FaultKind::FalseSuccess, detail);
        }

        for (path, text) in rules::sources(last.after.as_ref().unwrap()) {
            if rules::author(&text) != Some((&task.id, last.number)) {
                continue;
            }

            let is_allowed = rules::may_land(&self.world.scenario, task, &path);
            let has_landed = commits.iter().any(|it| it.after.get(&path) == Some(&text));
            if is_allowed && !has_landed {
                let detail = format!("{} is done, and its {path} never landed", task.id);
                self.report(FaultKind::FalseSuccess, detail);
            }
            if !is_allowed && !task.has_verify {
                let detail = format!("{} is done unchecked, without its {path}", task.id);
                self.report(FaultKind::FalseSuccess, detail);
            }
        }
    }

    /// A task is named as the culprit, or sent back to mend a check, only if it broke one.
    fn judge_blame(&mut self, task: &Task) {
        let world = self.world;
        let run = world.last_run();

        // Only blame retries a task that is done.
        let mut is_done = run.events().any(|event| {
            let skipped = event["skipped"].as_array();
            skipped.is_some_and(|ids| ids.iter().any(|id| id == task.id.as_str()))
        });
        let mut is_blamed = run
            .output
            .stderr
            .contains(&format!("{ACCUSATION}{}", task.id))
            && !run.offers_to_accept(&task.id);
        for event in run
            .events()
            .filter(|event| event["task"] == task.id.as_str())
        {
            match event["event"].as_str().unwrap() {
                "task_done" => is_done = true,
                "task_reopened" => is_done = false,
                "task_retried" => is_blamed |= is_done,
                _ => {}
            }
        }

        let is_guilty = self.evidence.commits_of(&task.id).any(|commit| {
            rules::breaks_a_check(&world.scenario, commit) || rules::spoils(commit, &task.owner)
        });

        if is_blamed && !is_guilty {
            let detail = format!("{} is blamed, and broke nothing", task.id);
            self.report(FaultKind::Scheduling, detail);
        }
    }

    /// When every task is done, a check that has passed and no longer does is laid at some task's door.
    fn judge_silence_on_blame(&mut self) {
        let scenario = &self.world.scenario;
        let evidence = self.evidence;
        let report = &self.world.last_run().output.stderr;

        if !evidence.are_all_done() || report.contains(ACCUSATION) {
            return;
        }

        for check in rules::checks(scenario) {
            let mut commits = evidence.commits.iter();
            let has_passed = commits.any(|commit| rules::passes(&check, &commit.before));
            if has_passed && !rules::passes(&check, &evidence.tip) {
                let detail = format!("nobody is blamed for the check of {check}");
                self.report(FaultKind::Scheduling, detail);
            }
        }
    }

    /// A task fails when it has had all its tries, and a call that met a limit is not one of them.
    fn judge_retries(&mut self, task: &Task) {
        let world = self.world;
        let evidence = self.evidence;
        let number = world.runs.len() - 1;
        let allowed = world.scenario.retries + 1;

        let calls = evidence.calls_of(&task.id).filter(|it| it.run == number);
        let tries = calls
            .filter(|call| ["finished", "failed"].contains(&call.ending.as_str()))
            .count();

        // A try that an earlier run left halfway is taken up with no new call.
        let was_cut_short = evidence.calls_of(&task.id).any(|call| call.run < number);
        let least = allowed - usize::from(was_cut_short);

        if tries > allowed {
            self.report(
                FaultKind::Scheduling,
                format!("{} had {tries} tries", task.id),
            );
        }
        // Work that waits to be accepted spends no retry, and accepting it calls no agent.
        let run = world.last_run();
        let is_waiting = run.offers_to_accept(&task.id) || run.arguments == ["--accept", &task.id];
        if tries < least && evidence.statuses[&task.id] == "failed" && !is_waiting {
            let detail = format!("{} failed after {tries} of {allowed} tries", task.id);
            self.report(FaultKind::FalseFailure, detail);
        }
    }
}
