//! What is known of repositories by the names of their files: the table in `layouts.toml`, which explains each key.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::paths::{PathEntry, split_last};
use crate::plan::enums::RepoArea;

pub static KNOWN: LazyLock<Knowledge> = LazyLock::new(|| {
    toml::from_str(include_str!("layouts.toml")).expect("every test of `new` reads the table")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Knowledge {
    pub skipped: Vec<String>,
    pub aside: Vec<PathEntry>,
    sources: Vec<String>,
    scripts: Vec<String>,
    components: Vec<String>,
    pub pages: Vec<String>,
    pub manifests: Vec<String>,
    pub lockfiles: Vec<PathEntry>,
    generated: Vec<PathEntry>,
    test_cases: Vec<PathEntry>,
    pub containers: Vec<String>,
    pub folder_entries: Vec<String>,
    pub common: Vec<String>,
    layers: Vec<String>,
    pub companions: Vec<PathEntry>,
    pub layouts: Vec<Layout>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layout {
    pub name: Option<String>,
    #[serde(default)]
    pub markers: Vec<String>,
    /// The layout's rules start at the root, wherever the marker is.
    #[serde(default)]
    pub from_root: bool,
    /// The rules go by common names, and not by a framework's conventions.
    #[serde(default)]
    pub guess: bool,
    #[serde(rename = "parts")]
    pub areas: BTreeMap<RepoArea, Vec<PathEntry>>,
}

impl Knowledge {
    pub fn is_source(&self, file: &str) -> bool {
        has(&self.sources, extension(file)) || self.is_browser_source(file)
    }

    pub fn is_browser_source(&self, file: &str) -> bool {
        has(&self.scripts, extension(file)) || self.is_component(file)
    }

    /// By its path alone, so that it holds for a file that is yet to be made.
    pub fn is_test(&self, file: &str) -> bool {
        let everywhere = self.layouts.iter().filter(|it| it.markers.is_empty());
        let mut rules = everywhere.filter_map(|layout| layout.areas.get(&RepoArea::Tests));
        rules.any(|rules| any_matches(rules, file))
    }

    /// True for a file that a test runner would run, and false for a helper or a fixture.
    pub fn is_test_case(&self, file: &str) -> bool {
        any_matches(&self.test_cases, file)
    }

    pub fn is_generated(&self, file: &str) -> bool {
        any_matches(&self.generated, file)
    }

    pub fn is_fixture_or_vendored(&self, file: &str) -> bool {
        self.is_test(file) || file.split('/').any(|name| has(&self.skipped, name))
    }

    pub fn is_component(&self, file: &str) -> bool {
        has(&self.components, extension(file))
    }

    /// False for a name that says how the code is arranged, or numbers a migration.
    pub fn may_name_feature(&self, name: &str) -> bool {
        let name = name.trim_matches('_').to_lowercase();
        let is_listed =
            has(&self.containers, &name) || has(&self.common, &name) || has(&self.layers, &name);
        name.starts_with(|first: char| !first.is_ascii_digit()) && !is_listed
    }
}

pub fn any_matches(rules: &[PathEntry], file: &str) -> bool {
    let mut globs = rules.iter().flat_map(|rule| &rule.globs);
    globs.any(|glob| glob.matches(file))
}

pub fn has(names: &[String], name: &str) -> bool {
    names.iter().any(|known| known == name)
}

/// A file's extension, without its dot. Empty if the file has none.
pub fn extension(file: &str) -> &str {
    let (_, name) = split_last(file);
    name.rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// A file's name up to its first dot. The dot of a hidden file does not count.
pub fn stem(file: &str) -> &str {
    let name = split_last(file).1.trim_start_matches('.');
    name.split_once('.').map_or(name, |(stem, _)| stem)
}

/// Whether a file is one that passes on the names of the modules below it.
pub fn is_index(file: &str) -> bool {
    let name = split_last(file).1;
    name == "__init__.py" || name.starts_with("index.")
}
