//! Compares owners in pairs.

use super::order::{Order, order};
use super::{Ownership, WriteSet};
use crate::base::finding::{Finding, ReadError};
use crate::base::ids::{Owner, TaskId};
use crate::base::source::Span;
use crate::base::text::backticked;
use crate::paths::{Budget, Intersection, PathSet, SetGlob, Undecided};
use crate::plan::InvalidKeys;
use crate::plan::Key;
use crate::plan::profile::RuntimeProfile;
use crate::team::{OwnerSource, Team};

/// Two owners whose write sets meet.
#[derive(Debug)]
pub struct Overlap {
    /// An intersection's `ours` is the first's.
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
    /// Each pair of owners that both have paths.
    pub fn pairs(&self) -> impl Iterator<Item = [Owner; 2]> {
        let owners = || {
            self.sets
                .owners()
                .filter(|&owner| !self.sets[owner].granted.is_empty())
        };
        owners()
            .flat_map(move |second| {
                owners()
                    .take_while(move |&first| first < second)
                    .map(move |first| [first, second])
            })
            .filter(|&owners| {
                self.border
                    .as_ref()
                    .is_none_or(|border| border.divides(owners))
            })
    }

    /// Every overlap. A pair that cannot be decided gives a finding instead.
    pub fn overlaps(
        &self,
        team: &Team,
        client: &RuntimeProfile,
        budget: &Budget,
        findings: &mut Vec<Finding>,
    ) -> Vec<Overlap> {
        let compare = |owners: [Owner; 2]| -> Result<Option<Overlap>, Box<Finding>> {
            let [first, second] = owners.map(|owner| &self.sets[owner]);
            let intersections = first.intersections(
                &first.granted,
                second,
                &second.granted,
                &self.overlap_exempt(),
                budget,
            )?;
            if intersections.is_empty() {
                return Ok(None);
            }
            let relation = self.relation(team, client, owners, budget)?;
            Ok(Some(Overlap {
                owners,
                intersections,
                relation,
            }))
        };
        let mut overlaps = Vec::new();
        for owners in self.pairs() {
            match compare(owners) {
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

    pub fn relation(
        &self,
        team: &Team,
        client: &RuntimeProfile,
        owners: [Owner; 2],
        budget: &Budget,
    ) -> Result<Relation, Box<Finding>> {
        if let Some(border) = &self.border {
            return Ok(border.relation(owners));
        }
        let teammates = owners.map(|owner| team.as_teammate(owner));
        let invalid_keys = teammates.map(|teammate| {
            teammate.map_or(&team.lead.invalid_keys, |teammate| &teammate.invalid_keys)
        });
        let has_tasks = teammates.iter().all(|teammate| teammate.is_some());
        let has_invalid_keys = |invalid_keys: &&InvalidKeys| {
            invalid_keys.has_any(&[Key::Exclusions, Key::Isolation])
                || (has_tasks && invalid_keys.has(Key::Tasks))
        };
        if invalid_keys.iter().any(has_invalid_keys)
            || team.invalid_keys.has_any(&[Key::Protected, Key::Generated])
        {
            return Ok(Relation::Unknown);
        }
        budget
            .spend(team.tasks.len() / 64)
            .map_err(|Undecided| out_of_budget(team.roster))?;
        let claimable = team
            .tasks
            .position(|task| task.claim == OwnerSource::Open && task.may_write())
            .filter(|_| has_tasks);
        let unsafe_relation = match claimable {
            Some(task) => Relation::Claimable(task),
            None => match order(team, owners[0], owners[1], budget)
                .map_err(|Undecided| out_of_budget(team.roster))?
            {
                Order::Ordered => return Ok(Relation::Ordered),
                Order::Unordered(gap) => Relation::Concurrent(gap),
            },
        };
        let is_isolated = |&owner: &Owner| {
            team.as_teammate(owner)
                .is_some_and(|teammate| teammate.is_isolated(client))
        };
        Ok(owners
            .into_iter()
            .find(is_isolated)
            .map_or(unsafe_relation, Relation::Isolated))
    }
}

impl WriteSet {
    /// Where some of this owner's globs meet some of another's, outside both owners' `!` entries and `overlap_exempt`.
    pub fn intersections(
        &self,
        ours: &PathSet,
        other: &Self,
        theirs: &PathSet,
        overlap_exempt: &[&PathSet],
        budget: &Budget,
    ) -> Result<Vec<Intersection>, Box<Finding>> {
        let excluded = [&[&self.excluded, &other.excluded], overlap_exempt].concat();
        ours.intersections(theirs, &excluded, budget)
            .map_err(|(ours, theirs)| {
                let (our_entry, their_entry) =
                    (&self.entries[ours.entry], &other.entries[theirs.entry]);
                let message = format!(
                    "cannot decide within the work limit whether {} and {} overlap",
                    backticked(&our_entry.text),
                    backticked(&their_entry.text)
                );
                let finding = ReadError::Limit
                    .at(their_entry.span, message)
                    .label(other.label(&theirs))
                    .related(our_entry.span, self.label(&ours));
                Box::new(
                    finding
                        .teammate(&self.name)
                        .teammate(&other.name)
                        .help(SIMPLIFY),
                )
            })
    }

    pub fn span(&self, member: &SetGlob) -> Span {
        self.entries[member.entry].span
    }

    pub fn entry(&self, member: &SetGlob) -> &str {
        &self.entries[member.entry].text
    }

    /// A few words to put under an entry. The text of an inherited one is not there to read.
    pub fn label(&self, member: &SetGlob) -> String {
        let what = if self.span(member).is_inherited() {
            backticked(self.entry(member))
        } else {
            "this".to_owned()
        };
        format!("{} writes {what}", backticked(&self.name))
    }
}

const SIMPLIFY: &str =
    "use fewer or simpler entries: start each with a folder, and avoid long runs of `?` or `*`";

/// The finding for any question about paths or order that ran out of work.
pub fn out_of_budget(span: Span) -> Finding {
    ReadError::Limit
        .at(
            span,
            "cannot compare the plan's paths and tasks within the work limit",
        )
        .help(SIMPLIFY)
}
