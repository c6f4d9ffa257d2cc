//! The paths that a piece of work is expected to change.

use std::path::{Path, PathBuf, is_separator};

use super::layouts::extension;
use crate::base::error::{Error, Result};
use crate::base::text::backticked;
use crate::os::files::working_directory;
use crate::os::git;
use crate::paths::{child, is_known_file, nfc, split_last};
use crate::repo::Repo;

/// A file name that stands for the sources that a new folder is yet to get. No real file can have it.
const PLACEHOLDER: &str = "\0";

/// This many bare words that are not there are taken for a sentence, and not for new folders.
const FEWEST_WORDS: usize = 4;

const PATHS_OR_GOAL: &str = "name the paths that will change, or have a model find them with `teamplan new NAME --goal TEXT`";

/// Paths start at the root. Without any, the work could be anywhere.
#[derive(Clone, Default)]
pub struct WorkPaths {
    pub files: Vec<String>,
    pub folders: Vec<String>,
    /// The files and folders that the user named, and that do not exist.
    pub missing: Vec<String>,
}

impl WorkPaths {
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

        // A sentence without its quotes arrives as many words, none of which is there.
        let words: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        if work.missing.len() >= FEWEST_WORDS && words.iter().all(|word| is_word(word)) {
            return Err(Error::new(format!(
                "{} reads as a sentence; {PATHS_OR_GOAL}. End each new folder with `/`",
                backticked(words.join(" "))
            )));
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
            None if is_sentence(&typed.to_string_lossy()) => {
                let cause = format!("it is not there, and reads as a sentence; {PATHS_OR_GOAL}");
                return Err(Error::file("use", typed, cause));
            }
            None => {
                self.missing.push(path.clone());
                typed.to_string_lossy().ends_with(is_separator) || !is_named_as_file(&path)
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

/// Whether a name has an extension, or is one of those that files have without: `Dockerfile`, `justfile`, `LICENSE`.
fn is_named_as_file(path: &str) -> bool {
    !extension(path).is_empty() || is_known_file(split_last(path).1)
}

/// A new path may have a space in it, but then ends in `/` or in an extension, and is a few words at most.
fn is_sentence(typed: &str) -> bool {
    let words = typed.split_whitespace().count();
    let ending = extension(typed);
    let ends_as_path = typed.ends_with('/') || !(ending.is_empty() || ending.contains(' '));
    let longest_name = typed.split('/').map(|name| name.split(' ').count()).max();
    words > 1 && (!ends_as_path || longest_name >= Some(FEWEST_WORDS))
}

fn is_word(typed: &str) -> bool {
    !typed.trim_end_matches('.').contains(['/', '\\', '.'])
}

pub fn is_placeholder(file: &str) -> bool {
    split_last(file).1 == PLACEHOLDER
}
