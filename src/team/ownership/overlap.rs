//! Compares owners in pairs.

use super::Ownership;
use super::order::{PairOrder, order};
use crate::base::finding::{Finding, ReadError};
use crate::base::ids::{Owner, TaskId};
use crate::base::source::Span;
use crate::paths::{Intersection, StepBudget, Undecided};
use crate::plan::Key;
use crate::team::{OwnerSource, Team, Teammate};

/// The help for a question about paths that ran out of work.
pub(super) const SIMPLIFY: &str =
    "use fewer or simpler entries: start each with a folder, and avoid long runs of `?` or `*`";

/// Two owners whose write sets meet.
#[derive(Debug)]
pub struct Overlap {
    /// In each intersection, `ours` is of the first owner and `theirs` of the second.
    pub owners: [Owner; 2],
    /// Never empty.
    pub intersections: Vec<Intersection>,
    pub relation: Relation,
}

/// What keeps two owners from overwriting each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    Ordered,
    /// This owner is in a worktree.
    Isolated(Owner),
    /// Nothing. With a task of each, earlier first, that an edge could put in order.
    Concurrent(Option<(TaskId, TaskId)>),
    /// Nothing, because either could claim this task.
    Claimable(TaskId),
    /// A mistake that is already reported leaves it open.
    Unknown,
}

impl Relation {
    /// Whether both can be writing in one checkout at once.
    pub fn is_unsafe(self) -> bool {
        matches!(self, Self::Concurrent(_) | Self::Claimable(_))
    }

    pub fn is_unordered(self) -> bool {
        self.is_unsafe() || matches!(self, Self::Isolated(_))
    }
}

impl Ownership {
    /// Each pair of owners that both have paths. Where there are two plans, one is from each.
    pub fn pairs(&self) -> impl Iterator<Item = [Owner; 2]> {
        let owners = self.sets.owners();
        let with_paths = owners.filter(|&owner| !self.sets[owner].included.is_empty());

        let pairs = with_paths.clone().flat_map(move |second| {
            let earlier = with_paths.clone().take_while(move |&first| first < second);
            earlier.map(move |first| [first, second])
        });

        let boundary = self.boundary.as_ref();
        pairs.filter(move |&owners| boundary.is_none_or(|boundary| boundary.divides(owners)))
    }

    /// Every overlap. A pair that cannot be decided gives a finding instead.
    pub fn overlaps(
        &self,
        team: &Team,
        budget: &StepBudget,
        findings: &mut Vec<Finding>,
    ) -> Vec<Overlap> {
        let mut overlaps = Vec::new();
        for owners in self.pairs() {
            match self.overlap(team, owners, budget) {
                Ok(overlap) => overlaps.extend(overlap),
                Err(undecided) => findings.push(*undecided),
            }

            if budget.spend(1).is_err() {
                findings.push(out_of_budget(team.roster));
                break;
            }
        }
        overlaps
    }

    fn overlap(
        &self,
        team: &Team,
        owners: [Owner; 2],
        budget: &StepBudget,
    ) -> Result<Option<Overlap>, Box<Finding>> {
        let [first, second] = owners.map(|owner| &self.sets[owner]);
        let exempt = self.overlap_exempt();

        let intersections =
            first.intersections(&first.included, second, &second.included, &exempt, budget)?;
        if intersections.is_empty() {
            return Ok(None);
        }

        Ok(Some(Overlap {
            owners,
            intersections,
            relation: self.relation(team, owners, budget)?,
        }))
    }

    pub fn relation(
        &self,
        team: &Team,
        owners: [Owner; 2],
        budget: &StepBudget,
    ) -> Result<Relation, Box<Finding>> {
        if let Some(boundary) = &self.boundary {
            return Ok(boundary.relation(owners));
        }
        if is_relation_unknown(team, owners) {
            return Ok(Relation::Unknown);
        }

        let by_tasks = relation_by_tasks(team, owners, budget)
            .map_err(|Undecided| out_of_budget(team.roster))?;
        if by_tasks == Relation::Ordered {
            return Ok(by_tasks);
        }

        let isolated = owners.into_iter().find(|&owner| is_isolated(team, owner));
        Ok(isolated.map_or(by_tasks, Relation::Isolated))
    }
}

/// What the tasks alone make of two owners, whichever checkout each is in.
fn relation_by_tasks(
    team: &Team,
    [first, second]: [Owner; 2],
    budget: &StepBudget,
) -> Result<Relation, Undecided> {
    budget.spend(team.tasks.len() / 64)?;

    let claimable = team
        .tasks
        .position(|task| task.claim == OwnerSource::Open && task.may_write());
    if let Some(task) = claimable
        && ![first, second].contains(&Owner::Lead)
    {
        return Ok(Relation::Claimable(task));
    }

    Ok(match order(team, first, second, budget)? {
        PairOrder::Ordered => Relation::Ordered,
        PairOrder::Unordered(gap) => Relation::Concurrent(gap),
    })
}

fn is_relation_unknown(team: &Team, owners: [Owner; 2]) -> bool {
    // The lead has no tasks, so no mistake in a task could have put it in order.
    let tasks_matter = !owners.contains(&Owner::Lead);

    owners.into_iter().any(|owner| {
        has_mistaken_limits(team, owner)
            || (tasks_matter && team.invalid_keys_of(owner).has(Key::Tasks))
    })
}

/// Whether a mistake that is already reported hides something that could settle an overlap of this owner.
pub(super) fn has_mistaken_limits(team: &Team, owner: Owner) -> bool {
    let own = team.invalid_keys_of(owner);

    own.has_any(&[Key::Exclusions, Key::Isolation])
        || team.invalid_keys.has_any(&[Key::Protected, Key::Generated])
}

pub(super) fn is_isolated(team: &Team, owner: Owner) -> bool {
    team.as_teammate(owner).is_some_and(Teammate::is_isolated)
}

/// The finding for any question about paths or order that ran out of work.
pub fn out_of_budget(span: Span) -> Finding {
    let message = "cannot compare the plan's paths and tasks within the work limit";
    ReadError::Limit.at(span, message).help(SIMPLIFY)
}
