//! The files as the next commit will have them.
//!
//! git takes longer to list a large index than to compare it with `HEAD`. So the index is read as `HEAD` with the staged
//! changes laid over it, one folder at a time.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::{io, iter};

use rustc_hash::FxHashMap;

use super::cat_file::{CatFile, Object};
use super::{Item, lock, read_if_there, resolve, slashed};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::os::git;
use crate::paths::{child, nfc, split_last};

const HEAD_TREE: &str = "HEAD^{tree}";

/// git's index. Its paths start at the top of the checkout.
#[derive(Debug)]
pub struct Index {
    checkout: PathBuf,
    /// What differs from `HEAD`. `None` is deleted.
    changes: BTreeMap<String, Option<GitEntry>>,
    /// The folders that have been read.
    folders: Mutex<FxHashMap<String, Arc<Folder>>>,
    /// The new path of each file that the commit renames, by its old one. git is asked when one is first needed.
    renames: OnceLock<BTreeMap<String, String>>,
    /// Started when the first object is needed.
    cat_file: Mutex<Option<CatFile>>,
    /// Why a folder or a link could not be read, and was taken to be empty.
    failure: OnceLock<String>,
}

/// What a folder holds, by name.
type Folder = BTreeMap<String, GitEntry>;

/// What git has under a name. Each string is the id of an object.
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

    /// The new side of a record of `git diff --raw`, which is `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`. `None` is
    /// deleted.
    fn from_raw_diff(record: &str) -> Result<Option<Self>> {
        let fields: Vec<&str> = record.split(' ').collect();
        match fields[..] {
            [.., "D"] => Ok(None),
            [.., "U"] => Ok(Some(Self::Conflict)),
            [_, mode, _, id, _] => Ok(Some(Self::new(mode, id.to_owned()))),
            _ => Err(Error::new("cannot read what `git diff --raw` printed")),
        }
    }

    fn is_folder(&self) -> bool {
        matches!(self, Self::Folder(_) | Self::Submodule)
    }
}

impl Index {
    /// The index that git would commit from, which in a hook is the one that `GIT_INDEX_FILE` names.
    pub fn open(checkout: &Path) -> Result<Self> {
        let fields = git::staged_diff(checkout, &["--raw", "--no-abbrev"])?;

        let mut changes = BTreeMap::new();
        for [record, path] in fields.as_chunks().0 {
            changes.insert(nfc(path).into_owned(), GitEntry::from_raw_diff(record)?);
        }

        Ok(Self {
            checkout: checkout.to_owned(),
            changes,
            folders: Mutex::default(),
            renames: OnceLock::new(),
            cat_file: Mutex::default(),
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

    pub fn is_changed(&self, path: &str) -> bool {
        self.changes.contains_key(path)
    }

    pub fn is_deleted(&self, path: &str) -> bool {
        self.changes.get(path) == Some(&None)
    }

    pub fn has_deletions(&self) -> bool {
        self.changes.values().any(Option::is_none)
    }

    /// Whether the commit takes a file, or the last file of a folder, from its place.
    pub fn removes(&self, path: &str) -> bool {
        let from_here = self.changes.range(path.to_owned()..);
        let mut near = from_here.take_while(|(changed, _)| changed.starts_with(path));
        near.any(|(changed, change)| change.is_none() && Path::new(changed).starts_with(path))
            && self.entry(path).is_none()
    }

    /// Where the commit moves a file, or most files of a folder.
    pub fn new_name(&self, path: &str) -> Option<&str> {
        let mut votes = BTreeMap::<&str, usize>::new();
        for (old, new) in self.renames.get_or_init(|| self.read_renames()) {
            if let Some(rest) = old.strip_prefix(path)
                && (rest.is_empty() || rest.starts_with('/'))
                && let Some(name) = new.strip_suffix(rest)
            {
                *votes.entry(name).or_default() += 1;
            }
        }
        let (name, _) = votes.into_iter().max_by_key(|&(_, count)| count)?;
        Some(name)
    }

    fn read_renames(&self) -> BTreeMap<String, String> {
        let arguments = ["--name-status", "--find-renames", "--diff-filter=R"];
        let fields = git::staged_diff(&self.checkout, &arguments);
        let fields =
            self.or_note_failure(fields.map_err(|cause| io::Error::other(cause.to_string())));

        let records = fields.as_chunks().0.iter();
        records
            .map(|[_, old, new]| (nfc(old).into_owned(), nfc(new).into_owned()))
            .collect()
    }

    /// Every file that matches one of git's pathspecs. It is quicker than a walk.
    pub fn search(&self, pathspecs: &[&str]) -> Result<Vec<String>> {
        let mut arguments = vec!["ls-files", "-z", "--"];
        arguments.extend(pathspecs);
        let printed = git::output(git::staged_command(&self.checkout), &arguments)?;
        let listed = git::split_fields(&printed);

        // git also lists a file that `git add --intent-to-add` only announced.
        let paths = listed.iter().map(|path| nfc(path).into_owned());
        Ok(paths.filter(|path| self.entry(path).is_some()).collect())
    }

    /// Where an absolute path leads, by way of the staged links. `None` is outside the checkout or in a submodule, where
    /// the index has no say.
    pub fn locate(&self, path: &Path) -> Option<String> {
        let real = resolve::follow(path, |path| self.read_link(path)).ok()?;
        let inside = real.strip_prefix(&self.checkout).ok()?;

        let is_in_submodule = inside
            .ancestors()
            .any(|folder| self.entry(&slashed(folder)) == Some(GitEntry::Submodule));
        (!is_in_submodule).then(|| slashed(inside))
    }

    /// `None` if nothing is there.
    pub fn is_folder(&self, path: &str) -> Option<bool> {
        Some(self.entry(path)?.is_folder())
    }

    pub fn list(&self, folder: &str) -> Vec<Item> {
        let item = |(name, entry): (&String, &GitEntry)| Item {
            name: name.clone(),
            is_folder: entry.is_folder(),
        };
        self.folder(folder).iter().map(item).collect()
    }

    /// Everything under a folder, by its path from there, in the order of a walk on disk.
    pub fn walk(&self, top: String) -> impl Iterator<Item = Item> {
        let mut stack = self.list(top.trim_end_matches('/'));
        stack.reverse();

        iter::from_fn(move || {
            let item = stack.pop()?;
            if item.is_folder {
                let inside = self.list(&child(&top, &item.name));
                let inside = inside.into_iter().map(|inner| inner.under(&item.name));
                stack.extend(inside.rev());
            }
            Some(item)
        })
    }

    /// The file at an absolute path, if there is one. Where the index has no say, it comes from the disk.
    pub fn source(&self, name: &str, file: &Path) -> Result<Option<Source>> {
        let Some(path) = self.locate(file) else {
            return read_if_there(name, file);
        };

        let object = self
            .blob(&path)
            .map_err(|cause| Error::file("read", Path::new(name), cause))?;
        Ok(object.map(|object| Source::new(name, object.bytes).at(file)))
    }

    /// Fails if any answer so far rests on something that git could not read.
    pub fn ensure_intact(&self) -> Result<()> {
        match self.failure.get() {
            Some(cause) => Err(Error::new(format!("cannot read the staged files: {cause}"))),
            None => Ok(()),
        }
    }

    fn entry(&self, path: &str) -> Option<GitEntry> {
        if path.is_empty() {
            return Some(GitEntry::Folder(Some(HEAD_TREE.to_owned())));
        }
        let (folder, name) = split_last(path);
        self.folder(folder).get(name).cloned()
    }

    /// The content of the file at a path, if there is one.
    fn blob(&self, path: &str) -> io::Result<Option<Object>> {
        match self.entry(path) {
            None => Ok(None),
            Some(GitEntry::File(id) | GitEntry::Link(id)) => self.object(&id),
            Some(GitEntry::Folder(_) | GitEntry::Submodule) => {
                Err(io::ErrorKind::IsADirectory.into())
            }
            Some(GitEntry::Conflict) => Err(io::Error::other(
                "it has a merge conflict; resolve it, then `git add` it",
            )),
        }
    }

    /// The target of the link at an absolute path: as staged inside the checkout, and as on disk outside it.
    fn read_link(&self, path: &Path) -> Option<PathBuf> {
        let Ok(inside) = path.strip_prefix(&self.checkout) else {
            return resolve::link_on_disk(path);
        };
        let GitEntry::Link(id) = self.entry(&slashed(inside))? else {
            return None;
        };

        let target = self.or_note_failure(self.object(&id))?;
        Some(PathBuf::from(&*String::from_utf8_lossy(&target.bytes)))
    }

    /// Empty if there is no such folder.
    fn folder(&self, path: &str) -> Arc<Folder> {
        if let Some(folder) = lock(&self.folders).get(path) {
            return Arc::clone(folder);
        }
        let Some(GitEntry::Folder(tree)) = self.entry(path) else {
            return Arc::default();
        };

        let folder = Arc::new(self.with_changes(path, tree.as_deref()));
        lock(&self.folders).insert(path.to_owned(), Arc::clone(&folder));
        folder
    }

    /// What a folder holds, given its tree in `HEAD`.
    fn with_changes(&self, path: &str, tree: Option<&str>) -> Folder {
        let mut folder = match tree {
            Some(id) => self.or_note_failure(self.tree(id)),
            None => Folder::new(),
        };

        // For each changed subfolder, whether anything in it is staged other than a deletion.
        let mut subfolders = BTreeMap::<&str, bool>::new();
        let prefix = child(path, "");
        for (changed, change) in self.changes.range(prefix.clone()..) {
            let Some(rest) = changed.strip_prefix(&prefix) else {
                break;
            };
            if let Some((subfolder, _)) = rest.split_once('/') {
                *subfolders.entry(subfolder).or_default() |= change.is_some();
            } else if let Some(entry) = change {
                folder.insert(rest.to_owned(), entry.clone());
            } else {
                folder.remove(rest);
            }
        }

        // git has no empty folders: one comes with its first file, and goes with its last.
        for (name, gains_files) in subfolders {
            let Some(GitEntry::Folder(tree)) = folder.get(name) else {
                if gains_files {
                    folder.insert(name.to_owned(), GitEntry::Folder(None));
                }
                continue;
            };
            if !gains_files
                && self
                    .with_changes(&child(path, name), tree.as_deref())
                    .is_empty()
            {
                folder.remove(name);
            }
        }
        folder
    }

    fn tree(&self, id: &str) -> io::Result<Folder> {
        let mut folder = Folder::new();
        let Some(tree) = self.object(id)? else {
            return Ok(folder);
        };

        for [mode, name, id] in tree.tree_entries()? {
            folder.insert(nfc(&name).into_owned(), GitEntry::new(&mode, id));
        }
        Ok(folder)
    }

    /// `None` only for `HEAD` before the first commit.
    fn object(&self, name: &str) -> io::Result<Option<Object>> {
        let mut slot = lock(&self.cat_file);
        let cat_file = match &mut *slot {
            Some(running) => running,
            empty => empty.insert(CatFile::start(&self.checkout)?),
        };

        let object = cat_file.read(name)?;
        if object.is_none() && name != HEAD_TREE {
            return Err(io::Error::other(format!("git lacks the object {name}")));
        }
        Ok(object)
    }

    /// Takes what cannot be read to be empty, and keeps the cause for [`Self::ensure_intact`].
    fn or_note_failure<T: Default>(&self, result: io::Result<T>) -> T {
        result.unwrap_or_else(|cause| {
            self.failure.get_or_init(|| cause.to_string());
            T::default()
        })
    }
}
