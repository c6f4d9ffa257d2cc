//! The packages in which each task writes.

use std::collections::{BTreeMap, BTreeSet};

use super::toolchain::Package;
use crate::author::draft::{Draft, DraftTask};
use crate::author::suggest::is_within;
use crate::author::suggest::layouts::{KNOWN, extension};
use crate::paths::{Glob, PathEntry, split_last};
use crate::plan::enums::Kind;
use crate::repo::{Repo, kinds};

/// The most items to look through for the languages of one glob.
const MOST_WALKED: usize = 2_000;

#[derive(Default)]
pub struct Footprint {
    pub shares: Vec<Share>,
    /// The files that the task names one by one.
    pub files: Vec<String>,
    /// The positions of the tasks that are done before this one starts.
    pub after: BTreeSet<usize>,
}

/// What a task writes in one package.
pub struct Share {
    pub package: Package,
    /// The source files that the task names one by one.
    pub sources: Vec<String>,
    pub has_tests: bool,
    /// Whether it may write sources that are no tests.
    pub has_code: bool,
}

pub fn of_tasks(draft: &Draft, repo: &Repo) -> Vec<Footprint> {
    let mut positions: BTreeMap<&str, usize> = BTreeMap::new();
    let mut footprints: Vec<Footprint> = Vec::new();
    for (at, task) in draft.tasks.iter().enumerate() {
        let mut footprint = Footprint::default();
        let blockers = task.blocked_by.iter();
        for &blocker in blockers.filter_map(|id| positions.get(id.as_str())) {
            footprint.after.insert(blocker);
            footprint.after.extend(&footprints[blocker].after);
        }

        let writes_code = task
            .kind
            .is_none_or(|kind| kind.writes() && kind != Kind::Docs);
        if writes_code {
            footprint.add_entries(&entries_of(task, draft), task.kind, repo);
        }

        positions.insert(&task.id, at);
        footprints.push(footprint);
    }
    footprints
}

/// The task's `files` or, if it names none, its owner's paths.
fn entries_of(task: &DraftTask, draft: &Draft) -> Vec<PathEntry> {
    let mut texts: Vec<&String> = task.files.iter().collect();
    let mut teammates = draft.teammates.iter();
    if texts.is_empty()
        && let Some(owner) = teammates.find(|it| Some(&it.name) == task.owner.as_ref())
    {
        texts.extend(owner.exclusive_write.iter().map(|entry| &entry.text));
    }

    let entries = texts.iter().filter_map(|text| PathEntry::parse(text).ok());
    entries.filter(|entry| !entry.negated).collect()
}

impl Footprint {
    /// Files that are named say more than folders, and sources more than other files, so the rest count only in their absence.
    fn add_entries(&mut self, entries: &[PathEntry], kind: Option<Kind>, repo: &Repo) {
        let globs: Vec<_> = entries.iter().flat_map(|entry| &entry.globs).collect();
        for glob in globs.iter().filter(|glob| glob.is_literal()) {
            self.files.push(glob.text().to_owned());
            self.add_file(glob.text(), repo);
        }

        if self.shares.iter().all(|share| share.sources.is_empty()) {
            for glob in &globs {
                self.add_matches(glob, repo);
            }
        }
        if self.shares.is_empty() {
            for glob in &globs {
                for package in Package::around(glob.folder(), repo) {
                    self.share_of(package);
                }
            }
        }

        for share in &mut self.shares {
            share.has_tests |= kind == Some(Kind::Test);
            share.has_tests |= self
                .files
                .iter()
                .any(|file| kinds::is_test(file) && is_within(file, &share.package.folder));
            share.has_code |= share.sources.is_empty() && kind != Some(Kind::Test);
        }
    }

    fn add_file(&mut self, file: &str, repo: &Repo) {
        let Some(package) = Package::of_source(file, repo) else {
            return;
        };
        let share = self.share_of(package);
        if share.package.is_source(file) {
            share.sources.push(file.to_owned());
            share.has_tests |= kinds::is_test(file);
            share.has_code |= !kinds::is_test(file);
        }
    }

    fn add_matches(&mut self, glob: &Glob, repo: &Repo) {
        let is_folder = glob.is_literal();
        let folder = if is_folder {
            glob.text()
        } else {
            glob.folder()
        };

        // The files of one folder and one extension are all in one package.
        let mut seen = BTreeSet::new();
        for item in repo.walk(folder).take(MOST_WALKED) {
            let file = &item.name;
            if !item.is_folder
                && (is_folder || glob.matches(file))
                && seen.insert((split_last(file).0.to_owned(), extension(file).to_owned()))
                && let Some(package) = Package::of_source(file, repo)
                && !KNOWN.is_fixture_or_vendored(&package.manifest)
            {
                self.share_of(package);
            }
        }
    }

    fn share_of(&mut self, package: Package) -> &mut Share {
        let known = self.shares.iter().position(|it| it.package == package);
        let at = known.unwrap_or(self.shares.len());
        if known.is_none() {
            self.shares.push(Share {
                package,
                sources: Vec::new(),
                has_tests: false,
                has_code: false,
            });
        }
        &mut self.shares[at]
    }
}
