//! How far `HEAD` has moved on from the base of the team's branch.

use std::collections::BTreeSet;

use serde::Serialize;

use super::taken::Taken;
use crate::base::error::Result;
use crate::base::text::{backticked_list, count};
use crate::os::git::{CommitId, Git};

#[derive(Serialize)]
pub struct Drift {
    /// How many commits `HEAD` has that the branch lacks.
    pub commits: usize,
    pub conflicts: BTreeSet<String>,
}

impl Drift {
    /// `None` unless each of the two has work that the other lacks.
    pub fn of(git: &Git, tip: &CommitId) -> Result<Option<Self>> {
        let counts = git.ask(&[
            "rev-list",
            "--left-right",
            "--count",
            &format!("HEAD...{tip}"),
            "--",
        ])?;
        let counts: Vec<usize> = counts
            .unwrap_or_default()
            .split('\t')
            .flat_map(str::parse)
            .collect();
        let [commits @ (1..), (1..)] = counts[..] else {
            return Ok(None);
        };

        let head = git.commit("HEAD")?.unwrap_or_default();
        match Taken::between(git, &head, tip)? {
            Some(taken) if !taken.has_all(&taken.teams)? => {
                let conflicts = git.rebase(&taken.teams, &taken.users)?.conflicts;
                Ok(Some(Self { commits, conflicts }))
            }
            _ => Ok(None),
        }
    }

    pub fn describe(&self) -> String {
        let merge = if self.conflicts.is_empty() {
            "the branch still merges, though nothing has checked the two together".to_owned()
        } else {
            format!(
                "the branch now conflicts in {}",
                backticked_list(&self.conflicts, "and")
            )
        };
        format!(
            "the base has moved by {}, and {merge}; `--rebase` moves the work there",
            count(self.commits, "commit")
        )
    }
}
