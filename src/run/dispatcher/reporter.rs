//! Gives each event its time, writes it to the log of events, and hands it to whoever watches the run.

use std::fs::File;
use std::io::Write;
use std::time::{Duration, Instant};

use crate::base::error::{Error, Result};
use crate::base::ids::TaskId;
use crate::run::event::{EventKind, RunEvent, Timestamp};
use crate::run::{Request, RunContext, progress};

pub struct Reporter<'a> {
    run: &'a RunContext<'a>,
    watcher: &'a dyn Fn(&RunEvent),
    log: File,
    /// When an event last had a line of progress.
    last_line: Instant,
    /// What went wrong on the way, for the hand-off.
    pub setbacks: Vec<String>,
}

impl<'a> Reporter<'a> {
    pub fn open(run: &'a RunContext<'a>, request: &Request<'a>) -> Result<Self> {
        let file = run.folder.events_file();
        let log = File::options()
            .create(true)
            .write(true)
            .append(!request.restart)
            .truncate(request.restart)
            .open(&file);

        Ok(Self {
            run,
            watcher: request.report,
            log: log.map_err(|cause| Error::file("write", &file, cause))?,
            last_line: Instant::now(),
            setbacks: Vec::new(),
        })
    }

    pub fn report(&mut self, task: Option<TaskId>, kind: EventKind) {
        let event = RunEvent {
            time: Timestamp::now(),
            task: task.map(|task| self.run.team().tasks[task].id.value.clone()),
            kind,
        };

        // A full disk stops the run when it next saves its state, and until then the watcher still hears of it.
        if let Ok(line) = serde_json::to_string(&event) {
            self.log.write_all((line + "\n").as_bytes()).ok();
        }
        (self.watcher)(&event);

        let Some(wording) = progress::wording(&event) else {
            return;
        };
        self.last_line = Instant::now();
        if let Some(task) = task.filter(|_| is_setback(&event.kind)) {
            let first_line = wording.lines().next().unwrap_or_default();
            self.setbacks
                .push(format!("{} {first_line}", self.run.id(task)));
        }
    }

    pub fn silence(&self) -> Duration {
        self.last_line.elapsed()
    }
}

fn is_setback(kind: &EventKind) -> bool {
    matches!(
        kind,
        EventKind::Denied { .. }
            | EventKind::StraysSetAside(_)
            | EventKind::TaskRetried { .. }
            | EventKind::SentBack { .. }
            | EventKind::TaskFailed { .. }
            | EventKind::Warning { .. }
    )
}
