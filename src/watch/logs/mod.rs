//! What a task's agent did and said, and what its commands printed, for `teamplan logs`.

mod file;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use self::file::{LogFile, indented};
use super::SavedRun;
use crate::base::error::Result;
use crate::base::ids::TaskId;
use crate::os::files::entries;
use crate::run::model::{Status, TaskState};
use crate::runtime::{ERRORS_FILE, STREAM_FILE};

const POLL_TIME: Duration = Duration::from_millis(200);

/// Takes whole lines that are safe to print, and breaks once nobody reads them.
pub type Printer<'a> = &'a mut dyn FnMut(&str) -> ControlFlow<()>;

/// A reader of one task's logs, which remembers how far it has come.
pub struct Logs {
    run: SavedRun,
    task: String,
    /// The number of the call that is being read. Each call has a folder of that name, and 0 is before the first.
    call: usize,
    files: Vec<LogFile>,
    /// The file that the last lines came from.
    last_printed: Option<PathBuf>,
}

impl Logs {
    pub fn new(run: SavedRun, task: String) -> Self {
        Self {
            run,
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
            self.run.catch_up()?;
            let may_grow = follows && self.may_grow();
            let task = self.id().map(|id| self.run.state().tasks[id].clone());
            let task = task.unwrap_or_default();

            if self.print_new_lines(&task, !may_grow, print).is_break() {
                return Ok(());
            }
            if !may_grow {
                let _ = print(&self.ending(&task));
                return Ok(());
            }
            thread::sleep(POLL_TIME);
        }
    }

    fn id(&self) -> Option<TaskId> {
        self.run.state().find_task(&self.task)
    }

    fn may_grow(&self) -> bool {
        let status = self.id().map(|id| self.run.state().statuses(true)[id]);
        self.run.is_alive && matches!(status, Some(Status::Waiting | Status::Running))
    }

    fn print_new_lines(
        &mut self,
        task: &TaskState,
        is_final: bool,
        print: Printer<'_>,
    ) -> ControlFlow<()> {
        if self.call == 0 {
            let Some(first) = first_call(task) else {
                return ControlFlow::Continue(());
            };
            self.call = first;
        }

        loop {
            let has_next_call = self.call_folder(self.call + 1).exists();
            self.print_call(task, is_final || has_next_call, print)?;
            if !has_next_call {
                return ControlFlow::Continue(());
            }

            self.call += 1;
            self.files.clear();
        }
    }

    fn print_call(
        &mut self,
        task: &TaskState,
        has_ended: bool,
        print: Printer<'_>,
    ) -> ControlFlow<()> {
        let call_folder = self.call_folder(self.call);
        let call = task.calls.iter().find(|call| call.log == self.call);

        for path in log_files(&call_folder) {
            if self.files.iter().all(|known| known.path != path) {
                self.files.push(LogFile::new(path, call));
            }
        }

        let agent_has_ended = has_ended || call.is_some_and(|call| call.has_ended);
        for file in &mut self.files {
            let is_whole = has_ended || (agent_has_ended && file.is_the_agents());

            while let Some(lines) = file.next_lines(is_whole) {
                if self.last_printed.as_ref() != Some(&file.path) {
                    let is_first = self.last_printed.is_none();
                    let gap = if is_first { "" } else { "\n" };
                    print(&format!("{gap}Call {}: {}\n", self.call, file.title))?;
                    self.last_printed = Some(file.path.clone());
                }
                print(&lines)?;
            }
        }
        ControlFlow::Continue(())
    }

    fn call_folder(&self, number: usize) -> PathBuf {
        self.run.folder().call_logs(&self.task, number)
    }

    /// Why the last try failed, or why there was nothing to print.
    fn ending(&self, task: &TaskState) -> String {
        let mut text = String::new();
        if task.tries == 0 && self.last_printed.is_none() {
            text += "The task has not started.\n";
        } else if self.last_printed.is_none() {
            text += "The task has printed nothing, or its logs have been removed.\n";
        }

        if let Some(failure) = &task.failure {
            text += &format!("\nIts last try failed\n{}", indented(failure));
        }
        text
    }
}

/// The number of a task's first call since the last restart, which keeps the logs of earlier ones.
fn first_call(task: &TaskState) -> Option<usize> {
    // Version 1 of the state counts tries, and lists no calls.
    if task.tries > task.calls.len() {
        return Some(1);
    }
    task.calls.first().map(|call| call.log)
}

/// The files of a call that hold output, in the order in which they were begun.
fn log_files(call_folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in entries(call_folder) {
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
