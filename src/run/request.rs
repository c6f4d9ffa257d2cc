//! What the user asks of a run.

use std::ffi::OsString;
use std::path::Path;
use std::time::SystemTime;

use super::model::event::{EventKind, RunEvent};

pub struct Request<'a> {
    pub claude: &'a Path,
    /// The arguments for Claude Code.
    pub passed_on: &'a [OsString],
    pub jobs: Option<usize>,
    pub restart: bool,
    pub redo: Option<Redo<'a>>,
    pub amend: Option<Amendment<'a>>,
    /// Whether to move the work onto `HEAD` first.
    pub rebase: bool,
    /// The ids of the tasks to take as they stand, as typed.
    pub accept: &'a [String],
    pub runs_hooks: bool,
    /// Gives the `setup` that projects of this kind have, for a message that asks for one.
    pub usual_setup: &'a (dyn Fn() -> Option<String> + Sync),
    /// Whether to sleep through a limit that would stop the run.
    pub wait: bool,
    pub wants_fence: bool,
    /// The script that started the run.
    pub script: Option<&'a Path>,
    /// Takes each event, on the thread that started the run.
    pub report: &'a dyn Fn(&RunEvent),
}

pub struct Redo<'a> {
    /// The id of the task, as typed.
    pub task: &'a str,
    pub note: Option<&'a str>,
}

pub struct Amendment<'a> {
    /// The id of a task or a path, as typed.
    pub target: &'a str,
    pub note: &'a str,
}

impl Request<'_> {
    /// Says something before the run has begun.
    pub(super) fn note(&self, message: &str) {
        (self.report)(&RunEvent {
            time: SystemTime::now().into(),
            task: None,
            kind: EventKind::Note {
                message: message.to_owned(),
            },
        });
    }
}
