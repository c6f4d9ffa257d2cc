//! The features of a repository: paths that one teammate could change without the others.

use std::cmp::Reverse;

use super::entry::{DraftEntry, Shape, any_holds};
use super::layouts::{KNOWN, has};
use super::survey::Survey;
use super::tree::{Tree, is_within};
use super::work::WorkPaths;
use crate::paths::{child, split_last};
use crate::plan::enums::RepoArea;
use crate::repo::Repo;

/// No team has seats for more.
const MOST_MODULES: usize = 12;

pub struct Feature {
    pub name: String,
    /// The feature's own folder or file, then what is named after it elsewhere.
    pub entries: Vec<DraftEntry>,
}

impl Feature {
    /// A source file, with the tests that have its name.
    pub fn of_file(file: &str, survey: &Survey) -> Self {
        let (_, file_name) = split_last(file);
        let name = file_name.split('.').next().unwrap_or_default().to_owned();
        let entries = [vec![DraftEntry::file(file)], companions(survey, &name)].concat();
        Self { name, entries }
    }

    pub fn path(&self) -> &str {
        &self.entries[0].base
    }

    pub fn holds(&self, file: &str) -> bool {
        any_holds(&self.entries, file)
    }
}

/// The features, the likeliest first. Folders that the user named are features, whatever the layout.
pub fn find(survey: &Survey, work: &WorkPaths, repo: &Repo) -> Vec<Feature> {
    let mut named: Vec<&str> = work.folders.iter().map(String::as_str).collect();
    named.retain(|folder| !survey.sources.under(folder).is_empty());

    if_several(from_folders(survey, &named))
        .or_else(|| if_several(from_entries(survey, by_layout(survey))))
        .unwrap_or_else(|| by_shape(survey, work, repo))
}

/// In a flat project, the largest source files stand in for features.
fn by_modules(survey: &Survey, repo: &Repo) -> Vec<Feature> {
    let mut files = Vec::from_iter(survey.sources.all());
    // The entry for a name with a wildcard in it would hold other files too.
    files.retain(|file| !file.contains(['*', '?']));
    files.sort_by_cached_key(|file| Reverse(repo.size(file)));
    let modules = files.into_iter().map(|file| Feature::of_file(file, survey));
    modules
        .filter(|it| it.name.starts_with(char::is_alphabetic) && KNOWN.may_name_feature(&it.name))
        .take(MOST_MODULES)
        .collect()
}

fn if_several(features: Vec<Feature>) -> Option<Vec<Feature>> {
    (features.len() > 1).then_some(features)
}

/// Where no layout names features, the folders where the code fans out stand in for them, or else its modules.
fn by_shape(survey: &Survey, work: &WorkPaths, repo: &Repo) -> Vec<Feature> {
    let branches = branches(survey);
    let mut likely = branches.clone();
    likely.retain(|folder| may_be_feature(survey, folder));

    if_several(from_folders(survey, &likely))
        .or_else(|| if_several(work.is_anywhere().then(|| by_modules(survey, repo))?))
        .unwrap_or_else(|| from_folders(survey, &branches))
}

/// False for a whole frontend, a layer, and a Go program's entry point.
fn may_be_feature(survey: &Survey, folder: &str) -> bool {
    let (above, name) = split_last(folder);
    let is_whole_side = above.is_empty() && survey.is_in(RepoArea::Frontend, &child(folder, ""));
    let is_entry_point = above == "cmd";
    let has_fitting_name = survey.packages.has(folder) || KNOWN.may_name_feature(name);
    has_fitting_name && !is_whole_side && !is_entry_point
}

/// The folders that a layout calls features.
fn by_layout(survey: &Survey) -> Vec<DraftEntry> {
    let mut entries: Vec<DraftEntry> = survey
        .in_product(RepoArea::Feature)
        .into_iter()
        .flat_map(|entry| without_route_groups(survey, entry))
        .collect();
    entries.retain(|entry| {
        let name = split_last(&entry.base).1.trim_start_matches('_');
        !has(&KNOWN.common, name) || survey.packages.has(&entry.base)
    });

    // A folder that holds most of the others is the project itself.
    let folders: Tree = entries.iter().map(|entry| entry.base.clone()).collect();
    entries.retain(|entry| folders.under(&entry.base).len() * 2 <= folders.all().len());
    entries
}

/// A route folder such as `(shop)` or `[locale]` only wraps the routes inside it.
fn without_route_groups(survey: &Survey, entry: DraftEntry) -> Vec<DraftEntry> {
    let subfolders = survey.sources.subfolders(&entry.base);
    let is_group = split_last(&entry.base).1.starts_with(['(', '[']);
    if subfolders.is_empty() || !is_group {
        return vec![entry];
    }

    subfolders
        .into_iter()
        .flat_map(|folder| without_route_groups(survey, DraftEntry::folder(folder)))
        .collect()
}

fn from_folders(survey: &Survey, folders: &[&str]) -> Vec<Feature> {
    let entries = folders.iter().copied().map(DraftEntry::folder);
    from_entries(survey, entries.collect())
}

/// A feature for each entry that lies in no other, the largest first.
fn from_entries(survey: &Survey, mut homes: Vec<DraftEntry>) -> Vec<Feature> {
    homes.sort_by(|a, b| a.base.split('/').cmp(b.base.split('/')));
    homes.dedup_by(|inner, outer| outer.covers(inner));
    let folders: Tree = homes.iter().map(|home| home.base.clone()).collect();

    let mut features = Vec::new();
    let mut taken: Vec<String> = Vec::new();
    for home in homes {
        let name = split_last(&home.base).1.to_owned();
        let mut entries = companions(survey, &name);
        entries.retain(|entry| is_apart(&entry.base, &folders) && !taken.contains(&entry.base));
        taken.extend(entries.iter().map(|entry| entry.base.clone()));

        entries.insert(0, home);
        features.push(Feature { name, entries });
    }

    features.sort_by_cached_key(|feature| {
        let sources = survey.sources.under(feature.path()).len();
        let files = survey.files.under(feature.path()).len();
        Reverse((sources, files))
    });
    features
}

/// Whether a path neither holds one of the folders nor lies in one.
fn is_apart(path: &str, folders: &Tree) -> bool {
    let is_inside = folders.iter().any(|folder| is_within(path, folder));
    !is_inside && folders.under(path).is_empty()
}

/// The tests and handlers that are named after a feature, outside its folder.
fn companions(survey: &Survey, name: &str) -> Vec<DraftEntry> {
    let mut entries = Vec::new();
    for glob in KNOWN.companions.iter().flat_map(|rule| &rule.globs) {
        let path = glob.text().replace("NAME", name);
        match path.strip_suffix("/**") {
            Some(folder) if !survey.files.under(folder).is_empty() => {
                entries.push(DraftEntry::folder(folder));
            }
            None if survey.files.has(&path) => entries.push(DraftEntry::file(&path)),
            _ => {}
        }
    }
    entries
}

/// The folders at which the code fans out.
fn branches(survey: &Survey) -> Vec<&str> {
    let mut folders: Vec<&str> = survey
        .area(RepoArea::Code)
        .iter()
        .filter(|entry| entry.shape == Shape::Folder)
        .map(|entry| entry.base.as_str())
        .filter(|folder| !survey.sources.under(folder).is_empty())
        .collect();

    while let Some(at) = position_of_group(survey, &folders) {
        let group = folders.remove(at);
        folders.extend(survey.sources.subfolders(group));
    }
    folders
}

/// The first folder that only groups others, or has most of the code, and so gives way to those inside it.
fn position_of_group(survey: &Survey, folders: &[&str]) -> Option<usize> {
    let sources_in = |folder: &&str| survey.sources.under(folder).len();
    let total: usize = folders.iter().map(sources_in).sum();
    folders.iter().position(|folder| {
        let is_one_of_several_packages = survey.packages.has(folder) && folders.len() > 1;
        let is_container = has(&KNOWN.containers, split_last(folder).1);
        let has_most = sources_in(folder) * 2 > total;
        (is_container || has_most)
            && !is_one_of_several_packages
            && !survey.sources.subfolders(folder).is_empty()
    })
}
