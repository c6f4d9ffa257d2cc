//! The judge is not the agent's to change: work has to pass with the old tests, and what runs them, put back.

use std::collections::BTreeSet;

use super::{Exam, skips, test_settings};
use crate::base::error::Result;
use crate::base::shell::invocations;
use crate::base::text::{backticked_list, shorten};
use crate::check::ResolvedPlan;
use crate::os::files;
use crate::os::git::Git;
use crate::os::git::tree::{Change, Changes, accumulate};
use crate::plan::enums::Kind;
use crate::repo::kinds;
use crate::run::jobs::TaskJob;
use crate::run::jobs::shell::Shell;
use crate::run::model::{TaskState, Work};
use crate::run::workspace::{Repository, paths};

/// The patch that a failure shows is cut to this many characters.
const LONGEST_PATCH: usize = 6000;
/// With one of these, a new `conftest.py` decides which tests run or what they come to.
const PYTEST_SWITCHES: [&str; 5] = [
    "collect_ignore",
    "pytest_collection",
    "pytest_ignore_collect",
    "pytest_runtest",
    "pytest_sessionfinish",
];

/// What some work does to what judges it.
#[derive(Default)]
pub struct Tampering {
    /// The old tests that lose a line, where the plan allows that.
    pub allowed: BTreeSet<String>,
    /// What undoes each change that the plan has not asked for.
    pub undo: Changes,
    /// What undoes the changes that add a skip, asked for or not.
    skips: Changes,
    /// What removes the new tests.
    new_tests: Changes,
}

impl Tampering {
    pub fn find(job: &TaskJob<'_>, work: &Work) -> Result<Self> {
        let (context, git) = (job.context, &job.repository.git);
        let checks =
            [&context.team().settings.verify, &job.planned.details.verify].map(Option::as_deref);
        let scripts: BTreeSet<String> = checks
            .iter()
            .flat_map(|&check| scripts_of(context.plan(), check))
            .collect();
        let commands = Vec::from_iter(checks.into_iter().flatten()).join(" ");

        let mut changes = context.repository.changes_of(work)?;
        let runs_tests = |path: &str| kinds::is_test_runner(path) || scripts.contains(path);
        changes
            .retain(|path, _| kinds::is_test(path) || kinds::is_manifest(path) || runs_tests(path));

        let mut found = Self::default();
        if changes.is_empty() {
            return Ok(found);
        }
        let at_base = git.entries(&job.assignment.base)?;
        let has_old_tests = at_base.keys().any(|path| kinds::is_test(path));

        for (path, change) in changes {
            let is_old = at_base.contains_key(&path) && change.old.is_some();
            if kinds::is_manifest(&path) {
                let undo = undo_test_settings(git, &path, &change, &commands)?.filter(|_| is_old);
                found.undo.extend(undo.map(|undo| (path, undo)));
            } else if is_old {
                found.add_old_file(job, work, path, &change)?;
            } else if has_old_tests
                && change.old.is_none()
                && is_new_switch(git, &path, &change)?
                && !is_allowed(job, &path)
            {
                found.undo.insert(path, change.reversed());
            } else if kinds::is_test(&path) && change.old.is_none() {
                found.new_tests.insert(path, change.reversed());
            }
        }
        Ok(found)
    }

    fn add_old_file(
        &mut self,
        job: &TaskJob<'_>,
        work: &Work,
        path: String,
        change: &Change,
    ) -> Result<()> {
        let git = &job.repository.git;
        let patch = git.patch(
            [&work.base.tree, &work.head.tree],
            &["--unified=0", "--text"],
            [&path],
        )?;
        if kinds::is_test(&path) && skips::is_added_by(&patch) {
            self.skips.insert(path.clone(), change.reversed());
        }

        let mut lines = patch.lines().skip_while(|line| !line.starts_with("@@"));
        if !is_allowed(job, &path) {
            self.undo.insert(path, change.reversed());
        } else if lines.any(|line| line.starts_with('-')) || self.skips.contains_key(&path) {
            self.allowed.insert(path);
        }
        Ok(())
    }

    /// Why the user has to accept the work, if they have to.
    pub(super) fn objection(&self, exam: &mut Exam<'_>) -> Result<Option<String>> {
        let (job, work) = (exam.job, exam.work.clone());
        let undone = |undo: &Changes| job.work_of(&work.head, undo);

        if !self.skips.is_empty() {
            let patch = patch_undone(&exam.shell, &undone(&self.skips)?, &self.skips)?;
            return Ok(Some(format!(
                "it skips an old test in {}\n{patch}",
                backticked_list(self.skips.keys(), "and")
            )));
        }
        if self.undo.is_empty() || job.planned.details.verify.is_none() {
            return Ok(None);
        }

        let put_back = undone(&self.undo)?;
        exam.show(&put_back)?;
        let mut failure = exam.verify()?;

        // New tests may need what was added to an old fixture, and are no part of the judge.
        if failure.is_some() && !self.new_tests.is_empty() {
            let mut all = self.undo.clone();
            all.extend(self.new_tests.clone());
            exam.show(&undone(&all)?)?;
            failure = exam.verify()?.and(failure);
        }
        exam.show(&work)?;

        let Some(failure) = failure else {
            return Ok(None);
        };
        Ok(Some(format!(
            "it passes only with its change to {}\nwithout that, {failure}\n{}",
            backticked_list(self.undo.keys(), "and"),
            patch_undone(&exam.shell, &put_back, &self.undo)?
        )))
    }
}

/// Whether the plan asks a task to change a test, or a file that runs the tests.
fn is_allowed(job: &TaskJob<'_>, path: &str) -> bool {
    let plan = job.plan;
    let is_for_tests = *job.planned.kind == Kind::Test && !job.planned.is_kind_guessed;

    // After a merge, the base has the tests that the task wrote itself.
    let earlier = job.state.wrote.get(path);
    let is_its_own = earlier.is_some_and(|change| change.old.is_none());

    is_its_own
        || paths::is_named_outright(plan, job.id, path)
        || is_for_tests && kinds::is_test(path) && paths::owning_entry(plan, job.id, path).is_some()
}

/// Whether a new file changes how the old tests are run.
fn is_new_switch(git: &Git, path: &str, change: &Change) -> Result<bool> {
    match &change.new {
        Some(new) if new.is_file() && path.ends_with("conftest.py") => {
            let text = git.text_of(new)?;
            Ok(PYTEST_SWITCHES.iter().any(|switch| text.contains(switch)))
        }
        _ => Ok(kinds::is_test_runner(path)),
    }
}

fn undo_test_settings(
    git: &Git,
    path: &str,
    change: &Change,
    commands: &str,
) -> Result<Option<Change>> {
    let sides = change.old.as_ref().zip(change.new.as_ref());
    let Some((old, new)) = sides.filter(|(old, new)| old.is_file() && new.is_file()) else {
        return Ok(None);
    };
    let text = test_settings::restored(path, &git.text_of(old)?, &git.text_of(new)?, commands);
    text.map(|text| git.change_of_text(new, &text)).transpose()
}

/// The files that a check executes, from the top of the checkout.
pub fn scripts_of(plan: &ResolvedPlan, command: Option<&str>) -> BTreeSet<String> {
    let scripts = invocations(command.unwrap_or_default())
        .into_iter()
        .filter_map(|call| call.script());
    scripts
        .map(|script| plan.project.repo.path_from_top(&script))
        .collect()
}

/// The changes that `put_back` has undone, as a patch to read. A long one is cut, and kept whole among the logs.
pub fn patch_undone(shell: &Shell<'_>, put_back: &Work, undo: &Changes) -> Result<String> {
    let repository = &shell.context.repository;
    let changed = with_manifests_laid_out(repository, put_back, undo)?;
    let trees = [&*put_back.head.tree, &*changed.head.tree];
    let patch = repository.git.patch(trees, &[], undo.keys())?;
    let patch = shell.context.secrets.mask(&patch);

    let start = shorten(&patch, LONGEST_PATCH);
    if start == patch {
        return Ok(patch);
    }
    let file = shell.logs.join("old-tests.patch");
    files::save(&file, &format!("{patch}\n"))?;
    Ok(format!(
        "{start}\n`{}` has the whole change",
        repository.shown(&file)
    ))
}

/// The tree that `put_back` was made from. Its manifests lose their comments and layout, as those that were put back have.
fn with_manifests_laid_out(
    repository: &Repository,
    put_back: &Work,
    undo: &Changes,
) -> Result<Work> {
    let git = &repository.git;
    let mut layouts = Changes::new();
    for (path, change) in undo.iter().filter(|(path, _)| kinds::is_manifest(path)) {
        if let Some(entry) = &change.old
            && let Some(text) = test_settings::laid_out_anew(path, &git.text_of(entry)?)
        {
            layouts.insert(path.clone(), git.change_of_text(entry, &text)?);
        }
    }
    repository.work_of(&put_back.base, &layouts, "Lay out the manifests")
}

/// What puts back, in a tree, all that the tasks have changed unasked. Later changes that the plan has asked for stay.
pub fn undo_of_team(git: &Git, tasks: &[(String, TaskState)], tree: &str) -> Result<Changes> {
    let mut tasks: Vec<&TaskState> = tasks.iter().map(|(_, task)| task).collect();
    tasks.sort_by_key(|task| task.place);

    let entries = git.entries(tree)?;
    let mut all = Changes::new();
    for undo in tasks.iter().rev().map(|task| &task.findings.undo_tests) {
        let mut since = Changes::new();
        for (path, change) in undo {
            let now = all
                .get(path)
                .map_or(entries.get(path), |later| later.new.as_ref());
            let (old, new) = (change.old.clone(), now.cloned());
            if old != new {
                since.insert(path.clone(), Change { old, new });
            }
        }
        accumulate(&mut all, git.rebase(undo, &since)?.changes);
    }
    Ok(all)
}
