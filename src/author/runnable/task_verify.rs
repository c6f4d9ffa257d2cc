//! A task's `verify`: its own tests and the old ones that reach its files, or else the strongest check that can pass.

use std::collections::BTreeSet;

use super::command::{Command, Target};
use super::footprint::{Footprint, Share};
use super::javascript::builds_for;
use super::selection::{is_runnable_test, tests_of};
use super::toolchain::Package;
use super::tooling::Tooling;
use crate::author::suggest::is_within;
use crate::paths::{child, split_last};

/// With more tests than this, the whole suite is run. If another task is yet to change that, only this many are named,
/// beside those that use the task's files themselves.
const MOST_WORTH_NAMING: usize = 8;
/// The most test files in one command. The plan's `verify` runs the rest.
const MOST_NAMED: usize = 24;

/// One task among the others.
struct Task<'a> {
    own: &'a Footprint,
    /// The tasks that need not be done when this one ends.
    unfinished: Vec<&'a Footprint>,
    /// Those of them that wait for it.
    later: Vec<&'a Footprint>,
    all: &'a [Footprint],
    tooling: &'a Tooling<'a>,
}

pub fn commands(at: usize, footprints: &[Footprint], tooling: &Tooling<'_>) -> Vec<Command> {
    let own = &footprints[at];
    let others = footprints.iter().enumerate();
    let unfinished = others.filter(|(other, _)| *other != at && !own.after.contains(other));
    let task = Task {
        own,
        unfinished: unfinished.map(|(_, it)| it).collect(),
        later: footprints
            .iter()
            .filter(|it| it.after.contains(&at))
            .collect(),
        all: footprints,
        tooling,
    };
    own.shares
        .iter()
        .flat_map(|share| task.verify(share))
        .collect()
}

/// What some tasks write in the packages that are installed with one.
fn shares_beside<'a>(package: &Package, tasks: &[&'a Footprint]) -> Vec<&'a Share> {
    let shares = tasks.iter().flat_map(|it| &it.shares);
    shares
        .filter(|it| it.package.is_installed_with(package))
        .collect()
}

impl Task<'_> {
    fn verify(&self, share: &Share) -> Vec<Command> {
        let (package, tooling) = (&share.package, self.tooling);
        let unfinished = shares_beside(package, &self.unfinished);
        let sources = Vec::from_iter(share.sources.iter().map(|it| self.target(it, package)));
        let check = || tooling.check(package, &sources);
        let built = |command: Command| [builds_for(package, tooling), vec![command]].concat();

        // Tests that are written before their code fail, as they should.
        let awaited = if share.sources.is_empty() {
            &self.unfinished
        } else {
            &self.later
        };
        if !share.has_code && shares_beside(package, awaited).iter().any(|it| it.has_code) {
            return check().map(built).unwrap_or_default();
        }

        let suite = tooling.suite(package);
        let is_in_suite =
            |other: &&&Share| other.package == *package || tooling.suite(&other.package) == suite;
        let in_suite = Vec::from_iter(unfinished.iter().filter(is_in_suite));
        let will_tests_change = in_suite.iter().any(|it| it.has_tests);
        if self.all.len() > 1 || suite.is_none() || package.workspace.is_some() {
            let may_run_suite = suite.is_some() && !will_tests_change;
            if let Some(commands) = self.chosen_tests(share, may_run_suite) {
                return commands;
            }
        }

        // A suite may fail while work in it is open, but nothing else would run the tests of this task.
        let has_own_tests = share.has_tests && !share.sources.is_empty();
        let command = if in_suite.is_empty()
            || has_own_tests
            || !will_tests_change && !share.sources.is_empty()
        {
            suite.or_else(check)
        } else {
            check().or_else(|| suite.filter(|_| !will_tests_change))
        };
        command.map(built).unwrap_or_default()
    }

    /// Runs the task's tests and those that reach its files, package by package. `None` if there are none, if they
    /// cannot be named, or if the suite is the shorter way to say it.
    fn chosen_tests(&self, share: &Share, may_run_suite: bool) -> Option<Vec<Command>> {
        let (package, tooling) = (&share.package, self.tooling);
        let template = tooling.test_files_template(package)?;
        if share.sources.is_empty() {
            return None;
        }

        let unfinished = self.unfinished.iter().flat_map(|it| &it.files);
        let unfinished = BTreeSet::from_iter(unfinished.map(String::as_str));
        let reaching = tests_of(&self.own.files, &unfinished, package, tooling);
        let (tests, is_long) = if template.iter().any(|it| it.text.contains("{folders}")) {
            (self.by_folder(share, reaching, &unfinished), false)
        } else {
            self.by_file(share, reaching)
        };

        let mut by_package: Vec<(Package, Vec<Target>)> = Vec::new();
        for test in &tests {
            let owner =
                Package::of_source(test, tooling.repo).filter(|it| it.is_installed_with(package));
            let Some(owner) = owner else { continue };
            let target = self.target(test, package);
            match by_package.iter_mut().find(|(known, _)| *known == owner) {
                Some((_, targets)) => targets.push(target),
                None => by_package.push((owner, vec![target])),
            }
        }

        let mut commands = Vec::new();
        for (owner, targets) in by_package {
            let is_own = owner == *package;
            let run = if is_own && is_long && may_run_suite {
                tooling.suite(package).map(|it| vec![it])
            } else {
                tooling.test_files(&owner, &targets)
            };
            match run {
                Some(run) => commands.extend([builds_for(&owner, tooling), run].concat()),
                None if is_own => return None,
                None => {}
            }
        }
        (!commands.is_empty()).then_some(commands)
    }

    /// For a runner that takes files: the task's own tests, those of `reaching` that use its files themselves, and a few
    /// more. Also says whether the package has more such tests than are worth naming.
    fn by_file(&self, share: &Share, mut reaching: Vec<String>) -> (Vec<String>, bool) {
        let mut tests = share.sources.clone();
        tests.retain(|file| is_runnable_test(file));
        reaching.retain(|test| !tests.contains(test));

        let all = tests.iter().chain(&reaching);
        let in_package = all.filter(|it| is_within(it, &share.package.folder));
        let is_long = in_package.count() > MOST_WORTH_NAMING;

        let (direct, others): (Vec<_>, Vec<_>) = reaching.into_iter().partition(|test| {
            let used = self.tooling.graph.used_by(test);
            used.iter().any(|it| self.own.files.contains(it))
        });
        for (more, most) in [(direct, MOST_NAMED), (others, MOST_WORTH_NAMING)] {
            let room = most.saturating_sub(tests.len());
            tests.extend(more.into_iter().take(room));
        }
        (tests, is_long)
    }

    /// For a runner that takes folders, and tests all that lies in each: the task's sources, and one of the `reaching`
    /// tests for each further folder in which no source is `unfinished`.
    fn by_folder(
        &self,
        share: &Share,
        reaching: Vec<String>,
        unfinished: &BTreeSet<&str>,
    ) -> Vec<String> {
        let mut files = share.sources.clone();
        files.retain(|file| self.is_testable_folder(split_last(file).0, share));

        for test in reaching {
            let is_beside = |file: &str| split_last(file).0 == split_last(&test).0;
            let is_open = |file: &&str| share.package.is_source(file) && is_beside(file);
            let is_covered = files.iter().any(|it| is_beside(it));
            if files.len() < MOST_NAMED && !is_covered && !unfinished.iter().any(is_open) {
                files.push(test);
            }
        }
        files
    }

    /// Go leaves some folders out of `./...`, so one of those with no test need not even compile.
    fn is_testable_folder(&self, folder: &str, share: &Share) -> bool {
        let inside = folder.strip_prefix(&share.package.folder).unwrap_or(folder);
        let is_left_out = |name: &str| name.starts_with(['_', '.']) || name == "testdata";
        if !inside.split('/').any(is_left_out) {
            return true;
        }

        let old = self.tooling.repo.list(folder);
        let old = old.iter().map(|it| child(folder, &it.name));
        let mut files = old.chain(share.sources.iter().cloned());
        files.any(|it| split_last(&it).0 == folder && is_runnable_test(&it))
    }

    /// A file that is there and that a task names may be deleted. One that is named and is not there has to be written.
    fn target(&self, file: &str, package: &Package) -> Target {
        let repo = self.tooling.repo;
        let is_named = |file: &str| {
            self.all
                .iter()
                .any(|it| it.files.iter().any(|named| named == file))
        };
        let folder = split_last(file).0;
        let beside = repo.list(folder);
        let mut beside = beside
            .iter()
            .map(|it| child(folder, &it.name))
            .filter(|it| package.is_source(it));
        let gains_a_source = self
            .own
            .files
            .iter()
            .any(|it| split_last(it).0 == folder && package.is_source(it) && !repo.has(it));
        Target {
            path: file.to_owned(),
            may_go: is_named(file) && repo.has(file),
            folder_may_go: !gains_a_source && beside.all(|it| is_named(&it)),
        }
    }
}
