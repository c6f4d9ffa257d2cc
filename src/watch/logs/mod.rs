//! What a task's agent did and said, and what its commands printed, for `teamplan logs`.

mod file;

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use self::file::{LogFile, indented};
use crate::base::error::Result;
use crate::run::state::{Record, RunStatus, State, StateFolder, Status, file_name};
use crate::runtime::{ERRORS_FILE, STREAM_FILE};

const POLL_TIME: Duration = Duration::from_millis(200);

/// Takes whole lines that are safe to print, and breaks once nobody reads them.
pub type Printer<'a> = &'a mut dyn FnMut(&str) -> ControlFlow<()>;

/// A reader of one task's logs, which remembers how far it has come.
pub struct Logs<'a> {
    folder: &'a StateFolder,
    task: &'a str,
    /// The number of the call that is being read. Each call has a folder of that name, and 0 is before the first.
    call: usize,
    files: Vec<LogFile>,
    /// The file that the last lines came from.
    last_printed: Option<PathBuf>,
}

impl<'a> Logs<'a> {
    pub fn new(folder: &'a StateFolder, task: &'a str) -> Self {
        Self {
            folder,
            task,
            call: 0,
            files: Vec::new(),
            last_printed: None,
        }
    }

    /// Prints what there is. With `follows`, it goes on for as long as the task may add to it.
    pub fn print(&mut self, follows: bool, print: Printer<'_>) -> Result<()> {
        loop {
            // Asked before reading, so that what the task writes last is not missed.
            let may_grow = follows && self.may_grow()?;
            let state = State::load(self.folder)?;

            if self.print_new_lines(&state, !may_grow, print).is_break() {
                return Ok(());
            }
            if !may_grow {
                let _ = print(&self.ending(&state));
                return Ok(());
            }
            thread::sleep(POLL_TIME);
        }
    }

    fn may_grow(&self) -> Result<bool> {
        let tasks = RunStatus::load(self.folder)?.map(|run| run.tasks);
        let task = tasks.into_iter().flatten().find(|it| it.id == self.task);

        let is_open = task.is_some_and(|it| matches!(it.status, Status::Waiting | Status::Running));
        Ok(is_open && self.folder.is_run_alive())
    }

    fn print_new_lines(
        &mut self,
        state: &State,
        is_final: bool,
        print: Printer<'_>,
    ) -> ControlFlow<()> {
        if self.call == 0 {
            let Some(first) = state.tasks.get(self.task).and_then(first_call) else {
                return ControlFlow::Continue(());
            };
            self.call = first;
        }

        loop {
            let has_next_call = self.call_folder(self.call + 1).exists();
            self.print_call(state, is_final || has_next_call, print)?;
            if !has_next_call {
                return ControlFlow::Continue(());
            }

            self.call += 1;
            self.files.clear();
        }
    }

    fn print_call(
        &mut self,
        state: &State,
        has_ended: bool,
        print: Printer<'_>,
    ) -> ControlFlow<()> {
        let call_folder = self.call_folder(self.call);
        let mut calls = state
            .tasks
            .get(self.task)
            .into_iter()
            .flat_map(|it| &it.calls);
        let call = calls.rfind(|call| call_folder.ends_with(&call.logs));

        for path in log_files(&call_folder) {
            if self.files.iter().all(|known| known.path != path) {
                self.files.push(LogFile::new(path, call));
            }
        }

        let agent_has_ended = has_ended || call.is_some_and(|call| call.ended.is_some());
        for file in &mut self.files {
            let is_whole = has_ended || (agent_has_ended && file.is_the_agents());

            while let Some(lines) = file.next_lines(is_whole) {
                if self.last_printed.as_ref() != Some(&file.path) {
                    let gap = if self.last_printed.is_some() {
                        "\n"
                    } else {
                        ""
                    };
                    print(&format!("{gap}Call {}: {}\n", self.call, file.title))?;
                    self.last_printed = Some(file.path.clone());
                }
                print(&lines)?;
            }
        }
        ControlFlow::Continue(())
    }

    fn call_folder(&self, number: usize) -> PathBuf {
        let of_task = self.folder.logs().join(file_name(self.task));
        of_task.join(number.to_string())
    }

    /// Why the last try failed, or why there was nothing to print.
    fn ending(&self, state: &State) -> String {
        let record = state.tasks.get(self.task);
        let has_started = record.is_some_and(|record| record.tries > 0);

        let mut text = String::new();
        if !has_started && self.last_printed.is_none() {
            text += "The task has not started.\n";
        } else if self.last_printed.is_none() {
            text += "The task has printed nothing, or its logs have been removed.\n";
        }

        if let Some(failure) = record.and_then(|record| record.failure.as_ref()) {
            text += &format!("\nIts last try failed\n{}", indented(failure));
        }
        text
    }
}

/// The number of a task's first call since the last restart, which keeps the logs of earlier ones.
fn first_call(record: &Record) -> Option<usize> {
    // Version 1 of the state counts tries, and lists no calls.
    if record.tries > record.calls.len() {
        return Some(1);
    }

    let names = record.calls.iter().filter_map(|call| call.logs.file_name());
    names.filter_map(|name| name.to_str()?.parse().ok()).min()
}

/// The files of a call that hold output, in the order in which they were begun.
fn log_files(call_folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(call_folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let stage = match name.as_str() {
            "setup.txt" => 0,
            STREAM_FILE => 1,
            ERRORS_FILE => 2,
            _ if name.ends_with(".txt") => 3,
            _ => continue,
        };

        let written = entry.metadata().and_then(|it| it.modified()).ok();
        files.push((stage, written, entry.path()));
    }

    files.sort();
    files.into_iter().map(|(_, _, path)| path).collect()
}
