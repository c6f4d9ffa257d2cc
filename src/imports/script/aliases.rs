//! The `paths` and `baseUrl` of a `tsconfig.json`, and the `*` patterns that it shares with `package.json`.

use json_strip_comments::strip;
use serde_json::Value;

use crate::imports::packages::{Ecosystem, entries, strings};
use crate::imports::sources::{Sources, join};
use crate::paths::split_last;

/// Configs can extend each other in a loop.
const DEEPEST_EXTENDS: usize = 5;

#[derive(Default)]
pub struct Aliases {
    /// The config's `baseUrl`, as a path from the root.
    base_url: Option<String>,
    paths: Value,
    /// The folder of the config that states `paths`. They start there if there is no `baseUrl`.
    paths_folder: String,
}

impl Aliases {
    pub fn read(sources: &Sources<'_>, file: &str) -> Self {
        let mut aliases = Self::default();
        let Some(config) = read_config(sources, file) else {
            return aliases;
        };
        aliases.apply(sources, file, &config, DEEPEST_EXTENDS);

        // A config that only lists others, as Vite's does, leaves the aliases to them.
        for reference in config["references"].as_array().into_iter().flatten() {
            if aliases.paths.is_null()
                && let Some(name) = reference["path"].as_str()
                && let Some(other) = join(split_last(file).0, name)
                && let Some(config) = read_config(sources, &other)
            {
                aliases.apply(sources, &other, &config, DEEPEST_EXTENDS);
            }
        }
        aliases
    }

    /// The paths that a module name may stand for, in the order to try them.
    pub fn expand(&self, specifier: &str) -> Vec<String> {
        let base = self.base_url.as_ref().unwrap_or(&self.paths_folder);
        let targets = mapped(&self.paths, specifier);

        let mut paths: Vec<String> = targets.iter().filter_map(|it| join(base, it)).collect();
        paths.extend(self.base_url.as_ref().and_then(|url| join(url, specifier)));
        paths
    }

    fn apply(&mut self, sources: &Sources<'_>, file: &str, config: &Value, depth_left: usize) {
        let folder = split_last(file).0;
        for name in strings(&config["extends"]) {
            if depth_left > 0
                && let Some(parent) = extended_file(sources, folder, name)
                && let Some(inherited) = read_config(sources, &parent)
            {
                self.apply(sources, &parent, &inherited, depth_left - 1);
            }
        }

        let options = &config["compilerOptions"];
        if let Some(url) = options["baseUrl"].as_str() {
            self.base_url = join(folder, url);
        }
        if options["paths"].is_object() {
            self.paths = options["paths"].clone();
            self.paths_folder = folder.to_owned();
        }
    }
}

/// What a table such as `{"@/*": ["src/*"]}` makes of a name. An exact key wins, and then the longest start.
pub fn mapped(table: &Value, name: &str) -> Vec<String> {
    if let Some(exact) = table.get(name) {
        return strings(exact).into_iter().map(str::to_owned).collect();
    }

    let matches = entries(table).filter_map(|(pattern, targets)| {
        let (start, end) = pattern.split_once('*')?;
        let middle = name.strip_prefix(start)?.strip_suffix(end)?;
        Some((start.len(), middle, targets))
    });
    let Some((_, middle, targets)) = matches.max_by_key(|(length, ..)| *length) else {
        return Vec::new();
    };

    let targets = strings(targets).into_iter();
    targets.map(|target| target.replace('*', middle)).collect()
}

fn read_config(sources: &Sources<'_>, file: &str) -> Option<Value> {
    let mut text = sources.read(file)?.text().to_owned();
    strip(&mut text).ok()?;
    serde_json::from_str(&text).ok()
}

fn extended_file(sources: &Sources<'_>, folder: &str, name: &str) -> Option<String> {
    let path = if name.starts_with('.') {
        join(folder, name)?
    } else {
        let (package, inside) = super::split_package(name);
        let manifest = sources.manifest_named(Ecosystem::Npm, package)?;
        join(&manifest.folder, inside)?
    };

    let with_ending = format!("{path}.json");
    let in_folder = join(&path, "tsconfig.json")?;
    sources.first_of([path, with_ending, in_folder])
}
