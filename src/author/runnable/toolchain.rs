//! The commands that install, test and check a package: the table in `toolchains.toml`, which explains each key.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use serde::Deserialize;

use super::push_new;
use crate::author::suggest::layouts::{extension, has};
use crate::base::escape::quote;
use crate::paths::{child, split_last, upwards};
use crate::repo::Repo;

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("toolchains.toml")).expect("every test of `new` reads the table")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    languages: Vec<Language>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Language {
    extensions: Vec<String>,
    manifests: Vec<String>,
    not_beside: BTreeMap<String, String>,
    setup: Vec<Row>,
    workspace_marks: Vec<Row>,
    runners: Vec<Row>,
    test_workspace: Option<String>,
    test: Vec<Row>,
    test_files: Vec<Row>,
    check: Vec<Row>,
    script_runners: Vec<Row>,
    tools: Vec<Row>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Row {
    file: String,
    mentions: Vec<String>,
    lacks: Vec<String>,
    near: Vec<String>,
    unless: Vec<String>,
    run: Option<String>,
}

/// A folder with a manifest, and the language that the manifest is for.
#[derive(Clone, PartialEq)]
pub struct Package {
    language: &'static Language,
    pub folder: String,
    pub manifest: String,
}

/// A command, and the folder in which it runs.
#[derive(Clone, PartialEq)]
pub struct Command {
    pub folder: String,
    /// The command without the paths that it is given.
    pub program: String,
    text: String,
}

impl Package {
    /// The package that a source file or a manifest belongs to.
    pub fn of_source(file: &str, repo: &Repo) -> Option<Self> {
        let (folder, name) = split_last(file);
        let language = TABLE.languages.iter().find(|language| {
            has(&language.extensions, extension(file)) || has(&language.manifests, name)
        })?;
        upwards(folder).find_map(|folder| Self::at(folder, language, repo))
    }

    /// The packages of the nearest folder that has any, in whatever language.
    pub fn around(folder: &str, repo: &Repo) -> Vec<Self> {
        for folder in upwards(folder) {
            let languages = TABLE.languages.iter();
            let packages: Vec<Self> = languages
                .filter_map(|language| Self::at(folder, language, repo))
                .collect();
            if !packages.is_empty() {
                return packages;
            }
        }
        Vec::new()
    }

    fn at(folder: &str, language: &'static Language, repo: &Repo) -> Option<Self> {
        let mut manifests = language.manifests.iter();
        let manifest = manifests.find(|name| {
            let sign = language.not_beside.get(*name);
            repo.has(&child(folder, name))
                && sign.is_none_or(|sign| !repo.has(&child(folder, sign)))
        })?;
        Some(Self {
            language,
            folder: folder.to_owned(),
            manifest: child(folder, manifest),
        })
    }

    pub fn is_source(&self, file: &str) -> bool {
        has(&self.language.extensions, extension(file))
    }

    pub fn has_language_of(&self, other: &Self) -> bool {
        std::ptr::eq(self.language, other.language)
    }

    /// The top of the package's workspace, or else its own folder.
    pub fn top(&self, repo: &Repo) -> &str {
        self.workspace(repo).unwrap_or(&self.folder)
    }

    fn workspace(&self, repo: &Repo) -> Option<&str> {
        let (folder, _) = find(&self.language.workspace_marks, &self.folder, repo)?;
        Some(folder)
    }

    pub fn setup(&self, repo: &Repo) -> Option<Command> {
        let (folder, row) = find(&self.language.setup, self.top(repo), repo)?;
        Some(Command::with_files(folder, row.run.clone()?, &[]))
    }

    /// Tests the whole workspace where there is a command for that, as a change may break the packages that use this one.
    pub fn test_all(&self, repo: &Repo) -> Option<Command> {
        let whole = self
            .workspace(repo)
            .and_then(|top| match &self.language.test_workspace {
                Some(run) => Some(Command::with_files(top, run.clone(), &[])),
                None => self.command(&self.language.test, top, &[], repo),
            });
        whole.or_else(|| self.test(repo))
    }

    /// The programs of the language that a programmer runs in this package.
    pub fn tools(&self, repo: &Repo) -> Vec<String> {
        let rows = self.language.tools.iter();
        let rows = rows.filter(|row| upwards(&self.folder).any(|folder| row.holds(folder, repo)));
        let runner =
            find(&self.language.runners, &self.folder, repo).and_then(|(_, row)| row.run.as_ref());
        let programs = rows
            .filter_map(|row| row.run.as_ref())
            .flat_map(|run| run.split(", "));
        programs
            .map(|it| {
                it.replace(
                    "{run} ",
                    &runner.map_or(String::new(), |it| format!("{it} ")),
                )
            })
            .collect()
    }

    pub fn test(&self, repo: &Repo) -> Option<Command> {
        self.command(&self.language.test, &self.folder, &[], repo)
    }

    pub fn test_files(&self, files: &[&str], repo: &Repo) -> Option<Command> {
        self.command(&self.language.test_files, &self.folder, files, repo)
    }

    pub fn check(&self, files: &[&str], repo: &Repo) -> Option<Command> {
        self.command(&self.language.check, &self.folder, files, repo)
    }

    /// `None` if there is no such command, or if it needs files and there are none.
    fn command(&self, rows: &[Row], from: &str, files: &[&str], repo: &Repo) -> Option<Command> {
        let (folder, row) = find(rows, from, repo)?;
        let run = row.run.as_ref()?;
        if run.contains('{') && files.is_empty() {
            return None;
        }

        let runner = find(&self.language.runners, folder, repo);
        let run = match runner.and_then(|(_, row)| row.run.as_ref()) {
            Some(runner) => format!("{runner} {run}"),
            None => run.clone(),
        };
        Some(Command::with_files(folder, run, files))
    }
}

/// What runs the scripts of a manifest.
pub fn script_runner(manifest: &str, repo: &Repo) -> String {
    let row = Package::of_source(manifest, repo)
        .and_then(|it| Some(find(&it.language.script_runners, &it.folder, repo)?.1));
    row.and_then(|row| row.run.clone()).unwrap_or_default()
}

impl Command {
    pub fn new(folder: &str, text: String) -> Self {
        Self::with_files(folder, text, &[])
    }

    /// `run` may end in a placeholder for the `files`, which start at the root and lie in `folder`.
    fn with_files(folder: &str, run: String, files: &[&str]) -> Self {
        let (program, placeholder) = run.split_once(" {").unwrap_or((&run, ""));
        let inside = child(folder, "");
        let files = files.iter().filter_map(|file| file.strip_prefix(&inside));

        let text = match placeholder {
            "file}" => {
                let each = files.map(|file| format!("{program} {}", argument(file)));
                each.collect::<Vec<_>>().join(" && ")
            }
            "files}" => with_arguments(program, files.map(argument)),
            "folders}" => {
                let folders: BTreeSet<&str> = files.map(|file| split_last(file).0).collect();
                let folders = folders.iter().map(|folder| quote(&format!("./{folder}")));
                with_arguments(program, folders)
            }
            _ => program.to_owned(),
        };
        Self {
            folder: folder.to_owned(),
            program: program.to_owned(),
            text,
        }
    }

    /// One line of shell that runs them all from the root, each once. `None` if there are none.
    pub fn join(commands: &[Self]) -> Option<String> {
        let mut lines = Vec::new();
        for command in commands {
            let line = match command.folder.as_str() {
                "" => command.text.clone(),
                folder => format!("(cd {} && {})", argument(folder), command.text),
            };
            push_new(&mut lines, line);
        }
        (!lines.is_empty()).then(|| lines.join(" && "))
    }
}

fn with_arguments(program: &str, arguments: impl Iterator<Item = String>) -> String {
    format!("{program} {}", arguments.collect::<Vec<_>>().join(" "))
}

/// A path as a shell word that no program takes for an option.
fn argument(path: &str) -> String {
    let dot = if path.starts_with('-') { "./" } else { "" };
    quote(&format!("{dot}{path}"))
}

/// The first row that holds in the nearest folder in which any does, and that folder.
fn find<'f, 'r>(rows: &'r [Row], from: &'f str, repo: &Repo) -> Option<(&'f str, &'r Row)> {
    upwards(from).find_map(|folder| {
        let row = rows.iter().find(|row| row.holds(folder, repo))?;
        Some((folder, row))
    })
}

impl Row {
    fn holds(&self, folder: &str, repo: &Repo) -> bool {
        let is_near =
            upwards(folder).any(|above| self.near.iter().any(|name| repo.has(&child(above, name))));
        let has_files = repo.has(&child(folder, &self.file))
            && (self.near.is_empty() || is_near)
            && !self
                .unless
                .iter()
                .any(|name| repo.has(&child(folder, name)));
        if !has_files || (self.mentions.is_empty() && self.lacks.is_empty()) {
            return has_files;
        }

        let Ok(Some(source)) = repo.read(&child(folder, &self.file)) else {
            return false;
        };
        let text = source.text();
        (self.mentions.is_empty() || self.mentions.iter().any(|word| text.contains(word)))
            && !self.lacks.iter().any(|word| text.contains(word))
    }
}
