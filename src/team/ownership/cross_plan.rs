//! The owners of two plans as one [`Ownership`], so that the rules about pairs of owners judge them as they are.

use super::{Ownership, Relation, WriteSet};
use crate::base::ids::{Owner, PerOwner, PerTeammate, TeammateId};
use crate::base::source::{Span, Spanned};
use crate::paths::{Folders, PathSet, SetGlob};

use crate::plan::Key;
use crate::plan::profile::RuntimeProfile;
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
    at: Owner,
    is_isolated: PerTeammate<bool>,
    /// Whether a mistake that is already reported hides something that could settle an overlap.
    has_invalid_keys: PerTeammate<bool>,
}

impl Ownership {
    /// The joint team has no lead: each plan's lead follows that plan's teammates, as one more of them.
    /// What either plan protects or generates, the two do not share.
    pub fn joint(parties: &[PlanSide<'_>; 2], client: &RuntimeProfile) -> Self {
        let [first, second] = parties.each_ref().map(|party| party.ownership);
        let union = |ours: &PathSet, theirs: &PathSet, entries_before: usize| {
            let after = theirs.members().iter().map(|member| SetGlob {
                entry: member.entry + entries_before,
                ..member.clone()
            });
            ours.members().iter().cloned().chain(after).collect()
        };
        let owners = || {
            parties.iter().flat_map(|party| {
                party
                    .ownership
                    .sets
                    .owners()
                    .map(move |owner| (party, owner))
            })
        };
        let granted = first
            .sets
            .iter()
            .chain(second.sets.iter())
            .flat_map(|set| set.granted.members());
        let folders = Folders::new(granted.map(|member| &*member.glob));
        Self {
            sets: PerOwner {
                teammates: owners()
                    .map(|(party, owner)| party.write_set(owner, &folders))
                    .collect(),
                lead: WriteSet::default(),
            },
            protected: union(&first.protected, &second.protected, first.protections.len()),
            protections: parties.iter().flat_map(PlanSide::protections).collect(),
            generated: union(
                &first.generated,
                &second.generated,
                parties[0].team.settings.generated.len(),
            ),
            exempt: union(
                &first.exempt,
                &second.exempt,
                parties[0].team.settings.generated.len(),
            ),
            journals: first.journals.clone(),
            border: Some(PlanBoundary {
                at: TeammateId::from(first.sets.iter().count()).into(),
                is_isolated: owners()
                    .map(|(party, owner)| party.is_isolated(owner, client))
                    .collect(),
                has_invalid_keys: owners()
                    .map(|(party, owner)| party.has_invalid_keys(owner))
                    .collect(),
            }),
        }
    }
}

impl PlanSide<'_> {
    pub fn qualify(&self, owner: &str) -> String {
        format!("{}/{owner}", self.name)
    }

    pub fn place(&self, span: Span) -> Span {
        span.starting_at(span.start() + self.offset)
    }

    /// An entry of the other plan can show a name to be a folder, as one of this plan would.
    fn write_set(&self, owner: Owner, folders: &Folders<'_>) -> WriteSet {
        let set = self.ownership.sets[owner].clone();
        let entries = set.entries.iter().map(|entry| Spanned {
            span: self.place(entry.span),
            ..entry.clone()
        });
        let granted = set.granted.members().iter().flat_map(|member| {
            let is_folder =
                member.glob.plain_name().is_some() && folders.has_entry_under(&member.glob);
            [member.clone()]
                .into_iter()
                .chain(is_folder.then(|| SetGlob {
                    glob: member.glob.below().into(),
                    ..*member
                }))
        });
        WriteSet {
            name: self.qualify(&set.name),
            entries: entries.collect(),
            granted: granted.collect(),
            ..set
        }
    }

    fn protections(&self) -> impl Iterator<Item = (String, Option<Span>)> {
        self.ownership
            .protections
            .iter()
            .map(|(text, span)| (text.clone(), span.map(|span| self.place(span))))
    }

    fn is_isolated(&self, owner: Owner, client: &RuntimeProfile) -> bool {
        self.team
            .as_teammate(owner)
            .is_some_and(|teammate| teammate.is_isolated(client))
    }

    fn has_invalid_keys(&self, owner: Owner) -> bool {
        let invalid_keys = self
            .team
            .as_teammate(owner)
            .map_or(&self.team.lead.invalid_keys, |teammate| {
                &teammate.invalid_keys
            });
        invalid_keys.has_any(&[Key::Exclusions, Key::Isolation])
            || self
                .team
                .invalid_keys
                .has_any(&[Key::Protected, Key::Generated])
    }
}

impl PlanBoundary {
    pub fn divides(&self, [first, second]: [Owner; 2]) -> bool {
        (first < self.at) != (second < self.at)
    }

    /// Two owners of one plan are for that plan's own check to judge.
    pub fn relation(&self, owners: [Owner; 2]) -> Relation {
        if !self.divides(owners)
            || owners
                .iter()
                .any(|&owner| owner.teammate().is_some_and(|at| self.has_invalid_keys[at]))
        {
            return Relation::Unknown;
        }
        owners
            .into_iter()
            .find(|&owner| owner.teammate().is_some_and(|at| self.is_isolated[at]))
            .map_or(Relation::Concurrent(None), Relation::Isolated)
    }
}
