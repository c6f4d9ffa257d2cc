//! Tells whether the user has taken the team's work into their own history in another way than by a merge, such as a
//! squash, a cherry-pick, or a commit of what a shared run put into the checkout.

use std::collections::BTreeSet;

use crate::base::error::Result;
use crate::os::git::tree::Changes;
use crate::os::git::{CommitId, Git};

/// What `HEAD` has gained since it parted from the team's branch.
pub struct Taken<'a> {
    git: &'a Git,
    /// The branch's changes since then.
    pub teams: Changes,
    pub users: Changes,
    /// The path and the id of every version of a file that the user's commits have brought in.
    versions: BTreeSet<(String, String)>,
}

impl<'a> Taken<'a> {
    /// `None` if the two commits share no history.
    pub fn between(git: &'a Git, head: &CommitId, tip: &CommitId) -> Result<Option<Self>> {
        let Some(fork) = git.merge_base(head, tip)? else {
            return Ok(None);
        };

        let log = [
            "log",
            "--format=",
            "--raw",
            "-z",
            "--no-renames",
            "--no-abbrev",
            "--no-show-signature",
            head,
            "--not",
            &fork,
            "--",
        ];
        let fields = git.fields(&log)?;
        let versions = fields
            .chunks_exact(2)
            .filter_map(|pair| Some((pair[1].clone(), pair[0].split(' ').nth(3)?.to_owned())));
        Ok(Some(Self {
            git,
            teams: git.diff_trees(&fork, tip)?,
            users: git.diff_trees(&fork, head)?,
            versions: versions.collect(),
        }))
    }

    /// Whether `HEAD` has each of the changes, or once had.
    pub fn has_all(&self, changes: &Changes) -> Result<bool> {
        Ok(!changes.is_empty() && self.missing(changes)?.is_empty())
    }

    /// Whether `HEAD` has the changes, perhaps with some of them reworked.
    pub fn has_in_some_form(&self, changes: &Changes) -> Result<bool> {
        let missing = self.missing(changes)?;
        let mut unmistakable = changes
            .iter()
            .filter(|(path, change)| change.old.is_none() || !missing.contains(*path));
        Ok(self.has_touched(&missing) && unmistakable.next().is_some())
    }

    /// Whether the user's commits have changed every one of these paths.
    pub fn has_touched<'p>(&self, paths: impl IntoIterator<Item = &'p String>) -> bool {
        paths.into_iter().all(|path| self.users.contains_key(path))
    }

    /// The paths at which a merge would still bring `HEAD` something that it never had.
    fn missing(&self, changes: &Changes) -> Result<BTreeSet<String>> {
        let rebased = self.git.rebase(changes, &self.users)?;

        let mut paths = rebased.conflicts;
        paths.extend(rebased.changes.into_keys());
        paths.retain(|path| {
            let new = changes[path].new.as_ref();
            !new.is_some_and(|new| self.versions.contains(&(path.clone(), new.id.clone())))
        });
        Ok(paths)
    }
}
