//! Finds the work areas, and chooses a pattern for them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use strum::VariantArray;

use super::entry::{DraftEntry, any_holds};
use super::features::{self, Feature};
use super::survey::Survey;
use super::work::Work;
use crate::base::error::{Error, Result};
use crate::check::project::Project;
use crate::paths::child;
use crate::plan::enums::RepoArea;
use crate::plan::patterns::{Pattern, SuggestRule};
use crate::plan::sizing::{Headcount, Sizing};

/// Fewer tests or pages than this go with the code that they are about.
const SMALLEST_SIDE_AREA: usize = 2;

/// A repository, and all that is known of the work to be done in it.
pub struct PlanningInput {
    pub project: Project,
    pub(super) survey: Survey,
    pub(super) work: Work,
    /// The files of the work that a teammate would write.
    pub(super) files: Vec<String>,
    /// Those that the work touches, or all of them if it could be anywhere.
    pub(super) features: Vec<Feature>,
    pub(super) areas: Vec<Area>,
    /// As given, with the gaps filled from the work.
    pub(super) sizing: Sizing,
}

#[derive(Serialize)]
pub(super) struct Area {
    pub name: String,
    pub part: RepoArea,
    pub files: usize,
}

pub struct Choice {
    pub pattern: Arc<Pattern>,
    pub because: String,
}

impl PlanningInput {
    pub fn new(project: Project, work: Work, given: Sizing) -> Self {
        let survey = Survey::new(&project.repo, &work);
        let mut files: Vec<String> = work
            .folders
            .iter()
            .flat_map(|folder| survey.files.under(folder))
            .chain(&work.files)
            .cloned()
            .collect();
        files.sort_unstable();
        files.dedup();
        let protected = project.config.protected();
        let protected = protected
            .iter()
            .flat_map(|entry| &entry.globs)
            .map(DraftEntry::of);
        let unwritten: Vec<DraftEntry> = protected
            .chain(survey.lockfiles())
            .chain([DraftEntry::folder(".teamplan")])
            .collect();
        files.retain(|file| !any_holds(&unwritten, file));

        let features = features::find(&survey, &work, &project.repo);
        let mut situation = Self {
            project,
            survey,
            work,
            files,
            features,
            areas: Vec::new(),
            sizing: given,
        };
        if !situation.work.is_anywhere() {
            situation.narrow_to_work();
        }
        situation
    }

    fn narrow_to_work(&mut self) {
        let files = &self.files;
        self.features
            .retain(|feature| feature.claims.iter().any(|claim| claim.touches(files)));
        let mut sizes: BTreeMap<(RepoArea, String), usize> = BTreeMap::new();
        files
            .iter()
            .filter_map(|file| self.area_of(file))
            .for_each(|area| *sizes.entry(area).or_default() += 1);
        let is_area = |area: &Area| {
            !matches!(area.part, RepoArea::Tests | RepoArea::Docs)
                || area.files >= SMALLEST_SIDE_AREA
                || self
                    .work
                    .folders
                    .iter()
                    .any(|folder| self.survey.is_of(area.part, &child(folder, "")))
        };
        self.areas = sizes
            .into_iter()
            .map(|((part, name), files)| Area { name, part, files })
            .filter(is_area)
            .collect();
        self.sizing
            .work_areas
            .get_or_insert(self.areas.len().max(1));
        // How much of a folder will change is not known.
        if self.work.folders.is_empty() {
            self.sizing.files_changed.get_or_insert(files.len());
        }
    }

    /// Files at the root, such as a manifest, go with whatever they are changed for.
    fn area_of(&self, file: &str) -> Option<(RepoArea, String)> {
        let survey = &self.survey;
        if let Some(part) = [RepoArea::Docs, RepoArea::Tests]
            .into_iter()
            .find(|&part| survey.is_of(part, file))
        {
            return Some((part, part.to_string()));
        }
        let feature = self.features.iter().find(|feature| feature.holds(file));
        let fields = [
            RepoArea::Frontend,
            RepoArea::Database,
            RepoArea::Security,
            RepoArea::Api,
            RepoArea::Code,
        ];
        let Some(part) = fields.into_iter().find(|&part| survey.is_of(part, file)) else {
            return feature.map(|feature| (RepoArea::Code, feature.path().to_owned()));
        };
        let is_chosen = |feature: &Feature| {
            self.work
                .folders
                .iter()
                .any(|folder| folder == feature.path())
        };
        Some(match feature {
            Some(feature) if is_chosen(feature) => (RepoArea::Feature, feature.path().to_owned()),
            Some(feature) if part == RepoArea::Frontend => (part, feature.path().to_owned()),
            Some(feature) if part != RepoArea::Database => {
                (RepoArea::Feature, feature.path().to_owned())
            }
            _ => (
                part,
                survey
                    .part(part)
                    .iter()
                    .find(|claim| claim.holds(file))?
                    .text()
                    .to_owned(),
            ),
        })
    }

    /// Whether the work reaches a part. If it could be anywhere, whether the repository has that part.
    pub(super) fn touches(&self, part: RepoArea) -> bool {
        match part {
            RepoArea::Feature => !self.features.is_empty(),
            _ if self.work.is_anywhere() => !self.survey.part(part).is_empty(),
            _ => self.files.iter().any(|file| self.survey.is_of(part, file)),
        }
    }

    fn against_a_team(&self) -> Option<&'static str> {
        if self.sizing.files_changed.is_some_and(|files| files <= 1) {
            Some("fewer than two files cannot be shared out")
        } else {
            self.sizing
                .work_areas
                .filter(|&areas| areas <= 1)
                .map(|_| "the work is all in one area")
        }
    }

    /// Why there are no choices.
    pub(super) fn why_alone(&self) -> &'static str {
        self.against_a_team()
            .unwrap_or("no pattern is for so small a team")
    }

    pub(super) fn headcount(&self) -> Option<Headcount> {
        let (wanted, most) = (self.sizing.headcount()?, self.project.config.max_teammates);
        Some(Headcount {
            min: wanted.min.min(most),
            max: wanted.max.min(most),
        })
    }

    /// The patterns that suit the work, the best first. There are none where one agent would do better.
    pub(super) fn choices(&self) -> Vec<Choice> {
        if self.against_a_team().is_some() {
            return Vec::new();
        }
        let touched: Vec<RepoArea> = RepoArea::VARIANTS
            .iter()
            .copied()
            .filter(|&part| self.touches(part))
            .collect();
        let wanted = self.headcount();
        let mut ranked = Vec::new();
        // A project's own patterns are last in the catalog, and win a tie.
        for pattern in self.project.catalog.all().into_iter().rev() {
            let holding = pattern
                .suggest_when
                .iter()
                .filter(|occasion| self.is(occasion, &touched));
            let Some(occasion) = holding.max_by_key(|occasion| occasion.weight) else {
                continue;
            };
            if wanted.is_none_or(|wanted| pattern.size.min <= wanted.max) {
                // What a repository merely has says less than how large the work is.
                let is_too_small = self.work.is_anywhere()
                    && wanted.is_some_and(|wanted| pattern.size.max < wanted.min);
                let because = occasion
                    .because
                    .clone()
                    .unwrap_or_else(|| pattern.use_when.clone());
                ranked.push((
                    (is_too_small, std::cmp::Reverse(occasion.weight)),
                    Choice { pattern, because },
                ));
            }
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, choice)| choice).collect()
    }

    pub fn choice(&self) -> Result<Choice> {
        let reason = self.why_alone();
        self.choices().into_iter().next().ok_or_else(|| {
            Error::new(format!("one agent would do better than a team: {reason}; pass `--pattern` for a plan anyway"))
        })
    }

    fn is(&self, occasion: &SuggestRule, touched: &[RepoArea]) -> bool {
        let Sizing {
            work_areas,
            complexity,
            time_pressure,
            ..
        } = self.sizing;
        let features = if self.work.is_anywhere() {
            work_areas.unwrap_or(0)
        } else {
            self.features.len()
        };
        occasion.touches.iter().all(|part| touched.contains(part))
            && !(occasion.needs_paths && self.work.is_anywhere())
            && features >= occasion.features
            && is_among(complexity, &occasion.complexity)
            && is_among(time_pressure, &occasion.time_pressure)
    }
}

/// An empty list allows anything.
fn is_among<T: PartialEq>(value: Option<T>, allowed: &[T]) -> bool {
    allowed.is_empty() || value.is_some_and(|value| allowed.contains(&value))
}
