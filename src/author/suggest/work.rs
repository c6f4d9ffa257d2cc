//! The paths that a piece of work is expected to change.

use std::path::{Path, PathBuf};

use super::layouts::extension;
use crate::base::error::{Error, Result};
use crate::base::text::backticked;
use crate::os::files::working_directory;
use crate::os::git;
use crate::paths::{child, nfc, split_last};
use crate::repo::Repo;

/// A file name that stands for the sources that a new folder is yet to get. No real file can have it.
const PLACEHOLDER: &str = "\0";

/// Paths start at the root. Without any, the work could be anywhere.
#[derive(Default)]
pub struct Work {
    pub files: Vec<String>,
    pub folders: Vec<String>,
    /// The files and folders that the user named, and that do not exist.
    pub missing: Vec<String>,
}

impl Work {
    /// Paths as typed, from the working directory.
    pub fn of_paths(paths: &[PathBuf], repo: &Repo) -> Result<Self> {
        let here = working_directory()?;
        let mut work = Self::default();
        for typed in paths {
            let Some(resolved) = repo.resolve_path(&here.join(typed))? else {
                let cause = format!("it is outside `{}`", repo.root().display());
                return Err(Error::file("use", typed, cause));
            };
            work.add(resolved.path, typed, repo)?;
        }
        Ok(work)
    }

    fn add(&mut self, path: String, typed: &Path, repo: &Repo) -> Result<()> {
        let is_folder = match repo.is_folder(&path) {
            Some(is_folder) => is_folder,
            None if path.contains('*') => {
                let cause = "it matches nothing; name files or folders";
                return Err(Error::file("use", typed, cause));
            }
            None => {
                self.missing.push(path.clone());
                typed.to_string_lossy().ends_with('/') || extension(&path).is_empty()
            }
        };

        if !is_folder {
            self.files.push(path);
        } else if !path.is_empty() {
            self.folders.push(path);
        }
        Ok(())
    }

    /// What has changed since a revision, committed or not.
    pub fn of_diff(revision: &str, repo: &Repo) -> Result<Self> {
        let Some(checkout) = Repo::checkout_above(repo.root()) else {
            return Err(Error::new(format!(
                "`{}` is not in a git repository, so `--diff` has nothing to read",
                repo.root().display()
            )));
        };

        let files: Vec<String> = git::changed_paths(checkout, Some(revision))?
            .iter()
            .filter_map(|path| repo.relative(&checkout.join(&*nfc(path))))
            .collect();
        if files.is_empty() {
            let revision = backticked(revision);
            return Err(Error::new(format!("nothing has changed since {revision}")));
        }

        Ok(Self {
            files,
            ..Self::default()
        })
    }

    pub fn is_anywhere(&self) -> bool {
        self.files.is_empty() && self.folders.is_empty()
    }

    /// A file for each folder that is yet to be made, so that a list of files shows the folder.
    pub(super) fn placeholders(&self) -> impl Iterator<Item = String> {
        self.folders
            .iter()
            .filter(|folder| self.missing.contains(folder))
            .map(|folder| child(folder, PLACEHOLDER))
    }
}

pub fn is_placeholder(file: &str) -> bool {
    split_last(file).1 == PLACEHOLDER
}
