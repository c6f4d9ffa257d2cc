//! The paths that a piece of work is expected to change.

use std::path::{Path, PathBuf};

use super::layouts::extension;
use crate::base::error::{Error, Result};
use crate::base::text::backticked;
use crate::os::files::working_directory;
use crate::paths::{child, nfc, split_last};
use crate::repo::Repo;

/// Stands for the sources that a folder is yet to get. No real file has the name.
const SEED: &str = "\0";

/// Paths start at the root. Without any, the work could be anywhere.
#[derive(Default)]
pub struct Work {
    pub files: Vec<String>,
    pub folders: Vec<String>,
    /// Those that the user named, and that do not exist.
    pub missing: Vec<String>,
}

impl Work {
    /// Paths as typed, from the working directory.
    pub fn of_paths(paths: &[PathBuf], repo: &Repo) -> Result<Self> {
        let (mut work, here) = (Self::default(), working_directory()?);
        for typed in paths {
            let outside = || {
                Error::file(
                    "use",
                    typed,
                    format!("it is outside `{}`", repo.root().display()),
                )
            };
            let path = repo
                .resolve_path(&here.join(typed))?
                .ok_or_else(outside)?
                .path;
            let found = repo.is_folder(&path);
            if found.is_none() && path.contains('*') {
                return Err(Error::file(
                    "use",
                    typed,
                    "it matches nothing; name files or folders",
                ));
            }
            let looks_like_folder =
                typed.to_string_lossy().ends_with('/') || extension(&path).is_empty();
            work.missing.extend(found.is_none().then(|| path.clone()));
            match found.unwrap_or(looks_like_folder) {
                true => work.folders.extend((!path.is_empty()).then_some(path)),
                false => work.files.push(path),
            }
        }
        Ok(work)
    }

    /// What has changed since a revision, committed or not.
    pub fn of_diff(revision: &str, repo: &Repo) -> Result<Self> {
        let outside = || {
            format!(
                "`{}` is not in a git repository, so `--diff` has nothing to read",
                repo.root().display()
            )
        };
        let checkout = Repo::checkout_above(repo.root()).ok_or_else(|| Error::new(outside()))?;
        let from_root = |path: &String| repo.relative(&checkout.join(Path::new(&*nfc(path))));
        let files: Vec<String> = crate::os::git::changed_paths(checkout, Some(revision))?
            .iter()
            .filter_map(from_root)
            .collect();
        if files.is_empty() {
            return Err(Error::new(format!(
                "nothing has changed since {}",
                backticked(revision)
            )));
        }
        Ok(Self {
            files,
            ..Self::default()
        })
    }

    pub fn is_anywhere(&self) -> bool {
        self.files.is_empty() && self.folders.is_empty()
    }

    /// A file for each folder that is yet to be made.
    pub(super) fn seeds(&self) -> impl Iterator<Item = String> {
        self.folders
            .iter()
            .filter(|folder| self.missing.contains(folder))
            .map(|folder| child(folder, SEED))
    }

    pub(super) fn is_seed(file: &str) -> bool {
        split_last(file).1 == SEED
    }
}
