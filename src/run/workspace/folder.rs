//! Reads and writes the files of a worktree, through an index of the run's own and the repository's common git folder.
//!
//! So nothing that an agent does with git can change what is read. The index holds what the run last saw or put in the
//! folder, and whatever differs from it is the doing of whoever has had the folder since.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::mem;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{Repository, ignored};
use crate::base::error::{Error, Result};
use crate::base::text::backticked;
use crate::os::git::tree::ensure_text;
use crate::os::git::{Git, is_checkout};
use crate::os::{files, platform};

/// The user's config describes the disk of their checkout, which need not be the disk of the pool.
const POOL_SETTINGS: [&str; 2] = ["core.fileMode=true", "core.symlinks=true"];

pub struct Folder {
    pub git: Git,
    pub index: PathBuf,
}

/// The paths at which a folder may differ from the index.
#[derive(Default)]
pub struct Differences {
    removed: Vec<String>,
    /// Files whose time or size has changed, and so perhaps their content.
    stamped: Vec<String>,
    pub added: Vec<String>,
    /// The `.gitignore` files among those added that hide themselves.
    pub hidden: Vec<String>,
    /// Why each thing that no commit can hold is one.
    pub uncommittable: Vec<String>,
}

impl Folder {
    pub fn new(repository: &Repository, path: &Path, index: PathBuf) -> Self {
        let letter_case = if platform::ignores_case(path) {
            "core.ignoreCase=true"
        } else {
            "core.ignoreCase=false"
        };
        let git = repository
            .git
            .at(path)
            .with("GIT_DIR", &repository.common_git_folder)
            .with("GIT_WORK_TREE", path)
            .with_index(&index)
            .with_settings(&POOL_SETTINGS)
            .with_settings(&[letter_case]);
        Self { git, index }
    }

    /// Only for whoever has the folder to themselves, since a lock on its index is then that of a git that was killed.
    pub fn unlock(&self) -> Result<()> {
        files::remove_all(&self.index.with_added_extension("lock"))
    }

    pub fn path(&self) -> &Path {
        self.git.folder()
    }

    /// Makes the folder hold a tree, and beside it only files that git ignores.
    pub fn write(&self, tree: &str) -> Result<()> {
        self.git.run(&["read-tree", "--reset", "-u", tree])?;
        self.git.run(&["clean", "-ffdq"])?;
        Ok(())
    }

    pub fn differences(&self) -> Result<Differences> {
        let mut found = Differences::default();

        let options = [
            "-z",
            "--name-status",
            "--no-renames",
            "--ignore-submodules=dirty",
        ];
        let fields = self.git.fields(&[&["diff-files"], &options[..]].concat())?;
        for pair in fields.chunks_exact(2) {
            let list = if pair[0] == "D" {
                &mut found.removed
            } else {
                &mut found.stamped
            };
            list.push(pair[1].clone());
        }

        let listing = ["ls-files", "-z", "--others", "--exclude-standard"];
        for path in self.git.fields(&listing)? {
            found.added.push(path.trim_end_matches('/').to_owned());
        }

        for list in [&mut found.stamped, &mut found.added] {
            for path in mem::take(list) {
                match self.ensure_committable(&path) {
                    Ok(()) => list.push(path),
                    Err(problem) => found.uncommittable.push(problem.to_string()),
                }
            }
        }
        Ok(found)
    }

    /// As [`Self::differences`], with each `.gitignore` that hides itself. One would stay in the pool unseen, and hide the
    /// work of later tasks.
    pub fn all_differences(&self) -> Result<Differences> {
        let mut found = self.differences()?;
        found.hidden = ignored::loose_files(&self.git)?;
        found.hidden.retain(|path| ignored::is_ignore_file(path));
        found.added.extend(found.hidden.clone());
        Ok(found)
    }

    fn ensure_committable(&self, path: &str) -> Result<()> {
        ensure_text(path)?;
        let file = self.path().join(path);

        let problem = match file.symlink_metadata() {
            Ok(found) if found.is_file() && File::open(&file).is_err() => "cannot be read",
            Ok(found)
                if found.is_dir()
                    && is_checkout(&file)
                    && self.git.at(&file).commit("HEAD")?.is_none() =>
            {
                "is a git repository with no commit; remove its `.git` to commit its files"
            }
            Ok(found) if !found.is_file() && !found.is_dir() && !found.is_symlink() => {
                "is neither a file nor a link"
            }
            _ => return Ok(()),
        };
        Err(Error::new(format!("{} {problem}", backticked(path))))
    }

    /// The paths that were really changed. Ask before [`Self::take_in`].
    ///
    /// A file can be just as git would check it out and still hash to another blob, if it was committed before a filter
    /// or a rule for line ends applied to it. So a file is held against a fresh checkout of it, and not against its id.
    pub fn edited(&self, differences: &Differences) -> Result<BTreeSet<String>> {
        let surely_edited = differences.removed.iter().chain(&differences.added);
        let mut edited: BTreeSet<String> = surely_edited.cloned().collect();
        if differences.stamped.is_empty() {
            return Ok(edited);
        }

        let beside = files::folder_of(self.path());
        let copies =
            TempDir::new_in(beside).map_err(|cause| Error::file("write", beside, cause))?;
        let prefix = format!("--prefix={}/", copies.path().display());

        // A blob that git has pruned gives no copy, and its file then counts as changed.
        let checkout = ["checkout-index", &prefix, "-z", "--stdin"];
        self.git.ask_with(&checkout, &differences.stamped)?;

        let stamped = differences.stamped.iter().cloned();
        edited.extend(
            stamped.filter(|path| !are_alike(&self.path().join(path), &copies.path().join(path))),
        );
        Ok(edited)
    }

    /// Brings the index up to date with the folder.
    pub fn take_in(&self, differences: &Differences) -> Result<()> {
        if !differences.removed.is_empty() {
            let removal = ["update-index", "--force-remove", "-z", "--stdin"];
            self.git.feed(&removal, &differences.removed)?;
        }
        self.git
            .stage_files(differences.stamped.iter().chain(&differences.added))
    }
}

/// Whether two links have the same target, or two files the same bytes and the same right to run.
fn are_alike(one: &Path, other: &Path) -> bool {
    let (Ok(of_one), Ok(of_other)) = (one.symlink_metadata(), other.symlink_metadata()) else {
        return false;
    };

    if of_one.is_symlink() || of_other.is_symlink() {
        return fs::read_link(one).ok() == fs::read_link(other).ok();
    }
    of_one.len() == of_other.len()
        && platform::is_executable(&of_one) == platform::is_executable(&of_other)
        && fs::read(one).is_ok_and(|bytes| fs::read(other).is_ok_and(|copy| copy == bytes))
}
