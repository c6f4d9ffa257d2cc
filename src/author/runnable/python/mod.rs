//! Which of a Python project's sets of dependencies `setup` installs, so that its tests and tools can run.

pub mod flake8;
mod sets;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

pub use self::sets::sets;
use self::sets::{Set, Source, is_pip};
use super::selection::MOST_READ;
use super::toolchain::Package;
use super::tooling::Tooling;
use super::{ini, pattern, push_new, read};
use crate::base::escape::quote;
use crate::paths::child;
use crate::repo::kinds;

static ALL_EXTRAS: LazyLock<Regex> = LazyLock::new(|| pattern(" --all-extras"));
static NO_EXTRA: LazyLock<Regex> = LazyLock::new(|| pattern(" --no-extra"));
/// An import that is not indented, and so is under no condition.
static PLAIN_IMPORT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^(?:from|import) (\w+)"));

/// The command that installs the package, with a set that holds each of the `programs`.
pub fn setup(package: &Package, programs: &[&str], tooling: &Tooling<'_>) -> String {
    let sets = sets(package, tooling);
    let mut chosen: Vec<&Set> = sets
        .iter()
        .filter(|it| it.name == "requirements.txt")
        .collect();
    chosen.extend(sets.iter().find(|it| it.is_for_tests()));
    let mut for_pip = Vec::new();
    for program in programs {
        match chosen
            .iter()
            .copied()
            .chain(&sets)
            .find(|set| set.holds(program))
        {
            Some(set) => push_new(&mut chosen, set),
            None => for_pip.push((*program).to_owned()),
        }
    }

    add_extras_under_test(&mut chosen, &sets, package, tooling);

    let manager = package.manager;
    let mut command = manager.setup.clone().unwrap_or_default();
    let mut extras = Vec::new();
    for set in chosen {
        let name = quote(&set.name);
        match (set.source, &manager.extra, &manager.group) {
            (Source::Always, ..) => {}
            (Source::Extra, Some(option), _) | (Source::Group, _, Some(option)) => {
                command += &format!(" {option} {name}")
            }
            (Source::Extra, ..) => extras.push(set.name.as_str()),
            (Source::Group, ..) => for_pip.push(format!("--group {name}")),
            (Source::File, ..) => for_pip.push(format!("-r {name}")),
            (Source::Loose, ..) => for_pip.extend(set.requirements.iter().map(|it| quote(it))),
        }
    }

    if is_pip(package) && is_installable(package, tooling) {
        let extras = if extras.is_empty() {
            String::new()
        } else {
            format!("[{}]", extras.join(","))
        };
        for_pip.insert(0, format!("-e {}", quote(&format!(".{extras}"))));
    }
    // The pip that comes with most Pythons is too old to know groups.
    if for_pip.iter().any(|it| it.starts_with("--group")) {
        command += &format!(" && {} --upgrade pip", manager.pip);
    }
    if !for_pip.is_empty() {
        command += &format!(" && {} {}", manager.pip, for_pip.join(" "));
    }
    command
}

/// Adds the extras without which tests would fail or be skipped. Unless the project tests with every extra, it takes those
/// of tox's plain environment, and the smallest for each module that a test imports.
fn add_extras_under_test<'a>(
    chosen: &mut Vec<&'a Set>,
    sets: &'a [Set],
    package: &Package,
    tooling: &Tooling<'_>,
) {
    let mut extras = Vec::from_iter(sets.iter().filter(|it| it.source == Source::Extra));
    extras.sort_by_key(|it| it.requirements.len());
    if extras.is_empty() {
        return;
    }

    let is_said = |option: &Regex| {
        let mut test_scripts = tooling.scripts.test_scripts(package.top());
        tooling.ci.mentions(option) || test_scripts.any(|it| option.is_match(&it.body))
    };
    if is_said(&ALL_EXTRAS) && !is_said(&NO_EXTRA) {
        return extras.iter().for_each(|extra| push_new(chosen, extra));
    }

    let tox = read(tooling.repo, &child(package.top(), "tox.ini"));
    for (_, list) in ini::tox_values(&tox, "extras")
        .iter()
        .filter(|(name, _)| name.is_empty())
    {
        // What stands before a colon is a condition.
        let lines = list.lines().filter_map(|line| line.rsplit(':').next());
        for name in lines.flat_map(|line| line.split(',')) {
            if let Some(extra) = extras.iter().find(|it| it.name == name.trim()) {
                push_new(chosen, extra);
            }
        }
    }

    for module in foreign_modules_of_tests(package, tooling) {
        let always = sets.iter().filter(|it| it.source == Source::Always);
        let mut all = always
            .chain(chosen.iter().copied())
            .chain(extras.iter().copied());
        if let Some(set) = all.find(|it| it.provides(&module)) {
            push_new(chosen, set);
        }
    }
}

/// The modules that the package's tests import in any case, but for its own.
fn foreign_modules_of_tests(package: &Package, tooling: &Tooling<'_>) -> BTreeSet<String> {
    let files = tooling.files.under(&package.folder).iter();
    let tests = files.filter(|it| package.is_source(it) && kinds::is_test(it));

    let mut modules = BTreeSet::new();
    for test in tests.take(MOST_READ) {
        let text = read(tooling.repo, test);
        modules.extend(PLAIN_IMPORT.captures_iter(&text).map(|it| it[1].to_owned()));
    }
    modules.retain(|module| {
        let places = [module.clone(), format!("{module}.py"), child("src", module)];
        !places
            .iter()
            .any(|it| tooling.repo.has(&child(&package.folder, it)))
    });
    modules
}

/// Python modules without a build system are found only through the search path, and an install of the user's would
/// lead back to their checkout.
pub fn search_path(package: &Package, tooling: &Tooling<'_>) -> &'static str {
    if !is_pip(package) || is_installable(package, tooling) {
        ""
    } else if tooling.repo.has(&child(&package.folder, "src")) {
        "PYTHONPATH=.:src "
    } else {
        "PYTHONPATH=. "
    }
}

fn is_installable(package: &Package, tooling: &Tooling<'_>) -> bool {
    let text = |name| read(tooling.repo, &child(&package.folder, name));
    text("setup.py").contains("setup(")
        || ["[build-system]", "[project]"]
            .iter()
            .any(|it| text("pyproject.toml").contains(it))
}
