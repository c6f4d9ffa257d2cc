//! The owners of two plans as one [`Ownership`], so that the rules about pairs of owners judge them as they are.

use super::overlap::{has_mistaken_limits, is_isolated};
use super::{Ownership, Relation, WriteSet};
use crate::base::ids::{Owner, PerOwner, PerTeammate, TeammateId};
use crate::base::source::Span;
use crate::paths::{Folders, PathSet, SetGlob};
use crate::team::Team;

/// One of the two plans.
pub struct PlanSide<'a> {
    /// Its owners are called `name/owner`.
    pub name: &'a str,
    pub team: &'a Team,
    pub ownership: &'a Ownership,
    /// Added to its spans, so that each span says which plan it is in.
    pub offset: usize,
}

/// Stands in for the tasks, which order nobody across two plans.
#[derive(Debug)]
pub struct PlanBoundary {
    /// The second plan's first owner.
    second_starts_at: Owner,
    isolated: Vec<Owner>,
    /// The owners for whom a mistake that is already reported hides something that could settle an overlap.
    mistaken: Vec<Owner>,
}

impl Ownership {
    /// The joint team has no lead: each plan's lead follows that plan's teammates, as one more of them.
    /// What either plan protects or generates, the two do not share.
    pub fn joint(sides: &[PlanSide<'_>; 2]) -> Self {
        let first = sides[0].ownership;
        let second = sides[1].ownership;

        let sets = first.sets.iter().chain(second.sets.iter());
        let included = sets.flat_map(|set| set.included.members());
        let folders = Folders::new(included.map(|member| &*member.glob));

        let mut teammates = PerTeammate::new();
        let mut boundary = PlanBoundary {
            second_starts_at: TeammateId::from(first.sets.iter().count()).into(),
            isolated: Vec::new(),
            mistaken: Vec::new(),
        };
        for side in sides {
            for owner in side.ownership.sets.owners() {
                let joint_id = teammates.push_and_get_key(side.write_set(owner, &folders));
                if is_isolated(side.team, owner) {
                    boundary.isolated.push(Owner::Teammate(joint_id));
                }
                if has_mistaken_limits(side.team, owner) {
                    boundary.mistaken.push(Owner::Teammate(joint_id));
                }
            }
        }

        let generated_entries = sides[0].team.settings.generated.len();
        Self {
            sets: PerOwner {
                teammates,
                lead: WriteSet::default(),
            },
            protected: union(&first.protected, &second.protected, first.protections.len()),
            protections: sides.iter().flat_map(PlanSide::protections).collect(),
            generated: union(&first.generated, &second.generated, generated_entries),
            exempt: union(&first.exempt, &second.exempt, generated_entries),
            journals: first.journals.clone(),
            boundary: Some(boundary),
        }
    }
}

/// Both sets, with the entries of the second numbered on from those of the first.
fn union(first: &PathSet, second: &PathSet, entries_of_first: usize) -> PathSet {
    let renumbered = second.members().iter().map(|member| SetGlob {
        entry: member.entry + entries_of_first,
        ..member.clone()
    });

    first.members().iter().cloned().chain(renumbered).collect()
}

impl PlanSide<'_> {
    /// An owner's name in the joint team.
    pub fn qualify(&self, owner: &str) -> String {
        format!("{}/{owner}", self.name)
    }

    /// A span of this plan as a span of the two.
    pub fn place(&self, span: Span) -> Span {
        span.starting_at(span.start() + self.offset)
    }

    /// An entry of the other plan can show a name to be a folder, as one of this plan would.
    fn write_set(&self, owner: Owner, folders: &Folders<'_>) -> WriteSet {
        let mut set = self.ownership.sets[owner].clone();
        set.name = self.qualify(&set.name);
        for entry in &mut set.entries {
            entry.span = self.place(entry.span);
        }

        let mut included = Vec::new();
        for member in set.included.members() {
            included.push(member.clone());

            if member.glob.plain_name().is_some() && folders.has_entry_under(&member.glob) {
                included.push(SetGlob::new(member.glob.below(), member.entry));
            }
        }
        set.included = PathSet::from_iter(included);

        set
    }

    fn protections(&self) -> impl Iterator<Item = (String, Option<Span>)> {
        let own = self.ownership.protections.iter();
        own.map(|(text, span)| (text.clone(), span.map(|span| self.place(span))))
    }
}

impl PlanBoundary {
    /// Whether the two owners are of different plans.
    pub fn divides(&self, [first, second]: [Owner; 2]) -> bool {
        (first < self.second_starts_at) != (second < self.second_starts_at)
    }

    /// Two owners of one plan are for that plan's own check to judge.
    pub fn relation(&self, owners: [Owner; 2]) -> Relation {
        let has_mistake = owners.iter().any(|owner| self.mistaken.contains(owner));
        if !self.divides(owners) || has_mistake {
            return Relation::Unknown;
        }

        match owners.iter().find(|owner| self.isolated.contains(owner)) {
            Some(&owner) => Relation::Isolated(owner),
            None => Relation::Concurrent(None),
        }
    }
}
