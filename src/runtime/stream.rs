//! Turns the bytes that a program prints into events, as they come or from a saved log.

use std::path::Path;

use serde_json::Value;

use super::lines::{LONGEST_LINE, Lines};
use super::transcript::CallState;
use super::{AgentEvent, Parser, Runtime, Transcript};

pub struct Stream {
    parser: Box<dyn Parser>,
    output: Lines,
    errors: Lines,
    /// The output so far, while it is short. It may be one JSON value that is spread over several lines.
    whole_output: Option<Vec<u8>>,
    has_broken_line: bool,
    pub(super) transcript: Transcript,
}

impl Stream {
    /// A stream that knows nothing of its call, as for a saved log.
    pub fn new(runtime: &'static dyn Runtime) -> Self {
        Self::filling(Transcript::default(), runtime)
    }

    /// Has paths start at the folder that the agent worked in.
    pub fn in_folder(mut self, folder: &Path) -> Self {
        self.transcript = Transcript::begin(folder, None, None);
        self
    }

    pub(super) fn filling(transcript: Transcript, runtime: &'static dyn Runtime) -> Self {
        Self {
            parser: runtime.parser(),
            output: Lines::default(),
            errors: Lines::default(),
            whole_output: Some(Vec::new()),
            has_broken_line: false,
            transcript,
        }
    }

    /// Takes the next piece of the standard output, which may end anywhere.
    pub fn feed(&mut self, piece: &[u8]) -> Vec<AgentEvent> {
        for line in self.output.feed(piece) {
            self.read_line(&line);
        }
        self.transcript.take_events()
    }

    /// Takes the next piece of the standard error.
    pub fn feed_errors(&mut self, piece: &[u8]) -> Vec<AgentEvent> {
        for line in self.errors.feed(piece) {
            self.read_error_line(&line);
        }
        self.transcript.take_events()
    }

    /// Takes a line of the program's own file of the session.
    pub(super) fn feed_session_line(&mut self, line: &[u8]) -> Vec<AgentEvent> {
        if let Ok(entry) = serde_json::from_slice(line) {
            self.parser.session_entry(&entry, &mut self.transcript);
        }
        self.transcript.take_events()
    }

    /// The output has ended.
    pub fn finish(&mut self) -> Vec<AgentEvent> {
        self.finish_with(None)
    }

    /// As [`Self::finish`], with the exit code of a program that has ended by itself.
    pub(super) fn finish_with(&mut self, exit_code: Option<i32>) -> Vec<AgentEvent> {
        if let Some(line) = self.errors.end_line() {
            self.read_error_line(&line);
        }
        if let Some(line) = self.output.end_line() {
            self.read_line(&line);
        }

        let has_ended = matches!(self.transcript.state, CallState::Ended(_));
        if let Some(output) = self.whole_output.take()
            && self.has_broken_line
            && !has_ended
        {
            self.read_json(&output);
        }

        self.parser.finish(exit_code, &mut self.transcript);
        self.transcript.take_events()
    }

    fn read_line(&mut self, line: &[u8]) {
        self.whole_output
            .take_if(|output| output.len() + line.len() > LONGEST_LINE);
        if let Some(output) = &mut self.whole_output {
            output.extend_from_slice(line);
        }

        self.read_json(line);
    }

    /// Reads one event, or a list of them.
    fn read_json(&mut self, bytes: &[u8]) {
        let events = match serde_json::from_str(&String::from_utf8_lossy(bytes)) {
            Ok(Value::Array(events)) => events,
            Ok(event) => vec![event],
            Err(_) => {
                self.has_broken_line |= !bytes.trim_ascii().is_empty();
                return;
            }
        };

        for event in &events {
            self.parser.event(event, &mut self.transcript);
        }
    }

    fn read_error_line(&mut self, line: &[u8]) {
        let line = String::from_utf8_lossy(line);
        self.parser.error_line(line.trim(), &mut self.transcript);
    }
}
