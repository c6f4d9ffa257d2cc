//! What each fact does to the state.

mod answers;
mod closing;
mod runs;
mod steering;

use std::mem;
use std::time::Duration;

use super::{
    CallRecord, Closing, Ending, Entry, Fact, Job, JobId, Limit, Order, Outline, Pause, Resume,
    RunState, Slot, Stage, Timestamp, Work,
};
use crate::base::ids::TaskId;
use crate::team::lineup::Standing;

impl FromIterator<Entry> for RunState {
    fn from_iter<Entries: IntoIterator<Item = Entry>>(entries: Entries) -> Self {
        let mut state = Self::default();
        entries.into_iter().for_each(|entry| state.apply(entry));
        state
    }
}

impl RunState {
    pub fn apply(&mut self, entry: Entry) {
        let Entry { time, fact } = entry;
        if matches!(fact, Fact::RunStarted { .. }) {
            // The last run's clock stopped with its last fact.
            self.wind_up_last_run();
        }
        self.updated = time;

        match fact {
            Fact::Migrated(inheritance) => self.inherit(*inheritance),
            Fact::RunStarted { outline, base, tip } => self.start_run(outline, base, tip),
            Fact::WorkDiscarded { tasks, rewrite } => self.discard(tasks, rewrite),
            Fact::Rebased {
                base,
                rewrite,
                tasks,
            } => self.rebase(base, rewrite, tasks),
            Fact::BranchRewritten => self.rewrite = None,
            Fact::WorktreeRemoved(slot) => self.forget_worktree(slot),
            Fact::Accepted(task) => self.accept(task),
            Fact::Told(task, note) => self.tell(task, &note),
            Fact::StopAsked => self.run.is_stopping = true,
            Fact::Throttled(task) => self.throttle(task),
            Fact::GotThrough(task) => self.lift_limit(task),
            Fact::Answered(job, answer) => self.take_answer(job, answer),

            Fact::Ordered(job, order) => self.start_job(job, order),
            Fact::Cancelled(job) => {
                self.run
                    .jobs
                    .entry(job)
                    .and_modify(|job| job.is_cancelled = true);
            }
            Fact::TaskStarted { task, slot, share } => self.start_task(task, slot, share),
            Fact::Overtook(task) => self.overtake(task),
            Fact::Retried(tasks) => {
                for (task, reason) in tasks {
                    self.tasks[task].is_mending |= self.tasks[task].is_done();
                    self.tasks[task].failure = Some(reason);
                    self.spend_retry(task);
                }
            }
            Fact::CodeBlamed {
                test,
                tasks,
                is_final,
                reason,
            } => self.blame_code(test, &tasks, is_final, &reason),
            Fact::SentBack {
                evaluation,
                tasks,
                objections,
            } => self.send_back(evaluation, &tasks, &objections),
            Fact::Reopened { task, .. } => {
                self.tasks[task].session = None;
                self.set_stage(task, Stage::Waiting);
            }
            Fact::Interrupted { task, limit, .. } => self.interrupt(task, limit),
            Fact::TaskFailed {
                task,
                reason,
                is_own_fault,
                needs_accept,
            } => self.fail(task, reason, is_own_fault, needs_accept),
            Fact::TaskAsked(task, question) => self.set_stage(task, Stage::Asking(question)),
            Fact::DoneByUser(task) => self.finish_by_answer(task),
            Fact::TaskStopped(task) => {
                let resume = self.tasks[task].stage.resume();
                self.set_stage(task, Stage::Stopped(resume));
            }
            Fact::Blamed(check, blame) => {
                self.run.closing.blames.insert(check, blame);
            }
            Fact::RunEnded { is_success } => self.run.end = Some((time, is_success)),
        }
    }

    /// Every change of stage goes through here, so that the lineup, the queue and the task's clock agree with it.
    fn set_stage(&mut self, id: TaskId, stage: Stage) {
        let standing = stage.standing();
        self.lineup.set(id, standing);

        if !matches!(stage, Stage::Queued(_)) {
            self.run.queue.retain(|&queued| queued != id);
        } else if !self.run.queue.contains(&id) {
            self.run.queue.push(id);
        }

        let task = &mut self.tasks[id];
        task.stage = stage;
        if standing == Standing::Active {
            task.in_run.active_since.get_or_insert(self.updated);
            return;
        }

        task.time = task.time_at(self.updated);
        task.in_run.active_since = None;
        task.in_run.share = None;
        let runtime = &self.outline.tasks[id].runtime;
        if let Some(Limit::Paused(pause)) = self.run.limits.get_mut(runtime) {
            pause.probe.take_if(|probe| *probe == id);
        }
    }

    fn start_task(&mut self, id: TaskId, slot: Slot, share: Option<f64>) {
        self.run.closing = Closing::default();
        self.run.unproved.remove(&id);
        self.slots_lent = self.slots_lent.max(slot.0 + 1);

        let (planned, task) = (&self.outline.tasks[id], &mut self.tasks[id]);
        task.slot = Some(slot);
        task.last_slot = Some(slot);
        task.text = Some(planned.text.clone());
        task.in_run.share = share;
        task.in_run.breakdowns.clear();

        let has_work = task.work.is_some();
        task.work
            .get_or_insert_with(|| Work::none_on(self.tip.clone()));
        if mem::take(&mut task.skips_call) {
            task.has_unjudged_files = false;
            return self.set_stage(id, Stage::Judging(Ending::Finished));
        }

        if let Some(Limit::Paused(pause)) = self.run.limits.get_mut(&planned.runtime) {
            pause.probe = Some(id);
        }
        let first = if has_work {
            Stage::Reading
        } else {
            Stage::Calling { keeps_files: false }
        };
        self.set_stage(id, first);
    }

    fn start_job(&mut self, id: JobId, order: Order) {
        self.next_job = JobId(id.0 + 1);
        if let Some(task) = order.task() {
            self.tasks[task].in_run.job = Some(id);
        }
        if let Order::Call { task } = order {
            self.start_call(task);
        }

        let mut had_company = false;
        for other in self.run.jobs.values_mut() {
            if is_company(&self.outline, &order) && is_company(&self.outline, &other.order) {
                other.had_company = true;
                had_company = true;
            }
        }

        let job = Job {
            order,
            started: self.updated,
            is_cancelled: false,
            had_company,
        };
        self.run.jobs.insert(id, job);
    }

    fn start_call(&mut self, id: TaskId) {
        let planned = &self.outline.tasks[id];
        let call = CallRecord {
            runtime: planned.runtime.clone(),
            model: planned.model.clone(),
            log: self.last_log(id) + 1,
            has_ended: false,
        };

        let task = &mut self.tasks[id];
        task.calls.push(call);
        task.has_unheard_note = false;
        task.is_accepted = false;
        task.in_run.is_taken_as_is = false;
        task.tries += usize::from(!task.in_run.is_interrupted);
        task.in_run.is_interrupted = false;
    }

    fn overtake(&mut self, task: TaskId) {
        let queue = &mut self.run.queue;
        let place = queue.iter().position(|&queued| queued == task);
        let place = place.unwrap_or_default();

        for &ahead in &queue[..place] {
            self.tasks[ahead].in_run.was_overtaken = true;
        }
        queue[..=place].rotate_right(1);
    }

    fn spend_retry(&mut self, task: TaskId) {
        self.tasks[task].in_run.retries_spent += 1;
        self.set_stage(task, Stage::Waiting);
    }

    fn send_back(&mut self, evaluation: TaskId, tasks: &[TaskId], objections: &[String]) {
        self.tasks[evaluation].failure = None;
        self.set_stage(evaluation, Stage::Waiting);

        for &task in tasks {
            self.tasks[task].objections.extend_from_slice(objections);
            if self.tasks[task].is_done() {
                self.spend_retry(task);
            }
        }
    }

    fn interrupt(&mut self, task: TaskId, limit: Option<Limit>) {
        self.tasks[task].in_run.is_interrupted = true;
        self.set_stage(task, Stage::Waiting);

        if let Some(limit) = limit {
            let runtime = self.outline.tasks[task].runtime.clone();
            self.run.limits.insert(runtime, limit);
        }
    }

    fn fail(&mut self, id: TaskId, reason: String, is_own_fault: bool, needs_accept: bool) {
        let task = &mut self.tasks[id];
        let resume = if needs_accept {
            Resume::OnceAccepted
        } else if is_own_fault {
            task.failure = Some(reason.clone());
            Resume::WithCall
        } else {
            task.stage.resume()
        };
        self.set_stage(id, Stage::Failed { reason, resume });
    }

    fn blame_code(&mut self, test: TaskId, tasks: &[TaskId], is_final: bool, reason: &str) {
        // Tests that have landed stay done, unless they wait on code that has now failed.
        let is_blocked = is_final
            && self
                .lineup
                .waiting_on(tasks.iter().copied())
                .contains(&test);
        if !self.tasks[test].is_done() || is_blocked {
            self.tasks[test].skips_call = true;
            self.set_stage(test, Stage::Waiting);
        }

        for &task in tasks {
            self.tasks[task].is_mending = true;
            if is_final {
                self.fail(task, reason.to_owned(), true, false);
            } else {
                self.tasks[task].failure = Some(reason.to_owned());
                self.spend_retry(task);
            }
        }
    }

    /// While a program retries by itself, its task is the probe and no other starts.
    fn throttle(&mut self, task: TaskId) {
        let runtime = self.outline.tasks[task].runtime.clone();
        let pause = Pause::found_by(task, self.updated);
        self.run
            .limits
            .entry(runtime)
            .or_insert(Limit::Paused(pause));
    }

    fn lift_limit(&mut self, task: TaskId) {
        if self.is_probe(task) {
            self.run.limits.remove(&self.outline.tasks[task].runtime);
        }
    }
}

/// Whether an order runs a command that could get in the way of another check.
fn is_company(outline: &Outline, order: &Order) -> bool {
    order.runs_verify()
        && order
            .task()
            .is_none_or(|task| outline.tasks[task].verify.is_some())
}

impl Pause {
    /// A limit that a task has just met, and that nobody has waited for yet.
    pub fn found_by(task: TaskId, now: Timestamp) -> Self {
        Self {
            reason: String::new(),
            since: now,
            until: now,
            wait: Duration::ZERO,
            probe: Some(task),
        }
    }
}
