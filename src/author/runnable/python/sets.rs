//! The sets of dependencies that a Python project declares, in whichever of its files.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::author::read;
use crate::author::runnable::ini;
use crate::author::runnable::toolchain::Package;
use crate::author::runnable::tooling::Tooling;
use crate::base::text::pattern;
use crate::imports::{entries, python_name, strings};
use crate::paths::child;

static REQUIREMENTS_FILE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^((tests?/)?[\w.-]*requirements[\w.-]*|requirements/[\w.-]+)\.txt$")
});
static FOR_TESTS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(requirements[-_/])?test(s|ing)?([-_/]requirements)?(\.txt)?$"));

/// In Python, a key or a variable with the list or the other variable that it is given.
static BINDING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x) (?: ["'](?<key>[\w-]+)["'] \s* (?: : | \]\s*= ) | (?<variable>\w+) \s*= ) \s*
                (?<value> \[ (?: \#.* | "[^"\n]*" | '[^'\n]*' | [^\]] )* | \w+ )"#,
    )
});
/// A string of Python. Comments match too, so that no string is found in one.
static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"#.*|("[^"\n]*"|'[^'\n]*')"#));
static ENTRY_POINT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^.[\w.-]+ *=[^=]"));
static TEST_VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^test(s|ing)?(_(req|dep)\w*)?$"));

/// How a set of dependencies is asked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// The manager installs it unasked.
    Always,
    Extra,
    Group,
    File,
    /// Only tox, CI or a variable of `setup.py` lists it, so its requirements are named one by one.
    Loose,
}

#[derive(PartialEq)]
pub struct Set {
    pub source: Source,
    pub name: String,
    pub requirements: Vec<String>,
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

    /// Whether it requires a distribution that has the name of a module, or lies in it as `zope.interface` does in `zope`.
    pub fn provides(&self, module: &str) -> bool {
        let names = ["", "py", "python-"].map(|start| python_name(&format!("{start}{module}")));
        let mut tops = self
            .requirements
            .iter()
            .filter_map(|it| it.split('.').next());
        tops.any(|top| names.contains(&python_name(top)))
    }

    pub fn is_for_tests(&self) -> bool {
        FOR_TESTS.is_match(&self.name)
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
            !set.is_for_tests(),
            set.source == Source::Loose,
        )
    });
    sets
}

pub fn is_pip(package: &Package) -> bool {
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

/// `setup.py` is not run, and may build its extras anywhere. So each key that is given a list is taken for one.
fn sets_of_script(script: &str) -> Vec<Set> {
    let bindings = Vec::from_iter(BINDING.captures_iter(script));
    let requirements = |value: &str| {
        let is_its_list =
            |it: &&Captures<'_>| it.name("variable").is_some_and(|it| it.as_str() == value);
        let list = bindings
            .iter()
            .find(is_its_list)
            .map_or(value, |it| &it["value"]);
        let items = QUOTED.captures_iter(list).filter_map(|it| it.get(1));
        Vec::from_iter(items.map(|it| it.as_str().to_owned()))
    };

    let mut sets = Vec::new();
    for binding in &bindings {
        let variable = binding
            .name("variable")
            .map(|it| it.as_str().to_lowercase());
        let (source, name) = match (binding.name("key"), variable.as_deref()) {
            (Some(key), _) if script.contains("extras_require") => (Source::Extra, key.as_str()),
            (_, Some("install_requires")) => (Source::Always, ""),
            (_, Some(name)) if TEST_VARIABLE.is_match(name) => (Source::Loose, ""),
            _ => continue,
        };
        let requirements = requirements(&binding["value"]);
        if requirements
            .first()
            .is_some_and(|it| !ENTRY_POINT.is_match(it))
        {
            sets.push(Set::new(
                source,
                name,
                requirements.iter().map(String::as_str),
            ));
        }
    }
    sets
}

fn sets_beside_manifest(top: &str, tooling: &Tooling<'_>) -> Vec<Set> {
    let text = |name: &str| read(tooling.repo, &child(top, name));
    let mut sets = sets_of_script(&text("setup.py"));

    let config = text("setup.cfg");
    let extras = ini::section(&config, "extras_require]").unwrap_or_default();
    for [name, list] in ini::entries(extras) {
        sets.push(Set::new(Source::Extra, name, list.split([',', '\n'])));
    }

    let name_start = child(top, "").len();
    let names = tooling.files.under(top).iter().map(|it| &it[name_start..]);
    for name in names.filter(|name| name.ends_with(".txt") && REQUIREMENTS_FILE.is_match(name)) {
        sets.push(Set::new(Source::File, name, text(name).lines()));
    }

    // A line of tox's with a colon or a brace is for some of its environments only.
    for (_, list) in ini::tox_values(&text("tox.ini"), "deps") {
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
