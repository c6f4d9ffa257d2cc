//! The files as the next commit will have them.
//!
//! git takes longer to list a large index than to compare it with `HEAD`. So the index is read as `HEAD` with the staged
//! changes laid over it, one folder at a time.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::{fs, io};

use rustc_hash::FxHashMap;

use super::cat_file::{Object, Objects};
use super::{Item, resolve, slashed};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::os::git;
use crate::paths::{child, nfc, split_last};

const HEAD: &str = "HEAD^{tree}";

/// Its paths start at the top of the checkout.
#[derive(Debug)]
pub struct Index {
    checkout: PathBuf,
    /// What differs from `HEAD`. `None` is deleted.
    changes: BTreeMap<String, Option<GitEntry>>,
    folders: Mutex<FxHashMap<String, Arc<Folder>>>,
    objects: Mutex<Option<Objects>>,
    /// Why a folder or a link could not be read, and was taken to be empty.
    failure: OnceLock<String>,
}

type Folder = BTreeMap<String, GitEntry>;

/// Each string is the id of an object.
#[derive(Clone, Debug, PartialEq)]
enum GitEntry {
    File(String),
    Link(String),
    /// With its tree in `HEAD`, unless it is new.
    Folder(Option<String>),
    Submodule,
    Conflict,
}

impl GitEntry {
    fn new(mode: &str, id: String) -> Self {
        match mode {
            "40000" => Self::Folder(Some(id)),
            "120000" => Self::Link(id),
            "160000" => Self::Submodule,
            _ => Self::File(id),
        }
    }

    fn item(&self, name: String) -> Item {
        Item {
            name,
            is_folder: matches!(self, Self::Folder(_) | Self::Submodule),
        }
    }
}

impl Index {
    /// The index that git would commit from, which in a hook is the one that `GIT_INDEX_FILE` names.
    pub fn open(checkout: &Path) -> Result<Self> {
        let fields = git::diff(checkout, &["--cached", "--raw", "--no-abbrev"])?;
        let change = |[record, path]: &[String; 2]| {
            let entry = match record.split(' ').collect::<Vec<_>>()[..] {
                [.., "D"] => None,
                [.., "U"] => Some(GitEntry::Conflict),
                [_, mode, _, id, _] => Some(GitEntry::new(mode, id.to_owned())),
                _ => return Err(Error::new("cannot read what `git diff --raw` printed")),
            };
            Ok((nfc(path).into_owned(), entry))
        };
        Ok(Self {
            checkout: checkout.to_owned(),
            changes: fields
                .as_chunks()
                .0
                .iter()
                .map(change)
                .collect::<Result<_>>()?,
            folders: Mutex::default(),
            objects: Mutex::default(),
            failure: OnceLock::new(),
        })
    }

    pub fn checkout(&self) -> &Path {
        &self.checkout
    }

    /// Every path that the commit adds, changes or deletes.
    pub fn changed(&self) -> impl Iterator<Item = &str> {
        self.changes.keys().map(String::as_str)
    }

    pub fn is_deleted(&self, path: &str) -> bool {
        self.changes.get(path) == Some(&None)
    }

    /// Every file that matches one of git's pathspecs. It is quicker than a walk.
    pub fn search(&self, pathspecs: &[&str]) -> Result<Vec<String>> {
        let found = git::fields(
            &self.checkout,
            &[
                &["--no-literal-pathspecs", "ls-files", "-z", "--"],
                pathspecs,
            ]
            .concat(),
        )?;
        // git also lists a file that `git add --intent-to-add` only announced.
        Ok(found
            .iter()
            .map(|path| nfc(path).into_owned())
            .filter(|path| self.entry(path).is_some())
            .collect())
    }

    /// Where an absolute path leads, by way of the staged links. `None` is outside the checkout or in a submodule, where
    /// the index has no say.
    pub fn locate(&self, path: &Path) -> Option<String> {
        let read_link = |path: &Path| match path.strip_prefix(&self.checkout) {
            Ok(inside) => self.link(&slashed(inside)),
            Err(_) => fs::read_link(path).ok(),
        };
        let real = resolve::follow(path, read_link).ok()?;
        let inside = real.strip_prefix(&self.checkout).ok()?;
        let is_submodule = |path: &Path| self.entry(&slashed(path)) == Some(GitEntry::Submodule);
        (!inside.ancestors().any(is_submodule)).then(|| slashed(inside))
    }

    /// `None` if nothing is there.
    pub fn is_folder(&self, path: &str) -> Option<bool> {
        Some(self.entry(path)?.item(String::new()).is_folder)
    }

    pub fn list(&self, folder: &str) -> Vec<Item> {
        self.folder(folder)
            .iter()
            .map(|(name, entry)| entry.item(name.clone()))
            .collect()
    }

    /// Everything under a folder, by its path from there, in the order of a walk on disk.
    pub fn walk(&self, top: String) -> impl Iterator<Item = Item> {
        let items = move |folder: &str| {
            let items = self.list(child(&top, folder).trim_end_matches('/'));
            items
                .into_iter()
                .rev()
                .map(|item| Item {
                    name: child(folder, &item.name),
                    ..item
                })
                .collect::<Vec<_>>()
        };
        let mut waiting = items("");
        std::iter::from_fn(move || {
            let item = waiting.pop()?;
            if item.is_folder {
                waiting.extend(items(&item.name));
            }
            Some(item)
        })
    }

    /// The file at an absolute path, if there is one. Where the index has no say, it comes from the disk.
    pub fn source(&self, name: &str, file: &Path) -> Result<Option<Source>> {
        let Some(path) = self.locate(file) else {
            return super::read_if_there(name, file);
        };
        let object = match self.entry(&path) {
            None => Ok(None),
            Some(GitEntry::File(id) | GitEntry::Link(id)) => self.object(&id),
            Some(GitEntry::Folder(_) | GitEntry::Submodule) => {
                Err(io::ErrorKind::IsADirectory.into())
            }
            Some(GitEntry::Conflict) => Err(io::Error::other(
                "it has a merge conflict; resolve it, then `git add` it",
            )),
        };
        let object = object.map_err(|cause| Error::file("read", Path::new(name), cause))?;
        Ok(object.map(|object| Source::new(name, object.bytes).at(file)))
    }

    /// Fails if any answer so far rests on something that git could not read.
    pub fn ensure_intact(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |cause| {
            Err(Error::new(format!("cannot read the staged files: {cause}")))
        })
    }

    fn entry(&self, path: &str) -> Option<GitEntry> {
        if path.is_empty() {
            return Some(GitEntry::Folder(Some(HEAD.to_owned())));
        }
        let (folder, name) = split_last(path);
        self.folder(folder).get(name).cloned()
    }

    fn link(&self, path: &str) -> Option<PathBuf> {
        let GitEntry::Link(id) = self.entry(path)? else {
            return None;
        };
        Some(
            String::from_utf8_lossy(&self.noting(self.object(&id))??.bytes)
                .into_owned()
                .into(),
        )
    }

    fn folder(&self, path: &str) -> Arc<Folder> {
        let known = || self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(folder) = known().get(path) {
            return Arc::clone(folder);
        }
        let Some(GitEntry::Folder(tree)) = self.entry(path) else {
            return Arc::default();
        };
        let folder = Arc::new(self.with_changes(path, tree.as_deref()));
        known().insert(path.to_owned(), Arc::clone(&folder));
        folder
    }

    /// What a folder holds, given its tree in `HEAD`.
    fn with_changes(&self, path: &str, tree: Option<&str>) -> Folder {
        let mut folder = tree
            .and_then(|id| self.noting(self.tree(id)))
            .unwrap_or_default();
        let prefix = child(path, "");
        let changes = self.changes.range(prefix.clone()..);
        // For each changed subfolder, whether anything in it is staged other than a deletion.
        let mut subfolders = BTreeMap::<&str, bool>::new();
        for (rest, change) in
            changes.map_while(|(path, change)| Some((path.strip_prefix(&prefix)?, change)))
        {
            match (rest.split_once('/'), change) {
                (Some((name, _)), _) => *subfolders.entry(name).or_default() |= change.is_some(),
                (None, Some(entry)) => drop(folder.insert(rest.to_owned(), entry.clone())),
                (None, None) => drop(folder.remove(rest)),
            }
        }
        for (name, has_files) in subfolders {
            match folder.get(name) {
                Some(GitEntry::Folder(_)) if has_files => {}
                Some(GitEntry::Folder(tree))
                    if self
                        .with_changes(&child(path, name), tree.as_deref())
                        .is_empty() =>
                {
                    folder.remove(name);
                }
                _ if has_files => drop(folder.insert(name.to_owned(), GitEntry::Folder(None))),
                _ => {}
            }
        }
        folder
    }

    fn tree(&self, id: &str) -> io::Result<Folder> {
        let entries = self
            .object(id)?
            .map(|tree| tree.tree_entries())
            .transpose()?
            .unwrap_or_default();
        Ok(entries
            .into_iter()
            .map(|entry| {
                (
                    nfc(&entry.name).into_owned(),
                    GitEntry::new(&entry.mode, entry.id),
                )
            })
            .collect())
    }

    /// `None` only for `HEAD` before the first commit.
    fn object(&self, name: &str) -> io::Result<Option<Object>> {
        let mut running = self.objects.lock().unwrap_or_else(PoisonError::into_inner);
        let objects = match &mut *running {
            Some(objects) => objects,
            none => none.insert(Objects::open(&self.checkout)?),
        };
        match objects.read(name)? {
            None if name != HEAD => Err(io::Error::other(format!("git lacks the object {name}"))),
            object => Ok(object),
        }
    }

    fn noting<T>(&self, result: io::Result<T>) -> Option<T> {
        result
            .map_err(|cause| self.failure.set(cause.to_string()))
            .ok()
    }
}
