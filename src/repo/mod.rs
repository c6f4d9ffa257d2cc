//! A read-only view of a checkout: the disk, git's index or a snapshot. Nothing is read until it is asked for.

pub mod agents;
mod cat_file;
pub mod commit_style;
mod ignored;
pub mod kinds;
mod resolve;
mod snapshot;
mod spelling;
mod staged;
mod walk;

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::{fs, iter};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use agents::{AGENTS, CustomAgent, user_folder};
pub use ignored::IgnoreRules;
pub use resolve::{ResolvedPath, WORKTREES};
pub use snapshot::Snapshot;
pub use staged::Index;
pub use walk::walk;

use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::os::files;
use crate::paths::{child, nfc, split_last};

#[derive(Debug)]
pub struct Repo {
    root: PathBuf,
    /// The top of the git checkout that holds the root, or else the root.
    checkout: PathBuf,
    /// False under `--no-repo`: the repository then looks empty.
    visible: bool,
    /// Under `--staged`, git's index stands in for the disk.
    index: Option<Arc<Index>>,
    /// The folders that have been listed, by their path from the root.
    listings: Mutex<FxHashMap<String, Arc<[Item]>>>,
    agents: OnceLock<Vec<CustomAgent>>,
    /// Those with the name of a built-in type, as long as the others have not been read.
    overriding_agents: OnceLock<Vec<CustomAgent>>,
    ignores_case: OnceLock<bool>,
    /// The answers given so far, in a repository whose answers must not change with the disk.
    memory: Option<Mutex<Snapshot>>,
}

/// A file or folder: its name in a listing, its path from the root in a walk.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Item {
    pub name: String,
    pub is_folder: bool,
}

impl Item {
    /// The same item, named from the parent of the folder that holds it.
    fn under(self, folder: &str) -> Self {
        Self {
            name: child(folder, &self.name),
            ..self
        }
    }
}

impl Repo {
    /// `root` has no symbolic link in it.
    pub fn new(root: PathBuf, visible: bool) -> Self {
        let checkout = visible.then(|| Self::checkout_above(&root)).flatten();
        Self {
            checkout: checkout.unwrap_or(&root).to_owned(),
            root,
            visible,
            index: None,
            listings: Mutex::default(),
            agents: OnceLock::new(),
            overriding_agents: OnceLock::new(),
            ignores_case: OnceLock::new(),
            memory: None,
        }
    }

    /// The repository as the next commit will have it.
    pub fn staged(self, index: &Arc<Index>) -> Self {
        Self {
            index: self.visible.then(|| Arc::clone(index)),
            ..self
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// git's index, under `--staged`.
    pub fn index(&self) -> Option<&Index> {
        self.index.as_deref()
    }

    pub fn has(&self, path: &str) -> bool {
        self.is_folder(path).is_some()
    }

    /// `None` if nothing is there. A symbolic link is a file, as it is to git.
    pub fn is_folder(&self, path: &str) -> Option<bool> {
        let Some(mut memory) = self.memory() else {
            return self.is_folder_now(path);
        };
        let known = memory.folders.entry(path.to_owned());
        *known.or_insert_with(|| self.is_folder_now(path))
    }

    fn is_folder_now(&self, path: &str) -> Option<bool> {
        if !self.visible {
            return None;
        }

        let (folder, name) = split_last(path);
        if let Some((index, folder)) = self.in_index(folder) {
            return index.is_folder(child(&folder, name).trim_end_matches('/'));
        }

        let metadata = fs::symlink_metadata(self.root.join(path)).ok()?;
        self.has_this_spelling(path).then(|| metadata.is_dir())
    }

    /// What a folder holds, by name. Empty if there is no such folder.
    pub fn list(&self, folder: &str) -> Arc<[Item]> {
        let mut listings = lock(&self.listings);
        let listing = listings
            .entry(folder.to_owned())
            .or_insert_with(|| self.list_now(folder).into());
        Arc::clone(listing)
    }

    fn list_now(&self, folder: &str) -> Vec<Item> {
        if !self.visible {
            return Vec::new();
        }
        match self.in_index(folder) {
            Some((index, folder)) => index.list(&folder),
            None => list_on_disk(&self.root.join(folder)),
        }
    }

    /// Everything under a folder that git does not ignore, in order.
    pub fn walk(&self, folder: &str) -> Box<dyn Iterator<Item = Item> + '_> {
        if self.is_folder(folder) != Some(true) {
            return Box::new(iter::empty());
        }

        if let Some((index, inside)) = self.in_index(folder) {
            let folder = folder.to_owned();
            return Box::new(index.walk(inside).map(move |item| item.under(&folder)));
        }

        let entries = walk(&self.root.join(folder)).flatten();
        let below = entries.filter(|entry| entry.depth() > 0);
        Box::new(below.filter_map(|entry| self.walked_item(&entry)))
    }

    /// Every file that git does not ignore, outside folders with the `skipped` names, in no order.
    pub fn files(&self, skipped: &'static [String]) -> impl Iterator<Item = String> {
        let walk = self
            .visible
            .then(|| walk::builder(&self.root, skipped).build());
        let entries = walk.into_iter().flatten().flatten();
        let items = entries.filter_map(|entry| self.walked_item(&entry));
        items.filter(|item| !item.is_folder).map(|item| item.name)
    }

    fn walked_item(&self, entry: &ignore::DirEntry) -> Option<Item> {
        Some(Item {
            name: self.relative(entry.path())?,
            is_folder: entry.file_type()?.is_dir(),
        })
    }

    /// The bytes in a file that [`Self::files`] gave. One that has gone is empty.
    pub fn size(&self, path: &str) -> u64 {
        fs::symlink_metadata(self.root.join(path)).map_or(0, |metadata| metadata.len())
    }

    /// A file that may not be there.
    pub fn read(&self, path: &str) -> Result<Option<Source>> {
        let Some(mut memory) = self.memory() else {
            return self.read_now(path);
        };
        if let Some(text) = memory.files.get(path) {
            return Ok(text.as_ref().map(|text| Source::new(path, text)));
        }

        let source = self.read_now(path)?;
        let text = source.as_ref().map(|source| source.text().to_owned());
        memory.files.insert(path.to_owned(), text);
        Ok(source)
    }

    fn read_now(&self, path: &str) -> Result<Option<Source>> {
        match &self.index {
            Some(index) => index.source(path, &self.root.join(path)),
            None if self.visible => read_if_there(path, &self.root.join(path)),
            None => Ok(None),
        }
    }

    /// A file that the command line names. It need not be in the repository.
    pub fn read_named(&self, file: &Path) -> Result<Source> {
        let absolute =
            std::path::absolute(file).map_err(|cause| Error::file("read", file, cause))?;

        if let Some(index) = &self.index
            && let Some(staged) = index.source(&file.to_string_lossy(), &absolute)?
        {
            return Ok(staged);
        }
        Source::read(file)
    }

    /// The name from the root of a path that has no link or `..` in it.
    pub fn relative(&self, path: &Path) -> Option<String> {
        path.strip_prefix(&self.root).ok().map(slashed)
    }

    /// The index and a folder's path in it, if the index stands in for the disk there.
    fn in_index(&self, folder: &str) -> Option<(&Index, String)> {
        let index = self.index.as_deref()?;
        let inside = index.locate(&self.root.join(folder))?;
        Some((index, inside))
    }
}

fn list_on_disk(folder: &Path) -> Vec<Item> {
    let mut items = Vec::new();
    for entry in files::entries(folder) {
        items.push(Item {
            name: nfc(&entry.file_name().to_string_lossy()).into_owned(),
            is_folder: entry.file_type().is_ok_and(|kind| kind.is_dir()),
        });
    }
    items.sort_unstable();
    items
}

fn read_if_there(name: &str, file: &Path) -> Result<Option<Source>> {
    match fs::File::open(file).and_then(|opened| Source::from_reader(name, opened)) {
        Ok(source) => Ok(Some(source.at(file))),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::file("read", file, cause)),
    }
}

/// A relative path in the form that entries match: with `/` between its segments, and in NFC.
fn slashed(path: &Path) -> String {
    let segments: Vec<_> = path.iter().map(OsStr::to_string_lossy).collect();
    nfc(&segments.join("/")).into_owned()
}

/// Locks a cache. A panic elsewhere cannot leave one half-written, so a poisoned lock is still good.
fn lock<T>(cache: &Mutex<T>) -> MutexGuard<'_, T> {
    cache.lock().unwrap_or_else(PoisonError::into_inner)
}
