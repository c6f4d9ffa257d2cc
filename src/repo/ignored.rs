//! Tells which paths git ignores, without starting git.

use std::cell::OnceCell;
use std::fs;

use ignore::IncrementalIgnore;

use super::{Repo, walk};
use crate::os::{files, git};
use crate::paths::Glob;

/// In this version of git's index, each path is stored as a change to the one before.
const COMPRESSED_INDEX: &[u8] = b"DIRC\0\0\0\x04";

/// Reads each ignore file once, when a path first needs it.
pub struct IgnoreRules<'a> {
    repo: &'a Repo,
    matcher: Option<IncrementalIgnore>,
    /// The bytes of git's index as text. `None` if the paths in it cannot be searched for.
    index: OnceCell<Option<String>>,
}

impl<'a> IgnoreRules<'a> {
    pub fn new(repo: &'a Repo) -> Self {
        let matchers = repo
            .visible
            .then(|| walk::builder(&repo.root, &[]).build_matchers());
        Self {
            repo,
            matcher: matchers.unwrap_or_default().pop(),
            index: OnceCell::new(),
        }
    }

    /// Whether a rule matches the file or folder that a glob names, and git does not track it or anything in it all the same.
    pub fn ignores(&mut self, glob: &Glob) -> bool {
        let path = glob.named_path();
        let is_folder = !glob.is_literal() || self.repo.is_folder(path) == Some(true);

        let matched = self.matcher.as_mut().map(|it| it.matched(path, is_folder));
        matched.is_some_and(|it| it.is_ignore()) && !self.may_be_tracked(path, is_folder)
    }

    /// The index holds each path whole, with a zero byte behind it. So a search misses none, though it may find the end
    /// of a longer one.
    fn may_be_tracked(&self, path: &str, is_folder: bool) -> bool {
        if !self.repo.has(path) {
            return false;
        }

        let end = if is_folder { '/' } else { '\0' };
        let stored = format!("{}{end}", self.repo.path_from_top(path));
        let index = self.index.get_or_init(|| self.read_index());
        index.as_ref().is_none_or(|index| index.contains(&stored))
    }

    fn read_index(&self) -> Option<String> {
        let mut text = String::new();
        for entry in files::entries(&git::own_folder(&self.repo.checkout)?) {
            let name = entry.file_name();
            if name == "index" || name.as_encoded_bytes().starts_with(b"sharedindex.") {
                let bytes = fs::read(entry.path()).ok()?;
                if bytes.starts_with(COMPRESSED_INDEX) {
                    return None;
                }
                text += &String::from_utf8_lossy(&bytes);
            }
        }
        Some(text)
    }
}
