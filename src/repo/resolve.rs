//! Where a write to a path really lands.

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::{Repo, slashed};
use crate::base::error::{Error, Result};

/// Where the client makes worktrees.
pub const WORKTREES: &str = ".claude/worktrees";
/// As many as Linux follows.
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
    /// Resolves `..`, symbolic links and a worktree's prefix in an absolute path. `None` is outside the repository.
    pub fn resolve_path(&self, path: &Path) -> Result<Option<ResolvedPath>> {
        let real = resolve(path, self.visible)?;
        let inside = |root: &Path, worktree: Option<&Path>| {
            Some(ResolvedPath {
                path: slashed(real.strip_prefix(root).ok()?),
                worktree: worktree.map(Path::to_owned),
            })
        };
        Ok(
            match real.parent().and_then(|folder| self.worktree_above(folder)) {
                Some(worktree) => inside(&self.root_in(worktree), Some(worktree)),
                None => inside(&self.root, None),
            },
        )
    }

    /// Whether an absolute path lands in any checkout of this repository, though perhaps not under the root.
    pub fn is_in_a_checkout(&self, path: &Path) -> Result<bool> {
        let real = resolve(path, self.visible)?;
        Ok(real.starts_with(&self.checkout) || self.worktree_above(&real).is_some())
    }

    /// The root's path from the top of the checkout. Usually it is empty.
    pub fn root_from_top(&self) -> &Path {
        self.root
            .strip_prefix(&self.checkout)
            .unwrap_or(Path::new(""))
    }

    /// The top of the other checkout of this repository that a folder is in, if it is in one.
    pub fn worktree_at(&self, folder: &Path) -> Result<Option<PathBuf>> {
        Ok(self
            .worktree_above(&resolve(&self.root.join(folder), self.visible)?)
            .map(Path::to_owned))
    }

    /// The path of a file from the top of the git checkout that holds it, as git spells it.
    pub fn path_in_checkout(file: &Path) -> Option<PathBuf> {
        let file = std::path::absolute(file).ok()?;
        let folder = resolve(file.parent()?, true).ok()?;
        Some(
            folder
                .strip_prefix(Self::checkout_above(&folder)?)
                .ok()?
                .join(file.file_name()?),
        )
    }

    /// The folder of a checkout that answers to the root.
    pub fn root_in(&self, checkout: &Path) -> PathBuf {
        checkout.join(self.root_from_top())
    }

    fn worktree_above<'a>(&self, folder: &'a Path) -> Option<&'a Path> {
        let is_worktree = |folder: &&Path| {
            let is_linked = || {
                common_git_folder(folder)
                    .is_some_and(|common| Some(common) == common_git_folder(&self.checkout))
            };
            folder.parent() == Some(&self.checkout.join(WORKTREES)) || (self.visible && is_linked())
        };
        folder
            .ancestors()
            .take_while(|folder| *folder != self.checkout)
            .find(is_worktree)
    }
}

/// The git folder that all the worktrees of a repository share.
fn common_git_folder(checkout: &Path) -> Option<PathBuf> {
    let marker = checkout.join(".git");
    if fs::metadata(&marker).ok()?.is_dir() {
        return marker.canonicalize().ok();
    }
    let own = checkout.join(
        fs::read_to_string(marker)
            .ok()?
            .strip_prefix("gitdir:")?
            .trim(),
    );
    own.join(
        fs::read_to_string(own.join("commondir"))
            .unwrap_or_default()
            .trim(),
    )
    .canonicalize()
    .ok()
}

/// Unlike `canonicalize`, this accepts a path that does not exist yet, and follows a link that dangles.
fn resolve(path: &Path, follows_links: bool) -> Result<PathBuf> {
    follow(path, |path| {
        follows_links.then(|| fs::read_link(path).ok()).flatten()
    })
}

/// Resolves `..` in an absolute path, and the links that `read_link` knows.
pub(super) fn follow(path: &Path, read_link: impl Fn(&Path) -> Option<PathBuf>) -> Result<PathBuf> {
    let (mut real, mut rest, mut links) = (PathBuf::new(), path.to_owned(), 0);
    'restart: loop {
        let mut components = rest.components();
        while let Some(component) = components.next() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => drop(real.pop()),
                Component::Normal(name) if let Some(target) = read_link(&real.join(name)) => {
                    links += 1;
                    if links > MOST_LINKS {
                        return Err(Error::file(
                            "resolve",
                            path,
                            "its symbolic links form a loop",
                        ));
                    }
                    rest = target.join(components.as_path());
                    continue 'restart;
                }
                other => real.push(other),
            }
        }
        return Ok(real);
    }
}
