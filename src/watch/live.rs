//! The view of a run on a terminal: lasting lines scroll up, and the table of tasks is redrawn below them.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

use console::Term;

use super::activity::Activities;
use super::table::{Screen, Table};
use super::{SavedRun, progress};
use crate::base::escape::loggable;
use crate::launch::StateFolder;
use crate::run::model::event::{EventKind, RunEvent};
use crate::run::model::{Outline, Timestamp};

const FRAME_TIME: Duration = Duration::from_millis(200);

/// Draws on standard error, from a thread of its own so that the clocks move. Dropping it takes the table away.
pub struct LiveView {
    drawing: Option<(Sender<RunEvent>, JoinHandle<()>)>,
}

struct View<'a> {
    terminal: Term,
    has_colour: bool,
    folder: &'a StateFolder,
    activities: Activities,
    /// `None` before the run has started, and after it has ended.
    run: Option<SavedRun>,
    started: Option<Timestamp>,
    /// Lasting lines that have not been printed yet.
    unprinted: String,
    /// The table as it stands on the screen.
    drawn: Vec<String>,
}

impl LiveView {
    pub fn start(folder: StateFolder, has_colour: bool) -> Self {
        let (sender, events) = mpsc::channel();
        let thread = thread::spawn(move || draw_until_hung_up(&events, &folder, has_colour));
        Self {
            drawing: Some((sender, thread)),
        }
    }

    pub fn show(&self, event: &RunEvent) {
        if let Some((sender, _)) = &self.drawing {
            sender.send(event.clone()).ok();
        }
    }
}

impl Drop for LiveView {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.drawing.take() {
            drop(sender);
            thread.join().ok();
        }
    }
}

fn draw_until_hung_up(events: &Receiver<RunEvent>, folder: &StateFolder, has_colour: bool) {
    let mut view = View {
        terminal: Term::stderr(),
        has_colour,
        folder,
        activities: Activities::default(),
        run: None,
        started: None,
        unprinted: String::new(),
        drawn: Vec::new(),
    };

    let mut next_frame = Instant::now();
    loop {
        match events.recv_timeout(next_frame.saturating_duration_since(Instant::now())) {
            Ok(event) => view.take(&event),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return view.draw(Vec::new()),
        }

        if Instant::now() >= next_frame {
            let table = view.table();
            view.draw(table);
            next_frame = Instant::now() + FRAME_TIME;
        }
    }
}

impl View<'_> {
    fn take(&mut self, event: &RunEvent) {
        self.activities.apply(event);

        // The table already says that a task has started, and that it still runs.
        let is_in_table = matches!(
            event.kind,
            EventKind::TaskStarted { .. } | EventKind::StillRunning { .. }
        );
        if !is_in_table {
            let line = progress::line(event, self.started.unwrap_or(event.time));
            self.unprinted.extend(line.as_deref().map(loggable));
        }

        match event.kind {
            EventKind::RunStarted { .. } => {
                self.started = Some(event.time);
                self.run =
                    SavedRun::open(self.folder, || Ok(Outline::default())).unwrap_or_default();
            }
            EventKind::RunEnded { .. } => self.run = None,
            _ => {}
        }
    }

    fn table(&mut self) -> Vec<String> {
        let Some(run) = &mut self.run else {
            return Vec::new();
        };
        run.catch_up().ok();

        // A line that fills the screen's width, or a table that fills its height, would scroll it.
        let (height, width) = self.terminal.size();
        let screen = Screen {
            width: usize::from(width).saturating_sub(1).max(1),
            height: usize::from(height).saturating_sub(2),
            has_colour: self.has_colour,
        };

        let now = SystemTime::now().into();
        Table::new(run.state(), true, &self.activities, now).lines(screen)
    }

    /// Replaces the table in one write, so that it does not flicker.
    fn draw(&mut self, table: Vec<String>) {
        if self.unprinted.is_empty() && table == self.drawn {
            return;
        }

        let mut text = String::from("\r");
        if !self.drawn.is_empty() {
            text += &format!("\x1b[{}A", self.drawn.len());
        }
        text += "\x1b[J";
        text += &self.unprinted;
        for line in &table {
            text.extend([line, "\n"]);
        }

        // A terminal that has gone is no reason to stop the run.
        self.terminal.write_str(&text).ok();
        self.unprinted.clear();
        self.drawn = table;
    }
}
