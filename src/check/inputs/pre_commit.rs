//! The plans that pre-commit's config keeps from our hook.
//!
//! pre-commit names the changed plans that pass its filters. A change to `teamplan.toml` bears on the unchanged ones
//! too, and for those the filters have to be read.

use fancy_regex::Regex;
use serde::Deserialize;

pub const CONFIG: &str = ".pre-commit-config.yaml";
const HOOK_ID: &str = "teamplan-check";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    files: String,
    exclude: Option<String>,
    repos: Vec<HookRepository>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct HookRepository {
    hooks: Vec<Hook>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Hook {
    id: String,
    files: String,
    exclude: Option<String>,
}

/// The `files` and `exclude` of a config. What cannot be read of them keeps no plan from being checked.
#[derive(Default)]
pub struct Filters {
    of_all_hooks: Filter,
    /// One for each time that the config lists our hook.
    of_our_hook: Vec<Filter>,
}

#[derive(Default)]
struct Filter {
    files: Option<Regex>,
    exclude: Option<Regex>,
}

impl Filters {
    pub fn read(config: &str) -> Self {
        let config: Config = serde_yaml::from_str(config).unwrap_or_default();

        let hooks = config.repos.iter().flat_map(|repository| &repository.hooks);
        let ours = hooks.filter(|hook| hook.id == HOOK_ID);
        Self {
            of_all_hooks: Filter::new(&config.files, config.exclude.as_deref()),
            of_our_hook: ours
                .map(|hook| Filter::new(&hook.files, hook.exclude.as_deref()))
                .collect(),
        }
    }

    /// `path` starts at the top of the checkout.
    pub fn let_through(&self, path: &str) -> bool {
        let hooks = &self.of_our_hook;
        self.of_all_hooks.lets_through(path)
            && (hooks.is_empty() || hooks.iter().any(|hook| hook.lets_through(path)))
    }
}

impl Filter {
    fn new(files: &str, exclude: Option<&str>) -> Self {
        Self {
            files: Regex::new(files).ok(),
            exclude: exclude.and_then(|pattern| Regex::new(pattern).ok()),
        }
    }

    fn lets_through(&self, path: &str) -> bool {
        matches(self.files.as_ref(), path).unwrap_or(true)
            && !matches(self.exclude.as_ref(), path).unwrap_or(false)
    }
}

fn matches(pattern: Option<&Regex>, path: &str) -> Option<bool> {
    pattern?.is_match(path).ok()
}
