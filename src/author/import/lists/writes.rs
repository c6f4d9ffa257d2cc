//! What a task writes, and whether two tasks share any of it.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;

use crate::paths::{Folders, PathEntry, PathSet, Reading, StepBudget, split_last};
use crate::repo::Repo;

/// What one task writes.
#[derive(Default)]
pub struct Writes {
    pub entries: Vec<PathEntry>,
    /// The entries that the list only mentions.
    pub mentioned: BTreeSet<String>,
    /// The task may write anything, so it must run alone.
    pub is_open: bool,
    pub warnings: Vec<String>,
    /// Paths that no entry can stand for, such as those in a home folder.
    pub unplaced: BTreeSet<String>,
    /// The entries were picked out of a sentence, where a folder says only roughly where work goes.
    pub is_inferred: bool,
}

/// Which tasks have entries that may hold the same path. What cannot be decided counts as shared.
pub struct Meetings {
    /// For each task, the earlier ones that it meets.
    earlier: Vec<FixedBitSet>,
    /// What each task's entries cover, in lower case: on macOS and Windows `A.ts` and `a.ts` are one file.
    covered: Vec<PathSet>,
}

impl Meetings {
    pub fn new(writes: &[Writes], repo: &Repo) -> Self {
        let entries = writes.iter().flat_map(|writes| &writes.entries);
        let globs = entries.flat_map(|entry| &entry.globs);
        let folders = Folders::new(globs.map(|glob| &**glob));
        let covered = writes.iter();
        let covered = covered.map(|writes| covered_by(&writes.entries, &folders, repo));
        let covered: Vec<PathSet> = covered.collect();

        let budget = StepBudget::default();
        let mut earlier = vec![FixedBitSet::with_capacity(writes.len()); writes.len()];
        for later in 0..writes.len() {
            for task in 0..later {
                earlier[later].set(task, sets_meet(&covered[later], &covered[task], &budget));
            }
        }
        Self { earlier, covered }
    }

    pub fn contains(&self, later: usize, earlier: usize) -> bool {
        self.earlier[later].contains(earlier)
    }

    /// Whether the entries of any task hold a path.
    pub fn is_covered(&self, path: &str) -> bool {
        let path = path.to_lowercase();
        self.covered.iter().any(|set| set.contains(&path))
    }
}

impl Writes {
    /// The files that the list itself gives to both tasks.
    pub fn shared_files<'a>(&'a self, other: &'a Self, budget: &StepBudget) -> BTreeSet<&'a str> {
        let mut shared = BTreeSet::new();
        for ours in &self.entries {
            for theirs in &other.entries {
                shared.extend(self.shared_file(ours, theirs, budget));
            }
        }
        shared
    }

    pub fn shared_unplaced<'a>(&'a self, other: &'a Self) -> BTreeSet<&'a str> {
        let shared = self.unplaced.intersection(&other.unplaced);
        shared.map(String::as_str).collect()
    }

    /// The task's `files`. A run fails a task that changes none of them, and a sentence may name a
    /// folder only to say where to build, or to ask for an empty one. So folders alone give none.
    pub fn files(&self) -> Vec<String> {
        let mut stated: Vec<&PathEntry> = self.entries.iter().collect();
        stated.retain(|entry| !self.mentioned.contains(&entry.text));

        if self.is_inferred && stated.iter().all(|entry| is_folder(entry)) {
            return Vec::new();
        }
        stated.iter().map(|entry| entry.text.clone()).collect()
    }

    /// What the task's owner must be given. Any owner of an open task works alone, and is granted the rest.
    pub fn owned(&self) -> Vec<String> {
        if self.is_open {
            return self.files();
        }
        self.entries.iter().map(|it| it.text.clone()).collect()
    }

    /// The narrower of two entries, if the list gives both tasks a file under them.
    fn shared_file<'a>(
        &self,
        ours: &'a PathEntry,
        theirs: &'a PathEntry,
        budget: &StepBudget,
    ) -> Option<&'a str> {
        if ours.text == theirs.text {
            if !self.is_inferred {
                return Some(&ours.text);
            }
            let name = ours.text.trim_start_matches("**/");
            return (!is_folder(ours) && !name.contains('*')).then_some(name);
        }
        if self.is_inferred || !entries_meet(ours, theirs, budget) {
            return None;
        }

        let is_ours_wide = ours.globs.iter().any(|glob| !glob.is_literal());
        let narrower = if is_ours_wide { theirs } else { ours };
        Some(&narrower.text)
    }
}

/// The paths that `check` will take some entries to include, or more.
fn covered_by(entries: &[PathEntry], folders: &Folders<'_>, repo: &Repo) -> PathSet {
    let mut globs = Vec::new();
    for glob in entries.iter().flat_map(|entry| &entry.globs) {
        globs.push(glob.lowercase());
        if folders.read(glob, |path| repo.is_folder(path)) != Reading::File {
            globs.push(glob.lowercase().below());
        }
    }
    globs.into_iter().collect()
}

fn sets_meet(ours: &PathSet, theirs: &PathSet, budget: &StepBudget) -> bool {
    // Most pairs are plainly apart, and must not use up the budget.
    let mut members = ours.members().iter();
    if !members.any(|member| theirs.may_meet(&member.glob)) {
        return false;
    }

    let found = ours.intersections(theirs, &[], budget);
    !found.is_ok_and(|intersections| intersections.is_empty())
}

/// Whether two entries are known to share a path.
fn entries_meet(ours: &PathEntry, theirs: &PathEntry, budget: &StepBudget) -> bool {
    let mut globs = ours.globs.iter();
    if !globs.any(|glob| theirs.globs.iter().any(|other| glob.may_meet(other))) {
        return false;
    }

    let found = set_of(ours).intersections(&set_of(theirs), &[], budget);
    found.is_ok_and(|intersections| !intersections.is_empty())
}

fn set_of(entry: &PathEntry) -> PathSet {
    entry.globs.iter().cloned().collect()
}

fn is_folder(entry: &PathEntry) -> bool {
    let (_, name) = split_last(&entry.text);
    entry.text.contains('/') && !name.contains('.') && !name.starts_with(char::is_uppercase)
}
