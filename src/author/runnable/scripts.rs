//! The commands that a project declares: the scripts of its manifests and the recipes of its task runners.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::toolchain::{self, Command};
use super::{pattern, read};
use crate::base::escape::quote;
use crate::paths::{child, split_last};
use crate::repo::{Repo, kinds};

/// Words and programs by which a command sends something out of the machine.
static SHIPS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?imx) (^|[\s;&|'"`(/:@]|\w[-_]) (
            (pre|post)?(publish|deploy|release)(Only)? | upload | push
            | np | bumpp | gh-pages | goreleaser | vercel | netlify | surge | codecov | coveralls | scp
            | (npm|pnpm|yarn|lerna)\ version | (kubectl|terraform)\ apply | s3\ (cp|sync) | helm\ (install|upgrade)
        ) ($|[\s;&|'"`):_-]|\.(sh|[cm]?[jt]s|py)\b) | --(publish|deploy|push)\b"#,
    )
});
/// The head of a recipe or of a variable, in a Makefile or a justfile.
static RECIPE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^@?(\w[\w./-]*)([^:=]*?)(::?=|[?+]?=|:)(.*)"));
/// What ends the name of a script in the text of another.
static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| pattern(r#"[\s;&|'"`(){}\[\],@$]+"#));

/// Task runners that take each further argument for one more recipe to run.
const CHAINING_RUNNERS: [&str; 3] = ["make", "just", "task"];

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
    /// What stands before the name to run it, such as `npm run`. A variable of a Makefile has none.
    pub runner: Option<String>,
    pub name: String,
    pub body: String,
}

impl Script {
    pub fn purpose(&self) -> Option<Purpose> {
        self.runner.as_ref().and_then(|_| Purpose::of(&self.name))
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
            script.folder == folder
                && script.purpose().is_some()
                && !self.ships(folder, &script.name)
        })
    }

    /// Whether an argument could make a script's runner publish, as in `make test deploy`.
    pub fn is_unsafe_with_arguments(&self, script: &Script) -> bool {
        let mut beside = self
            .all
            .iter()
            .filter(|it| it.folder == script.folder && it.runner == script.runner);
        CHAINING_RUNNERS.contains(&script.runner.as_deref().unwrap_or_default())
            && beside.any(|it| self.ships(&it.folder, &it.name))
    }

    /// Whether a command publishes, deploys or releases, by itself or through what it calls.
    pub fn ships(&self, folder: &str, command: &str) -> bool {
        self.reached(folder, command)
            .iter()
            .any(|text| SHIPS.is_match(text))
    }

    /// A command, and the text of each script and file that it may run. A name stands for the scripts of every
    /// folder, since a workspace's script calls those of its packages.
    fn reached(&self, folder: &str, command: &str) -> Vec<String> {
        let mut texts = Vec::new();
        let mut seen = BTreeSet::new();
        let mut pending = vec![(folder, command.to_owned())];
        while let Some((folder, text)) = pending.pop() {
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
            texts.push(text);
        }
        texts
    }

    /// The code of a file that a word names, unless that is a source or a test, which a tool would only read.
    fn script_file(&self, folder: &str, word: &str) -> Option<String> {
        static NAME: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^[\w./-]+(\.(sh|bash|[cm]?[jt]s|py|rb|mk)|/[\w-]+)$"));
        if !NAME.is_match(word) {
            return None;
        }

        let path = crate::base::shell::Invocation {
            folder: folder.to_owned(),
            program: String::new(),
            arguments: Vec::new(),
        }
        .path_of(word);
        let is_source = path.split('/').any(|name| ["src", "lib"].contains(&name));
        let is_only_read = !path.ends_with("sh") && (is_source || kinds::is_test(&path));
        if is_only_read || path.starts_with(['/']) || path.starts_with("..") {
            return None;
        }
        Some(without_comments(&read(self.repo, &path)))
    }
}

fn without_comments(text: &str) -> String {
    let is_comment = |line: &str| {
        line.trim_start().starts_with(['#', '*']) || line.trim_start().starts_with("//")
    };
    Vec::from_iter(text.lines().filter(|line| !is_comment(line))).join("\n")
}

fn declared_in(file: &str, repo: &Repo) -> Vec<Script> {
    let (folder, name) = split_last(file);
    let table = |runner: &str, document: Option<Value>, pointer: &str| {
        let entries = document
            .as_ref()
            .and_then(|it| it.pointer(pointer)?.as_object());
        let scripts = entries.into_iter().flatten().map(|(name, body)| Script {
            folder: folder.to_owned(),
            runner: Some(runner.to_owned()),
            name: name.clone(),
            body: strings(body).join("\n"),
        });
        scripts.collect::<Vec<_>>()
    };
    let text = || read(repo, &child(folder, name));
    let runner = || toolchain::script_runner(file, repo);

    match name {
        "package.json" => table(&runner(), serde_json::from_str(&text()).ok(), "/scripts"),
        "composer.json" => table(
            "composer run",
            serde_json::from_str(&text()).ok(),
            "/scripts",
        ),
        "Taskfile.yml" | "Taskfile.yaml" => {
            table("task", serde_yaml::from_str(&text()).ok(), "/tasks")
        }
        "pyproject.toml" => {
            let document: Option<Value> = toml::from_str(&text()).ok();
            let mut scripts = table("pdm run", document.clone(), "/tool/pdm/scripts");
            scripts.extend(table(
                &format!("{}poe", runner()),
                document,
                "/tool/poe/tasks",
            ));
            scripts
        }
        "Makefile" | "makefile" | "GNUmakefile" => recipes("make", folder, &text()),
        "justfile" | "Justfile" | ".justfile" => recipes("just", folder, &text()),
        _ => Vec::new(),
    }
}

/// Every text in a value, at any depth.
pub fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(entries) => entries.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

/// The first line of each body holds the recipes that run before it.
fn recipes(runner: &str, folder: &str, text: &str) -> Vec<Script> {
    let mut scripts: Vec<Script> = Vec::new();
    for line in without_comments(&text.replace("\\\n", " ")).lines() {
        if let Some(head) = RECIPE.captures(line) {
            let prerequisites = head[4].split('#').next().unwrap_or_default();
            scripts.push(Script {
                folder: folder.to_owned(),
                runner: (&head[3] == ":").then(|| runner.to_owned()),
                name: head[1].to_owned(),
                body: prerequisites.to_owned(),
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
