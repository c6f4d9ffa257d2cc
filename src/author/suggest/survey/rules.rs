//! Applies the rules of `layouts.toml` to the paths of a repository.

use std::collections::BTreeSet;

use super::Survey;
use crate::author::suggest::entry::{DraftEntry, any_holds};
use crate::author::suggest::layouts::{KNOWN, Layout};
use crate::author::suggest::tree::{Tree, is_within};
use crate::paths::{Glob, PathEntry, child, split_last};
use crate::plan::enums::RepoArea;

/// A rule with `**/` that finds more paths than this is written as a wildcard.
const MOST_LISTED: usize = 2;

/// Says whether a path is wanted. The path is a file, or a folder that ends in `/`.
type PathFilter<'a> = &'a dyn Fn(&str) -> bool;

/// A layout that applies, and the folder at which its rules start.
pub struct PlacedLayout {
    pub layout: &'static Layout,
    start: String,
}

impl Survey {
    pub(super) fn find_layouts(&self, is_wanted: fn(&Layout) -> bool) -> Vec<PlacedLayout> {
        let mut placed = Vec::new();
        for layout in KNOWN.layouts.iter().filter(|layout| is_wanted(layout)) {
            for start in self.starts_of(layout) {
                let start = start.to_owned();
                placed.push(PlacedLayout { layout, start });
            }
        }
        placed
    }

    fn starts_of(&self, layout: &Layout) -> BTreeSet<&str> {
        let mut starts = BTreeSet::new();
        if layout.markers.is_empty() {
            starts.insert("");
        }

        for marker in &layout.markers {
            for file in self.files.all() {
                let Some(folder) = file.strip_suffix(marker.as_str()) else {
                    continue;
                };
                if folder.is_empty() || (folder.ends_with('/') && self.is_product(folder)) {
                    let folder = folder.trim_end_matches('/');
                    starts.insert(if layout.from_root { "" } else { folder });
                }
            }
        }
        starts
    }

    /// Folders go first, so that the files in `tests/` do not also give a wildcard for tests beside the code.
    pub(super) fn by_layouts(&self, area: RepoArea, is_wanted: PathFilter<'_>) -> Vec<DraftEntry> {
        let folders = self.by_rules(area, names_folders, is_wanted);
        let files = self.by_rules(area, |rule| !names_folders(rule), &|path| {
            is_wanted(path) && !any_holds(&folders, path)
        });
        [folders, files].concat()
    }

    fn by_rules(
        &self,
        area: RepoArea,
        is_chosen: fn(&Glob) -> bool,
        is_wanted: PathFilter<'_>,
    ) -> Vec<DraftEntry> {
        let mut entries = Vec::new();
        for PlacedLayout { layout, start } in &self.layouts {
            let Some(rules) = layout.areas.get(&area) else {
                continue;
            };
            let rules = rules.iter().flat_map(|rule| &rule.globs);
            for rule in rules.filter(|rule| is_chosen(rule)) {
                for mut entry in self.apply(rule, start, is_wanted) {
                    entry.guess = layout.guess.then_some("from its name");
                    entries.push(entry);
                }
            }
        }
        entries
    }

    /// What some rules find, starting at the root.
    pub(super) fn matching(
        &self,
        rules: &[PathEntry],
        is_wanted: PathFilter<'_>,
    ) -> Vec<DraftEntry> {
        rules
            .iter()
            .flat_map(|rule| &rule.globs)
            .flat_map(|rule| self.apply(rule, "", is_wanted))
            .collect()
    }

    /// The paths that one rule finds below `start`, or a wildcard for them.
    fn apply(&self, rule: &Glob, start: &str, is_wanted: PathFilter<'_>) -> Vec<DraftEntry> {
        if rule.text() == "**" {
            return vec![DraftEntry::folder(start)];
        }

        let folder_rule = rule.text().strip_suffix("/**");
        let found = match folder_rule {
            Some(folder) => find(&self.folders, &Glob::new(folder.into()), start, is_wanted),
            None => find(&self.files, rule, start, is_wanted),
        };

        let is_kind_of_file = folder_rule.is_none() && split_last(rule.text()).1.contains('*');
        let is_scattered = rule.text().contains("**/") && found.len() > MOST_LISTED;
        if !found.is_empty() && (is_kind_of_file || is_scattered) {
            vec![wildcard_for(&found, rule, start)]
        } else if folder_rule.is_some() {
            found.into_iter().map(DraftEntry::folder).collect()
        } else {
            found.into_iter().map(DraftEntry::file).collect()
        }
    }
}

fn names_folders(rule: &Glob) -> bool {
    rule.text().ends_with("**")
}

/// The wanted paths that match below `start`. A folder loses the `/` at its end.
fn find<'a>(tree: &'a Tree, glob: &Glob, start: &str, is_wanted: PathFilter<'_>) -> Vec<&'a str> {
    let start_length = child(start, "").len();
    let mut found = Vec::new();
    for listed in tree.starting_with(&child(start, glob.prefix())) {
        let path = listed.strip_suffix('/').unwrap_or(listed);
        let below_start = path.get(start_length..);
        if below_start.is_some_and(|below| glob.matches(below)) && is_wanted(listed) {
            found.push(path);
        }
    }
    found
}

/// The rule as an entry. One that starts with `**/` is narrowed to the top folder that holds all that it found.
fn wildcard_for(found: &[&str], rule: &Glob, start: &str) -> DraftEntry {
    let fixed = rule.folder();
    let wildcards = rule.text()[fixed.len()..].trim_start_matches('/');
    if !fixed.is_empty() {
        return DraftEntry::wildcard(&child(start, fixed), wildcards);
    }

    let first = found[0];
    let start_length = child(start, "").len();
    let top = first[start_length..]
        .find('/')
        .map(|slash| &first[..start_length + slash]);
    let shared_top = top
        .filter(|_| rule.text().starts_with("**/"))
        .filter(|top| found.iter().all(|path| is_within(path, top)));
    DraftEntry::wildcard(shared_top.unwrap_or(start), wildcards)
}
