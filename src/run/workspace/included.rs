//! The ignored files that `.worktreeinclude` brings from the checkout into each worktree.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::worktree::Worktree;
use super::{Repository, ignored};
use crate::base::error::Result;
use crate::base::escape;
use crate::os::files;
use crate::os::git::Git;

/// Patterns, as in `.gitignore`, of the ignored files that each worktree needs.
const LIST: &str = ".worktreeinclude";

/// For each path, the stamp of the checkout's file and the stamp of the copy.
type Stamps = BTreeMap<String, [String; 2]>;

/// The files of the checkout that the list names.
pub fn named(repository: &Repository) -> Result<Vec<String>> {
    if !repository.checkout.join(LIST).is_file() {
        return Ok(Vec::new());
    }

    let list = format!("--exclude-from={LIST}");
    let mut paths = repository
        .git
        .fields(&["ls-files", "-z", "--others", "--ignored", &list])?;
    paths.retain(|path| !path.ends_with('/'));
    Ok(paths)
}

/// The copies in one worktree.
pub struct Included {
    checkout: PathBuf,
    folder: PathBuf,
    paths: Vec<String>,
    /// Where the stamps are saved that the files had when the worktree was last set up.
    record: PathBuf,
}

impl Included {
    pub fn of(worktree: &Worktree<'_>) -> Result<Self> {
        let folder = worktree.folder.path();

        // A copy that is not ignored here would pass for work.
        let paths = ignored::among(&worktree.folder.git, &named(worktree.repository)?)?;

        Ok(Self {
            checkout: worktree.repository.checkout.clone(),
            folder: folder.to_owned(),
            paths,
            record: worktree.own_file("included"),
        })
    }

    /// Whether the user has changed no source, and no program a copy, since [`Self::remember`].
    pub fn are_fresh(&self) -> bool {
        self.stamps() == self.saved_stamps()
    }

    /// `git` works in the worktree. A copy that is no longer wanted goes, unless its path has become one of the work's.
    pub fn copy(&self, git: &Git) -> Result<()> {
        let stamps = self.stamps();
        let mut unwanted = self.saved_stamps();
        unwanted.retain(|path, _| !stamps.contains_key(path));
        for path in unwanted.keys() {
            let listing = ["--literal-pathspecs", "ls-files", "--", path];
            let is_tracked = !git.line(&listing)?.is_empty();
            if !is_tracked && files::non_folder_above(&self.folder, path).is_none() {
                files::remove_all(&self.folder.join(path))?;
            }
        }

        for (path, [source, copy]) in &stamps {
            if source != copy {
                files::copy(&self.checkout.join(path), &self.folder.join(path))?;
            }
        }
        Ok(())
    }

    /// Takes the copies as they are now, with what `setup` has made of them, to be fresh.
    pub fn remember(&self) -> Result<()> {
        files::save(&self.record, &escape::json(&self.stamps()))
    }

    fn stamps(&self) -> Stamps {
        let mut stamps = Stamps::new();
        for path in &self.paths {
            let pair = [&self.checkout, &self.folder].map(|top| files::stamp(&top.join(path)));
            stamps.insert(path.clone(), pair);
        }
        stamps
    }

    fn saved_stamps(&self) -> Stamps {
        files::read_json(&self.record).unwrap_or_default()
    }
}
