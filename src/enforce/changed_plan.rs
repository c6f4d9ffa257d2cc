//! What an audit makes of a change to the plan itself, which no teammate may write.

use std::path::Path;

use crate::base::error::Result;
use crate::os::git::{self, Git};

/// How far a change to the plan has come.
#[derive(PartialEq)]
pub enum ChangedPlan {
    Uncommitted,
    /// It is in the commit that is being judged.
    Staged,
    /// One commit of the branch brought the plan in, and nothing has touched it since. That is no fault.
    Added,
    /// This commit was the last to edit it.
    Edited {
        commit: String,
    },
}

impl ChangedPlan {
    /// `path` starts at the top of the checkout, and differs from `base` or is not committed.
    pub fn since(checkout: &Path, base: Option<&str>, path: &str) -> Result<Self> {
        let Some(base) = base else {
            return Ok(Self::Uncommitted);
        };
        if git::changed_paths(checkout, None)?.contains(path) {
            return Ok(Self::Uncommitted);
        }

        let fork = git::fork_point(checkout, base)?;
        let git = Git::new(checkout);
        let is_new = !git.succeeds(&["cat-file", "-e", &format!("{fork}:{path}")])?;

        let range = format!("{fork}..HEAD");
        let mut arguments = vec!["--literal-pathspecs", "rev-list", "--abbrev-commit"];
        arguments.extend([range.as_str(), "--", path]);
        let listed = git.line(&arguments)?;

        let mut newest_first = listed.lines();
        let commit = newest_first.next().unwrap_or("HEAD").to_owned();
        if is_new && newest_first.next().is_none() {
            return Ok(Self::Added);
        }
        Ok(Self::Edited { commit })
    }

    /// What to do so that the audit passes, if the user made the change.
    pub fn advice(&self) -> Option<String> {
        match self {
            Self::Uncommitted => Some("commit it if the change is yours".to_owned()),
            Self::Staged => {
                Some("commit it alone, with `--no-verify`, if the change is yours".to_owned())
            }
            Self::Added => None,
            Self::Edited { commit } => Some(format!(
                "audit with `--base {commit}` if that commit is yours"
            )),
        }
    }
}
