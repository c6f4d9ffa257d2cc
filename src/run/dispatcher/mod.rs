//! The one thread that decides: what starts, what lands, and what becomes of a try that has ended.

mod budget;
mod endings;
mod interruptions;
mod limits;
mod reporter;
pub mod scheduler;
mod starts;

use std::collections::BTreeMap;
use std::sync::mpsc::Receiver;
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use self::budget::Budget;
use self::limits::Limits;
use self::reporter::Reporter;
use self::scheduler::{Phase, Scheduler};
use super::attempt::{Attempt, Ending};
use super::context::runtime_name;
use super::event::{EventKind, Timestamp};
use super::state::{Record, RunStatus, Spending, Stage, State, Status};
use super::workspace::pool::Slot;
use super::{Request, RunContext};
use crate::base::error::Result;
use crate::base::ids::TaskId;
use crate::runtime::Session;

/// How long the run stays silent before it says what is still running.
const HEARTBEAT: Duration = Duration::from_mins(1);
/// How often a run that only waits looks whether it has been stopped.
const POLL: Duration = Duration::from_millis(200);

/// What other threads tell the dispatcher.
pub enum Message {
    Event(Option<TaskId>, EventKind),
    Session(TaskId, Session),
    /// What a task's agent has used so far in this call.
    Spent(TaskId, Spending),
    /// What it has used in all, now that it has ended.
    Billed {
        task: TaskId,
        spent: Spending,
        has_run_out: bool,
    },
    /// Its program has met a rate limit, and is trying again by itself.
    Throttled(TaskId),
    /// A part of its try has ended.
    Ended(TaskId, Box<Ending>),
}

pub struct Dispatcher<'a> {
    pub run: &'a RunContext<'a>,
    request: &'a Request<'a>,
    pub state: State,
    pub scheduler: Scheduler<'a>,
    pub reporter: Reporter<'a>,
    pub limits: Limits,
    budget: Option<Budget>,
    messages: Receiver<Message>,

    /// The tries that are under way.
    tries: BTreeMap<TaskId, Try<'a>>,
    /// The tasks whose next call goes on with a try that a limit cut short.
    interrupted: Vec<TaskId>,
    /// Why each failed task failed.
    pub failures: BTreeMap<TaskId, String>,
    /// When the last task to finish had begun, and when it finished.
    last_done: Option<(Instant, Instant)>,
    started: Timestamp,
}

struct Try<'a> {
    /// `TEAMPLAN_SLOT`, which is the number of its worktree if it has one.
    slot: usize,
    began: Instant,
    began_at: Timestamp,
    /// By the task's earlier calls.
    spent_before: Spending,
    /// The attempt is here between its parts. During one, its thread has it.
    attempt: Option<Attempt<'a>>,
}

/// The threads on which the parts of tries run. Each gives its attempt back when it ends.
struct Threads<'scope, 'a> {
    scope: &'scope Scope<'scope, 'a>,
    running: BTreeMap<TaskId, thread::ScopedJoinHandle<'scope, Attempt<'a>>>,
}

impl<'a> Threads<'_, 'a> {
    fn spawn(
        &mut self,
        mut attempt: Attempt<'a>,
        part: impl FnOnce(&mut Attempt<'a>) -> Ending + Send + 'a,
    ) {
        let task = attempt.task;
        let thread = self.scope.spawn(move || {
            let ending = part(&mut attempt);
            attempt.run.send(Message::Ended(task, Box::new(ending)));
            attempt
        });
        self.running.insert(task, thread);
    }

    fn join(&mut self, task: TaskId) -> Attempt<'a> {
        let thread = self
            .running
            .remove(&task)
            .expect("a part that has ended was started");
        thread.join().expect("a part catches its own panics")
    }
}

impl<'a> Dispatcher<'a> {
    pub fn new(
        run: &'a RunContext<'a>,
        request: &'a Request<'a>,
        state: State,
        messages: Receiver<Message>,
    ) -> Result<Self> {
        let team = run.team();
        let phases = team.tasks.iter().map(|task| {
            match state.tasks.get(task.id.as_str()).map(|record| record.stage) {
                Some(Stage::Done) => Phase::Done,
                Some(Stage::Passed) => Phase::Passed,
                Some(Stage::Open) | None => Phase::Waiting,
            }
        });

        let mut dispatcher = Self {
            run,
            request,
            scheduler: Scheduler::new(&run.preflight.checked, phases.collect()),
            state,
            reporter: Reporter::open(run, request)?,
            limits: Limits::default(),
            budget: team.settings.max_cost.map(Budget::new),
            messages,
            tries: BTreeMap::new(),
            interrupted: Vec::new(),
            failures: BTreeMap::new(),
            last_done: None,
            started: Timestamp::now(),
        };

        dispatcher.save()?;
        let started = EventKind::RunStarted {
            team: team.name.value.clone(),
            workspace: team.workspace(),
            branch: run.branch.as_ref().map(|branch| branch.name.clone()),
            skipped: dispatcher.ids(dispatcher.scheduler.tasks_in(Phase::Done)),
        };
        dispatcher.reporter.report(None, started);
        dispatcher.report_pending();
        Ok(dispatcher)
    }

    /// Runs tasks until none is running and none can start.
    pub fn run_tasks(&mut self) -> Result<()> {
        thread::scope(|scope| {
            let mut threads = Threads {
                scope,
                running: BTreeMap::new(),
            };

            // The scope waits for its threads, which wait for their children.
            let driven = self.drive(&mut threads);
            driven.inspect_err(|_| self.run.supervisor.stop())
        })
    }

    fn drive(&mut self, threads: &mut Threads<'_, 'a>) -> Result<()> {
        loop {
            let now = Instant::now();
            self.start_landing(threads)?;
            self.start_work(threads, now)?;
            self.save()?;

            let wake_at = self.next_start(now);
            if threads.running.is_empty() && wake_at.is_none() {
                self.report_pending();
                return Ok(());
            }
            self.await_change(threads, wake_at)?;
        }
    }

    /// Handles messages until one of them changes the state, or it is time to start something.
    fn await_change(
        &mut self,
        threads: &mut Threads<'_, 'a>,
        wake_at: Option<Instant>,
    ) -> Result<()> {
        loop {
            let left = wake_at.map(|time| time.saturating_duration_since(Instant::now()));
            let is_idle = threads.running.is_empty();
            if left == Some(Duration::ZERO) || is_idle && self.run.is_stopped() {
                return Ok(());
            }

            match self.messages.recv_timeout(left.unwrap_or(POLL).min(POLL)) {
                Ok(Message::Ended(task, ending)) => {
                    return self.conclude(threads.join(task), *ending);
                }
                Ok(message) => {
                    if self.take_in(message) {
                        return Ok(());
                    }
                }
                Err(_) => {}
            }

            if !is_idle && self.reporter.silence() >= HEARTBEAT {
                let tasks = self.ids(self.scheduler.active());
                self.reporter
                    .report(None, EventKind::StillRunning { tasks });
            }
        }
    }

    /// Reports what was emitted on this very thread.
    pub fn report_pending(&mut self) {
        while let Ok(message) = self.messages.try_recv() {
            self.take_in(message);
        }
    }

    /// Returns whether the message has changed anything.
    fn take_in(&mut self, message: Message) -> bool {
        match message {
            Message::Event(task, kind) => {
                let has_changed = task.is_some_and(|task| self.note_event(task, &kind));
                self.reporter.report(task, kind);
                return has_changed;
            }
            Message::Session(task, session) => self.record_mut(task).session = Some(session),
            Message::Spent(task, spent) => {
                // Some programs name the cost only at the end, and until then it is not missing.
                self.charge(
                    task,
                    Spending {
                        has_unknown_cost: false,
                        ..spent
                    },
                );
            }
            Message::Billed {
                task,
                spent,
                has_run_out,
            } => {
                self.charge(task, spent);
                self.record_mut(task).unbilled = None;
                if let Some(budget) = &mut self.budget {
                    budget.release(task, has_run_out);
                }
            }
            Message::Throttled(task) => {
                let runtime = runtime_name(self.run.plan(), task);
                self.limits.throttle(runtime, task, Instant::now());
            }
            Message::Ended(..) => {
                unreachable!("a part ends only while the dispatcher waits for it")
            }
        }
        true
    }

    fn note_event(&mut self, task: TaskId, kind: &EventKind) -> bool {
        match kind {
            EventKind::Checked(check) => self.record_mut(task).check = Some(check.clone()),
            EventKind::StraysSetAside(strays) => self.record_mut(task).strays.push(strays.clone()),
            EventKind::Action { .. } => {
                return self.limits.lift(runtime_name(self.run.plan(), task), task);
            }
            _ => return false,
        }
        true
    }

    fn charge(&mut self, task: TaskId, of_call: Spending) {
        if let Some(budget) = &mut self.budget {
            budget.charge(task, of_call.cost.unwrap_or_default());
        }

        let spent = self.tries[&task].spent_before + of_call;
        self.record_mut(task).spent = spent;
        self.reporter.report(Some(task), EventKind::Spent(spent));
    }

    /// Whether a task waits that the rest of `max_cost` cannot pay for.
    pub fn is_out_of_money(&self) -> bool {
        let spent = self.state.spent().cost.unwrap_or_default();
        let ready = self.scheduler.startable(usize::MAX, |_| true);
        self.budget
            .as_ref()
            .is_some_and(|budget| ready.iter().any(|&task| !budget.can_pay(task, spent)))
    }

    pub fn record(&self, task: TaskId) -> Option<&Record> {
        self.state
            .tasks
            .get(self.run.team().tasks[task].id.as_str())
    }

    pub fn record_mut(&mut self, task: TaskId) -> &mut Record {
        let id = &self.run.team().tasks[task].id.value;
        self.state.tasks.entry(id.clone()).or_default()
    }

    /// The worktree that is kept for a task.
    fn slot_of(&self, task: TaskId, slots: &[Slot]) -> Option<Slot> {
        let folder = self.record(task)?.workspace.as_ref()?;
        slots.iter().find(|slot| slot.folder == *folder).cloned()
    }

    fn ids(&self, tasks: impl IntoIterator<Item = TaskId>) -> Vec<String> {
        let team = self.run.team();
        tasks
            .into_iter()
            .map(|task| team.tasks[task].id.value.clone())
            .collect()
    }

    pub fn save(&self) -> Result<()> {
        self.state.save(self.run.folder)?;
        self.status().save(self.run.folder)
    }

    pub fn status(&self) -> RunStatus {
        let team = self.run.team();
        let mut status = RunStatus::of(team, &self.state, self.started);

        for (task, row) in team.task_ids().zip(&mut status.tasks) {
            row.running_since = self.tries.get(&task).map(|current| current.began_at);
            row.status = match self.scheduler.phases[task] {
                Phase::Waiting => Status::Waiting,
                Phase::Working | Phase::Passed | Phase::Landing => Status::Running,
                Phase::Done => Status::Done,
                Phase::Failed => Status::Failed,
                Phase::Stopped => Status::Stopped,
            };
        }
        status.mark_blocked(team);
        status
    }
}
