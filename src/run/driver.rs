//! The loop of a run. It alone has the clock, the threads and the signals, and it decides nothing.
//!
//! It saves each fact before it applies it, and each order before it starts the job.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Receiver;
use std::thread::{self, Scope};
use std::time::{Duration, Instant, SystemTime};

use super::engine::{self, Decision};
use super::jobs::{self, Assignment, Context, Message};
use super::model::event::{EventKind, RunEvent};
use super::model::{Fact, JobId, Order, RunState, Timestamp};
use super::store::Writer;
use super::{Request, announce, notes};
use crate::base::error::{Error, Result};
use crate::base::ids::TaskId;
use crate::os::files;

/// How long the run stays silent before it says what is still running.
const HEARTBEAT: Duration = Duration::from_mins(1);
/// How often a run that waits looks whether it has been stopped, or left a note.
const POLL: Duration = Duration::from_millis(200);

pub struct Driver<'a> {
    context: &'a Context<'a>,
    facts: Writer,
    messages: Receiver<Message>,
    /// The flag that cancels each running job.
    switches: BTreeMap<JobId, Arc<AtomicBool>>,

    watcher: &'a dyn Fn(&RunEvent),
    events: File,
    /// When an event last had a line of progress.
    last_line: Instant,
    /// When it last looked for notes.
    last_look: Instant,
}

impl<'a> Driver<'a> {
    pub fn new(
        context: &'a Context<'a>,
        request: &Request<'a>,
        facts: Writer,
        messages: Receiver<Message>,
    ) -> Result<Self> {
        let file = context.repository.state.events_file();
        let events = File::options()
            .create(true)
            .write(true)
            .append(!request.restart)
            .truncate(request.restart)
            .open(&file);

        let mut driver = Self {
            context,
            facts,
            messages,
            switches: BTreeMap::new(),
            watcher: request.report,
            events: events.map_err(|cause| Error::file("write", &file, cause))?,
            last_line: Instant::now(),
            last_look: Instant::now(),
        };
        driver.report(None, announce::start_of(&driver.facts.state));
        Ok(driver)
    }

    pub fn run_to_the_end(mut self) -> Result<RunState> {
        // The scope waits for its threads, which wait for their children.
        thread::scope(|scope| {
            self.drive(scope)
                .inspect_err(|_| self.context.supervisor.stop())
        })?;
        Ok(self.facts.state)
    }

    fn drive<'scope>(&mut self, scope: &'scope Scope<'scope, '_>) -> Result<()>
    where
        'a: 'scope,
    {
        self.take_notes()?;
        while self.facts.state.run.end.is_none() {
            while let Ok(message) = self.messages.try_recv() {
                self.take_in(message)?;
            }
            if self.is_newly_stopped() {
                self.record(Fact::StopAsked)?;
            }

            match engine::decide(&self.facts.state, now()) {
                Decision::Record(fact) => match *fact {
                    Fact::Ordered(job, order) => self.start_job(scope, job, order)?,
                    Fact::Cancelled(job) => {
                        self.record(Fact::Cancelled(job))?;
                        self.switches[&job].store(true, Ordering::SeqCst);
                    }
                    fact => self.record(fact)?,
                },
                Decision::Wait(alarm) => self.await_fact(alarm)?,
            }
        }
        Ok(())
    }

    fn start_job<'scope>(
        &mut self,
        scope: &'scope Scope<'scope, '_>,
        job: JobId,
        order: Order,
    ) -> Result<()>
    where
        'a: 'scope,
    {
        self.record(Fact::Ordered(job, order.clone()))?;

        let context = self.context;
        let assignment = Assignment::new(&self.facts.state, order);
        let is_cancelled = Arc::clone(self.switches.entry(job).or_default());
        scope.spawn(move || {
            let answer = jobs::carry_out(context, &assignment, &is_cancelled);
            context.record(Fact::Answered(job, answer));
        });
        Ok(())
    }

    /// Passes events on until a fact comes, the alarm rings or the run is stopped.
    fn await_fact(&mut self, alarm: Option<Timestamp>) -> Result<()> {
        loop {
            let left = alarm.map_or(POLL, |time| time.since(now()).min(POLL));
            if left.is_zero()
                || self.is_newly_stopped()
                || self.last_look.elapsed() >= POLL && self.take_notes()?
            {
                return Ok(());
            }
            if let Ok(message) = self.messages.recv_timeout(left)
                && self.take_in(message)?
            {
                return Ok(());
            }

            let active = self.facts.state.lineup.active();
            if !active.is_empty() && self.last_line.elapsed() >= HEARTBEAT {
                let tasks = self.facts.state.outline.ids(active.iter().copied());
                self.report(None, EventKind::StillRunning { tasks });
            }
        }
    }

    /// Returns whether the user had left any.
    fn take_notes(&mut self) -> Result<bool> {
        self.last_look = Instant::now();
        let notes = notes::waiting(&self.context.repository.state, &self.facts.state);
        let has_any = !notes.is_empty();

        for (file, fact) in notes {
            self.record(fact)?;
            files::remove_all(&file)?;
        }
        Ok(has_any)
    }

    fn is_newly_stopped(&self) -> bool {
        self.context.is_stopped() && !self.facts.state.run.is_stopping
    }

    /// Returns whether the message has changed the state.
    fn take_in(&mut self, message: Message) -> Result<bool> {
        let fact = match message {
            Message::Fact(fact) => Some(*fact),
            Message::Event(task, kind) => {
                let has_acted = matches!(kind, EventKind::Action { .. });
                self.report(task, kind);
                task.filter(|&task| has_acted && self.facts.state.is_probe(task))
                    .map(Fact::GotThrough)
            }
        };
        Ok(fact.map(|fact| self.record(fact)).transpose()?.is_some())
    }

    fn record(&mut self, fact: Fact) -> Result<()> {
        let events = announce::events_of(self.context, &self.facts.state, &fact);
        if let Fact::Answered(job, _) = &fact {
            self.switches.remove(job);
        }
        self.facts.record(fact)?;

        for (task, kind) in events {
            self.report(task, kind);
        }
        Ok(())
    }

    fn report(&mut self, task: Option<TaskId>, kind: EventKind) {
        let event = RunEvent {
            time: now(),
            task: task.map(|task| self.facts.state.outline.tasks[task].id.clone()),
            kind,
        };

        // A full disk stops the run at its next fact, and until then the watcher still hears of it.
        if let Ok(line) = serde_json::to_string(&event) {
            self.events.write_all((line + "\n").as_bytes()).ok();
        }
        (self.watcher)(&event);
        if !event.kind.is_detail() {
            self.last_line = Instant::now();
        }
    }
}

fn now() -> Timestamp {
    SystemTime::now().into()
}
