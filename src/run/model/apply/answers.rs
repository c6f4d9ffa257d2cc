//! What the answer of a job does to the state.

use std::mem;

use crate::base::ids::TaskId;
use crate::os::git::Revision;
use crate::os::git::tree::{Changes, accumulate};
use crate::repo::kinds;
use crate::run::model::{
    Answer, Candidate, CheckOutcome, CheckResult, Conflict, Ending, Examination, Findings,
    Interruption, Job, JobId, Landing, Order, Proof, RunState, Spending, Stage, Verification, Work,
};

impl RunState {
    pub(super) fn take_answer(&mut self, id: JobId, answer: Answer) {
        let Some(job) = self.run.jobs.remove(&id) else {
            return;
        };
        let Some(task) = job.order.task() else {
            return self.take_answer_about_branch(&job, answer);
        };

        self.tasks[task].in_run.job = None;
        if matches!(job.order, Order::Call { .. })
            && let Some(call) = self.tasks[task].calls.last_mut()
        {
            call.has_ended = true;
        }

        match answer {
            Answer::Called {
                ending,
                report,
                spent,
                session,
            } => {
                // An evaluator grades afresh each time.
                let has_graded = self.outline.tasks[task].is_evaluation
                    && matches!(ending, Ending::Finished | Ending::Rejected(_));
                let goes_on = !has_graded && !matches!(ending, Ending::Failed(_));
                self.tasks[task].session = session.filter(|_| goes_on);
                self.bill(task, spent, &ending);
                self.end_call(task, ending, report);
            }
            Answer::Judged {
                work,
                strays,
                set_aside,
                ignored,
                left_out,
                objection,
            } => {
                let state = &mut self.tasks[task];
                state.work = Some(work);
                state.has_unjudged_files = false;
                state.in_run.set_aside = set_aside;
                state.ignored.extend(ignored);
                state.left_out.extend(left_out);
                if let Some(strays) = strays.filter(|strays| !state.strays.contains(strays)) {
                    state.strays.push(strays);
                }
                self.end_judging(task, objection, Stage::CatchingUp);
            }
            Answer::Uncommittable(reason) => {
                self.end_judging(task, Some(reason), Stage::Calling { keeps_files: true });
            }
            Answer::WorktreeLost => self.lose_worktree(task),
            Answer::Merged {
                work,
                news,
                conflict,
            } => self.end_merge(task, work, news, conflict),
            Answer::Examined(examination) => self.end_verify(task, &job, *examination),
            Answer::Landed {
                commit,
                changes,
                grants,
            } => self.land(task, commit, changes, grants),
            Answer::BranchMoved(tip) => self.tip = tip,
            Answer::Trouble(reason) => self.run.trouble = Some(reason),
            Answer::BrokeDown(reason) => self.break_down(task, reason),
            _ => {}
        }
    }

    fn bill(&mut self, id: TaskId, spent: Spending, ending: &Ending) {
        self.spent = self.spent + spent;
        let task = &mut self.tasks[id];
        task.spent = task.spent + spent;

        let share = task.in_run.share.take();
        let rest = share.map(|share| (share - spent.cost.unwrap_or_default()).max(0.0));
        task.in_run.too_little =
            rest.filter(|_| *ending == Ending::Interrupted(Interruption::ShareSpent));
    }

    fn end_call(&mut self, task: TaskId, ending: Ending, report: String) {
        let was_turned_away = matches!(
            ending,
            Ending::Interrupted(Interruption::Unavailable(_) | Interruption::Quota { .. })
        );
        if !was_turned_away {
            self.lift_limit(task);
        }

        let state = &mut self.tasks[task];
        state.has_unjudged_files = true;
        state.in_run.news = None;
        state.in_run.breakdowns.clear();
        if ending == Ending::Finished {
            state.report = report;
        }
        self.set_stage(task, Stage::Judging(ending));
    }

    /// `after_reading` is the next stage if the judging came before the call.
    fn end_judging(&mut self, id: TaskId, objection: Option<String>, after_reading: Stage) {
        let task = &mut self.tasks[id];
        let next = match (task.stage.clone(), objection) {
            (Stage::Judging(Ending::Finished), Some(reason)) => {
                Stage::Ended(Ending::Failed(reason))
            }
            (Stage::Judging(Ending::Finished), None) => {
                task.conflict = None;
                task.failure = None;
                task.in_run.was_overtaken = false;
                Stage::Queued(Landing::Unmerged)
            }
            (Stage::Judging(ending), _) => Stage::Ended(ending),
            _ => after_reading,
        };
        self.set_stage(id, next);
    }

    /// A second loss in one run is taken to be the agent's doing, or it could be called for ever.
    fn lose_worktree(&mut self, id: TaskId) {
        let task = &mut self.tasks[id];
        task.has_unjudged_files = false;

        let ending = if mem::replace(&mut task.in_run.has_lost_worktree, true) {
            Ending::Failed("its worktree was deleted again".to_owned())
        } else {
            Ending::Interrupted(Interruption::WorktreeLost)
        };
        self.set_stage(id, Stage::Ended(ending));
    }

    fn end_merge(
        &mut self,
        id: TaskId,
        work: Work,
        news: Option<String>,
        conflict: Option<Conflict>,
    ) {
        let is_on_tip = work.base.commit == self.tip.commit;
        let task = &mut self.tasks[id];

        let next = match (&task.stage, conflict) {
            (Stage::CatchingUp, conflict) => {
                task.in_run.news = news.filter(|_| !work.is_empty());
                task.work = Some(work);
                task.conflict = conflict.or(task.conflict.take());
                Stage::Calling { keeps_files: false }
            }
            (_, Some(conflict)) if is_on_tip => {
                let reason = conflict.reason.clone();
                task.work = Some(work);
                task.conflict = Some(conflict);
                Stage::Ended(Ending::Failed(reason))
            }
            (_, Some(_)) => Stage::Queued(Landing::Conflicted),
            (_, None) => Stage::Queued(Landing::Merged(Box::new(Candidate {
                work,
                news,
                verification: Verification::Due,
                findings: Findings::default(),
            }))),
        };
        self.set_stage(id, next);
    }

    fn end_verify(&mut self, id: TaskId, job: &Job, examination: Examination) {
        let Examination {
            work,
            outcome,
            findings,
        } = examination;
        let has_passed = outcome == CheckOutcome::Passed;
        if has_passed && job.order.is_alone() {
            self.note_collision();
        }

        let task = &mut self.tasks[id];
        task.check_time = self.updated.since(job.started);
        task.check = self.outline.tasks[id]
            .verify
            .clone()
            .map(|command| CheckResult {
                command,
                failure: outcome.failure().map(str::to_owned),
            });

        if let Stage::Queued(Landing::Merged(candidate)) = &mut task.stage {
            candidate.work = work;
            candidate.findings = findings;
            candidate.verification = if has_passed || !job.had_company {
                Verification::Ended(outcome, self.updated)
            } else {
                Verification::DueAlone
            };
        }
    }

    fn land(
        &mut self,
        id: TaskId,
        commit: Option<Revision>,
        changes: Changes,
        grants: Vec<String>,
    ) {
        let task = &mut self.tasks[id];
        let verified = task
            .candidate()
            .map(|candidate| candidate.work.base.commit.clone());
        task.done_at = commit.as_ref().map(|new| new.commit.clone()).or(verified);
        if let Some(commit) = commit {
            task.commits.push(commit.commit.clone());
            task.mends
                .extend(task.is_mending.then(|| commit.commit.clone()));
            self.tip = commit;
        }

        self.landings += 1;
        task.place = self.landings;
        accumulate(&mut task.wrote, changes);
        task.grants.extend(grants);
        let findings = task.candidate().map(|candidate| candidate.findings.clone());
        task.findings.extend(findings.unwrap_or_default());

        let has_code = task.wrote.keys().any(|path| !kinds::is_test(path));
        task.proof = Proof::None;
        if has_code && self.outline.tasks[id].verify.is_some() {
            task.proof = Proof::Due;
            self.run.unproved.insert(id);
        }

        task.slot = None;
        task.work = None;
        task.is_mending = false;
        task.objections.clear();
        task.discarded.clear();

        // A note that has come during the landing asks for a further commit.
        let has_more_to_do = task.has_unheard_note;
        task.note.take_if(|_| !has_more_to_do);
        self.set_stage(
            id,
            if has_more_to_do {
                Stage::Waiting
            } else {
                Stage::Done
            },
        );
    }

    fn break_down(&mut self, id: TaskId, reason: String) {
        let task = &mut self.tasks[id];
        if let Stage::Queued(Landing::Merged(candidate)) = &mut task.stage
            && candidate.verification == Verification::Due
            && candidate.work.base.commit != self.tip.commit
        {
            candidate.verification = Verification::DueAtFront;
            return;
        }
        task.in_run.breakdowns.push(reason);

        // The agent may have been at work, so its files are read before they are set up again.
        if matches!(task.stage, Stage::Calling { .. }) {
            task.in_run.is_interrupted = true;
            self.set_stage(id, Stage::Reading);
        }
    }
}
