//! What the answer of a job that is no step of a task does to the state: the trial, evidence, and the close.

use crate::base::ids::TaskId;
use crate::run::model::{
    Answer, CheckId, CheckResult, Closing, Job, Order, Probe, Proof, RunState, Survey,
};

/// A job that the machine has failed this often ends the run.
const MOST_BREAKDOWNS: usize = 2;

impl RunState {
    pub(super) fn take_answer_about_branch(&mut self, job: &Job, answer: Answer) {
        let run = &mut self.run;
        match (&job.order, answer) {
            (Order::Prove { task, .. }, Answer::Checked { failure, .. }) => {
                self.end_proof(*task, job, failure.is_some())
            }
            // Evidence never fails a run.
            (Order::Prove { task, .. }, Answer::BrokeDown(_)) => self.end_proof(*task, job, false),
            (
                Order::Check { probe, .. },
                Answer::Checked {
                    failure,
                    only_in_pool,
                },
            ) => {
                self.end_check(probe, job, failure, only_in_pool);
            }
            (_, Answer::Tried { trial, passes }) => {
                self.trial = trial;
                run.breakdowns = 0;
                let probe = Probe::plain(CheckId::Plan, &self.tip.commit);
                run.passes.insert(probe, Vec::from_iter(passes));
            }
            (_, Answer::Rewritten(works)) => {
                run.has_taken_rewrites = true;
                run.closing = Closing::default();
                works
                    .into_iter()
                    .for_each(|(task, work)| self.land_again(task, work));
            }
            (_, Answer::Refused(reason)) => run.refusal = Some(reason),
            (_, Answer::Surveyed { tip, survey }) => {
                self.tip = tip;
                self.begin_checks(survey);
            }
            (_, Answer::Delivered(delivery)) => run.closing.delivery = Some(delivery),
            (_, Answer::BranchMoved(tip)) => {
                self.tip = tip;
                run.closing = Closing::default();
            }
            (_, Answer::Trouble(reason)) => run.trouble = Some(reason),
            (_, Answer::BrokeDown(reason)) => {
                run.breakdowns += 1;
                if run.breakdowns >= MOST_BREAKDOWNS {
                    run.trouble = Some(reason);
                }
            }
            _ => {}
        }
    }

    /// A check that has only ever passed on this commit, in this run, is not run again.
    fn begin_checks(&mut self, survey: Survey) {
        self.checks.clear();
        for &check in &survey.checks {
            let probe = Probe::plain(check, &self.tip.commit);
            let has_passed =
                self.run.probed.contains(&probe) && !self.run.passes[&probe].contains(&false);

            // The others depend on more than the commit.
            if has_passed && matches!(check, CheckId::Plan | CheckId::Task(_)) {
                let command = self.outline.command(check).to_owned();
                let result = CheckResult {
                    command,
                    failure: None,
                };
                self.checks.push(result.clone());
                self.run.closing.results.insert(check, result);
            }
        }
        self.run.closing.survey = Some(survey);
    }

    fn end_proof(&mut self, task: TaskId, job: &Job, has_failed: bool) {
        // The task may have been sent back meanwhile, and checks may have been seen to collide.
        let is_in_doubt = has_failed && job.had_company;
        if job.is_cancelled
            || is_in_doubt && self.run.has_collided
            || !self.run.unproved.remove(&task)
        {
            return;
        }

        self.tasks[task].proof = match (has_failed, is_in_doubt) {
            (false, _) => Proof::None,
            (true, true) => Proof::InCompany,
            (true, false) => Proof::Made,
        };
    }

    fn end_check(
        &mut self,
        probe: &Probe,
        job: &Job,
        failure: Option<String>,
        only_in_pool: Vec<String>,
    ) {
        let closing = &mut self.run.closing;
        if closing.survey.is_none() {
            return;
        }
        if failure.is_some() && job.had_company {
            closing.in_doubt.insert(probe.check);
            return;
        }

        let has_passed = failure.is_none();
        self.run.probed.insert(probe.clone());
        self.run
            .passes
            .entry(probe.clone())
            .or_default()
            .push(has_passed);
        if closing.results.contains_key(&probe.check) {
            return;
        }

        let command = self.outline.command(probe.check).to_owned();
        let result = CheckResult { command, failure };
        self.checks.push(result.clone());
        closing.results.insert(probe.check, result);
        if !has_passed {
            closing.only_in_pool = only_in_pool;
        }
        if closing.in_doubt.remove(&probe.check) && has_passed {
            self.note_collision();
        }
    }

    /// Checks get in each other's way here, so no failure beside another proves anything.
    pub(super) fn note_collision(&mut self) {
        self.run.has_collided = true;
        for (id, task) in self.tasks.iter_mut_enumerated() {
            if task.proof == Proof::InCompany && task.is_done() {
                task.proof = Proof::Due;
                self.run.unproved.insert(id);
            }
        }
    }
}
