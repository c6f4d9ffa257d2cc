//! One teammate of a split, and the paths that its role or feature gives it.

use super::exclusions::Exclusion;
use crate::author::draft::{DraftTeammate, Noted};
use crate::author::naming::is_free;
use crate::author::suggest::entry::{DraftEntry, Shape, any_holds, outermost};
use crate::author::suggest::features::Feature;
use crate::author::suggest::input::PlanningInput;
use crate::plan::enums::RepoArea;
use crate::plan::patterns::Role;
use crate::plan::profile::name_from;

pub struct Member<'a> {
    pub name: String,
    pub role: Option<&'a Role>,
    pub is_feature: bool,
    pub entries: Vec<DraftEntry>,
    pub excluded: Vec<Exclusion>,
    /// Whether the repository, or the work if that is known, has anything for this teammate.
    pub(super) is_needed: bool,
}

impl<'a> Member<'a> {
    pub(super) fn for_role(role: &'a Role, input: &PlanningInput, others: &[Self]) -> Self {
        let fitting = role.fits.iter().flat_map(|&area| input.survey.area(area));
        let unclaimed = fitting.filter(|entry| !is_claimed(entry, others));
        let mut entries = outermost(unclaimed.cloned().collect());

        // The tests and pages of a change are often yet to be written, so their owners get every place for them.
        let follows_code =
            role.fits.contains(&RepoArea::Tests) || role.fits.contains(&RepoArea::Docs);
        if !follows_code && entries.iter().any(|entry| entry.holds_any(&input.files)) {
            entries.retain(|entry| entry.holds_any(&input.files));
        }

        let is_touched = !entries.is_empty() && role.fits.iter().any(|&area| input.touches(area));
        let is_assured = !role.optional && role.fits.iter().all(|&area| is_assured(area, input));

        if entries.is_empty() || (follows_code && entries.iter().all(is_out_of_the_way)) {
            let mut defaults = default_entries(role, input);
            defaults.retain(|entry| !is_claimed(entry, others));
            entries.splice(..0, defaults);
        }

        Self {
            name: role.name.clone(),
            role: Some(role),
            is_feature: false,
            entries,
            excluded: Vec::new(),
            is_needed: is_touched || is_assured,
        }
    }

    pub(super) fn for_feature(
        feature: &Feature,
        role: Option<&'a Role>,
        input: &PlanningInput,
        others: &[Self],
    ) -> Self {
        let mut entries = feature.entries.clone();
        let is_guess = input.work.is_anywhere();
        entries[0].guess = is_guess.then_some("one of the largest; put your own feature here");

        Self {
            name: name_for(feature, others),
            role,
            is_feature: true,
            entries,
            excluded: Vec::new(),
            is_needed: true,
        }
    }

    pub fn writes(&self) -> bool {
        !self.entries.is_empty()
    }

    /// Whether the teammate's paths are the pattern's own, whatever the repository has.
    pub fn has_fixed_paths(&self) -> bool {
        self.role.is_some_and(|role| role.fits.is_empty())
    }

    pub fn fits(&self, area: RepoArea) -> bool {
        self.role.is_some_and(|role| role.fits.contains(&area))
    }

    pub fn may_write(&self, file: &str) -> bool {
        let mut exclusions = self.excluded.iter();
        any_holds(&self.entries, file) && !exclusions.any(|it| it.entry.holds(file))
    }

    pub fn to_teammate(&self) -> DraftTeammate {
        let role = self.role.map(|role| role.name.clone());
        DraftTeammate {
            name: self.name.clone(),
            role: role.filter(|role| *role != self.name),
            description: self.is_feature.then(|| format!("Work on {}", self.name)),
            exclusive_write: self.exclusive_write(),
            ..DraftTeammate::default()
        }
    }

    fn exclusive_write(&self) -> Vec<Noted> {
        if let Some(role) = self.role.filter(|_| self.has_fixed_paths()) {
            let entries = role.exclusive_write.iter();
            return entries.map(|entry| entry.text.as_str().into()).collect();
        }

        let owned = self.entries.iter().map(|entry| match entry.guess {
            Some(why) => Noted::guess(entry.text(), why),
            None => entry.text().into(),
        });
        let excluded = self.excluded.iter();
        let excluded = excluded.map(|it| Noted::new(it.text(), format!("for {}", it.owner)));
        owned.chain(excluded).collect()
    }

    pub(super) fn is_idle(&self) -> bool {
        !self.is_needed && !self.has_fixed_paths()
    }

    pub(super) fn usefulness(&self) -> impl Ord + use<> {
        let is_required = self.role.is_some_and(|role| !role.optional);
        (self.is_needed, is_required, self.writes())
    }
}

fn is_claimed(entry: &DraftEntry, members: &[Member<'_>]) -> bool {
    members
        .iter()
        .flat_map(|member| &member.entries)
        .any(|other| other.text() == entry.text())
}

/// Not every piece of work has a frontend or a database, but each has code, and as many features as the user says.
fn is_assured(area: RepoArea, input: &PlanningInput) -> bool {
    match area {
        RepoArea::Feature => input.work.is_anywhere() && input.sizing.work_areas.is_some(),
        RepoArea::Code | RepoArea::Tests | RepoArea::Docs => true,
        _ => input.survey.sources.all().is_empty(),
    }
}

/// A README is no place for a manual, nor is some deep folder of fixtures a place for tests.
fn is_out_of_the_way(entry: &DraftEntry) -> bool {
    match entry.shape {
        Shape::Folder => entry.base.matches('/').count() > 1,
        Shape::Wildcard => false,
        Shape::File => true,
    }
}

/// The paths that the pattern itself gives a role.
fn default_entries(role: &Role, input: &PlanningInput) -> Vec<DraftEntry> {
    let mut entries = DraftEntry::from_entries(&role.exclusive_write);
    for entry in &mut entries {
        if entry.shape == Shape::File && !input.survey.files.under(&entry.base).is_empty() {
            *entry = DraftEntry::folder(&entry.base);
        }
        if !role.fits.is_empty() {
            entry.guess = Some("no folder here fits the role, so this is the pattern's path");
        }
    }
    entries
}

/// The feature's name or, where that is taken, its path or a number.
fn name_for(feature: &Feature, others: &[Member<'_>]) -> String {
    let taken: Vec<String> = others.iter().map(|other| other.name.clone()).collect();
    let numbered = (others.len() + 1..).map(|number| format!("feature-{number}"));
    [&feature.name, feature.path()]
        .into_iter()
        .filter_map(name_from)
        .chain(numbered)
        .find(|name| is_free(name, &taken))
        .unwrap_or_default()
}
