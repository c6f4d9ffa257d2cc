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

/// The plans that the `files` and `exclude` of a config let through. What cannot be read of those keeps no plan from
/// being checked. Each path starts at the top of the checkout.
pub fn let_through(config: &str, plans: &[String]) -> Vec<String> {
    let config: Config = serde_yaml::from_str(config).unwrap_or_default();
    let plans = filtered(plans, &config.files, config.exclude.as_deref());

    let hooks = config.repos.iter().flat_map(|repository| &repository.hooks);
    let ours: Vec<&Hook> = hooks.filter(|hook| hook.id == HOOK_ID).collect();
    if ours.is_empty() {
        return plans;
    }

    ours.iter()
        .flat_map(|hook| filtered(&plans, &hook.files, hook.exclude.as_deref()))
        .collect()
}

fn filtered(plans: &[String], files: &str, exclude: Option<&str>) -> Vec<String> {
    let mut plans = plans.to_vec();
    if let Ok(files) = Regex::new(files) {
        plans.retain(|path| files.is_match(path).unwrap_or(true));
    }
    if let Some(Ok(exclude)) = exclude.map(Regex::new) {
        plans.retain(|path| !exclude.is_match(path).unwrap_or(false));
    }
    plans
}
