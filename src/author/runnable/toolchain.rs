//! Packages, and what is usual for their languages: the table in `toolchains.toml`, which explains each key.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{pattern, read};
use crate::author::suggest::layouts::{extension, has};
use crate::paths::{child, split_last, upwards};
use crate::repo::Repo;

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("toolchains.toml")).expect("every test of `new` reads the table")
});
static NO_MANAGER: LazyLock<Manager> = LazyLock::new(Manager::default);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    languages: Vec<Language>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Language {
    pub kind: LanguageKind,
    extensions: Vec<String>,
    manifests: Vec<String>,
    not_beside: BTreeMap<String, String>,
    declarations: BTreeMap<String, String>,
    side_manifests: Vec<String>,
    managers: Vec<Manager>,
    workspace_marks: Vec<Row>,
    pub tools: Vec<String>,
    pub programs: Vec<String>,
    pub ci_actions: BTreeMap<String, String>,
    pub test_workspace: Option<String>,
    pub test: Vec<Row>,
    pub test_files: Vec<Row>,
    pub check: Vec<Row>,
}

/// The languages that need more than the table.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LanguageKind {
    JavaScript,
    Python,
    /// Only its task runner is known.
    Unknown,
    #[default]
    Other,
}

/// A package manager.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Manager {
    when: Vec<Row>,
    pub setup: Option<String>,
    pub activate: Option<String>,
    pub exec: String,
    pub script: Option<String>,
    pub test: Option<String>,
    pub tools: Vec<String>,
    pub extra: Option<String>,
    pub group: Option<String>,
    pub pip: String,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Row {
    file: Vec<String>,
    mentions: Option<String>,
    near: Vec<String>,
    not_near: Vec<String>,
    pub ci: Option<String>,
    pub run: Option<String>,
}

/// A folder with a manifest, and the language that the manifest is for.
#[derive(Clone)]
pub struct Package {
    pub language: &'static Language,
    pub manager: &'static Manager,
    pub folder: String,
    pub manifest: String,
    /// The top of the package's workspace, if it is in one.
    pub workspace: Option<String>,
}

impl Language {
    /// Whether a manifest only says how the files beside it are read or tested.
    fn is_mere_settings(&self, manifest: &str, repo: &Repo) -> bool {
        let (folder, name) = split_last(manifest);
        if let Some(declaration) = self.declarations.get(name) {
            return !pattern(declaration).is_match(&read(repo, manifest));
        }
        has(&self.side_manifests, name)
            && ["doc", "docs", "test", "tests"].contains(&split_last(folder).1)
    }
}

impl PartialEq for Package {
    fn eq(&self, other: &Self) -> bool {
        self.manifest == other.manifest
    }
}

impl Package {
    /// The package that a source file or a manifest belongs to.
    pub fn of_source(file: &str, repo: &Repo) -> Option<Self> {
        let (folder, name) = split_last(file);
        let language = TABLE.languages.iter().find(|language| {
            let is_manifest = language.manifests.iter().any(|it| is_named(name, it));
            has(&language.extensions, extension(file))
                || is_manifest && language.kind != LanguageKind::Unknown
        })?;
        upwards(folder).find_map(|folder| Self::at(folder, language, repo))
    }

    /// The packages of the nearest folder that has any, in whatever language.
    pub fn around(folder: &str, repo: &Repo) -> Vec<Self> {
        let nearest = |is_known: bool| {
            let mut in_each = upwards(folder).map(|folder| {
                let languages = TABLE.languages.iter();
                let languages =
                    languages.filter(|it| is_known == (it.kind != LanguageKind::Unknown));
                Vec::from_iter(languages.filter_map(|language| Self::at(folder, language, repo)))
            });
            in_each.find(|packages| !packages.is_empty())
        };
        nearest(true).or_else(|| nearest(false)).unwrap_or_default()
    }

    fn at(folder: &str, language: &'static Language, repo: &Repo) -> Option<Self> {
        let serves_outer_package = |name: &str| {
            let mut above = upwards(folder).skip(1);
            !folder.is_empty()
                && language.is_mere_settings(&child(folder, name), repo)
                && above.any(|it| Self::at(it, language, repo).is_some())
        };
        let manifest = existing(folder, &language.manifests, repo).find(|name| {
            let sign = language.not_beside.get(name);
            sign.is_none_or(|sign| !repo.has(&child(folder, sign))) && !serves_outer_package(name)
        })?;

        let nearest = |rows: &[Row]| {
            upwards(folder).find(|above| rows.iter().any(|row| row.found(above, repo).is_some()))
        };
        let mut managers = language.managers.iter();
        let manager = managers.find(|it| it.when.is_empty() || nearest(&it.when).is_some());
        Some(Self {
            language,
            manager: manager.unwrap_or(&NO_MANAGER),
            folder: folder.to_owned(),
            manifest: child(folder, &manifest),
            workspace: nearest(&language.workspace_marks).map(str::to_owned),
        })
    }

    pub fn is_source(&self, file: &str) -> bool {
        has(&self.language.extensions, extension(file))
    }

    /// The top of the package's workspace, or else its own folder.
    pub fn top(&self) -> &str {
        self.workspace.as_ref().unwrap_or(&self.folder)
    }

    /// The package's folder, and each above it up to the top of its workspace.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        upwards(&self.folder).filter(|folder| folder.len() >= self.top().len())
    }

    /// Whether one `setup` installs both.
    pub fn is_installed_with(&self, other: &Self) -> bool {
        std::ptr::eq(self.language, other.language) && self.top() == other.top()
    }
}

impl Row {
    /// The name of the row's file if the row holds in a folder, which is empty for a row with none. CI is not looked at.
    pub fn found(&self, folder: &str, repo: &Repo) -> Option<String> {
        let is_near =
            |names| upwards(folder).any(|above| existing(above, names, repo).next().is_some());
        if is_near(&self.not_near) || !(self.near.is_empty() || is_near(&self.near)) {
            return None;
        }
        if self.file.is_empty() {
            return Some(String::new());
        }

        existing(folder, &self.file, repo).find(|name| {
            let mentions = self.mentions.as_ref();
            mentions.is_none_or(|it| pattern(it).is_match(&read(repo, &child(folder, name))))
        })
    }
}

/// Those of the names that a folder has, with each `*` filled in.
fn existing(folder: &str, names: &[String], repo: &Repo) -> impl Iterator<Item = String> {
    names.iter().flat_map(move |name| {
        if !name.starts_with('*') {
            return Vec::from_iter(repo.has(&child(folder, name)).then(|| name.clone()));
        }
        let items = repo.list(folder);
        let names = items.iter().map(|item| item.name.clone());
        names.filter(|it| is_named(it, name)).collect()
    })
}

fn is_named(name: &str, wanted: &str) -> bool {
    wanted
        .strip_prefix('*')
        .map_or(name == wanted, |ending| name.ends_with(ending))
}
