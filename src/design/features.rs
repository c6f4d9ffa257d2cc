//! The features of a repository: folders that one teammate could change without the others.

use std::cmp::Reverse;

use super::claim::{Claim, Shape, any_holds};
use super::layouts::{KNOWN, has};
use super::survey::Survey;
use super::tree::{Tree, is_within};
use super::work::Work;
use crate::paths::split_last;
use crate::vocabulary::Part;

pub struct Feature {
    /// Its own folder, then what is named after it elsewhere.
    pub claims: Vec<Claim>,
}

impl Feature {
    pub fn path(&self) -> &str {
        &self.claims[0].base
    }

    pub fn holds(&self, file: &str) -> bool {
        any_holds(&self.claims, file)
    }
}

/// The largest first. Folders that the user named are features, whatever the layout.
pub fn find(survey: &Survey, work: &Work) -> Vec<Feature> {
    let is_code = |folder: &&String| !survey.sources.under(folder).is_empty();
    let chosen: Vec<Claim> = work.folders.iter().filter(is_code).map(|folder| Claim::folder(folder)).collect();
    let is_feature = |claim: &Claim| {
        !has(&KNOWN.common, split_last(&claim.base).1.trim_start_matches('_')) || survey.packages.has(&claim.base)
    };
    let named =
        survey.named_features().into_iter().flat_map(|claim| ungrouped(survey, claim)).filter(is_feature).collect();
    let branches: Vec<Claim> = branches(survey).into_iter().map(Claim::folder).collect();
    let candidates = [chosen, named, branches.iter().filter(|claim| is_feature(claim)).cloned().collect()];
    let mut own = candidates.into_iter().find(|folders| folders.len() > 1).unwrap_or(branches);
    own.sort_by(|a, b| a.base.split('/').cmp(b.base.split('/')));
    own.dedup_by(|inner, outer| outer.covers(inner));

    let folders: Tree = own.iter().map(|claim| claim.base.clone()).collect();
    let mut features: Vec<Feature> = Vec::new();
    let mut taken: Vec<String> = Vec::new();
    for claim in own {
        let mut companions = companions(survey, split_last(&claim.base).1);
        companions.retain(|other| {
            let is_apart = folders.under(&other.base).is_empty()
                && !folders.all().iter().any(|folder| is_within(&other.base, folder));
            is_apart && !taken.contains(&other.base)
        });
        taken.extend(companions.iter().map(|other| other.base.clone()));
        features.push(Feature { claims: [claim].into_iter().chain(companions).collect() });
    }
    features.sort_by_cached_key(|feature| {
        Reverse((survey.sources.under(feature.path()).len(), survey.files.under(feature.path()).len()))
    });
    features
}

/// A route folder such as `(shop)` or `[locale]` only wraps the routes inside it.
fn ungrouped(survey: &Survey, claim: Claim) -> Vec<Claim> {
    let inside = survey.sources.subfolders(&claim.base);
    if inside.is_empty() || !split_last(&claim.base).1.starts_with(['(', '[']) {
        return vec![claim];
    }
    inside.into_iter().flat_map(|folder| ungrouped(survey, Claim::folder(folder))).collect()
}

/// Where the code fans out: each folder that groups others, or has most of the code, gives way to those inside it.
fn branches(survey: &Survey) -> Vec<&str> {
    let size = |folder: &str| survey.sources.under(folder).len();
    let tops = survey.part(Part::Code).iter().filter(|claim| claim.shape == Shape::Folder);
    let mut folders: Vec<&str> = tops.map(|claim| claim.base.as_str()).filter(|folder| size(folder) > 0).collect();
    loop {
        let total: usize = folders.iter().map(|folder| size(folder)).sum();
        let opens = |folder: &str| {
            let is_whole = survey.packages.has(folder) && folders.len() > 1;
            let is_group = has(&KNOWN.containers, split_last(folder).1) || size(folder) * 2 > total;
            is_group && !is_whole && !survey.sources.subfolders(folder).is_empty()
        };
        let Some(at) = folders.iter().position(|folder| opens(folder)) else { return folders };
        let inside = survey.sources.subfolders(folders.remove(at));
        folders.extend(inside);
    }
}

fn companions(survey: &Survey, name: &str) -> Vec<Claim> {
    let paths = KNOWN.companions.iter().flat_map(|rule| &rule.globs).map(|glob| glob.text().replace("NAME", name));
    let existing = paths.filter_map(|path| match path.strip_suffix("/**") {
        Some(folder) => (!survey.files.under(folder).is_empty()).then(|| Claim::folder(folder)),
        None => survey.files.has(&path).then(|| Claim::file(&path)),
    });
    existing.collect()
}
