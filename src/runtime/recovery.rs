//! Reads the log of a call that outlived its run. A program that is stopped still prints what it has cost.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use super::monitor::FOLDER_FILE;
use super::{Outcome, Reply, Runtime, STREAM_FILE, Session, Stream, Transcript};
use crate::plan::config::Price;

/// What has to be known of a call to read its log.
pub struct PastCall<'a> {
    pub logs: &'a Path,
    pub folder: &'a Path,
    pub resumed: Option<&'a Session>,
    pub price: Option<Price>,
}

impl PastCall<'_> {
    /// The usage and the session that the log shows. There is no log if the program was never started.
    pub fn read(&self, runtime: &'static dyn Runtime) -> io::Result<Reply> {
        let mut log = BufReader::new(File::open(self.logs.join(STREAM_FILE))?);
        let resumed = self
            .resumed
            .filter(|session| session.can_resume_in(self.folder));
        let transcript = Transcript::begin(self.folder, resumed, self.price);
        let mut stream = Stream::filling(transcript, runtime);

        loop {
            let piece = log.fill_buf()?;
            let length = piece.len();
            if length == 0 {
                stream.finish();
                return Ok(stream.transcript.into_reply(Outcome::Stopped));
            }

            stream.feed(piece);
            log.consume(length);
        }
    }
}

/// The folder that the agent of a call worked in, as its logs tell.
pub fn folder_of_call(logs: &Path) -> Option<PathBuf> {
    fs::read_to_string(logs.join(FOLDER_FILE))
        .ok()
        .map(PathBuf::from)
}
