//! Features that have no folder of their own: what goes by one name across the layers, such as `routes/users.ts`,
//! `models/user.ts` and `tests/test_users.py`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::entry::DraftEntry;
use super::features::Feature;
use super::layouts::KNOWN;
use super::survey::Survey;
use super::tree::is_within;
use crate::paths::split_last;
use crate::plan::enums::RepoArea;
use crate::repo::Repo;

/// Weighing a name takes a call to the disk for each of its files, and a flat folder may hold any number.
const MOST_NAMES: usize = 2_000;

/// Files, and folders that end in `/`. The product's come before the tests'.
type Group<'a> = Vec<&'a str>;

/// The names that both the API and the database have, the largest first.
pub fn slices(survey: &Survey, repo: &Repo) -> Vec<Feature> {
    if [RepoArea::Api, RepoArea::Database]
        .iter()
        .any(|&part| survey.part(part).is_empty())
    {
        return Vec::new();
    }
    let reaches = |group: &Group<'_>, part| group.iter().any(|path| survey.is_of(part, path));
    let is_slice = |group: &Group<'_>| {
        group.len() > 1 && reaches(group, RepoArea::Api) && reaches(group, RepoArea::Database)
    };
    apart(groups(survey).filter(is_slice), survey, repo)
}

/// The largest modules, each with its tests.
pub fn modules(survey: &Survey, repo: &Repo) -> Vec<Feature> {
    let is_most = |path: &&str| {
        path.ends_with('/') && survey.sources.starting(path).len() * 2 > survey.sources.all().len()
    };
    apart(
        groups(survey).filter(|group| !group.iter().any(is_most)),
        survey,
        repo,
    )
}

fn groups(survey: &Survey) -> impl Iterator<Item = Group<'_>> {
    // In a frontend only the inner folders count: a file is named for its looks, and a top folder is the whole side.
    let is_drawn = |file: &str| KNOWN.is_component(file) || survey.is_of(RepoArea::Frontend, file);
    let folders = survey.folders.all().iter().filter(|folder| {
        let is_inner = folder.matches('/').count() > 1;
        survey
            .sources
            .starting(folder)
            .iter()
            .any(|file| is_inner || !is_drawn(file))
    });
    let mut groups: BTreeMap<String, Group<'_>> = BTreeMap::new();
    for path in folders.chain(survey.sources.all().iter().filter(|file| !is_drawn(file))) {
        let name = stem(path);
        if is_plain(name) && KNOWN.may_name_feature(name) {
            groups.entry(singular(name)).or_default().push(path);
        }
    }
    let paths = survey.folders.all().iter().chain(survey.files.all());
    for test in paths.filter(|path| {
        survey.is_of(RepoArea::Tests, path) && (path.ends_with('/') || KNOWN.is_source(path))
    }) {
        groups
            .entry(singular(stem(test)))
            .and_modify(|group| group.push(test));
    }
    groups.into_values()
}

/// The largest first, each without the paths that hold, or lie in, those of a larger one.
fn apart<'a>(
    groups: impl Iterator<Item = Group<'a>>,
    survey: &Survey,
    repo: &Repo,
) -> Vec<Feature> {
    let mut groups: Vec<Group<'_>> = groups.take(MOST_NAMES).collect();
    let size = |path: &str| {
        survey
            .sources
            .starting(path)
            .iter()
            .map(|file| repo.size(file))
            .sum()
    };
    let sizes: BTreeMap<&str, u64> = groups
        .iter()
        .flatten()
        .map(|&path| (path, size(path)))
        .collect();
    let by_size = |group: &Group<'_>| Reverse(group.iter().map(|path| sizes[path]).sum::<u64>());
    groups.sort_by_cached_key(by_size);
    let mut taken: BTreeSet<&str> = BTreeSet::new();
    groups.retain_mut(|group| {
        let has_code = group
            .iter()
            .any(|path| !meets(&taken, path) && !survey.is_of(RepoArea::Tests, path));
        group.retain(|path| has_code && !meets(&taken, path) && taken.insert(path));
        has_code
    });
    groups.sort_by_cached_key(by_size);
    groups
        .into_iter()
        .map(|group| feature(group, survey))
        .collect()
}

/// The API's name for it is the one that people use.
pub fn feature(mut group: Vec<&str>, survey: &Survey) -> Feature {
    let first = group
        .iter()
        .position(|path| survey.is_of(RepoArea::Api, path))
        .unwrap_or(0);
    group[..=first].rotate_right(1);
    let claim = |path: &&str| {
        path.strip_suffix('/')
            .map_or_else(|| DraftEntry::file(path), DraftEntry::folder)
    };
    Feature {
        name: stem(group[0]).to_owned(),
        claims: group.iter().map(claim).collect(),
    }
}

fn meets(taken: &BTreeSet<&str>, path: &str) -> bool {
    path.match_indices('/')
        .any(|(slash, _)| taken.contains(&path[..=slash]))
        || taken
            .range(path..)
            .next()
            .is_some_and(|next| is_within(next, path.trim_end_matches('/')))
}

/// `users`, from `users/`, `users.controller.ts`, `test_users.py` or `users_handler_test.go`.
fn stem(path: &str) -> &str {
    let name = split_last(path.trim_end_matches('/')).1;
    let name = name
        .split_once('.')
        .map_or(name, |(name, _)| name)
        .trim_start_matches('_');
    let name = name.strip_prefix("test_").unwrap_or(name);
    KNOWN.endings.iter().fold(name, |name, ending| {
        name.strip_suffix(ending.as_str()).unwrap_or(name)
    })
}

/// Any other name would be claimed with wildcards, and so take its neighbours too.
fn is_plain(name: &str) -> bool {
    name.chars()
        .all(|c| c.is_alphanumeric() || "-_".contains(c))
}

fn singular(name: &str) -> String {
    let name = name.to_lowercase().replace(['-', '_'], "");
    name.strip_suffix("ies").map_or_else(
        || name.trim_end_matches('s').to_owned(),
        |start| format!("{start}y"),
    )
}
