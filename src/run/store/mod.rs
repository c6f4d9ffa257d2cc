//! Saves the facts of a team's runs, and reads them back.
//!
//! `facts.jsonl` has one fact on each line, and only ever grows. `run.json` has the version of the state, where every
//! release looks for it.

mod line;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Deserialize;

use self::line::Checksum;
use super::model::{Entry, Fact, RunState, Timestamp};
use crate::base::error::{Error, Result};
use crate::launch::StateFolder;
use crate::os::files;

pub const VERSION: u64 = 3;
const VERSION_FILE: &str = "run.json";
const FACTS_FILE: &str = "facts.jsonl";

/// What a state folder holds.
pub enum Saved {
    Nothing,
    /// The `run.json` of an earlier version, which holds its whole state.
    Earlier(Vec<u8>),
    Current(Box<Reader>),
}

/// The state as far as the facts have been read. It can follow a run that is still adding to them.
pub struct Reader {
    pub state: RunState,
    path: PathBuf,
    file: File,
    /// Where the last whole fact ends, in bytes and in lines.
    length: u64,
    lines: usize,
    checksum: Checksum,
}

/// Adds facts, and keeps the state in step with them. Only the holder of the run's lock may have one.
pub struct Writer {
    pub state: RunState,
    path: PathBuf,
    file: File,
    checksum: Checksum,
}

#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

pub fn open(folder: &StateFolder) -> Result<Saved> {
    let file = folder.path().join(VERSION_FILE);
    let facts = folder.path().join(FACTS_FILE);
    let bytes = match fs::read(&file) {
        Ok(bytes) => bytes,
        Err(cause) if cause.kind() == ErrorKind::NotFound => {
            let has_facts = facts.metadata().is_ok_and(|found| found.len() > 0);
            return if has_facts {
                Err(damaged(&file, cause))
            } else {
                Ok(Saved::Nothing)
            };
        }
        Err(cause) => return Err(Error::file("read", &file, cause)),
    };

    let Versioned { version } =
        serde_json::from_slice(&bytes).map_err(|cause| damaged(&file, cause))?;
    match version {
        VERSION => Ok(Saved::Current(Reader::open(facts)?.into())),
        1..VERSION => Ok(Saved::Earlier(bytes)),
        _ => Err(damaged(
            &file,
            format!(
                "it has version {version} and this teamplan reads up to version {VERSION}, \
                 so use the teamplan that wrote it"
            ),
        )),
    }
}

/// The error for a state that cannot be read.
pub fn damaged(file: &Path, cause: impl std::fmt::Display) -> Error {
    Error::file("read", file, format!("{cause}; `--restart` starts afresh"))
}

/// Moves the saved state to a folder of its own, so that a new one overwrites nothing. Returns that folder.
pub fn set_aside(folder: &StateFolder, extra: &[&str]) -> Result<PathBuf> {
    let target = files::new_numbered_folder(&folder.path().join("earlier"))?;
    for name in [VERSION_FILE, FACTS_FILE].iter().chain(extra) {
        let file = folder.path().join(name);
        if file.exists() {
            fs::rename(&file, target.join(name))
                .map_err(|cause| Error::file("move", &file, cause))?;
        }
    }
    Ok(target)
}

impl Reader {
    fn open(path: PathBuf) -> Result<Self> {
        let mut reader = Self {
            state: RunState::default(),
            file: File::open(&path).map_err(|cause| damaged(&path, cause))?,
            path,
            length: 0,
            lines: 0,
            checksum: Checksum::default(),
        };
        reader.catch_up()?;
        Ok(reader)
    }

    /// Applies the facts that have been added. A last line with no end is being written, or was torn by a kill.
    pub fn catch_up(&mut self) -> Result<()> {
        let cannot_read = |cause: io::Error| Error::file("read", &self.path, cause);
        self.file
            .seek(SeekFrom::Start(self.length))
            .map_err(cannot_read)?;

        let mut rest = BufReader::new(&self.file);
        let mut line = Vec::new();
        while rest.read_until(b'\n', &mut line).map_err(cannot_read)? > 0 && line.ends_with(b"\n") {
            let entry = self.checksum.decode(&line);
            let entry = entry
                .map_err(|cause| damaged(&self.path, format!("line {} {cause}", self.lines + 1)))?;
            self.state.apply(entry);

            self.length += line.len() as u64;
            self.lines += 1;
            line.clear();
        }
        Ok(())
    }

    /// Goes on after the last whole fact.
    pub fn into_writer(self) -> Result<Writer> {
        Writer::at(self.state, self.path, self.length, self.checksum)
    }
}

impl Writer {
    /// Begins a state with these facts, in place of any other. The version goes last, so that it takes effect at once.
    pub fn create(folder: &StateFolder, entries: Vec<Entry>) -> Result<Self> {
        let mut checksum = Checksum::default();
        let text: String = entries.iter().map(|entry| checksum.encode(entry)).collect();

        let path = folder.path().join(FACTS_FILE);
        files::save(&path, &text)?;
        files::save(
            &folder.path().join(VERSION_FILE),
            &format!("{{\"version\": {VERSION}}}\n"),
        )?;
        Self::at(
            RunState::from_iter(entries),
            path,
            text.len() as u64,
            checksum,
        )
    }

    fn at(state: RunState, path: PathBuf, length: u64, checksum: Checksum) -> Result<Self> {
        let cannot_write = |cause| Error::file("write", &path, cause);
        let file = File::options()
            .append(true)
            .open(&path)
            .map_err(cannot_write)?;
        file.set_len(length).map_err(cannot_write)?;
        Ok(Self {
            state,
            path,
            file,
            checksum,
        })
    }

    /// Saves a fact that has come about just now, and then applies it.
    pub fn record(&mut self, fact: Fact) -> Result<()> {
        self.record_at(SystemTime::now().into(), fact)
    }

    /// After an error the writer must not be used again, since a part of the line may be in the file.
    pub fn record_at(&mut self, time: Timestamp, fact: Fact) -> Result<()> {
        let entry = Entry { time, fact };
        let line = self.checksum.encode(&entry);
        let written = self.file.write_all(line.as_bytes());
        written.map_err(|cause| Error::file("write", &self.path, cause))?;
        self.state.apply(entry);
        Ok(())
    }
}
