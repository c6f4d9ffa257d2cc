//! One log file, read piece by piece as it grows, and made into lines for a person.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use console::strip_ansi_codes;

use crate::base::escape::{printable, printable_lines};
use crate::base::text::shorten;
use crate::os::files::folder_of;
use crate::plan::runtimes::RuntimeId;
use crate::run::model::CallRecord;
use crate::runtime::{self, AgentEvent, ERRORS_FILE, Lines, STREAM_FILE, Stream};

const PIECE_BYTES: usize = 64 << 10;
const LONGEST_LINE: usize = 2000;

pub struct LogFile {
    pub path: PathBuf,
    pub title: String,
    /// `None` once it has been read to its end.
    file: Option<File>,
    content: Content,
}

enum Content {
    Stream(Box<Stream>),
    Text(Lines),
}

impl LogFile {
    /// `call` is unknown for the logs of a release that ran only the default runtime.
    pub fn new(path: PathBuf, call: Option<&CallRecord>) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy();

        let title = match (name.as_ref(), call) {
            (STREAM_FILE, Some(call)) => format!("the agent ({}, {})", call.runtime, call.model),
            (STREAM_FILE, None) => "the agent".to_owned(),
            (ERRORS_FILE, _) => "the agent's standard error".to_owned(),
            (name, _) => name.split('.').next().unwrap_or(name).to_owned(),
        };

        let content = if name == STREAM_FILE {
            Content::of_stream(folder_of(&path), call)
        } else {
            Content::Text(Lines::default())
        };

        Self {
            title: printable(&title).into_owned(),
            file: File::open(&path).ok(),
            content,
            path,
        }
    }

    pub fn is_the_agents(&self) -> bool {
        self.path.ends_with(STREAM_FILE) || self.path.ends_with(ERRORS_FILE)
    }

    /// Some more lines, or `None` if there are none for now. Once the file `is_whole`, its last line needs no line end.
    pub fn next_lines(&mut self, is_whole: bool) -> Option<String> {
        let mut piece = vec![0; PIECE_BYTES];
        loop {
            let length = self.file.as_mut()?.read(&mut piece).unwrap_or(0);
            let lines = match length {
                0 if is_whole => {
                    self.file = None;
                    self.content.finish()
                }
                0 => return None,
                _ => self.content.feed(&piece[..length]),
            };

            if !lines.is_empty() {
                return Some(lines);
            }
        }
    }
}

impl Content {
    /// The stream of a runtime that only a later release knows is shown as it is.
    fn of_stream(logs: &Path, call: Option<&CallRecord>) -> Self {
        let name = call.map_or(RuntimeId::default().name(), |call| &call.runtime);
        let folder = runtime::folder_of_call(logs).unwrap_or_default();

        match runtime::named(name) {
            Some(adapter) => Self::Stream(Stream::new(adapter).in_folder(&folder).into()),
            None => Self::Text(Lines::default()),
        }
    }

    fn feed(&mut self, piece: &[u8]) -> String {
        match self {
            Self::Stream(stream) => event_lines(&stream.feed(piece)),
            Self::Text(lines) => text_lines(lines.feed(piece)),
        }
    }

    fn finish(&mut self) -> String {
        match self {
            Self::Stream(stream) => event_lines(&stream.finish()),
            Self::Text(lines) => text_lines(lines.end_line()),
        }
    }
}

fn event_lines(events: &[AgentEvent]) -> String {
    let mut lines = String::new();
    for event in events {
        match event {
            AgentEvent::Said(text) => lines += &indented(text),
            AgentEvent::Action { tool, target } => {
                lines += &indented(&format!("▸ {tool} {target}"))
            }
            AgentEvent::RateLimited => lines += &indented("(waiting on a rate limit)"),
            _ => {}
        }
    }
    lines
}

fn text_lines(lines: impl IntoIterator<Item = Vec<u8>>) -> String {
    let lines = lines.into_iter();
    lines
        .map(|line| indented(&String::from_utf8_lossy(&line)))
        .collect()
}

/// Whole lines that are safe to print. A test runner's colours are dropped, and other control codes are shown.
pub fn indented(text: &str) -> String {
    let mut lines = String::new();
    for line in text.trim_end().split('\n') {
        let line = shorten(line.trim_end(), LONGEST_LINE);
        let line = format!("  {}", printable_lines(&strip_ansi_codes(&line)));
        lines.extend([line.trim_end(), "\n"]);
    }
    lines
}
