//! A plan whose names are resolved, and one that the rules have passed too.

use std::sync::Arc;

use super::project::Project;
use super::rules;
use crate::base::ids::{Owner, TeammateId};
use crate::base::source::Source;
use crate::team::Team;
use crate::team::ownership::{Handoff, Overlap, Ownership, Permission};
use crate::team::schedule::Schedule;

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
    pub(crate) handoffs: Vec<Handoff>,
}

impl ResolvedPlan {
    /// What an owner may do to a path, which is normalised and starts at the root.
    pub(crate) fn permission(&self, owner: impl Into<Owner>, path: &str) -> Permission {
        self.ownership.permission(&self.team, owner.into(), path)
    }

    /// Another owner that keeps a path from this one, whose entry has become a folder since the plan may have been checked.
    pub(crate) fn rival(&self, owner: impl Into<Owner>, path: &str) -> Option<&str> {
        // A plan that was frozen for a format reads each entry as its check did.
        if self.team.target.is_chosen {
            return None;
        }

        let owner = owner.into();
        let name = |owner: Owner| self.ownership.sets[owner].name.as_str();
        let rivals = self.ownership.rivals_below_name(&self.team, owner, path);
        rivals.into_iter().map(name).find(|rival| {
            !rules::accepts_race(&self.team, &self.project.config, [name(owner), rival])
        })
    }

    /// Whether the client puts any teammate that has work in a worktree.
    pub fn has_worktrees(&self) -> bool {
        self.team.has_isolated_work()
    }
}

impl Checked {
    pub(crate) fn schedule(&self) -> Schedule {
        Schedule::new(&self.plan.team, &self.handoffs)
    }

    /// The teammates that may write some of this one's paths too.
    pub(crate) fn partners_of(&self, teammate: TeammateId) -> impl Iterator<Item = TeammateId> {
        let handoffs = self.handoffs.iter();
        handoffs.filter_map(move |handoff| handoff.partner_of(teammate))
    }

    /// Whether the team is so large that a person should agree to it before it is spawned.
    pub fn needs_confirmation(&self) -> bool {
        let config = &self.plan.project.config;
        let is_on = rules::TEAM_NEEDS_CONFIRMATION.severity(config).is_some();

        is_on && self.plan.team.teammates.len() >= rules::CONFIRMATION_SIZE
    }
}
