//! The features of a repository: paths that one teammate could change without the others.

use std::cmp::Reverse;

use super::by_name;
use super::entry::{DraftEntry, Shape, any_holds};
use super::layouts::{KNOWN, has};
use super::survey::Survey;
use super::tree::{Tree, is_within};
use super::work::Work;
use crate::paths::{child, split_last};
use crate::plan::enums::RepoArea;
use crate::repo::Repo;

/// Code is flat unless one source in this many lies in a folder that could be a feature.
const SOURCES_PER_BRANCHED: usize = 3;

pub struct Feature {
    pub name: String,
    /// Its own folder or file, then what is named after it elsewhere.
    pub claims: Vec<DraftEntry>,
}

impl Feature {
    pub fn path(&self) -> &str {
        &self.claims[0].base
    }

    pub fn holds(&self, file: &str) -> bool {
        any_holds(&self.claims, file)
    }
}

/// The likeliest first. Folders that the user named are features, whatever the layout.
pub fn find(survey: &Survey, work: &Work, repo: &Repo) -> Vec<Feature> {
    let is_code = |folder: &&String| !survey.sources.under(folder).is_empty();
    let chosen = work
        .folders
        .iter()
        .filter(is_code)
        .map(|folder| DraftEntry::folder(folder));
    several(of_folders(survey, chosen.collect()))
        .or_else(|| several(of_folders(survey, named(survey))))
        .unwrap_or_else(|| guessed(survey, work, repo))
}

fn several(features: Vec<Feature>) -> Option<Vec<Feature>> {
    (features.len() > 1).then_some(features)
}

/// Where no layout speaks: slices and branches, else modules, else layers.
fn guessed(survey: &Survey, work: &Work, repo: &Repo) -> Vec<Feature> {
    let of = |folders: &[&str]| {
        of_folders(
            survey,
            folders.iter().copied().map(DraftEntry::folder).collect(),
        )
    };
    let branches = branches(survey);
    let likely: Vec<&str> = branches
        .iter()
        .copied()
        .filter(|folder| may_be_feature(survey, folder))
        .collect();
    if let Some(mut slices) = several(by_name::slices(survey, repo)) {
        let sliced: Tree = slices
            .iter()
            .flat_map(|slice| &slice.claims)
            .map(|claim| claim.base.clone())
            .collect();
        let is_free = |claim: &DraftEntry| !sliced.has(&claim.base);
        slices.extend(
            of(&likely)
                .into_iter()
                .filter(|feature| feature.claims.iter().all(is_free)),
        );
        return slices;
    }
    let held: usize = likely
        .iter()
        .map(|folder| survey.sources.under(folder).len())
        .sum();
    let is_flat = likely.len() < 2 || held * SOURCES_PER_BRANCHED < survey.sources.all().len();
    // Two files in one folder are no reason for a team, so modules only stand in where no work was named.
    let modules = (is_flat && work.is_anywhere()).then(|| by_name::modules(survey, repo));
    modules
        .and_then(several)
        .or_else(|| several(of(&likely)))
        .unwrap_or_else(|| of(&branches))
}

/// Not a whole frontend, a layer, or a Go program's entry point.
fn may_be_feature(survey: &Survey, folder: &str) -> bool {
    let (above, name) = split_last(folder);
    let is_side = above.is_empty() && survey.is_of(RepoArea::Frontend, &child(folder, ""));
    !is_side && above != "cmd" && (survey.packages.has(folder) || KNOWN.may_name_feature(name))
}

/// The folders that a layout calls features. One that holds most of the others is the project itself.
fn named(survey: &Survey) -> Vec<DraftEntry> {
    let is_feature = |claim: &DraftEntry| {
        !has(
            &KNOWN.common,
            split_last(&claim.base).1.trim_start_matches('_'),
        ) || survey.packages.has(&claim.base)
    };
    let mut named: Vec<DraftEntry> = survey
        .named_features()
        .into_iter()
        .flat_map(|claim| ungrouped(survey, claim))
        .filter(is_feature)
        .collect();
    let folders: Tree = named.iter().map(|claim| claim.base.clone()).collect();
    named.retain(|claim| folders.under(&claim.base).len() * 2 <= folders.all().len());
    named
}

fn of_folders(survey: &Survey, mut own: Vec<DraftEntry>) -> Vec<Feature> {
    own.sort_by(|a, b| a.base.split('/').cmp(b.base.split('/')));
    own.dedup_by(|inner, outer| outer.covers(inner));

    let folders: Tree = own.iter().map(|claim| claim.base.clone()).collect();
    let mut features: Vec<Feature> = Vec::new();
    let mut taken: Vec<String> = Vec::new();
    for claim in own {
        let name = split_last(&claim.base).1.to_owned();
        let mut companions = companions(survey, &name);
        companions.retain(|other| {
            let is_apart = folders.under(&other.base).is_empty()
                && !folders
                    .all()
                    .iter()
                    .any(|folder| is_within(&other.base, folder));
            is_apart && !taken.contains(&other.base)
        });
        taken.extend(companions.iter().map(|other| other.base.clone()));
        features.push(Feature {
            name,
            claims: [claim].into_iter().chain(companions).collect(),
        });
    }
    features.sort_by_cached_key(|feature| {
        Reverse((
            survey.sources.under(feature.path()).len(),
            survey.files.under(feature.path()).len(),
        ))
    });
    features
}

/// A route folder such as `(shop)` or `[locale]` only wraps the routes inside it.
fn ungrouped(survey: &Survey, claim: DraftEntry) -> Vec<DraftEntry> {
    let inside = survey.sources.subfolders(&claim.base);
    if inside.is_empty() || !split_last(&claim.base).1.starts_with(['(', '[']) {
        return vec![claim];
    }
    inside
        .into_iter()
        .flat_map(|folder| ungrouped(survey, DraftEntry::folder(folder)))
        .collect()
}

/// Where the code fans out: each folder that groups others, or has most of the code, gives way to those inside it.
fn branches(survey: &Survey) -> Vec<&str> {
    let size = |folder: &str| survey.sources.under(folder).len();
    let tops = survey
        .part(RepoArea::Code)
        .iter()
        .filter(|claim| claim.shape == Shape::Folder);
    let mut folders: Vec<&str> = tops
        .map(|claim| claim.base.as_str())
        .filter(|folder| size(folder) > 0)
        .collect();
    loop {
        let total: usize = folders.iter().map(|folder| size(folder)).sum();
        let opens = |folder: &str| {
            let is_whole = survey.packages.has(folder) && folders.len() > 1;
            let is_group = has(&KNOWN.containers, split_last(folder).1) || size(folder) * 2 > total;
            is_group && !is_whole && !survey.sources.subfolders(folder).is_empty()
        };
        let Some(at) = folders.iter().position(|folder| opens(folder)) else {
            return folders;
        };
        let inside = survey.sources.subfolders(folders.remove(at));
        folders.extend(inside);
    }
}

fn companions(survey: &Survey, name: &str) -> Vec<DraftEntry> {
    let paths = KNOWN
        .companions
        .iter()
        .flat_map(|rule| &rule.globs)
        .map(|glob| glob.text().replace("NAME", name));
    let existing = paths.filter_map(|path| match path.strip_suffix("/**") {
        Some(folder) => {
            (!survey.files.under(folder).is_empty()).then(|| DraftEntry::folder(folder))
        }
        None => survey.files.has(&path).then(|| DraftEntry::file(&path)),
    });
    existing.collect()
}
