//! Who may write what. `check`, `owner`, `guard` and `audit` all ask here.

mod access;
mod cross_plan;
mod generated;
mod handoff;
mod letter_case;
mod order;
mod overlap;
mod permission;
mod reader;
mod send_back;
mod task_files;
mod write_set;

pub use access::{Access, as_file};
pub use cross_plan::PlanSide;
pub use generated::{GeneratedOverlap, SharedFile};
pub use handoff::Handoff;
pub use order::{PairOrder, full_order};
pub use overlap::{Overlap, Relation, out_of_budget};
pub use permission::Permission;
pub use reader::path_sets;
pub use send_back::{SendBack, can_be_sent_back, send_backs};
pub use write_set::WriteSet;

use super::Team;
use crate::base::ids::{PerOwner, PerTeammate};
use crate::base::source::Span;
use crate::paths::{Glob, PathEntry, PathSet};
use crate::plan::profile::LEAD;
use crate::repo::Repo;
use cross_plan::PlanBoundary;
use reader::EntryReader;

/// Where the teammates keep their notes.
const JOURNALS: &str = ".agents/*.md";

#[derive(Debug)]
pub struct Ownership {
    pub sets: PerOwner<WriteSet>,
    pub protected: PathSet,
    /// What `protected` is made of: the project's entries, which have no place in the plan, then the plan's.
    pub protections: Vec<(String, Option<Span>)>,
    pub generated: PathSet,
    /// What two owners may share: the `generated` paths, unless the config lets no plan waive an overlap.
    pub exempt: PathSet,
    journals: PathSet,
    /// Set where the owners are those of two plans.
    boundary: Option<PlanBoundary>,
}

impl Ownership {
    /// `always_protected` is what the project protects from every plan.
    pub fn new(team: &Team, always_protected: &[PathEntry], repo: &Repo) -> Self {
        let reader = EntryReader::for_team(team, repo);

        let mut teammates = PerTeammate::with_capacity(team.teammates.len());
        for teammate in &team.teammates {
            let mut set = WriteSet::new(&teammate.name, &teammate.exclusive_write, &reader);
            set.journal = teammate.journal();
            set.can_write = teammate.can_write();
            teammates.push(set);
        }
        let lead = WriteSet::new(LEAD, &team.lead.exclusive_write, &reader);

        let mut protected = Vec::new();
        let mut protections = Vec::new();
        for entry in always_protected {
            protected.push(entry);
            protections.push((entry.text.clone(), None));
        }
        for entry in &team.settings.protected {
            protected.push(&entry.value);
            protections.push((entry.text.clone(), Some(entry.span)));
        }

        let generated = reader
            .included(&team.settings.generated)
            .in_either_reading();

        Self {
            sets: PerOwner { teammates, lead },
            protected: reader.withheld(protected.into_iter().enumerate()),
            protections,
            exempt: generated.clone(),
            generated,
            journals: PathSet::from_iter([Glob::new(JOURNALS.to_owned())]),
            boundary: None,
        }
    }

    /// The paths that no entry hands out, or that two owners may share.
    pub fn overlap_exempt(&self) -> [&PathSet; 3] {
        [&self.protected, &self.journals, &self.exempt]
    }
}
