//! Starts each task as soon as it can start, and acts on how it ends.

use std::collections::BTreeMap;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use super::RunContext;
use super::attempt::{Attempt, AttemptReport, AttemptResult};
use super::scheduler::{Scheduler, TaskStatus};
use super::state::{Record, SavedStatus, State, file_name};
use crate::base::error::Result;
use crate::base::ids::{PerTask, TaskId};
use crate::base::text::{backticked, backticked_list, count, one_line};
use crate::prompt::{History, PromptContext};
use crate::runtime::claude::command::VerifyScript;
use crate::team::Team;

/// How long the run stays silent before it says what is still running.
const HEARTBEAT: Duration = Duration::from_mins(1);
/// Tasks that begin and end this close together count as ending at once.
const TIE: Duration = Duration::from_millis(100);

pub struct Runner<'a> {
    pub site: &'a RunContext<'a>,
    pub team: &'a Team,
    pub state: State,
    pub board: Scheduler<'a>,
    /// Why each failed task failed.
    pub failures: BTreeMap<TaskId, String>,
    /// What went wrong on the way, for the hand-off.
    pub lessons: Vec<String>,
    /// When each task last began, from the start of the run.
    began: PerTask<Duration>,
}

impl<'a> Runner<'a> {
    pub fn new(site: &'a RunContext<'a>, state: State) -> Self {
        let (team, checked) = (&site.plan().team, &site.launch.checked);
        let board = Scheduler::new(checked, vec![TaskStatus::Waiting; team.tasks.len()].into());
        let began = vec![Duration::ZERO; team.tasks.len()].into();
        let mut runner = Self {
            site,
            team,
            state,
            board,
            failures: BTreeMap::new(),
            lessons: Vec::new(),
            began,
        };
        for task in team.task_ids() {
            runner.board.phases[task] = match runner.record(task).map(|record| record.stage) {
                Some(SavedStatus::Done) => TaskStatus::Done,
                Some(SavedStatus::Passed) if runner.can_land(task) => TaskStatus::Merging,
                _ => TaskStatus::Waiting,
            };
        }
        runner
    }

    pub fn record(&self, task: TaskId) -> Option<&Record> {
        self.state.tasks.get(self.team.tasks[task].id.as_str())
    }

    pub fn record_mut(&mut self, task: TaskId) -> &mut Record {
        self.state
            .tasks
            .entry(self.team.tasks[task].id.value.clone())
            .or_default()
    }

    pub fn save(&self) -> Result<()> {
        self.state.save(&self.site.launch.state)
    }

    pub fn id(&self, task: TaskId) -> String {
        backticked(one_line(&self.team.tasks[task].id))
    }

    fn ids(&self, tasks: impl IntoIterator<Item = TaskId>) -> String {
        backticked_list(
            tasks
                .into_iter()
                .map(|task| one_line(&self.team.tasks[task].id)),
            "and",
        )
    }

    pub fn is_over_budget(&self) -> bool {
        // Sums of cents are not exact.
        self.team
            .settings
            .max_cost
            .is_some_and(|most| self.state.cost() + 1e-9 >= most)
    }

    pub fn run_tasks(&mut self) -> Result<()> {
        let finished: Vec<TaskId> = self.board.tasks_in(TaskStatus::Done).collect();
        if !finished.is_empty() {
            self.site.say(&format!(
                "skipping {}, done in an earlier run; `--restart` forgets that",
                self.ids(finished.iter().copied())
            ));
        }
        finished.into_iter().for_each(|task| self.tidy(task));
        thread::scope(|scope| {
            let (sender, outcomes) = mpsc::channel();
            let mut start = |attempt: Attempt<'a>| {
                let sender = sender.clone();
                scope.spawn(move || sender.send(attempt.run()));
            };
            // The scope waits for its threads, which wait for their children.
            self.drive(&mut start, &outcomes)
                .inspect_err(|_| self.site.children.stop())
        })
    }

    fn drive(
        &mut self,
        start: &mut dyn FnMut(Attempt<'a>),
        outcomes: &mpsc::Receiver<AttemptReport>,
    ) -> Result<()> {
        loop {
            self.land_all(true)?;
            while let Some(task) = self.next_task() {
                match self.begin(task) {
                    Ok(attempt) => start(attempt),
                    Err(error) => self.fail(task, error.to_string()),
                }
            }
            self.save()?;
            if self.board.phases.contains(&TaskStatus::Running) {
                self.await_outcome(outcomes)?;
            } else if self.board.phases.contains(&TaskStatus::Merging) {
                self.land_all(false)?;
            } else {
                return Ok(());
            }
        }
    }

    fn await_outcome(&mut self, outcomes: &mpsc::Receiver<AttemptReport>) -> Result<()> {
        let Ok(outcome) = outcomes.recv_timeout(HEARTBEAT) else {
            self.site.say(&format!(
                "still running {}",
                self.ids(self.board.tasks_in(TaskStatus::Running))
            ));
            return Ok(());
        };
        let (began, deadline) = (self.began[outcome.task], Instant::now() + TIE);
        self.conclude(outcome);
        // If a task that others wait on is tied with this one, a freed teammate should not take lesser work first.
        while self
            .board
            .awaited()
            .any(|task| self.began[task].abs_diff(began) < TIE)
            && let Ok(outcome) =
                outcomes.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            self.conclude(outcome);
        }
        self.save()
    }

    fn next_task(&self) -> Option<TaskId> {
        let has_room = self.board.tasks_in(TaskStatus::Running).count() < self.site.request.jobs;
        let may_start = has_room && self.site.children.signal().is_none() && !self.is_over_budget();
        may_start.then(|| self.board.next()).flatten()
    }

    fn begin(&mut self, task: TaskId) -> Result<Attempt<'a>> {
        let (site, checked) = (self.site, &self.site.launch.checked);
        let (planned, owner) = (
            &self.team.tasks[task],
            &self.team.teammates[checked.plan.team.owner_of(task)],
        );
        let worktree = self.open_worktree(task)?;
        let logs = site.new_logs(&file_name(&planned.id))?;
        let verify_script = site.launch.verify_script(task);
        verify_script.iter().try_for_each(VerifyScript::save)?;
        let earlier = self.record(task).cloned().unwrap_or_default();
        let report = |blocker: TaskId| self.record(blocker).map_or("", |record| &record.report);
        let history = History {
            reports: planned
                .blockers
                .iter()
                .map(|blocker| report(blocker.value))
                .collect(),
            was_tried: earlier.tries > 0,
            failure: earlier.failure.as_deref(),
            objections: &earlier.objections,
            verify_script: verify_script.map(|script| script.command()),
        };
        let prompt = PromptContext::headless(checked, task, history).render();

        for evaluation in self.board.verdicts_on(task) {
            (
                self.board.phases[evaluation],
                self.record_mut(evaluation).stage,
            ) = (TaskStatus::Waiting, SavedStatus::Open);
        }
        let record = self.record_mut(task);
        (record.stage, record.tries) = (SavedStatus::Open, earlier.tries + 1);
        (self.board.phases[task], self.began[task]) = (TaskStatus::Running, site.started.elapsed());
        let again = if earlier.tries > 0 {
            format!(", try {}", earlier.tries + 1)
        } else {
            String::new()
        };
        let (name, model, subject) = (
            &owner.name.value,
            &owner.model.name.value,
            one_line(&planned.subject),
        );
        site.say(&format!(
            "{} started ({name}, {model}{again}): {subject}",
            self.id(task)
        ));
        Ok(Attempt {
            site,
            task,
            prompt,
            worktree,
            logs,
        })
    }

    fn conclude(&mut self, outcome: AttemptReport) {
        let AttemptReport {
            task,
            time,
            cost,
            denials,
            logs,
            ending,
        } = outcome;
        let (site, id) = (self.site, self.id(task));
        denials
            .iter()
            .for_each(|call| site.say(&format!("{id} was denied {call}")));
        self.lessons.extend(denials.first().map(|call| {
            format!(
                "{id} was denied {}, such as {call}",
                count(denials.len(), "call")
            )
        }));
        let record = self.record_mut(task);
        (record.seconds, record.cost) = (record.seconds + time.as_secs_f64(), record.cost + cost);
        match ending {
            AttemptResult::Passed(report) => {
                (record.stage, record.report, record.failure) = (SavedStatus::Passed, report, None);
                record.objections.clear();
                self.board.phases[task] = TaskStatus::Merging;
            }
            AttemptResult::Rejected(objections) => {
                record.failure = None;
                self.reject(task, &objections);
            }
            AttemptResult::Failed(failure) => {
                record.failure = Some(failure.clone());
                let failure = format!("{failure}\nits logs are in `{}`", site.shown(&logs));
                if self.board.retry(task) {
                    self.note(task, "will be tried again", &failure);
                } else {
                    self.fail(task, failure);
                }
            }
            AttemptResult::Stopped => {
                self.board.phases[task] = TaskStatus::Stopped;
                site.say(&format!("{id} was stopped"));
            }
        }
    }

    fn reject(&mut self, evaluation: TaskId, objections: &[String]) {
        let (graded, reasons) = (self.board.send_back(evaluation), objections.join("\n"));
        if graded.is_empty() {
            return self.fail(
                evaluation,
                format!("the work did not pass, and has no `retries` left\n{reasons}"),
            );
        }
        self.board.phases[evaluation] = TaskStatus::Waiting;
        self.note(
            evaluation,
            &format!("sends back {}", self.ids(graded.iter().copied())),
            &reasons,
        );
        for task in graded {
            let record = self.record_mut(task);
            record.stage = SavedStatus::Open;
            record.objections.extend_from_slice(objections);
        }
    }

    pub fn fail(&mut self, task: TaskId, reason: String) {
        self.board.phases[task] = TaskStatus::Failed;
        self.note(task, "failed", &reason);
        self.failures.insert(task, reason);
    }

    fn note(&mut self, task: TaskId, event: &str, reason: &str) {
        let id = self.id(task);
        self.site.say(&format!("{id} {event}: {reason}"));
        self.lessons.push(format!(
            "{id} {event}: {}",
            reason.lines().next().unwrap_or_default()
        ));
    }
}
