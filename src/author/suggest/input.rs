//! A repository, the work to be done in it, and the areas into which that work falls.

use std::cmp::max_by_key;
use std::collections::BTreeMap;

use serde::Serialize;

use super::entry::{DraftEntry, any_holds};
use super::features::{self, Feature};
use super::survey::Survey;
use super::tree::Tree;
use super::work::WorkPaths;
use crate::author::unwritable::Unwritable;
use crate::base::error::{Error, Result};
use crate::check::project::Project;
use crate::paths::child;
use crate::plan::enums::RepoArea;
use crate::plan::sizing::{Headcount, Sizing};

/// Fewer tests or pages than this go with the code that they are about.
const SMALLEST_SIDE_AREA: usize = 2;

/// A file counts for the first of these that holds it.
const AREAS: [RepoArea; 7] = [
    RepoArea::Docs,
    RepoArea::Tests,
    RepoArea::Frontend,
    RepoArea::Database,
    RepoArea::Security,
    RepoArea::Api,
    RepoArea::Code,
];

pub struct PlanningInput {
    pub project: Project,
    pub(super) survey: Survey,
    pub(super) work: WorkPaths,
    /// The files of the work that a teammate would write.
    pub(super) files: Tree,
    /// The features that the work touches, or all of them if it could be anywhere.
    pub(super) features: Vec<Feature>,
    pub(super) work_areas: Vec<WorkArea>,
    /// The sizing that the user gave, with its gaps filled from the work.
    pub(super) sizing: Sizing,
    pub(super) given: Sizing,
}

/// A share of the work that could be done without the others.
#[derive(Serialize)]
pub struct WorkArea {
    pub name: String,
    #[serde(rename = "part")]
    pub kind: RepoArea,
    pub files: usize,
}

impl PlanningInput {
    pub fn new(project: Project, work: WorkPaths, sizing: Sizing) -> Self {
        let survey = Survey::new(&project.repo, &work);
        let files = writable_files(&project, &survey, &work);
        let features = features::find(&survey, &work, &project.repo);

        let mut input = Self {
            project,
            survey,
            work,
            files,
            features,
            work_areas: Vec::new(),
            sizing,
            given: sizing,
        };
        if !input.work.is_anywhere() {
            input.narrow_to_work();
        }
        input
    }

    fn narrow_to_work(&mut self) {
        self.features.retain(|feature| {
            let mut entries = feature.entries.iter();
            entries.any(|entry| entry.holds_any(&self.files))
        });

        self.work_areas = self.find_work_areas();
        let count = self.work_areas.len().max(1);
        self.sizing.work_areas.get_or_insert(count);

        // How much of a folder will change is not known.
        if self.work.folders.is_empty() {
            self.sizing
                .files_changed
                .get_or_insert(self.files.iter().len());
        }
    }

    fn find_work_areas(&self) -> Vec<WorkArea> {
        let mut sizes: BTreeMap<(RepoArea, String), usize> = BTreeMap::new();
        for area in self.files.iter().filter_map(|file| self.area_of(file)) {
            *sizes.entry(area).or_default() += 1;
        }

        sizes
            .into_iter()
            .map(|((kind, name), files)| WorkArea { name, kind, files })
            .filter(|area| self.stands_alone(area))
            .collect()
    }

    /// False for a lone test or page, unless the user named a whole folder of them.
    fn stands_alone(&self, area: &WorkArea) -> bool {
        let mut folders = self.work.folders.iter();
        !matches!(area.kind, RepoArea::Tests | RepoArea::Docs)
            || area.files >= SMALLEST_SIDE_AREA
            || folders.any(|folder| self.survey.is_in(area.kind, &child(folder, "")))
    }

    /// The kind and name of a file's work area. A file at the root, such as a manifest, is in none.
    fn area_of(&self, file: &str) -> Option<(RepoArea, String)> {
        let survey = &self.survey;
        let kind = AREAS.into_iter().find(|&kind| survey.is_in(kind, file));
        if let Some(side @ (RepoArea::Docs | RepoArea::Tests)) = kind {
            return Some((side, side.to_string()));
        }

        if let Some(feature) = self.features.iter().find(|feature| feature.holds(file)) {
            let package = survey.package_of(file).unwrap_or_default();
            let name = max_by_key(package, feature.path(), |path| path.len()).to_owned();
            match kind {
                None => return Some((RepoArea::Code, name)),
                Some(_) if self.work.folders.contains(&name) => {
                    return Some((RepoArea::Feature, name));
                }
                Some(RepoArea::Frontend) => return Some((RepoArea::Frontend, name)),
                Some(RepoArea::Database) => {}
                Some(_) => return Some((RepoArea::Feature, name)),
            }
        }

        let kind = kind?;
        let entry = survey.area(kind).iter().find(|entry| entry.holds(file))?;

        // A nested manifest starts an area of its own.
        let name = match survey.package_of(file) {
            Some(package) if package.len() > entry.base.len() => child(package, "**"),
            _ => entry.text().to_owned(),
        };
        Some((kind, name))
    }

    /// Whether the work reaches an area or, if it could be anywhere, whether the repository has that area.
    pub(super) fn touches(&self, area: RepoArea) -> bool {
        match area {
            RepoArea::Feature => !self.features.is_empty(),
            _ if self.work.is_anywhere() => !self.survey.area(area).is_empty(),
            _ => self.files.iter().any(|file| self.survey.is_in(area, file)),
        }
    }

    /// What the sizing factors call for, within the config's limit.
    pub(super) fn headcount(&self) -> Option<Headcount> {
        self.headcount_for(self.sizing)
    }

    pub(super) fn headcount_for(&self, sizing: Sizing) -> Option<Headcount> {
        let wanted = sizing.headcount()?;
        let most = self.project.config.max_teammates;
        Some(Headcount {
            min: wanted.min.min(most),
            max: wanted.max.min(most),
        })
    }

    /// The sizing of a cut into so many areas. What the user counted stands.
    pub(super) fn sizing_with(&self, areas: usize) -> Sizing {
        Sizing {
            work_areas: self.given.work_areas.or(Some(areas)),
            ..self.sizing
        }
    }

    /// The most teammates that the sizing allows a cut.
    pub fn room_for_cut(&self) -> usize {
        if self.sizing.files_changed.is_some_and(|files| files <= 1) {
            return 1;
        }
        let wanted = self.headcount_for(self.sizing_with(usize::MAX));
        wanted.map_or(1, |wanted| wanted.max)
    }

    /// Fails if paths were named, and no teammate may write any of them.
    pub fn ensure_writable(&self) -> Result<()> {
        if self.files.all().is_empty() && !self.work.is_anywhere() {
            let message =
                "each of the paths is protected or written by a tool, so there is nothing to plan";
            return Err(Error::new(message));
        }
        Ok(())
    }
}

/// The files of the work, less those that no teammate may write.
fn writable_files(project: &Project, survey: &Survey, work: &WorkPaths) -> Tree {
    let unwritable = Unwritable::new(project);
    let mut written_by_tools = survey.lockfiles();
    written_by_tools.push(DraftEntry::folder(".teamplan"));

    let in_folders = work.folders.iter().flat_map(|it| survey.files.under(it));
    in_folders
        .chain(&work.files)
        .filter(|file| !unwritable.has_file(file) && !any_holds(&written_by_tools, file))
        .cloned()
        .collect()
}
