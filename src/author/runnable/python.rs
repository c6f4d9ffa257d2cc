//! Which of a Python project's sets of dependencies `setup` installs, so that its tests and tools can run.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::scripts::tox_values;
use super::toolchain::Package;
use super::tooling::Tooling;
use super::{pattern, push_new, read};
use crate::base::escape::quote;
use crate::imports::{entries, strings};
use crate::paths::child;

static REQUIREMENTS_FILE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^((tests?/)?[\w.-]*requirements[\w.-]*|requirements/[\w.-]+)\.txt$")
});
/// An extra in `setup.py` or in `setup.cfg`, with its requirements.
static OLD_EXTRA: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?m)["']([\w-]+)["']\s*:\s*\[([^\]]*)|^([\w-]+) *=(.*(?:\n[ \t]+.*)*)"#)
});
static FOR_TESTS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(requirements[-_/])?test(s|ing)?([-_/]requirements)?(\.txt)?$"));

/// How a set of dependencies is asked for.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    /// The manager installs it unasked.
    Always,
    Extra,
    Group,
    File,
    /// Only tox or CI lists it, so its requirements are named one by one.
    Loose,
}

#[derive(PartialEq)]
pub struct Set {
    source: Source,
    name: String,
    requirements: Vec<String>,
}

impl Set {
    fn new<'a>(
        source: Source,
        name: &str,
        requirements: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let requirements = requirements
            .into_iter()
            .map(|it| it.trim().trim_matches(['"', '\'']));
        Self {
            source,
            name: name.to_owned(),
            requirements: requirements
                .filter(|it| it.starts_with(char::is_alphabetic))
                .map(str::to_owned)
                .collect(),
        }
    }

    /// A plugin such as `pytest-cov` brings its program with it.
    pub fn holds(&self, program: &str) -> bool {
        self.requirements.iter().any(|requirement| {
            let requirement = requirement.to_lowercase();
            let rest = requirement.strip_prefix(program);
            rest.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
        })
    }
}

/// Every set that the package's manager can install, those for tests first.
pub fn sets(package: &Package, tooling: &Tooling<'_>) -> Vec<Set> {
    let mut sets = Vec::new();
    for folder in package.folders() {
        let manifest = read(tooling.repo, &child(folder, "pyproject.toml"));
        sets.extend(sets_of_manifest(
            &toml::from_str(&manifest).unwrap_or_default(),
        ));
    }
    if is_pip(package) {
        sets.extend(sets_beside_manifest(package.top(), tooling));
    }
    sets.sort_by_key(|set| {
        (
            set.source != Source::Always,
            !FOR_TESTS.is_match(&set.name),
            set.source == Source::Loose,
        )
    });
    sets
}

fn is_pip(package: &Package) -> bool {
    package.manager.group.is_none()
}

fn sets_of_manifest(manifest: &Value) -> Vec<Set> {
    let at = |pointer| manifest.pointer(pointer).unwrap_or(&Value::Null);
    let of_keys = |source, name: &str, table: &Value| {
        Set::new(source, name, entries(table).map(|(key, _)| key.as_str()))
    };

    let mut sets = Vec::new();
    for pointer in ["/project/dependencies", "/tool/uv/dev-dependencies"] {
        sets.push(Set::new(Source::Always, "", strings(at(pointer))));
    }
    for (source, pointer) in [
        (Source::Group, "/dependency-groups"),
        (Source::Group, "/tool/pdm/dev-dependencies"),
        (Source::Extra, "/project/optional-dependencies"),
        (Source::Extra, "/tool/poetry/extras"),
    ] {
        for (name, list) in entries(at(pointer)) {
            sets.push(Set::new(source, name, strings(list)));
        }
    }

    let old_group = at("/tool/poetry/dev-dependencies");
    sets.push(of_keys(Source::Always, "", old_group));
    for (name, group) in entries(at("/tool/poetry/group")) {
        let source = if group["optional"] == true {
            Source::Group
        } else {
            Source::Always
        };
        sets.push(of_keys(source, name, &group["dependencies"]));
    }
    sets
}

fn sets_beside_manifest(top: &str, tooling: &Tooling<'_>) -> Vec<Set> {
    let text = |name: &str| read(tooling.repo, &child(top, name));
    let mut sets = Vec::new();
    for name in ["setup.py", "setup.cfg"] {
        let text = text(name);
        let extras = text.split_once("extras_require").unwrap_or_default().1;
        for extra in OLD_EXTRA.captures_iter(extras.split("\n[").next().unwrap_or_default()) {
            let (_, [name, list]) = extra.extract();
            sets.push(Set::new(Source::Extra, name, list.split([',', '\n'])));
        }
    }

    let name_start = child(top, "").len();
    let names = tooling.files.under(top).iter().map(|it| &it[name_start..]);
    for name in names.filter(|name| name.ends_with(".txt") && REQUIREMENTS_FILE.is_match(name)) {
        sets.push(Set::new(Source::File, name, text(name).lines()));
    }

    // A line of tox's with a colon or a brace is for some of its environments only.
    for (_, list) in tox_values(&text("tox.ini"), "deps") {
        sets.push(Set::new(
            Source::Loose,
            "",
            list.lines().filter(|it| !it.contains([':', '{', '#'])),
        ));
    }
    let installs = tooling
        .ci
        .steps
        .iter()
        .filter(|it| it.runs("pip install") && it.stands_alone());
    for step in installs.filter(|it| it.folder == top) {
        let names = step
            .words()
            .skip(2)
            .filter(|it| *it != "pip" && !it.contains(['/', ':']) && !it.ends_with(".txt"));
        sets.push(Set::new(Source::Loose, "", names));
    }
    sets
}

/// The command that installs the package, with a set that holds each of the `programs`.
pub fn setup(package: &Package, programs: &[&str], tooling: &Tooling<'_>) -> String {
    let sets = sets(package, tooling);
    let mut chosen: Vec<&Set> = sets
        .iter()
        .filter(|it| it.name == "requirements.txt")
        .collect();
    chosen.extend(sets.iter().find(|it| FOR_TESTS.is_match(&it.name)));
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
