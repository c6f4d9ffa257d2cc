//! Resolves a path to the file that a write to it would change, through `..`, symbolic links and worktrees.

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::spelling::is_same_folder;
use super::{Repo, slashed};
use crate::base::error::{Error, Result};
use crate::os::{git, platform};

/// Where the client makes worktrees.
pub const WORKTREES: &str = ".claude/worktrees";
/// As many links as Linux follows in one path.
const MOST_LINKS: usize = 40;

/// A place in the repository.
#[derive(Clone, Debug, PartialEq)]
pub struct ResolvedPath {
    /// From the root, in whichever checkout.
    pub path: String,
    /// The worktree that the place is in, if that is not the checkout of the root.
    pub worktree: Option<PathBuf>,
}

impl Repo {
    /// The top of the git checkout that holds a folder. It is found by its `.git`, without starting git.
    pub fn checkout_above(folder: &Path) -> Option<&Path> {
        folder.ancestors().find(|folder| git::is_checkout(folder))
    }

    /// Resolves `..`, symbolic links, other spellings and a worktree's prefix in an absolute path. `None` is outside the repository.
    pub fn resolve_path(&self, path: &Path) -> Result<Option<ResolvedPath>> {
        let real = self.real_path(path)?;
        let worktree = real.parent().and_then(|folder| self.worktree_above(folder));

        let from_root = match worktree {
            Some(worktree) => real.strip_prefix(self.root_in(worktree)),
            None => real.strip_prefix(&self.root),
        };
        Ok(from_root.ok().map(|path| ResolvedPath {
            path: slashed(path),
            worktree: worktree.map(Path::to_owned),
        }))
    }

    /// Where a path from the root leads, if its last segment is a symbolic link to a place under the root.
    pub fn link_target(&self, path: &str) -> Option<String> {
        if !self.visible {
            return None;
        }

        let link = self.root.join(path);
        let real = match &self.index {
            Some(index) => index.checkout().join(index.locate(&link)?),
            None => link_on_disk(&link).and_then(|_| self.real_path(&link).ok())?,
        };
        self.relative(&real).filter(|target| target != path)
    }

    /// Whether an absolute path leads into any checkout of this repository, though perhaps not under the root.
    pub fn is_in_a_checkout(&self, path: &Path) -> Result<bool> {
        let real = self.real_path(path)?;
        Ok(real.starts_with(&self.checkout) || self.worktree_above(&real).is_some())
    }

    /// The root's path from the top of the checkout. Usually it is empty.
    pub fn root_from_top(&self) -> &Path {
        self.root
            .strip_prefix(&self.checkout)
            .unwrap_or(Path::new(""))
    }

    /// A path that starts at the root, as git names it.
    pub fn path_from_top(&self, path: &str) -> String {
        slashed(&self.root_from_top().join(path))
    }

    /// The top of the other checkout of this repository that a folder is in, if it is in one.
    pub fn worktree_at(&self, folder: &Path) -> Result<Option<PathBuf>> {
        let real = self.real_path(&platform::place(&self.root, folder)?)?;
        Ok(self.worktree_above(&real).map(Path::to_owned))
    }

    /// The path of a file from the top of the git checkout that holds it, as git spells it.
    pub fn path_in_checkout(file: &Path) -> Option<PathBuf> {
        let file = std::path::absolute(file).ok()?;
        let folder = follow(file.parent()?, link_on_disk).ok()?;
        let checkout = Self::checkout_above(&folder)?;

        let from_top = folder.strip_prefix(checkout).ok()?;
        Some(from_top.join(file.file_name()?))
    }

    /// The folder of another checkout that corresponds to the root.
    pub fn root_in(&self, checkout: &Path) -> PathBuf {
        checkout.join(self.root_from_top())
    }

    /// Under `--no-repo` there are no links to follow.
    fn real_path(&self, path: &Path) -> Result<PathBuf> {
        if !self.visible {
            return follow(path, |_| None);
        }

        let real = platform::true_name(follow(path, link_on_disk)?)
            .map_err(|cause| Error::file("place", path, cause))?;
        Ok(self.respelled(real))
    }

    fn worktree_above<'a>(&self, folder: &'a Path) -> Option<&'a Path> {
        folder
            .ancestors()
            .take_while(|folder| *folder != self.checkout)
            .find(|folder| self.is_worktree(folder))
    }

    /// A folder in the client's place for worktrees counts as one even before it is made.
    fn is_worktree(&self, folder: &Path) -> bool {
        let is_the_clients = folder.parent() == Some(&self.checkout.join(WORKTREES));
        is_the_clients || (self.visible && share_a_repository(folder, &self.checkout))
    }
}

/// Whether two folders are the tops of checkouts of one repository.
fn share_a_repository(one: &Path, other: &Path) -> bool {
    let Some(common) = git::common_folder(one) else {
        return false;
    };
    git::common_folder(other).is_some_and(|others| is_same_folder(&common, &others))
}

pub(super) fn link_on_disk(path: &Path) -> Option<PathBuf> {
    fs::read_link(path).ok()
}

/// Resolves `..` in an absolute path, and the links that `read_link` knows.
///
/// Unlike `canonicalize`, this accepts a path that does not exist yet, and follows a link that dangles.
pub(super) fn follow(path: &Path, read_link: impl Fn(&Path) -> Option<PathBuf>) -> Result<PathBuf> {
    let mut real = PathBuf::new();
    let mut rest = path.to_owned();

    for _ in 0..=MOST_LINKS {
        match walk_to_link(&mut real, &rest, &read_link) {
            Some(through_link) => rest = through_link,
            None => return Ok(real),
        }
    }
    Err(Error::file(
        "resolve",
        path,
        "its symbolic links form a loop",
    ))
}

/// Moves `real` along `rest` as far as the first link. If there is one, gives the way on: its target, and then what
/// was left of `rest`.
fn walk_to_link(
    real: &mut PathBuf,
    rest: &Path,
    read_link: impl Fn(&Path) -> Option<PathBuf>,
) -> Option<PathBuf> {
    let mut components = rest.components();
    while let Some(component) = components.next() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                real.pop();
            }
            Component::Normal(name) => match read_link(&real.join(name)) {
                Some(target) => return Some(target.join(components.as_path())),
                None => real.push(name),
            },
            Component::RootDir | Component::Prefix(_) => real.push(component),
        }
    }
    None
}
