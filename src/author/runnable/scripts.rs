//! The commands that a project declares: the scripts of its manifests and the recipes of its task runners.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::command::Command;
use super::steps::{self, CHECKER, Step};
use super::toolchain::Package;
use super::{ini, pattern, read};
use crate::base::escape::quote;
use crate::imports::{entries, strings};
use crate::paths::split_last;
use crate::repo::{Repo, kinds};

/// Words and programs by which a command sends something out of the machine.
static PUBLISHES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?imx) (^|[\s;&|'"`(/:@]|\w[-_]) (
            (pre|post)?(publish|deploy|release)(Only)? | upload | push
            | np | bumpp | gh-pages | goreleaser | vercel | netlify | surge | codecov | coveralls | scp
            | (npm|pnpm|yarn|lerna)\ version | (kubectl|terraform)\ apply | s3\ (cp|sync) | helm\ (install|upgrade)
        ) ($|[\s;&|'"`):_-]|\.(sh|[cm]?[jt]s|py)\b) | --(publish|deploy|push)\b"#,
    )
});
/// The head of a recipe or of a variable, in a Makefile or a justfile. A parameter of just's may have a default.
static RECIPE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"^@?(\w[\w./-]*)((?: [*+$]?\w+=(?:"[^"]*"|'[^']*'))*[^:=]*?)(::?=|[?+]?=|:)(.*)"#)
});
/// What ends the name of a script in the text of another.
static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| pattern(r#"[\s;&|'"`(){}\[\],@$]+"#));

/// Task runners that take each further argument for one more recipe to run.
const CHAINING_RUNNERS: [&str; 3] = ["make", "just", "task"];

/// The name of the script that stands for what `tox` runs where no environment is named.
const TOX_DEFAULT: &str = "envlist";

/// The names of a script that runs the tests, the likeliest first.
const TEST_NAMES: [&str; 6] = ["test", "tests", "test:ci", "test:unit", "test-unit", "unit"];
/// A step that runs scripts by their names.
static CALL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(npm|pnpm|yarn|bun run|run-s|run-p|npm-run-all|concurrently|turbo|make|just|task|poe|pdm run|composer) |^tox\b",
    )
});

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Test,
    Build,
    Types,
    /// Linters and formatters.
    Style,
    Generate,
}

impl Purpose {
    /// Goes by the words of a name such as `test:types`.
    pub fn of(name: &str) -> Option<Self> {
        const WORDS: [(Purpose, &str); 5] = [
            (
                Purpose::Types,
                "types type typecheck typing tsc mypy pyright",
            ),
            (
                Purpose::Style,
                "lint format fmt style prettier eslint biome ruff clippy vet",
            ),
            (Purpose::Test, "test tests unit"),
            (Purpose::Generate, "generate gen codegen"),
            (Purpose::Build, "build compile"),
        ];
        let has_any = |words: &str| {
            let mut parts = name.split([':', '-', '_', '.']);
            parts.any(|part| words.split(' ').any(|word| word == part))
        };

        // These never end, or need more than a checkout.
        if has_any("watch dev serve ui debug docker e2e bench install") {
            return None;
        }
        let listed = WORDS.iter().find(|(_, words)| has_any(words));
        let vague = has_any("check fix").then_some(Self::Style);
        listed.map(|(purpose, _)| *purpose).or(vague)
    }
}

pub struct Script {
    pub folder: String,
    /// What stands before the name to run it, such as `npm run`. A Makefile's variable and an environment of tox have none.
    pub runner: Option<String>,
    pub name: String,
    pub body: String,
}

impl Script {
    pub fn purpose(&self) -> Option<Purpose> {
        self.runner.as_ref().and_then(|_| Purpose::of(&self.name))
    }

    /// Whether it belongs to a task runner, which installs nothing for it.
    pub fn is_recipe(&self) -> bool {
        CHAINING_RUNNERS.contains(&self.runner.as_deref().unwrap_or_default())
    }

    /// A task runner starts a shell for each line, so a `cd` ends with its line. One that stands alone shows a recipe
    /// that asks for a single shell.
    pub fn steps(&self) -> Vec<Step> {
        let body = self.body.replace("\\\n", " ");
        let is_lone_cd = |line: &str| line.starts_with("cd ") && !line.contains(['&', ';']);
        if !self.is_recipe() || body.lines().any(is_lone_cd) {
            return steps::split(&self.folder, &body);
        }
        let lines = body.lines();
        lines
            .flat_map(|line| steps::split(&self.folder, line))
            .collect()
    }

    /// Whether a program runs scripts of this one's kind.
    fn is_run_by(&self, program: &str) -> bool {
        match self.runner.as_deref() {
            None => program == "tox",
            Some(runner) if self.is_recipe() || CHAINING_RUNNERS.contains(&program) => {
                runner == program
            }
            Some(_) => program != "tox",
        }
    }

    pub fn command(&self) -> Command {
        let runner = self.runner.as_deref().unwrap_or_default();
        Command::new(&self.folder, format!("{runner} {}", quote(&self.name)))
    }

    /// Whether a word calls this script, as one of its hooks, or by a pattern such as `lint:*`.
    fn is_called_by(&self, word: &str) -> bool {
        let word = word.strip_prefix("npm:").unwrap_or(word);
        let hooked = self
            .name
            .strip_prefix("pre")
            .or(self.name.strip_prefix("post"));
        let stem = word.split_once('*').map(|(stem, _)| stem);
        word == self.name
            || hooked == Some(word)
            || stem.is_some_and(|stem| !stem.is_empty() && self.name.starts_with(stem))
    }
}

pub struct Scripts<'a> {
    repo: &'a Repo,
    all: Vec<Script>,
}

impl<'a> Scripts<'a> {
    pub fn read(files: &[String], repo: &'a Repo) -> Self {
        let all = files
            .iter()
            .flat_map(|file| declared_in(file, repo))
            .collect();
        Self { repo, all }
    }

    /// The scripts of a folder that a programmer runs while working. None of them publishes, deploys or releases.
    pub fn everyday(&self, folder: &str) -> impl Iterator<Item = &Script> {
        self.all.iter().filter(move |script| {
            script.folder == folder && script.purpose().is_some() && !self.publishes(script)
        })
    }

    /// Whether an argument could make a script's runner publish, as in `make test deploy`.
    pub fn is_unsafe_with_arguments(&self, script: &Script) -> bool {
        let mut beside = self
            .all
            .iter()
            .filter(|it| it.folder == script.folder && it.runner == script.runner);
        script.is_recipe() && beside.any(|it| self.publishes(it))
    }

    /// The scripts of a folder that run its tests and then end, the likeliest first.
    pub fn test_scripts(&self, folder: &str) -> impl Iterator<Item = &Script> {
        let named = TEST_NAMES
            .iter()
            .flat_map(move |name| self.named(folder, name));
        named.filter(|script| {
            let never_passes = |step: &Step| {
                step.text.contains("no test specified")
                    || step.words().any(|it| {
                        ["--watch", "--watchAll", "docker", "docker-compose"].contains(&it)
                    })
            };
            !self.all_steps(script).iter().any(never_passes) && !self.publishes(script)
        })
    }

    pub fn named(&self, folder: &str, name: &str) -> impl Iterator<Item = &Script> {
        self.all
            .iter()
            .filter(move |it| it.folder == folder && it.name == name && it.runner.is_some())
    }

    /// The scripts that a step runs, with their hooks: those of its own folder or, if it has none, of any other.
    pub fn called_by(&self, step: &Step) -> Vec<&Script> {
        if !CALL.is_match(&step.text) {
            return Vec::new();
        }
        let own_words = step.text.split(" -- ").next().unwrap_or_default();
        let mut words = Vec::from_iter(SEPARATOR.split(own_words).skip(1));
        if step.program() == "tox" && !own_words.contains(" -e") {
            words.push(TOX_DEFAULT);
        }
        let is_called = |it: &&Script| {
            it.is_run_by(step.program()) && words.iter().any(|word| it.is_called_by(word))
        };

        let mut called = Vec::from_iter(self.all.iter().filter(is_called));
        if called.iter().any(|it| it.folder == step.folder) {
            called.retain(|it| it.folder == step.folder);
        }
        called
    }

    /// A script with its hooks, and every script of its folder that those call.
    pub fn called_within(&self, script: &Script) -> Vec<&Script> {
        let is_hook_or_self = |it: &&Script| {
            it.folder == script.folder
                && it.runner == script.runner
                && it.is_called_by(&script.name)
        };
        let mut found = Vec::from_iter(self.all.iter().filter(is_hook_or_self));
        let mut next = 0;
        while let Some(caller) = found.get(next) {
            for called in caller.steps().iter().flat_map(|step| self.called_by(step)) {
                if called.folder == script.folder
                    && !found.iter().any(|it| std::ptr::eq(*it, called))
                {
                    found.push(called);
                }
            }
            next += 1;
        }
        found
    }

    /// The steps of a script, and of all that it calls.
    pub fn all_steps(&self, script: &Script) -> Vec<Step> {
        let called = self.called_within(script);
        called.iter().flat_map(|it| it.steps()).collect()
    }

    /// Whether a script publishes, deploys or releases, by itself or through a script or a file that it may run. A name
    /// stands for the scripts of every folder, since a workspace's script calls those of its packages.
    pub fn publishes(&self, script: &Script) -> bool {
        let mut seen = BTreeSet::new();
        let mut pending = vec![(script.folder.as_str(), script.name.clone())];
        while let Some((folder, text)) = pending.pop() {
            let text = without_checks(&text);
            if PUBLISHES.is_match(&text) {
                return true;
            }
            for word in SEPARATOR.split(&text) {
                if !seen.insert((folder, word.to_owned())) {
                    continue;
                }
                let called = self.all.iter().filter(|script| script.is_called_by(word));
                pending.extend(
                    called.map(|it| (it.folder.as_str(), format!("{}\n{}", it.name, it.body))),
                );
                pending.extend(self.script_file(folder, word).map(|text| (folder, text)));
            }
        }
        false
    }

    /// The code of a file that a word names, unless that is a source or a test, which a tool would only read.
    fn script_file(&self, folder: &str, word: &str) -> Option<String> {
        static NAME: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^[\w./-]+(\.(sh|bash|[cm]?[jt]s|py|rb|mk)|/[\w-]+)$"));
        if !NAME.is_match(word) {
            return None;
        }

        let path = steps::inside(folder, word);
        let is_source = path.split('/').any(|name| ["src", "lib"].contains(&name));
        let is_only_read = !path.ends_with("sh") && (is_source || kinds::is_test(&path));
        (!is_only_read).then(|| without_comments(&read(self.repo, &path)))
    }
}

/// A checker only reads the files that it is given, so `flake8 setup.py` publishes nothing, whatever that file can do.
fn without_checks(text: &str) -> String {
    let is_check = |step: &Step| {
        let is_tool = !step.program().contains('/') && step.words().count() > 1;
        is_tool && CHECKER.is_match(&step.text) && step.stands_alone()
    };
    let commands = text.lines().flat_map(|line| line.split("&&"));
    let others = commands.filter(|it| !steps::split("", it).iter().any(is_check));
    Vec::from_iter(others).join("\n")
}

fn without_comments(text: &str) -> String {
    let is_comment = |line: &str| {
        line.trim_start().starts_with(['#', '*']) || line.trim_start().starts_with("//")
    };
    Vec::from_iter(text.lines().filter(|line| !is_comment(line))).join("\n")
}

fn declared_in(file: &str, repo: &Repo) -> Vec<Script> {
    let (folder, name) = split_last(file);
    let script = |runner: Option<&str>, name: &str, body: String| Script {
        folder: folder.to_owned(),
        runner: runner.map(str::to_owned),
        name: name.to_owned(),
        body,
    };
    let table = |runner: Option<&str>, document: &Value, pointer: &str| {
        let scripts = document.pointer(pointer).into_iter().flat_map(entries);
        Vec::from_iter(scripts.map(|(name, body)| script(runner, name, lines_of(body))))
    };
    let text = || read(repo, file);
    let manager = || Package::of_source(file, repo).map(|it| it.manager);

    match name {
        "package.json" | "composer.json" => {
            let runner = manager().and_then(|it| it.script.as_deref());
            table(
                runner,
                &serde_json::from_str(&text()).unwrap_or_default(),
                "/scripts",
            )
        }
        "pyproject.toml" => {
            let document = toml::from_str(&text()).unwrap_or_default();
            let poe = format!("{}poe", manager().map_or("", |it| &it.exec));
            let tables = [
                (Some("pdm run"), "/tool/pdm/scripts"),
                (Some(poe.as_str()), "/tool/poe/tasks"),
                (None, "/tool/tox/env"),
            ];
            tables
                .iter()
                .flat_map(|(runner, at)| table(*runner, &document, at))
                .collect()
        }
        "tox.ini" => {
            let text = text();
            let listed =
                ini::value(&text, &["envlist", "env_list"]).map(|it| it.replace('\n', ","));
            let default = listed.map(|names| script(None, TOX_DEFAULT, format!("tox -e {names}")));

            let environments = ini::tox_values(&text, "commands").into_iter();
            environments
                .map(|(name, body)| script(None, name, body.replace("{posargs}", "")))
                .chain(default)
                .collect()
        }
        "Taskfile.yml" | "Taskfile.yaml" => table(
            Some("task"),
            &serde_yaml::from_str(&text()).unwrap_or_default(),
            "/tasks",
        ),
        "Makefile" | "makefile" | "GNUmakefile" => recipes("make", folder, &text()),
        "justfile" | "Justfile" | ".justfile" => recipes("just", folder, &text()),
        _ => Vec::new(),
    }
}

/// A script that is a table or a list, as lines. A list inside a list is one command's words.
fn lines_of(body: &Value) -> String {
    let line = |item: &Value| match item {
        Value::Array(_) => strings(item).join(" "),
        _ => lines_of(item),
    };
    let lines: Vec<String> = match body {
        Value::Array(items) => items.iter().map(line).collect(),
        Value::Object(entries) => {
            let is_prose = |key: &str| ["desc", "description", "help", "summary"].contains(&key);
            let commands = entries
                .iter()
                .filter(|(key, _)| !is_prose(key) && !key.ends_with("groups"));
            commands.map(|(_, it)| lines_of(it)).collect()
        }
        _ => return body.as_str().unwrap_or_default().to_owned(),
    };
    lines.join("\n")
}

/// Each body begins with a call of the recipes that run before it.
fn recipes(runner: &str, folder: &str, text: &str) -> Vec<Script> {
    let mut scripts: Vec<Script> = Vec::new();
    for line in without_comments(&text.replace("\\\n", " ").replace("$(MAKE)", "make")).lines() {
        if let Some(head) = RECIPE.captures(line) {
            let prerequisites = head[4].split('#').next().unwrap_or_default();
            scripts.push(Script {
                folder: folder.to_owned(),
                runner: (&head[3] == ":").then(|| runner.to_owned()),
                name: head[1].to_owned(),
                body: format!("{runner} {prerequisites}"),
            });
        } else if let Some(script) = scripts.last_mut().filter(|_| line.starts_with([' ', '\t'])) {
            script.body.push('\n');
            script
                .body
                .push_str(line.trim_start().trim_start_matches(['@', '-']));
        }
    }
    scripts
}
