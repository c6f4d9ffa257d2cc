//! What a JavaScript package's scripts and dependencies say of how to run some of its tests, and what to build first.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::command::Command;
use super::scripts::Purpose;
use super::steps::{self, Step};
use super::toolchain::{LanguageKind, Package};
use super::tooling::Tooling;
use super::{pattern, read};
use crate::imports::strings;
use crate::paths::{child, split_last};
use crate::repo::kinds;

/// The test runners that take files as arguments.
static RUNNER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^((vitest|jest|mocha|ava|bun test)|(node|tsx)( \S+)*? --test)( |$)")
});
/// Options whose value may look like a choice of tests.
const PATH_OPTIONS: [&str; 11] = [
    "--dir",
    "--root",
    "--rootDir",
    "--ignore",
    "--exclude",
    "--require",
    "-r",
    "--import",
    "--file",
    "--config",
    "-c",
];

/// The package's own call of its test runner, with `{files}` in place of the tests that it chooses, after the builds
/// that its test script begins with.
pub fn test_files(package: &Package, tooling: &Tooling<'_>) -> Option<Vec<Command>> {
    let (script, step) = package.folders().find_map(|folder| {
        let mut scripts = tooling
            .scripts
            .test_scripts(folder)
            .chain(tooling.scripts.named(folder, "test"));
        scripts.find_map(|script| {
            let mut steps = tooling.scripts.all_steps(script).into_iter();
            let step = steps.find(|it| RUNNER.is_match(&it.text) && it.stands_alone())?;
            Some((script, step))
        })
    })?;

    let called = tooling.scripts.called_within(script);
    let builds = called
        .iter()
        .filter(|it| matches!(it.purpose(), Some(Purpose::Build | Purpose::Generate)));
    let builds = builds.filter(|it| !tooling.scripts.publishes(it));
    let mut commands = Vec::from_iter(builds.take(1).map(|it| it.command()));

    let is_runtime = ["node", "bun"].contains(&step.program());
    let exec = if is_runtime {
        ""
    } else {
        &package.manager.exec
    };
    let text = format!(
        "{}{exec}{} {{files}}",
        step.variables,
        without_choice(&step, tooling)
    );
    commands.push(Command::new(&step.folder, text));
    Some(commands)
}

/// A runner's call with no choice of tests, no watching and no coverage, whose threshold a part of the tests would miss.
fn without_choice(step: &Step, tooling: &Tooling<'_>) -> String {
    let mut words = vec![step.program()];
    for (before, word) in step.words().zip(step.words().skip(1)) {
        let path = steps::inside(&step.folder, word.trim_matches(['"', '\'']));
        let is_path = word.contains('*')
            || kinds::is_test(&path)
            || tooling.repo.is_folder(&path) == Some(true);
        let is_choice =
            is_path && !word.starts_with('-') && !PATH_OPTIONS.contains(&before) && before != "bun";
        let is_dropped = [
            "--coverage",
            "--watch",
            "--watchAll",
            "watch",
            "run",
            "--run",
        ]
        .contains(&word);
        if !is_choice && !is_dropped {
            words.push(word);
        }
    }

    let configs = tooling.repo.list(&step.folder);
    let mut configs = configs
        .iter()
        .filter(|it| it.name.contains(".config.") || it.name == "package.json");
    let has_threshold =
        configs.any(|it| read(tooling.repo, &child(&step.folder, &it.name)).contains("hreshold"));
    match step.program() {
        "vitest" => {
            words.insert(1, "run");
            words.extend(has_threshold.then_some("--coverage.enabled=false"));
        }
        "jest" => words.extend(has_threshold.then_some("--coverage=false")),
        _ => {}
    }
    words.join(" ")
}

/// Builds what a package imports from the others of its workspace.
pub fn builds_for(package: &Package, tooling: &Tooling<'_>) -> Vec<Command> {
    sibling_builds(package, &[&package.folder], tooling)
}

/// Builds what any package of the workspace imports from another.
pub fn workspace_builds(package: &Package, tooling: &Tooling<'_>) -> Vec<Command> {
    sibling_builds(package, &members(package, tooling), tooling)
}

/// Builds the packages of the workspace that those in `folders` import from a folder of output, which a fresh clone
/// lacks. Each comes after those that it depends on. Other languages build what they import unasked.
fn sibling_builds(package: &Package, folders: &[&str], tooling: &Tooling<'_>) -> Vec<Command> {
    if package.language.kind != LanguageKind::JavaScript || package.workspace.is_none() {
        return Vec::new();
    }

    let mut siblings = Vec::new();
    for folder in folders {
        add_dependencies(folder, &mut Vec::new(), &mut siblings, tooling);
    }

    let build = |folder: &str| {
        tooling
            .scripts
            .everyday(folder)
            .find(|it| it.name == "build")
    };
    let unbuilt = siblings
        .iter()
        .filter(|folder| needs_build(folder, tooling));
    let scripts = unbuilt.filter_map(|folder| build(folder).or_else(|| build(package.top())));
    scripts.map(|script| script.command()).collect()
}

/// The folders of the packages in a workspace, but for its fixtures and examples.
fn members<'a>(package: &Package, tooling: &Tooling<'a>) -> Vec<&'a str> {
    let mut folders = Vec::new();
    for file in tooling.files.under(package.top()) {
        if let (folder, "package.json") = split_last(file)
            && !folder.contains("example")
            && !kinds::is_test(&child(folder, "file"))
        {
            folders.push(folder);
        }
    }
    folders
}

fn add_dependencies(
    folder: &str,
    seen: &mut Vec<String>,
    ordered: &mut Vec<String>,
    tooling: &Tooling<'_>,
) {
    let package = tooling.graph.package_of(&child(folder, "package.json"));
    for dependency in package.into_iter().flat_map(|it| it.depends_on) {
        if !seen.contains(&dependency) {
            seen.push(dependency.clone());
            add_dependencies(&dependency, seen, ordered, tooling);
            ordered.push(dependency);
        }
    }
}

fn needs_build(folder: &str, tooling: &Tooling<'_>) -> bool {
    let manifest: Value = serde_json::from_str(&read(tooling.repo, &child(folder, "package.json")))
        .unwrap_or_default();
    let entries = ["main", "module", "types", "exports"].map(|key| strings(&manifest[key]));
    entries.iter().flatten().any(|entry| {
        let start = steps::inside(folder, entry.split('*').next().unwrap_or_default());
        tooling.files.starting_with(&start).is_empty()
    })
}
