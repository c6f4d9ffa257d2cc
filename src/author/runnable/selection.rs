//! Finds the tests that exercise some files, by following imports backwards.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::read;
use super::toolchain::Package;
use super::tooling::Tooling;
use crate::author::suggest::layouts::{KNOWN, is_index, stem};
use crate::author::suggest::tree::shared_segments;
use crate::paths::{child, folders_above, split_last};
use crate::repo::kinds;

/// The most tests of a workspace whose imports are read. Those nearest the work come first.
pub const MOST_READ: usize = 400;
/// Folders whose tests are data, or need more than the package's test runner.
const SET_ASIDE: [&str; 8] = [
    "e2e",
    "cypress",
    "playwright",
    "examples",
    "example",
    "fixtures",
    "testdata",
    "__fixtures__",
];

/// Whether a test runner can be pointed at a file.
pub fn is_runnable_test(file: &str) -> bool {
    KNOWN.is_test_case(file) && !file.split('/').any(|name| SET_ASIDE.contains(&name))
}

/// The tests that reach any of the `files`, the most direct first.
///
/// One that is among the `unfinished` files is left out, and so is one that reaches the files only through such a
/// file: it may rightly fail until that work is done.
pub fn tests_of(
    files: &[String],
    unfinished: &BTreeSet<&str>,
    package: &Package,
    tooling: &Tooling<'_>,
) -> Vec<String> {
    let tests = nearest_tests(files, package, tooling);
    let importers = importers(&tests, tooling);

    let mut pending = VecDeque::from_iter(files.iter().cloned());
    for fixture in files
        .iter()
        .filter(|it| kinds::is_test(it) && !KNOWN.is_test_case(it))
    {
        pending.extend(readers_of(fixture, &tests, tooling));
    }

    let mut seen = BTreeSet::new();
    let mut found = Vec::new();
    while let Some(file) = pending.pop_front() {
        let is_blocked =
            unfinished.contains(file.as_str()) && !files.contains(&file) && !is_index(&file);
        if is_blocked || !seen.insert(file.clone()) {
            continue;
        }
        pending.extend(importers.get(&file).into_iter().flatten().cloned());
        if tests.contains(&file.as_str()) {
            found.push(file);
        }
    }
    found
}

fn nearest_tests<'a>(files: &[String], package: &Package, tooling: &Tooling<'a>) -> Vec<&'a str> {
    let files_in_reach = tooling.files.under(package.top()).iter();
    let mut tests: Vec<&str> = files_in_reach.map(String::as_str).collect();
    tests.retain(|it| package.is_source(it) && is_runnable_test(it));

    let nearness =
        |test: &str, file: &str| (test.contains(stem(file)), shared_segments(test, file));
    tests.sort_by_cached_key(|test| {
        std::cmp::Reverse(files.iter().map(|file| nearness(test, file)).max())
    });
    tests.truncate(MOST_READ);
    tests
}

/// For each file that the tests reach, the files that import it. pytest loads each `conftest.py` above a test.
fn importers(tests: &[&str], tooling: &Tooling<'_>) -> BTreeMap<String, Vec<String>> {
    let mut importers: BTreeMap<String, Vec<String>> = BTreeMap::new();
    let mut pending: Vec<String> = tests.iter().rev().map(|it| (*it).to_owned()).collect();
    while let Some(file) = pending.pop() {
        let mut targets = tooling.graph.direct_uses(&file);
        if file.ends_with(".py") && KNOWN.is_test_case(&file) {
            targets.extend(folders_above(&file).map(|it| child(it, "conftest.py")));
        }

        for target in targets {
            if !importers.contains_key(&target) && tooling.repo.has(&target) {
                pending.push(target.clone());
            }
            importers.entry(target).or_default().push(file.clone());
        }
    }
    importers
}

/// The tests that a fixture or a snapshot is named after, or else those whose text names it or its folder.
fn readers_of(fixture: &str, tests: &[&str], tooling: &Tooling<'_>) -> Vec<String> {
    let (folder, name) = split_last(fixture);
    let those = |holds: &dyn Fn(&str) -> bool| {
        let found: Vec<String> = tests
            .iter()
            .filter(|it| holds(it))
            .map(|it| (*it).to_owned())
            .collect();
        (!found.is_empty()).then_some(found)
    };
    those(&|test| name.starts_with(split_last(test).1))
        .or_else(|| those(&|test| read(tooling.repo, test).contains(stem(fixture))))
        .or_else(|| those(&|test| read(tooling.repo, test).contains(split_last(folder).1)))
        .unwrap_or_default()
}
