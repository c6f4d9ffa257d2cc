//! Runs one call to its end: reads the output as it comes, stops a program that should not go on, and says how it ended.

use std::fs::File;
use std::io::Read;
use std::ops::ControlFlow;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::session_log::SessionLog;
use super::transcript::CallState;
use super::{Agent, AgentEvent, Call, Outcome, Reply, Stream, Transcript};
use crate::base::error::{Error, Result};
use crate::base::text::{backticked, duration, one_line, shorten};
use crate::os::sandbox::Fence;
use crate::os::supervisor::{Job, Supervisor};
use crate::os::{files, process};

const PROMPT_FILE: &str = "prompt.md";
pub const STREAM_FILE: &str = "output.json";
pub const ERRORS_FILE: &str = "errors.txt";
/// The file that holds the path of the folder that the agent worked in.
pub(super) const FOLDER_FILE: &str = "folder";

/// How long a program may go on retrying a request. Some wait for an hour without a word, if the server asks them to.
const PATIENCE: Duration = Duration::from_secs(120);
/// A program that has printed nothing for this long is taken to hang. No one call of a tool or a model lasts as long.
const LONGEST_SILENCE: Duration = Duration::from_mins(30);
/// How often a program is started for one call, while each start is a false one.
const MOST_STARTS: usize = 4;
/// The most of the standard error that is read at once, in bytes.
const ERRORS_PIECE: u64 = 1 << 20;
/// A program's error is cut to this many characters. The log has the rest.
const LONGEST_MESSAGE: usize = 4000;

/// The bounds that a call runs in.
pub struct Bounds<'a> {
    pub supervisor: &'a Supervisor,
    /// The fence for a program that has no sandbox of its own on.
    pub fence: Option<&'a Fence>,
    pub timeout: Option<Duration>,
    /// Set from another thread to stop this call alone.
    pub is_cancelled: &'a AtomicBool,
    /// A folder for the call's [`PROMPT_FILE`], [`STREAM_FILE`] and [`ERRORS_FILE`].
    pub logs: &'a Path,
}

/// A call while it runs.
struct Monitor<'a> {
    agent: &'a Agent,
    call: &'a Call<'a>,
    bounds: &'a Bounds<'a>,
    on_event: &'a mut dyn FnMut(AgentEvent),
    stream: Stream,
    errors: File,
    session_log: SessionLog,
    started: Instant,
    last_output: Instant,
    /// When the program began to retry.
    retrying_since: Option<Instant>,
    /// When it reported its end.
    ended_since: Option<Instant>,
    /// The outcome if it is being stopped. What it reports from then on is only its answer to the signal.
    stopped_with: Option<Outcome>,
}

impl Agent {
    /// An error means that the program could not be started, or its logs not written.
    pub fn run(
        &self,
        call: &Call<'_>,
        bounds: &Bounds<'_>,
        on_event: &mut dyn FnMut(AgentEvent),
    ) -> Result<Reply> {
        for _ in 1..MOST_STARTS {
            let reply = self.run_once(call, bounds, on_event)?;
            let is_false_start = reply.usage.tokens.total() == 0
                && matches!(&reply.outcome, Outcome::Failed(words) if self.runtime.is_false_start(words));
            if !is_false_start {
                return Ok(reply);
            }
        }
        self.run_once(call, bounds, on_event)
    }

    fn run_once(
        &self,
        call: &Call<'_>,
        bounds: &Bounds<'_>,
        on_event: &mut dyn FnMut(AgentEvent),
    ) -> Result<Reply> {
        let prompt = bounds.logs.join(PROMPT_FILE);
        let output = bounds.logs.join(STREAM_FILE);
        let errors = bounds.logs.join(ERRORS_FILE);
        files::save(&prompt, &self.runtime.prompt(call))?;
        files::save(&errors, "")?;
        files::save(
            &bounds.logs.join(FOLDER_FILE),
            &call.folder.to_string_lossy(),
        )?;

        let (command, setup) = self.configure(call)?;
        if let Some((file, text)) = &setup.file {
            files::save(file, text)?;
        }
        let job = Job {
            command: &command,
            input: Some(&prompt),
            output: &output,
            errors: Some(&errors),
            timeout: None,
            fence: bounds.fence.filter(|_| !setup.has_sandbox),
        };

        let mut monitor = Monitor {
            agent: self,
            call,
            bounds,
            on_event,
            stream: Stream::filling(Transcript::of_call(call), self.runtime),
            errors: File::open(&errors).map_err(|cause| Error::file("read", &errors, cause))?,
            session_log: SessionLog::new(self.runtime, call.resume),
            started: Instant::now(),
            last_output: Instant::now(),
            retrying_since: None,
            ended_since: None,
            stopped_with: None,
        };
        let status = bounds
            .supervisor
            .watch(&job, &mut |piece| monitor.read(piece));
        let status = status.map_err(|cause| Error::file("run", &self.path, cause))?;
        Ok(monitor.finish(status))
    }
}

impl Monitor<'_> {
    fn read(&mut self, piece: &[u8]) -> ControlFlow<()> {
        let is_unwanted = self.bounds.supervisor.signal().is_some()
            || self.bounds.is_cancelled.load(Ordering::SeqCst);
        if self.stopped_with.is_none() && is_unwanted {
            self.stopped_with = Some(self.reported().unwrap_or(Outcome::Stopped));
        }

        // An error is read first, so that output which has come since can show that the program got over it.
        if self.read_errors() || !piece.is_empty() {
            self.last_output = Instant::now();
        }
        let events = self.stream.feed(piece);
        events.into_iter().for_each(&mut self.on_event);

        self.read_session_log();

        // An empty piece means that all the output so far has been read.
        if self.stopped_with.is_none() && piece.is_empty() {
            self.stopped_with = self.reason_to_stop();
        }
        match self.stopped_with {
            Some(_) => ControlFlow::Break(()),
            None => ControlFlow::Continue(()),
        }
    }

    /// Reads a piece of the standard error, and says whether there was one.
    fn read_errors(&mut self) -> bool {
        let mut piece = Vec::new();
        (&self.errors)
            .take(ERRORS_PIECE)
            .read_to_end(&mut piece)
            .ok();

        let events = self.stream.feed_errors(&piece);
        events.into_iter().for_each(&mut self.on_event);
        !piece.is_empty()
    }

    fn read_session_log(&mut self) {
        let Some(id) = self.stream.transcript.session_id() else {
            return;
        };
        for line in self.session_log.read(id) {
            let events = self.stream.feed_session_line(&line);
            events.into_iter().for_each(&mut self.on_event);
        }
    }

    fn reason_to_stop(&mut self) -> Option<Outcome> {
        let state = &self.stream.transcript.state;
        let retrying_for = time_in(
            matches!(state, CallState::Retrying(_)),
            &mut self.retrying_since,
        );
        let ended_for = time_in(matches!(state, CallState::Ended(_)), &mut self.ended_since);

        let timeout = self.bounds.timeout;
        let is_late = timeout.is_some_and(|limit| self.started.elapsed() >= limit);
        let is_silent = self.last_output.elapsed() >= LONGEST_SILENCE;
        let no_answer =
            |message: &str| Some(self.in_words(Outcome::ServerFailed(message.to_owned())));

        match state {
            CallState::Ended(_) if is_late || ended_for >= self.agent.runtime.linger() => {
                self.reported()
            }
            CallState::Ended(_) => None,
            CallState::Retrying(message) if is_late || retrying_for >= PATIENCE => {
                no_answer(message)
            }
            // The task's time has run out in a wait for the server, which is no failure of its work.
            CallState::BackingOff(message) if is_late || is_silent => no_answer(message),
            CallState::Stuck(message) => no_answer(message),
            _ if is_late => Some(self.failure(&process::fault(None, timeout)?)),
            _ if is_silent => Some(self.failure(&format!(
                "was stopped after {} of silence",
                duration(LONGEST_SILENCE)
            ))),
            _ if self.is_over_budget() => Some(Outcome::BudgetSpent),
            _ => None,
        }
    }

    /// This holds a program to its budget if it has no option for one, and reports its cost as it goes.
    fn is_over_budget(&self) -> bool {
        let spent = self.stream.transcript.priced_usage().dollars;
        spent
            .zip(self.call.budget)
            .is_some_and(|(spent, budget)| spent >= budget)
    }

    fn finish(mut self, status: Option<ExitStatus>) -> Reply {
        while self.read_errors() {}
        self.session_log.search_again();
        self.read_session_log();

        let events = self.stream.finish_with(status.and_then(|it| it.code()));
        events.into_iter().for_each(&mut self.on_event);

        let outcome = match (status, self.stopped_with.take()) {
            (Some(status), _) => self.outcome_of_exit(status),
            // The request that spent the budget may have been the last that the work needed.
            (None, Some(Outcome::BudgetSpent)) if self.reported() == Some(Outcome::Done) => {
                Outcome::Done
            }
            (None, stopped_with) => stopped_with.unwrap_or(Outcome::Stopped),
        };
        self.stream.transcript.into_reply(outcome)
    }

    /// The program has ended by itself. Neither its exit code nor its report is enough to show success.
    fn outcome_of_exit(&self, status: ExitStatus) -> Outcome {
        match (self.reported(), process::fault(Some(status), None)) {
            (Some(Outcome::Done) | None, Some(fault)) => self.failure(&fault),
            (Some(outcome), _) => outcome,
            (None, None) => match self.tail_of(STREAM_FILE).trim() {
                "" => self.failure("printed no result"),
                printed => {
                    let printed = backticked(one_line(printed));
                    self.failure(&format!("printed {printed}, which is no result"))
                }
            },
        }
    }

    /// How the program says that it ended, if it has said so.
    fn reported(&self) -> Option<Outcome> {
        match &self.stream.transcript.state {
            CallState::Ended(Outcome::SessionLost) if self.call.resume.is_none() => None,
            CallState::Ended(outcome) => Some(self.in_words(outcome.clone())),
            CallState::Working
            | CallState::Retrying(_)
            | CallState::BackingOff(_)
            | CallState::Stuck(_) => None,
        }
    }

    /// Makes a sentence of the program's own words.
    fn in_words(&self, outcome: Outcome) -> Outcome {
        let runtime = self.agent.runtime;
        let title = &runtime.info().title;

        match outcome {
            Outcome::Failed(words) => {
                let words = shorten(words.trim(), LONGEST_MESSAGE);
                Outcome::Failed(format!("{title} reported an error: {words}"))
            }
            Outcome::RateLimited(words) => {
                Outcome::RateLimited(format!("{title} met a rate limit: {}", clause(&words)))
            }
            Outcome::ServerFailed(words) => Outcome::ServerFailed(format!(
                "{title} gets no answer from its model: {}",
                clause(&words)
            )),
            Outcome::QuotaSpent { message, resets_at } => Outcome::QuotaSpent {
                message: format!("{title} has spent its quota: {}", clause(&message)),
                resets_at,
            },
            Outcome::NotLoggedIn(words) => Outcome::NotLoggedIn(format!(
                "{title} is not logged in ({}); {}",
                clause(&words),
                runtime.info().login
            )),
            outcome => outcome,
        }
    }

    /// A failure that the program did not report, with the end of its standard error.
    fn failure(&self, problem: &str) -> Outcome {
        let title = &self.agent.runtime.info().title;
        let errors = self.tail_of(ERRORS_FILE);
        Outcome::Failed(format!("{title} {problem}\n{errors}").trim_end().to_owned())
    }

    fn tail_of(&self, log: &str) -> String {
        process::tail_of(&self.bounds.logs.join(log)).unwrap_or_default()
    }
}

/// How long a condition has held without a break. `since` keeps the time at which it began to.
fn time_in(holds: bool, since: &mut Option<Instant>) -> Duration {
    *since = holds.then(|| since.unwrap_or_else(Instant::now));
    since.map(|start| start.elapsed()).unwrap_or_default()
}

/// A program's message as a part of one of ours.
fn clause(words: &str) -> String {
    let line = one_line(&shorten(words, LONGEST_MESSAGE / 10));
    line.trim_end_matches('.').to_owned()
}
