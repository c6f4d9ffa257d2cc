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

/// The paths that go by one name: files, and folders that end in `/`. Tests come last.
type Group<'a> = Vec<&'a str>;

/// The names that both the API and the database have, the largest first.
pub fn slices(survey: &Survey, repo: &Repo) -> Vec<Feature> {
    if survey.area(RepoArea::Api).is_empty() || survey.area(RepoArea::Database).is_empty() {
        return Vec::new();
    }

    let slices = groups(survey).filter(|group| {
        group.len() > 1
            && group.iter().any(|path| survey.is_in(RepoArea::Api, path))
            && group
                .iter()
                .any(|path| survey.is_in(RepoArea::Database, path))
    });
    disjoint_features(slices, survey, repo)
}

/// The largest modules, each with its tests.
pub fn modules(survey: &Survey, repo: &Repo) -> Vec<Feature> {
    let modules =
        groups(survey).filter(|group| !group.iter().any(|path| holds_most_code(survey, path)));
    disjoint_features(modules, survey, repo)
}

fn holds_most_code(survey: &Survey, path: &str) -> bool {
    let sources = &survey.sources;
    path.ends_with('/') && sources.starting_with(path).len() * 2 > sources.all().len()
}

fn groups(survey: &Survey) -> impl Iterator<Item = Group<'_>> {
    // In a frontend only the inner folders count: a file is named for its looks, and a top folder is the whole side.
    let folders = survey.folders.all().iter().filter(|folder| {
        let is_inner = folder.matches('/').count() > 1;
        let mut sources = survey.sources.starting_with(folder).iter();
        sources.any(|file| is_inner || !is_user_interface(survey, file))
    });
    let files = survey.sources.all().iter();
    let files = files.filter(|file| !is_user_interface(survey, file));

    let mut groups: BTreeMap<String, Group<'_>> = BTreeMap::new();
    for path in folders.chain(files) {
        let name = stem(path);
        if is_plain(name) && KNOWN.may_name_feature(name) {
            groups.entry(noun_root(name)).or_default().push(path);
        }
    }

    for path in survey.folders.all().iter().chain(survey.files.all()) {
        if survey.is_in(RepoArea::Tests, path)
            && (path.ends_with('/') || KNOWN.is_source(path))
            && let Some(group) = groups.get_mut(&noun_root(stem(path)))
        {
            group.push(path);
        }
    }
    groups.into_values()
}

fn is_user_interface(survey: &Survey, file: &str) -> bool {
    KNOWN.is_component(file) || survey.is_in(RepoArea::Frontend, file)
}

/// The largest first, each without the paths that hold, or lie in, those of a larger one.
fn disjoint_features<'a>(
    groups: impl Iterator<Item = Group<'a>>,
    survey: &Survey,
    repo: &Repo,
) -> Vec<Feature> {
    let mut groups: Vec<Group<'_>> = groups.take(MOST_NAMES).collect();
    let mut sizes = BTreeMap::new();
    for &path in groups.iter().flatten() {
        let sources = survey.sources.starting_with(path);
        sizes.insert(path, sources.iter().map(|file| repo.size(file)).sum());
    }
    sort_largest_first(&mut groups, &sizes);

    let mut taken = BTreeSet::new();
    groups.retain_mut(|group| {
        let has_code = group
            .iter()
            .any(|path| !intersects(&taken, path) && !survey.is_in(RepoArea::Tests, path));
        if has_code {
            group.retain(|path| !intersects(&taken, path) && taken.insert(path));
        }
        has_code
    });
    sort_largest_first(&mut groups, &sizes);

    let groups = groups.into_iter();
    groups.map(|group| feature(group, survey)).collect()
}

fn sort_largest_first(groups: &mut [Group<'_>], sizes: &BTreeMap<&str, u64>) {
    groups.sort_by_cached_key(|group| Reverse(group.iter().map(|path| sizes[path]).sum::<u64>()));
}

/// The feature is named after its path in the API, as that is the name that people use.
pub fn feature(mut group: Group<'_>, survey: &Survey) -> Feature {
    let in_api = group
        .iter()
        .position(|path| survey.is_in(RepoArea::Api, path));
    if let Some(in_api) = in_api {
        group[..=in_api].rotate_right(1);
    }

    let entries = group.iter().map(|path| match path.strip_suffix('/') {
        Some(folder) => DraftEntry::folder(folder),
        None => DraftEntry::file(path),
    });
    Feature {
        name: stem(group[0]).to_owned(),
        entries: entries.collect(),
    }
}

/// Whether a path lies in a taken folder, or holds a taken path.
fn intersects(taken: &BTreeSet<&str>, path: &str) -> bool {
    let is_inside = path
        .match_indices('/')
        .any(|(slash, _)| taken.contains(&path[..=slash]));
    let next = taken.range(path..).next();
    is_inside || next.is_some_and(|next| is_within(next, path.trim_end_matches('/')))
}

/// `users`, from `users/`, `users.controller.ts`, `test_users.py` or `users_handler_test.go`.
fn stem(path: &str) -> &str {
    let (_, name) = split_last(path.trim_end_matches('/'));
    let name = name.split_once('.').map_or(name, |(name, _)| name);
    let name = name.trim_start_matches('_');

    let mut name = name.strip_prefix("test_").unwrap_or(name);
    for ending in &KNOWN.endings {
        name = name.strip_suffix(ending.as_str()).unwrap_or(name);
    }
    name
}

/// A name that is not plain would be written with wildcards, and so take its neighbours too.
fn is_plain(name: &str) -> bool {
    name.chars()
        .all(|character| character.is_alphanumeric() || "-_".contains(character))
}

/// What a noun's singular and plural share, such as `addres` for `address` and `addresses`. It need not be a word.
///
/// The spelling of a plural does not say whether its `e` is the singular's (`cases`, `boxes`), so both forms lose it.
pub fn noun_root(name: &str) -> String {
    let mut name = name.to_lowercase().replace(['-', '_'], "");
    for (plural, singular) in &KNOWN.irregular_plurals {
        if let Some(start) = name.strip_suffix(plural.as_str()) {
            name = format!("{start}{singular}");
        }
    }

    let root = name.trim_end_matches(['s', 'e']);
    match root.strip_suffix('y') {
        Some(start) => format!("{start}i"),
        None => root.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::noun_root;

    #[test]
    fn a_plural_meets_its_singular_and_no_other_noun() {
        let pairs = "order:orders address:addresses status:statuses case:cases box:boxes batch:batches cache:caches \
            category:categories movie:movies key:keys fee:fees tax:taxes person:people child:children shelf:shelves \
            LineItem:line_items index:indices analysis:analyses quiz:quizzes bus:buses hero:heroes use:uses user:users";
        let mut roots = Vec::new();
        for (singular, plural) in pairs.split(' ').filter_map(|pair| pair.split_once(':')) {
            assert_eq!(noun_root(singular), noun_root(plural), "{plural}");
            assert!(!roots.contains(&noun_root(plural)), "{plural}");
            roots.push(noun_root(plural));
        }
    }
}
