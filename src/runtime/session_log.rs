//! Follows the file in which a program saves a session.
//!
//! Some programs print what they have used only at the end of a call, and not even then if it fails or is stopped.
//! Their own file has it after each request, which is what holds them to a budget.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use ignore::WalkBuilder;

use super::lines::Lines;
use super::{Runtime, Session};

/// A search walks the program's folders, so it is not made at each look.
const BETWEEN_SEARCHES: Duration = Duration::from_millis(500);
/// The most that is read at once, in bytes.
const PIECE: u64 = 4 << 20;

pub struct SessionLog {
    runtime: &'static dyn Runtime,
    file: Option<File>,
    lines: Lines,
    /// When the file was last looked for in vain.
    searched: Option<Instant>,
}

impl SessionLog {
    /// What a session that is resumed has saved so far is skipped.
    pub fn new(runtime: &'static dyn Runtime, resume: Option<&Session>) -> Self {
        let mut file = resume.and_then(|session| open(runtime, &session.id));
        file.take_if(|file| file.seek(SeekFrom::End(0)).is_err());

        Self {
            runtime,
            file,
            lines: Lines::default(),
            searched: None,
        }
    }

    /// The lines that have been added. There are none if the file cannot be found or read.
    pub fn read(&mut self, session_id: &str) -> Vec<Vec<u8>> {
        let is_due = self
            .searched
            .is_none_or(|time| time.elapsed() >= BETWEEN_SEARCHES);
        if self.file.is_none() && is_due {
            self.file = open(self.runtime, session_id);
            self.searched = Some(Instant::now());
        }

        let mut piece = Vec::new();
        if let Some(file) = &self.file {
            file.take(PIECE).read_to_end(&mut piece).ok();
        }
        self.lines.feed(&piece)
    }

    /// Makes the next read look for the file, however recent the last search is.
    pub fn search_again(&mut self) {
        self.searched = None;
    }
}

fn open(runtime: &dyn Runtime, session_id: &str) -> Option<File> {
    File::open(runtime.session_file(session_id)?).ok()
}

/// A file at most `depth` levels down whose name has this ending. Names that are dates are tried newest first.
pub(super) fn find_file(folder: &Path, depth: usize, ending: &str) -> Option<PathBuf> {
    let walk = WalkBuilder::new(folder)
        .standard_filters(false)
        .max_depth(Some(depth))
        .sort_by_file_name(|a, b| b.cmp(a))
        .build();

    let mut paths = walk.flatten().map(ignore::DirEntry::into_path);
    paths.find(|path| path.to_string_lossy().ends_with(ending) && path.is_file())
}
