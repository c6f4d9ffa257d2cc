//! The headless run: no lead, and one call of an agent program for each task.
//!
//! One thread, the [`dispatcher`], decides what starts, saves the state, moves the team's branch and reports every
//! [`event`]. Each try at a task is an [`attempt`] on a thread of its own, in some kind of [`workspace`].

mod attempt;
mod closing;
mod context;
mod dispatcher;
pub mod event;
mod gate;
mod preview;
pub mod progress;
mod shell;
mod start;
pub mod state;
pub mod workspace;

use std::ffi::OsString;
use std::path::Path;
use std::sync::mpsc;

pub use closing::RunSummary;
pub use preview::preview;

use self::context::RunContext;
use self::dispatcher::Dispatcher;
use self::event::{EventKind, RunEvent, Timestamp};
use self::state::State;
use crate::base::error::Result;
use crate::launch::preflight::Preflight;
use crate::plan::enums::Workspace;

/// What the user asks of a run.
pub struct Request<'a> {
    pub claude: &'a Path,
    /// The arguments for Claude Code.
    pub passed_on: &'a [OsString],
    pub jobs: usize,
    pub restart: bool,
    pub redo: Option<Redo<'a>>,
    /// Whether to sleep through a limit that would stop the run.
    pub wait: bool,
    pub wants_fence: bool,
    /// The script that started the run.
    pub script: Option<&'a Path>,
    /// Takes each event, on the thread that called [`run`].
    pub report: &'a dyn Fn(&RunEvent),
}

pub struct Redo<'a> {
    /// The id of the task, as typed.
    pub task: &'a str,
    pub note: Option<&'a str>,
}

/// Runs every task that is not done, as far as failures, limits and the budget allow.
pub fn run(preflight: &Preflight, request: &Request<'_>) -> Result<RunSummary> {
    let folder = &preflight.state;
    let lock = folder.lock(|| request.note("waiting for the last run's children to end"))?;
    let is_shared = preflight.checked.plan.team.workspace() == Workspace::Shared;
    let _checkout_lock = is_shared.then(|| folder.lock_checkout()).transpose()?;

    let mut state = request.state(preflight)?;
    let (sender, messages) = mpsc::channel();
    let run = RunContext::new(preflight, request, &lock.children, sender)?;
    start::prepare(&run, request, &mut state)?;

    let mut dispatcher = Dispatcher::new(&run, request, state, messages)?;
    closing::run_to_the_end(&mut dispatcher)
}

impl Request<'_> {
    fn state(&self, preflight: &Preflight) -> Result<State> {
        if self.restart {
            Ok(State::default())
        } else {
            State::load(&preflight.state)
        }
    }

    /// Says something before the run has begun.
    fn note(&self, message: &str) {
        (self.report)(&RunEvent {
            time: Timestamp::now(),
            task: None,
            kind: EventKind::Note {
                message: message.to_owned(),
            },
        });
    }
}
