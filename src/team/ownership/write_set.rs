//! The paths of one owner.

use super::overlap::SIMPLIFY;
use super::reader::EntryReader;
use crate::base::finding::{Finding, ReadError};
use crate::base::source::Span;
use crate::base::text::backticked;
use crate::paths::{Intersection, PathSet, SetGlob, StepBudget};
use crate::plan::Entries;

#[derive(Clone, Debug, Default)]
pub struct WriteSet {
    pub name: String,
    /// `exclusive_write`. The members of the sets below point into it.
    pub entries: Entries,
    /// What its entries name, before the `!` entries are taken out.
    pub included: PathSet,
    /// What its `!` entries take out.
    pub excluded: PathSet,
    /// What the entries that were taken for files on a guess would add as folders.
    pub if_folders: PathSet,
    pub(super) journal: Option<String>,
    pub(super) can_write: bool,
}

impl WriteSet {
    /// The set of an owner that can write and keeps no journal.
    pub(super) fn new(name: &str, entries: &Entries, reader: &EntryReader<'_>) -> Self {
        let included = reader.included(entries);

        Self {
            name: name.to_owned(),
            entries: entries.clone(),
            included: included.paths,
            excluded: reader.excluded(entries),
            if_folders: included.if_folders,
            journal: None,
            can_write: true,
        }
    }

    /// The set as a file system that ignores letter case sees it.
    pub fn lowercase(&self) -> Self {
        Self {
            name: self.name.clone(),
            entries: self.entries.clone(),
            included: self.included.lowercase(),
            excluded: self.excluded.lowercase(),
            if_folders: self.if_folders.lowercase(),
            journal: None,
            can_write: self.can_write,
        }
    }

    /// Where some of this owner's globs meet some of another's, outside both owners' `!` entries and `exempt`.
    pub fn intersections(
        &self,
        ours: &PathSet,
        other: &Self,
        theirs: &PathSet,
        exempt: &[&PathSet],
        budget: &StepBudget,
    ) -> Result<Vec<Intersection>, Box<Finding>> {
        let excluded = [&[&self.excluded, &other.excluded], exempt].concat();

        ours.intersections(theirs, &excluded, budget)
            .map_err(|(ours, theirs)| Box::new(self.undecided(&ours, other, &theirs)))
    }

    fn undecided(&self, ours: &SetGlob, other: &Self, theirs: &SetGlob) -> Finding {
        let message = format!(
            "cannot decide within the work limit whether {} and {} overlap",
            backticked(self.entry(ours)),
            backticked(other.entry(theirs))
        );

        let mut finding = Self::pair_finding([self, other], [ours, theirs], message);
        finding.fault = Some(ReadError::Limit);
        finding.help(SIMPLIFY)
    }

    /// A finding that marks the entry of each of two owners that a glob comes from.
    pub fn pair_finding(sets: [&Self; 2], globs: [&SetGlob; 2], message: String) -> Finding {
        let [first, second] = sets;
        let [ours, theirs] = globs;

        Finding::new(second.span(theirs), message)
            .label(second.label(theirs))
            .related(first.span(ours), first.label(ours))
            .teammate(&first.name)
            .teammate(&second.name)
    }

    /// Where the entry that a glob comes from is written.
    pub fn span(&self, member: &SetGlob) -> Span {
        self.entries[member.entry].span
    }

    /// The text of the entry that a glob comes from.
    pub fn entry(&self, member: &SetGlob) -> &str {
        &self.entries[member.entry].text
    }

    /// A few words to put under an entry. They quote an inherited one, whose text is not in the plan.
    pub fn label(&self, member: &SetGlob) -> String {
        let name = backticked(&self.name);

        if self.span(member).is_inherited() {
            format!("{name} writes {}", backticked(self.entry(member)))
        } else {
            format!("{name} writes this")
        }
    }
}
