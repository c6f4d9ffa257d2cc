//! The packages of a repository, and which depend on which, as their manifests state it.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::Value;
use strum::VariantArray;

use super::sources::{Cache, Sources};
use crate::paths::{child, folders_above, split_last};

const NPM_DEPENDENCIES: [&str; 4] = [
    "dependencies",
    "devDependencies",
    "peerDependencies",
    "optionalDependencies",
];
const CARGO_DEPENDENCIES: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

#[derive(Debug, PartialEq)]
pub struct Package {
    /// The folder of its manifest, which is empty for the root.
    pub folder: String,
    /// The folders of the repository's packages that it depends on.
    pub depends_on: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, VariantArray)]
pub enum Ecosystem {
    Npm,
    Python,
    Go,
    Cargo,
}

#[derive(Debug, Default)]
pub struct Manifest {
    pub folder: String,
    /// A workspace's own manifest may have none.
    pub name: Option<String>,
    /// By the name that the code uses for each, the name of the package.
    pub dependencies: BTreeMap<String, String>,
    /// The whole manifest, parsed. A `go.mod` has no fields.
    pub fields: Value,
}

/// The manifests that have been read so far.
#[derive(Default)]
pub struct Manifests {
    by_file: Cache<Option<Rc<Manifest>>>,
    /// For each ecosystem, its packages by name.
    by_name: [OnceCell<BTreeMap<String, Rc<Manifest>>>; Ecosystem::VARIANTS.len()],
}

impl Sources<'_> {
    pub fn package_of(&self, file: &str) -> Option<Package> {
        let folder = folders_above(file).find(|folder| {
            let mut ecosystems = Ecosystem::VARIANTS.iter();
            ecosystems.any(|it| self.has(&child(folder, it.manifest_name())))
        })?;

        let mut depends_on = Vec::new();
        for &ecosystem in Ecosystem::VARIANTS {
            let Some(manifest) = self.manifest_in(ecosystem, folder) else {
                continue;
            };
            for name in manifest.dependencies.values() {
                let package = self.manifest_named(ecosystem, name);
                depends_on.extend(package.map(|it| it.folder.clone()));
            }
        }

        depends_on.retain(|other| other != folder);
        depends_on.sort();
        depends_on.dedup();
        let folder = folder.to_owned();
        Some(Package { folder, depends_on })
    }

    /// The manifest nearest above a file.
    pub fn manifest_above(&self, ecosystem: Ecosystem, file: &str) -> Option<Rc<Manifest>> {
        folders_above(file).find_map(|folder| self.manifest_in(ecosystem, folder))
    }

    pub fn manifest_in(&self, ecosystem: Ecosystem, folder: &str) -> Option<Rc<Manifest>> {
        let file = child(folder, ecosystem.manifest_name());
        if !self.has(&file) {
            return None;
        }

        self.manifests.by_file.get(&file, || {
            let source = self.read(&file)?;
            ecosystem.read(folder, source.text()).map(Rc::new)
        })
    }

    pub fn manifest_named(&self, ecosystem: Ecosystem, name: &str) -> Option<Rc<Manifest>> {
        let by_name = &self.manifests.by_name[ecosystem as usize];
        let by_name = by_name.get_or_init(|| self.manifests_by_name(ecosystem));
        by_name.get(name).cloned()
    }

    /// Of two packages with one name, the deeper is a fixture or a copy.
    fn manifests_by_name(&self, ecosystem: Ecosystem) -> BTreeMap<String, Rc<Manifest>> {
        let mut files: Vec<&str> = self.named(ecosystem.manifest_name()).collect();
        files.sort_by_key(|file| file.matches('/').count());

        let mut by_name = BTreeMap::new();
        for file in files {
            if let Some(manifest) = self.manifest_in(ecosystem, split_last(file).0)
                && let Some(name) = manifest.name.clone()
            {
                by_name.entry(name).or_insert(manifest);
            }
        }
        by_name
    }
}

impl Ecosystem {
    pub fn manifest_name(self) -> &'static str {
        match self {
            Self::Npm => "package.json",
            Self::Python => "pyproject.toml",
            Self::Go => "go.mod",
            Self::Cargo => "Cargo.toml",
        }
    }

    fn read(self, folder: &str, text: &str) -> Option<Manifest> {
        let fields = match self {
            Self::Npm => serde_json::from_str(text).ok()?,
            Self::Python | Self::Cargo => toml::from_str(text).ok()?,
            Self::Go => Value::Null,
        };
        let mut manifest = Manifest {
            folder: folder.to_owned(),
            ..Manifest::default()
        };

        match self {
            Self::Npm => manifest.read_npm(&fields),
            Self::Python => manifest.read_python(&fields),
            Self::Go => manifest.read_go(text),
            Self::Cargo => manifest.read_cargo(&fields),
        }
        Some(Manifest { fields, ..manifest })
    }
}

impl Manifest {
    fn read_npm(&mut self, fields: &Value) {
        self.name = fields["name"].as_str().map(str::to_owned);

        for section in NPM_DEPENDENCIES {
            for (name, _) in entries(&fields[section]) {
                self.depend_on(name.clone());
            }
        }
    }

    fn read_python(&mut self, fields: &Value) {
        let project = &fields["project"];
        let poetry = &fields["tool"]["poetry"];
        let name = project["name"].as_str().or(poetry["name"].as_str());
        self.name = name.map(python_name);

        let mut lists = vec![&project["dependencies"]];
        let extras = entries(&project["optional-dependencies"]);
        let groups = extras.chain(entries(&fields["dependency-groups"]));
        lists.extend(groups.map(|(_, list)| list));
        let requirements = lists.into_iter().filter_map(Value::as_array).flatten();
        for requirement in requirements.filter_map(Value::as_str) {
            self.depend_on(python_name(requirement));
        }
        for (name, _) in entries(&poetry["dependencies"]) {
            self.depend_on(python_name(name));
        }
    }

    fn read_go(&mut self, text: &str) {
        let mut is_in_require_block = false;
        for line in text.lines() {
            let words: Vec<&str> = line.split_whitespace().collect();
            match words[..] {
                ["module", name, ..] => self.name = Some(name.trim_matches('"').to_owned()),
                ["require", "(", ..] => is_in_require_block = true,
                [")", ..] => is_in_require_block = false,
                ["require", name, ..] => self.depend_on(name.to_owned()),
                [name, ..] if is_in_require_block => self.depend_on(name.to_owned()),
                _ => {}
            }
        }
    }

    fn read_cargo(&mut self, fields: &Value) {
        self.name = fields["package"]["name"].as_str().map(str::to_owned);

        let per_target = entries(&fields["target"]).map(|(_, tables)| tables);
        for tables in per_target.chain([fields]) {
            for section in CARGO_DEPENDENCIES {
                for (key, details) in entries(&tables[section]) {
                    let package = details["package"].as_str().unwrap_or(key);
                    let in_code = key.replace('-', "_");
                    self.dependencies.insert(in_code, package.to_owned());
                }
            }
        }
    }

    fn depend_on(&mut self, name: String) {
        self.dependencies.insert(name.clone(), name);
    }
}

/// The keys and values of an object. Anything else has none.
pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// Every string in a value, in order and at any depth.
pub fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(entries) => entries.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

/// The name at the start of a requirement such as `My_Lib[extra]>=2`, as package indexes spell it.
pub fn python_name(requirement: &str) -> String {
    let is_beyond_name = |c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c);
    let name = requirement.trim().split(is_beyond_name).next();
    name.unwrap_or_default()
        .to_ascii_lowercase()
        .replace(['_', '.'], "-")
}
