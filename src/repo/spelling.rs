//! Gives one spelling to a place that has several: in other letter case, or through another name for the checkout.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Component, Path, PathBuf};

use same_file::is_same_file;

use super::Repo;
use crate::os::platform;
use crate::paths::{child, nfc};

impl Repo {
    /// Whether `src/API` and `src/api` are one folder here.
    pub fn ignores_case(&self) -> bool {
        *self
            .ignores_case
            .get_or_init(|| self.visible && platform::ignores_case(&self.checkout))
    }

    /// An absolute path with no link in it, spelled as the checkout and the files in it are.
    pub(super) fn respelled(&self, path: PathBuf) -> PathBuf {
        if !self.ignores_case() {
            return self.through_checkout(path);
        }

        match path.strip_prefix(&self.checkout) {
            Ok(below) => in_case_of_disk(&self.checkout, below),
            Err(_) => self.through_checkout(in_case_of_disk(Path::new(""), &path)),
        }
    }

    /// Whether a path that the disk has found is spelled as it is there. git, and so every entry, minds letter case.
    pub(super) fn has_this_spelling(&self, path: &str) -> bool {
        if !self.ignores_case() {
            return true;
        }

        let mut folder = String::new();
        for name in path.split_terminator('/') {
            if !self.list(&folder).iter().any(|item| item.name == name) {
                return false;
            }
            folder = child(&folder, name);
        }
        true
    }

    /// A second mount, a share of this machine or a firmlink of macOS leads into the checkout without any link.
    fn through_checkout(&self, path: PathBuf) -> PathBuf {
        if path.starts_with(&self.checkout) {
            return path;
        }

        let alias = path
            .ancestors()
            .find(|folder| is_same_folder(folder, &self.checkout));
        match alias.and_then(|alias| path.strip_prefix(alias).ok()) {
            Some(below) => self.checkout.join(below),
            None => path,
        }
    }
}

/// The comparison opens both, which would block on a named pipe.
pub(super) fn is_same_folder(one: &Path, other: &Path) -> bool {
    one.is_dir() && is_same_file(one, other).unwrap_or(false)
}

/// `below` from `start`, with each name that exists in the letter case that its folder lists.
fn in_case_of_disk(start: &Path, below: &Path) -> PathBuf {
    let mut path = start.to_owned();
    for component in below.components() {
        if let Component::Normal(name) = component
            && let Some(listed) = listed_name(&path, name)
        {
            path.push(listed);
        } else {
            path.push(component);
        }
    }
    path
}

/// `None` if the folder has this very name, or none like it.
fn listed_name(folder: &Path, name: &OsStr) -> Option<OsString> {
    let wanted = without_case(name);

    let mut lookalike = None;
    for entry in fs::read_dir(folder).ok()?.flatten() {
        let listed = entry.file_name();
        if listed == name {
            return None;
        }
        if without_case(&listed) == wanted {
            lookalike = Some(listed);
        }
    }
    lookalike
}

/// The way through upper case also joins the letters that have two small forms, such as `σ` and `ς`.
fn without_case(name: &OsStr) -> String {
    nfc(&name.to_string_lossy()).to_uppercase().to_lowercase()
}
