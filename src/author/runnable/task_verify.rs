//! A task's `verify`: its own tests and the old ones that reach its files, or else the strongest check that can pass.

use std::collections::BTreeSet;

use super::command::{Command, Target};
use super::footprint::{Footprint, Share};
use super::javascript::builds_for;
use super::push_new;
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
        let takes_folders = template.iter().any(|it| it.text.contains("{folders}"));
        if share.sources.is_empty() {
            return None;
        }

        // A runner that takes folders builds and tests all that lies beside the task's sources.
        let mut tests = share.sources.clone();
        tests.retain(|file| match takes_folders {
            true => self.is_testable_folder(split_last(file).0, share),
            false => is_runnable_test(file),
        });

        let unfinished: BTreeSet<&str> = self
            .unfinished
            .iter()
            .flat_map(|it| &it.files)
            .map(String::as_str)
            .collect();
        let is_beside_open_work = |test: &str| {
            unfinished
                .iter()
                .any(|it| package.is_source(it) && split_last(it).0 == split_last(test).0)
        };
        let own_count = tests.len();
        for test in tests_of(&self.own.files, &unfinished, package, tooling) {
            let is_covered = takes_folders
                && tests
                    .iter()
                    .any(|it| split_last(it).0 == split_last(&test).0);
            if !(is_covered || takes_folders && is_beside_open_work(&test)) {
                push_new(&mut tests, test);
            }
        }
        let is_long = may_run_suite
            && !takes_folders
            && tests
                .iter()
                .filter(|it| is_within(it, &package.folder))
                .count()
                > MOST_WORTH_NAMING;
        if !takes_folders {
            let is_direct = |test: &String| {
                tooling
                    .graph
                    .used_by(test)
                    .iter()
                    .any(|it| self.own.files.contains(it))
            };
            let (direct, others): (Vec<_>, Vec<_>) = tests.drain(own_count..).partition(is_direct);
            tests.extend(direct);
            let room = MOST_WORTH_NAMING.saturating_sub(tests.len());
            tests.extend(others.into_iter().take(room));
        }
        tests.truncate(MOST_NAMED.max(own_count));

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
            let run = if is_own && is_long {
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

    /// Go leaves some folders out of `./...`, so one of those with no test need not even compile.
    fn is_testable_folder(&self, folder: &str, share: &Share) -> bool {
        let inside = folder.strip_prefix(&share.package.folder).unwrap_or(folder);
        let is_left_out = inside.split('/').any(|name| name.starts_with(['_', '.']));

        let old = self.tooling.repo.list(folder);
        let old = old.iter().map(|it| child(folder, &it.name));
        let mut files = old.chain(share.sources.iter().cloned());
        let has_test = files.any(|it| split_last(&it).0 == folder && is_runnable_test(&it));

        !inside.split('/').any(|name| name == "testdata") && (has_test || !is_left_out)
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
