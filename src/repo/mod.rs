//! All that the rules know of the disk. Nothing is read until it is asked for.

pub mod agents;
mod cat_file;
#[allow(dead_code)]
pub mod history;
#[allow(dead_code)]
pub mod imports;
mod resolve;
mod snapshot;
mod staged;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ignore::WalkBuilder;
use rustc_hash::FxHashMap;

pub use agents::{AGENTS, Agent, user_folder};
pub use resolve::ResolvedPath;
pub use resolve::WORKTREES;
pub use snapshot::Snapshot;
pub use staged::Index;

use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::paths::{child, nfc, split_last};

#[derive(Debug)]
pub struct Repo {
    root: PathBuf,
    /// The top of the git checkout that holds the root, or else the root.
    checkout: PathBuf,
    /// False under `--no-repo`: the repository then looks empty.
    visible: bool,
    /// Under `--staged`, it stands in for the disk.
    index: Option<Arc<Index>>,
    listings: Mutex<FxHashMap<String, Arc<[Item]>>>,
    agents: OnceLock<Vec<Agent>>,
    /// Set where answers must not change with the disk.
    memory: Option<Mutex<Snapshot>>,
}

/// A file or folder: its name in a listing, its path from the root in a walk.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Item {
    pub name: String,
    pub is_folder: bool,
}

impl Repo {
    /// `root` has no symbolic link in it.
    pub fn new(root: PathBuf, visible: bool) -> Self {
        let checkout = visible
            .then(|| Self::checkout_above(&root))
            .flatten()
            .unwrap_or(&root)
            .to_owned();
        Self {
            root,
            checkout,
            visible,
            index: None,
            listings: Mutex::default(),
            agents: OnceLock::new(),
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

    /// The top of the git checkout that holds a folder.
    pub fn checkout_above(folder: &Path) -> Option<&Path> {
        folder
            .ancestors()
            .find(|folder| folder.join(".git").exists())
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// `None` if nothing is there. A symbolic link is a file, as it is to git.
    pub fn is_folder(&self, path: &str) -> Option<bool> {
        match self.memory() {
            Some(mut memory) => *memory
                .folders
                .entry(path.to_owned())
                .or_insert_with(|| self.is_folder_now(path)),
            None => self.is_folder_now(path),
        }
    }

    fn is_folder_now(&self, path: &str) -> Option<bool> {
        let (folder, name) = split_last(path);
        if let Some((index, folder)) = self.in_index(folder) {
            return index.is_folder(child(&folder, name).trim_end_matches('/'));
        }
        self.visible
            .then(|| fs::symlink_metadata(self.root.join(path)).ok())
            .flatten()
            .map(|found| found.is_dir())
    }

    /// What a folder holds, by name. Empty if there is no such folder.
    pub fn list(&self, folder: &str) -> Arc<[Item]> {
        let read = || {
            if let Some((index, folder)) = self.in_index(folder) {
                return index.list(&folder).into();
            }
            let entries = self
                .visible
                .then(|| fs::read_dir(self.root.join(folder)).ok())
                .flatten();
            let item = |entry: fs::DirEntry| Item {
                name: nfc(&entry.file_name().to_string_lossy()).into_owned(),
                is_folder: entry.file_type().is_ok_and(|kind| kind.is_dir()),
            };
            let mut items: Vec<Item> = entries.into_iter().flatten().flatten().map(item).collect();
            items.sort_unstable();
            items.into()
        };
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(listings.entry(folder.to_owned()).or_insert_with(read))
    }

    /// Everything under a folder that git does not ignore, in order.
    pub fn walk(&self, folder: &str) -> Box<dyn Iterator<Item = Item> + '_> {
        if self.is_folder(folder) != Some(true) {
            return Box::new(std::iter::empty());
        }
        if let Some((index, inside)) = self.in_index(folder) {
            let folder = folder.to_owned();
            return Box::new(index.walk(inside).map(move |item| Item {
                name: child(&folder, &item.name),
                ..item
            }));
        }
        Box::new(
            walk(&self.root.join(folder))
                .flatten()
                .filter(|entry| entry.depth() > 0)
                .filter_map(|entry| {
                    Some(Item {
                        name: self.relative(entry.path())?,
                        is_folder: entry.file_type()?.is_dir(),
                    })
                }),
        )
    }

    /// Every file that git does not ignore, outside folders with the `skipped` names, in no order.
    pub fn files(&self, skipped: &'static [String]) -> impl Iterator<Item = String> {
        let entries = self
            .visible
            .then(|| walker(&self.root, skipped).build())
            .into_iter()
            .flatten()
            .flatten();
        let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
        files.filter_map(|entry| self.relative(entry.path()))
    }

    /// In bytes, of a file that `files` gave. One that has gone is empty.
    pub fn size(&self, path: &str) -> u64 {
        self.root
            .join(path)
            .symlink_metadata()
            .map_or(0, |file| file.len())
    }

    /// A file that may not be there.
    pub fn read(&self, path: &str) -> Result<Option<Source>> {
        match self.memory() {
            Some(mut memory) => memory.file(path, || self.read_now(path)),
            None => self.read_now(path),
        }
    }

    fn read_now(&self, path: &str) -> Result<Option<Source>> {
        match &self.index {
            Some(index) => index.source(path, &self.root.join(path)),
            None if self.visible => read_if_there(path, &self.root.join(path)),
            None => Ok(None),
        }
    }

    /// A file that the call names. It need not be in the repository.
    pub fn read_named(&self, file: &Path) -> Result<Source> {
        let absolute =
            std::path::absolute(file).map_err(|cause| Error::file("read", file, cause))?;
        let staged = self
            .index
            .as_ref()
            .map(|index| index.source(&file.to_string_lossy(), &absolute));
        staged
            .transpose()?
            .flatten()
            .map_or_else(|| Source::read(file), Ok)
    }

    /// The custom agents of the project, then those of the user.
    pub fn agents(&self) -> &[Agent] {
        self.agents.get_or_init(|| {
            if self.visible {
                agents::find(self)
            } else {
                Vec::new()
            }
        })
    }

    /// The name from the root of a path that has no link or `..` in it.
    pub fn relative(&self, path: &Path) -> Option<String> {
        path.strip_prefix(&self.root).ok().map(slashed)
    }

    /// The index, and a folder's path in it, if it stands in for the disk there.
    fn in_index(&self, folder: &str) -> Option<(&Index, String)> {
        let index = self.index.as_deref()?;
        Some((index, index.locate(&self.root.join(folder))?))
    }
}

fn read_if_there(name: &str, file: &Path) -> Result<Option<Source>> {
    match fs::File::open(file).and_then(|opened| Source::from_reader(name, opened)) {
        Ok(source) => Ok(Some(source.at(file))),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::file("read", file, cause)),
    }
}

/// Walks as git would, hidden files included, in an order that is the same on every machine.
pub fn walk(folder: &Path) -> ignore::Walk {
    walker(folder, &[]).sort_by_file_name(Ord::cmp).build()
}

fn walker(folder: &Path, skipped: &'static [String]) -> WalkBuilder {
    let mut builder = WalkBuilder::new(folder);
    // In a checkout, ignore files above its top do not count. Outside any, they all do.
    let is_in_checkout = folder
        .canonicalize()
        .is_ok_and(|folder| Repo::checkout_above(&folder).is_some());
    builder
        .hidden(false)
        .ignore(false)
        .require_git(is_in_checkout)
        .filter_entry(|entry| {
            let name = entry.file_name();
            // A worktree is another checkout, with its own copy of every file.
            name != ".git"
                && !entry.path().ends_with(resolve::WORKTREES)
                && !skipped.iter().any(|known| name == &**known)
        });
    builder
}

/// A relative path in the form that entries match.
fn slashed(path: &Path) -> String {
    nfc(&path
        .iter()
        .map(|segment| segment.to_string_lossy())
        .collect::<Vec<_>>()
        .join("/"))
    .into_owned()
}
