//! The project's files as the resolvers see them, and the care that parsing a stranger's code takes.

use std::cell::RefCell;
use std::thread;

use rustc_hash::{FxHashMap, FxHashSet};

use super::packages::Manifests;
use crate::base::source::Source;
use crate::paths::{child, split_last};
use crate::repo::Repo;

/// A larger file was written by a tool.
const LARGEST_FILE: u64 = 512 << 10;
/// Only minified code has lines this long on average.
const LONGEST_AVERAGE_LINE: usize = 500;
const DEEPEST_BRACKETS: usize = 1000;
/// The parsers recurse as deep as the code nests. Only the pages that they touch take memory.
const PARSER_STACK: usize = 512 << 20;

pub struct Sources<'a> {
    repo: &'a Repo,
    /// Every file of the project, sorted.
    files: &'a [String],
    skipped: RefCell<FxHashSet<String>>,
    pub(super) manifests: Manifests,
}

/// Answers by path, each worked out once.
pub struct Cache<T>(RefCell<FxHashMap<String, T>>);

impl<'a> Sources<'a> {
    pub fn new(repo: &'a Repo, files: &'a [String]) -> Self {
        Self {
            repo,
            files,
            skipped: RefCell::default(),
            manifests: Manifests::default(),
        }
    }

    pub fn has(&self, file: &str) -> bool {
        self.files
            .binary_search_by(|known| known.as_str().cmp(file))
            .is_ok()
    }

    /// The first of some paths that is a file.
    pub fn first_of(&self, paths: impl IntoIterator<Item = String>) -> Option<String> {
        paths.into_iter().find(|path| self.has(path))
    }

    /// Every file with this name, in whichever folder.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &'a str> {
        let files = self.files.iter().map(String::as_str);
        files.filter(move |file| file.ends_with(name) && split_last(file).1 == name)
    }

    /// The files directly in a folder.
    pub fn in_folder(&self, folder: &str) -> impl Iterator<Item = &'a str> {
        let prefix = child(folder, "");
        let start = self.files.partition_point(|file| *file < prefix);

        let below = self.files[start..].iter().map(String::as_str);
        below
            .take_while(move |file| file.starts_with(&prefix))
            .filter(move |file| split_last(file).0 == folder)
    }

    /// The text of a manifest or a config. `None` if it is missing, huge or not text.
    pub fn read(&self, file: &str) -> Option<Source> {
        if self.repo.size(file) > LARGEST_FILE || !self.repo.has(file) {
            return None;
        }

        let source = read_file(self.repo, file)?;
        (!source.text().contains('\0')).then_some(source)
    }

    /// What a parser makes of a source file. A file that exists and gives nothing is counted as skipped.
    pub fn parse<T: Send>(
        &self,
        file: &str,
        parser: impl FnOnce(&Source) -> Option<T> + Send,
    ) -> Option<T> {
        self.repo.is_folder(file)?;

        let source = self.read(file).filter(|it| is_hand_written(it.text()));
        let parsed = source.and_then(|source| on_deep_stack(move || parser(&source)));
        if parsed.is_none() {
            self.skipped.borrow_mut().insert(file.to_owned());
        }
        parsed
    }

    pub fn skipped(&self) -> usize {
        self.skipped.borrow().len()
    }
}

impl<T: Clone> Cache<T> {
    pub fn get(&self, path: &str, work_out: impl FnOnce() -> T) -> T {
        if let Some(known) = self.0.borrow().get(path) {
            return known.clone();
        }

        let answer = work_out();
        self.0.borrow_mut().insert(path.to_owned(), answer.clone());
        answer
    }
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

/// `None` for a file that is missing or cannot be read, and for a device or a pipe, which has no end.
pub fn read_file(repo: &Repo, file: &str) -> Option<Source> {
    if !repo.root().join(file).is_file() {
        return None;
    }
    repo.read(file).ok()?
}

/// A relative path from a folder, without `.` and `..`. `None` if it leaves the root.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut segments = Vec::new();
    for segment in folder.split('/').chain(relative.split('/')) {
        match segment {
            "" | "." => {}
            ".." => {
                segments.pop()?;
            }
            name => segments.push(name),
        }
    }
    Some(segments.join("/"))
}

fn is_hand_written(text: &str) -> bool {
    let mut lines = 1;
    let mut depth: usize = 0;
    for byte in text.bytes() {
        match byte {
            b'\n' => lines += 1,
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > DEEPEST_BRACKETS {
            return false;
        }
    }
    text.len() / lines <= LONGEST_AVERAGE_LINE
}

fn on_deep_stack<T: Send>(work: impl FnOnce() -> Option<T> + Send) -> Option<T> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(PARSER_STACK);
        builder.spawn_scoped(scope, work).ok()?.join().ok()?
    })
}
