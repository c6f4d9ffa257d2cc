//! Which paths of a repository are its code, its tests, its frontend, and so on.

mod rules;
mod sides;

use std::collections::{BTreeMap, BTreeSet};

use super::entry::{DraftEntry, Shape, any_holds, outermost};
use super::layouts::{KNOWN, has};
use super::tree::Tree;
use super::work::{WorkPaths, is_placeholder};
use crate::paths::{folders_above, split_last};
use crate::plan::enums::RepoArea;
use crate::repo::Repo;
use rules::PlacedLayout;

#[derive(Default)]
pub struct Survey {
    pub files: Tree,
    /// Every folder that holds a file, each ending in `/`.
    pub folders: Tree,
    /// The source files that are not tests, docs or examples.
    pub sources: Tree,
    /// The folders below the root that have a manifest.
    pub packages: Tree,
    layouts: Vec<PlacedLayout>,
    /// Examples, scripts and the like, to which no role is fitted.
    aside: Vec<DraftEntry>,
    areas: BTreeMap<RepoArea, Vec<DraftEntry>>,
}

impl Survey {
    /// The paths of the work count as being there, though some are yet to be made.
    pub fn new(repo: &Repo, work: &WorkPaths) -> Self {
        let files: Tree = repo
            .files(&KNOWN.skipped)
            .chain(work.files.iter().cloned())
            .chain(work.placeholders())
            .collect();
        let mut survey = Self {
            folders: files.folders(),
            files,
            ..Self::default()
        };
        survey.aside = survey.matching(&KNOWN.aside, &|_| true);

        // Tests are found before the marked layouts, so that a fixture is not taken for a package.
        survey.layouts = survey.find_layouts(|layout| layout.markers.is_empty());
        for area in [RepoArea::Docs, RepoArea::Tests] {
            let entries = survey.in_product(area);
            survey.areas.insert(area, outermost(entries));
        }
        survey.layouts = survey.find_layouts(|_| true);

        survey.find_sources_and_packages();
        survey.find_sides();
        survey.find_specialties();
        survey
    }

    fn find_sources_and_packages(&mut self) {
        let mut sources = Vec::new();
        let mut packages = Vec::new();
        for file in self.files.iter().filter(|file| self.is_product(file)) {
            let (folder, name) = split_last(file);
            if KNOWN.is_source(file) || is_placeholder(file) {
                sources.push(file.clone());
            } else if !folder.is_empty() && has(&KNOWN.manifests, name) {
                packages.push(folder.to_owned());
            }
        }

        self.sources = Tree::from_iter(sources);
        self.packages = Tree::from_iter(packages);
    }

    /// Types may lie on either side. A frontend's `api/` or `auth/` only calls the backend's.
    fn find_specialties(&mut self) {
        let types = self.in_product(RepoArea::Types);
        self.areas.insert(RepoArea::Types, outermost(types));

        for area in [RepoArea::Database, RepoArea::Api, RepoArea::Security] {
            let entries = self.by_layouts(area, &|path| {
                self.is_product(path) && !self.is_frontend(path)
            });
            self.areas.insert(area, outermost(entries));
        }
    }

    /// Empty for features, which are not one set of paths.
    pub fn area(&self, area: RepoArea) -> &[DraftEntry] {
        self.areas.get(&area).map_or(&[], Vec::as_slice)
    }

    /// `path` is a file, or a folder that ends in `/`.
    pub fn is_in(&self, area: RepoArea, path: &str) -> bool {
        let is_listed = any_holds(self.area(area), path);
        match area {
            RepoArea::Tests | RepoArea::Docs => is_listed,
            RepoArea::Frontend => is_listed && self.is_frontend(path) && self.is_product(path),
            RepoArea::Backend => is_listed && !self.is_frontend(path) && self.is_product(path),
            _ => is_listed && self.is_product(path),
        }
    }

    /// The innermost package below the root that holds a file.
    pub fn package_of<'a>(&self, file: &'a str) -> Option<&'a str> {
        folders_above(file).find(|folder| self.packages.has(folder))
    }

    pub fn layout_names(&self) -> BTreeSet<&'static str> {
        self.layouts
            .iter()
            .filter_map(|placed| placed.layout.name.as_deref())
            .collect()
    }

    /// The manifests at the root, which every teammate's work may touch.
    pub fn root_manifests(&self) -> Vec<&'static str> {
        KNOWN
            .manifests
            .iter()
            .map(String::as_str)
            .filter(|name| self.files.has(name))
            .collect()
    }

    pub fn lockfiles(&self) -> Vec<DraftEntry> {
        self.matching(&KNOWN.lockfiles, &|path| self.is_product(path))
    }

    /// What the layouts give for an area, leaving out tests, docs and examples.
    pub fn in_product(&self, area: RepoArea) -> Vec<DraftEntry> {
        self.by_layouts(area, &|path| self.is_product(path))
    }

    /// The folders right inside the root that a team might write.
    pub fn top_folders(&self) -> impl Iterator<Item = &DraftEntry> {
        [RepoArea::Code, RepoArea::Tests, RepoArea::Docs]
            .into_iter()
            .flat_map(|area| self.area(area))
            .filter(|entry| entry.shape == Shape::Folder && !entry.base.contains('/'))
    }

    /// False for tests, docs, examples and scripts.
    fn is_product(&self, path: &str) -> bool {
        !any_holds(&self.aside, path)
            && !any_holds(self.area(RepoArea::Tests), path)
            && !any_holds(self.area(RepoArea::Docs), path)
    }
}
