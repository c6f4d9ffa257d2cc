//! Guards the finished work in a shared checkout, where any agent can wipe or overwrite it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::baseline::is_output;
use super::pool::remove_all;
use super::{commit, judge};
use crate::base::error::Result;
use crate::base::ids::TaskId;
use crate::base::text::backticked_list;
use crate::os::git;
use crate::os::git::tree::{Change, Changes, Entry};
use crate::run::RunContext;
use crate::run::event::EventKind;

/// An agent may delete a file between git's listing it and reading it.
const SNAPSHOT_TRIES: usize = 3;

#[derive(Default)]
pub struct Ledger(Mutex<Book>);

#[derive(Default)]
pub struct Book {
    /// What each task wrote, in the order in which they finished.
    works: Vec<(TaskId, Changes)>,
    /// What each of those paths should hold now.
    expected: BTreeMap<String, Option<Entry>>,
    /// The tasks that are at work in the checkout, and so may change their owners' paths.
    at_work: BTreeSet<TaskId>,
    /// The top of git's stash at the last look.
    stash: Option<String>,
}

/// How a path that is not as expected is taken.
#[derive(Clone, Copy, PartialEq)]
enum Finding {
    Intended,
    /// It is back at what it held before a task wrote it.
    Rewound,
    /// It is a new file that its owner may have meant to remove.
    Removed,
    Overwritten,
}

impl Ledger {
    pub fn open(&self) -> MutexGuard<'_, Book> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Book {
    /// Records finished work, which is in the checkout now.
    pub fn enter(&mut self, run: &RunContext<'_>, task: TaskId, changes: &Changes) {
        let mut changes = changes.clone();
        changes.retain(|path, change| {
            !change.is_of_submodule() && !judge::is_generated(run.plan(), path)
        });

        for (path, change) in &changes {
            self.expected.insert(path.clone(), change.new.clone());
        }
        self.works.push((task, changes));
    }

    /// Forgets the work of a task that is not finished after all.
    pub fn strike(&mut self, task: TaskId) {
        self.works.retain(|(author, _)| *author != task);
        let works = &self.works;
        self.expected
            .retain(|path, _| works.iter().any(|(_, changes)| changes.contains_key(path)));
    }

    /// Takes the checkout as it is for right, since between two runs it is the user's.
    pub fn accept_checkout(&mut self, run: &RunContext<'_>) -> Result<()> {
        if !self.expected.is_empty() {
            let entries = run.git.entries(&self.snapshot(run)?)?;
            for (path, expected) in &mut self.expected {
                *expected = entries.get(path).cloned();
            }
        }
        self.stash = run.git.commit("refs/stash")?;
        Ok(())
    }

    pub fn begin_work(&mut self, task: TaskId) {
        self.at_work.insert(task);
    }

    pub fn end_work(&mut self, task: TaskId) {
        self.at_work.remove(&task);
    }

    pub fn at_work(&self) -> impl Iterator<Item = TaskId> {
        self.at_work.iter().copied()
    }

    /// Puts back finished work that was wiped or overwritten, and returns the tree of the checkout after that.
    pub fn mend(&mut self, run: &RunContext<'_>) -> Result<String> {
        let snapshot = self.snapshot(run)?;
        let stash = run.git.commit("refs/stash")?;
        let has_stashed = stash != self.stash;
        self.stash = stash;

        // On another branch, or on one that was rewound, every file may differ. That fails the run, and the next sorts it out.
        let is_off_branch = run
            .branch
            .as_ref()
            .is_some_and(|branch| branch.ensure_movable(run).is_err() || branch.tip(run).is_err());
        if self.expected.is_empty() || is_off_branch {
            return Ok(snapshot);
        }

        let mut entries = run.git.entries(&snapshot)?;
        let mut found = Vec::new();
        for (path, expected) in &self.expected {
            let repair = Change {
                old: entries.remove(path),
                new: expected.clone(),
            };
            if repair.old != repair.new {
                found.push((path.clone(), self.examine(run, path, &repair), repair));
            }
        }

        // A removal that comes with other losses is part of a sweep, such as `git clean`.
        let is_loss = |finding: Finding| matches!(finding, Finding::Rewound | Finding::Overwritten);
        let was_swept = has_stashed || found.iter().any(|(_, finding, _)| is_loss(*finding));

        let mut repairs = Changes::new();
        for (path, finding, repair) in found {
            if is_loss(finding) || finding == Finding::Removed && was_swept {
                repairs.insert(path, repair);
            } else {
                self.expected.insert(path, repair.old);
            }
        }

        if repairs.is_empty() {
            return Ok(snapshot);
        }
        self.restore(run, &snapshot, &repairs)
    }

    /// `repair` leads from what the path holds to what it should.
    fn examine(&self, run: &RunContext<'_>, path: &str, repair: &Change) -> Finding {
        let plan = run.plan();
        let mut earlier = self
            .works
            .iter()
            .filter_map(|(_, changes)| changes.get(path));
        let is_as_before = earlier.any(|change| change.old == repair.old);

        if !self
            .at_work()
            .any(|task| judge::may_change(plan, task, path, repair))
        {
            Finding::Overwritten
        } else if !is_as_before
            || self
                .at_work()
                .any(|task| judge::is_named(plan, task, path, repair))
        {
            Finding::Intended
        } else if repair.old.is_none() {
            Finding::Removed
        } else {
            Finding::Rewound
        }
    }

    fn restore(&self, run: &RunContext<'_>, snapshot: &str, repairs: &Changes) -> Result<String> {
        let head = run.git.commit("HEAD")?;
        let kept_in = commit::keep_tree(run, "overwritten", snapshot, head.as_deref())?;

        let index = run.git.scratch_index(Some(snapshot))?;
        index.git.stage(repairs)?;
        let mut written = Vec::new();
        for (path, repair) in repairs {
            match repair.new {
                Some(_) => written.push(path),
                None => remove_all(&run.checkout.join(path))?,
            }
        }
        index
            .git
            .feed(&["checkout-index", "--force", "-z", "--stdin"], written)?;

        let mut by_author = BTreeMap::<TaskId, Vec<&str>>::new();
        for path in repairs.keys() {
            let last = self
                .works
                .iter()
                .rfind(|(_, changes)| changes.contains_key(path));
            if let Some((author, _)) = last {
                by_author.entry(*author).or_default().push(path);
            }
        }
        for (author, paths) in by_author {
            let message = format!(
                "had its work in {} wiped or overwritten; it is restored, and what was there is kept in `{kept_in}`",
                backticked_list(paths, "and")
            );
            run.emit(Some(author), EventKind::Warning { message });
        }

        index.git.line(&["write-tree"])
    }

    /// A tree that has the team's paths as they are in the checkout, and the rest as `HEAD` has it.
    fn snapshot(&self, run: &RunContext<'_>) -> Result<String> {
        let mut outcome = snapshot(run, self.expected.keys());
        for _ in 1..SNAPSHOT_TRIES {
            outcome = outcome.or_else(|_| snapshot(run, self.expected.keys()));
        }
        outcome
    }
}

/// `known` are read even if git has come to ignore them.
pub fn snapshot<'a>(
    run: &RunContext<'_>,
    known: impl Iterator<Item = &'a String>,
) -> Result<String> {
    let options = [
        "--porcelain",
        "-z",
        "--untracked-files=all",
        "--no-renames",
        "--ignore-submodules=none",
    ];
    let status = run.git.fields(&[&["status"], &options[..]].concat())?;

    let changed = status.iter().filter_map(|line| line.get(3..));
    let mut paths: BTreeSet<&str> = changed.map(|path| path.trim_end_matches('/')).collect();
    for path in known {
        paths.insert(path);
    }
    paths.retain(|path| belongs_in_snapshot(run, path));

    let index = run.git.scratch_index(run.git.commit("HEAD")?.as_deref())?;
    let update = [
        "update-index",
        "--add",
        "--remove",
        "--replace",
        "-z",
        "--stdin",
    ];
    index.git.feed(&update, paths)?;
    index.git.line(&["write-tree"])
}

fn belongs_in_snapshot(run: &RunContext<'_>, path: &str) -> bool {
    let file = run.checkout.join(path);
    let is_folder = file.symlink_metadata().is_ok_and(|found| found.is_dir());

    // A file that became a folder goes when the folder's files are added.
    let can_be_read = !is_folder || git::is_checkout(&file) && git::commit(&file, "HEAD").is_ok();
    can_be_read && judge::is_the_teams(run.plan(), path, is_folder) && !is_output(&file)
}
