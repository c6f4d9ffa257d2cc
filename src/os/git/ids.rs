//! The ids of git's objects, each with a type of its own so that a tree is never taken for a commit.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

const SHORT_ID_LENGTH: usize = 10;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
pub struct CommitId(pub String);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct TreeId(pub String);

/// A commit with its tree, so that two commits can be compared by content without asking git.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Revision {
    pub commit: CommitId,
    pub tree: TreeId,
}

impl CommitId {
    /// As much of the id as a message or the name of a ref shows.
    pub fn short(&self) -> &str {
        shortened(self)
    }
}

impl TreeId {
    pub fn short(&self) -> &str {
        shortened(self)
    }
}

fn shortened(id: &str) -> &str {
    id.get(..SHORT_ID_LENGTH).unwrap_or(id)
}

impl Deref for CommitId {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Deref for TreeId {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for CommitId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}
