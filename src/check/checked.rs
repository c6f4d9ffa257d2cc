//! A plan whose names are resolved, and one that the rules have passed too.

use std::sync::Arc;

use super::project::Project;
use super::rules;
use crate::base::source::Source;
use crate::team::Team;
use crate::team::ownership::{Overlap, Ownership};

/// A team and its write sets. No rule has looked at them.
#[derive(Debug)]
pub struct ResolvedPlan {
    pub project: Project,
    pub source: Arc<Source>,
    pub team: Team,
    pub ownership: Ownership,
}

/// A team whose plan has no error.
#[derive(Debug)]
pub struct Checked {
    pub(crate) plan: ResolvedPlan,
    pub(crate) overlaps: Vec<Overlap>,
}

impl ResolvedPlan {
    /// Whether the client puts any teammate that has work in a worktree.
    pub fn has_worktrees(&self) -> bool {
        self.team.has_isolated_work()
    }
}

impl Checked {
    /// Whether the team is so large that a person should agree to it before it is spawned.
    pub fn needs_confirmation(&self) -> bool {
        let config = &self.plan.project.config;
        let is_on = rules::TEAM_NEEDS_CONFIRMATION.severity(config).is_some();

        is_on && self.plan.team.teammates.len() >= rules::CONFIRMATION_SIZE
    }
}
