//! The steps that a project's CI runs on each change.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::steps::{self, Step};
use super::{pattern, read};
use crate::imports::strings;
use crate::repo::Repo;

static CONFIG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(\.(github|forgejo|gitea)/workflows/[^/]+|\.circleci/config|\.gitlab-ci|\.travis|azure-pipelines|bitbucket-pipelines)\.ya?ml$",
    )
});
/// A job with one of these in its text may fail, or passes only on a toolchain that it chooses.
static UNRELIABLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#""(continue-on-error|allow_failure)":true|"toolchain":"(nightly|beta)|rust-toolchain@(nightly|beta|clippy|miri)"#,
    )
});

#[derive(Default)]
pub struct Ci {
    pub steps: Vec<Step>,
    /// The steps as they are written, with the options of what launches each.
    text: String,
    /// The actions that it uses.
    pub actions: Vec<String>,
    /// The words that it passes to a workflow of another repository, which may name scripts.
    pub inputs: Vec<String>,
}

impl Ci {
    pub fn read(files: &[String], repo: &Repo) -> Self {
        let mut ci = Self::default();
        for file in files
            .iter()
            .filter(|file| file.ends_with("ml") && CONFIG.is_match(file))
        {
            let config: Value = serde_yaml::from_str(&read(repo, file)).unwrap_or_default();
            if runs_on_changes(&config) {
                ci.add(&config, "");
            }
        }
        ci
    }

    pub fn mentions(&self, wanted: &Regex) -> bool {
        wanted.is_match(&self.text)
    }

    fn add(&mut self, value: &Value, folder: &str) {
        let Some(entries) = value.as_object() else {
            let items = value.as_array().into_iter().flatten();
            return items.for_each(|item| self.add(item, folder));
        };
        if is_unreliable(value) {
            return;
        }

        let given = value
            .get("working-directory")
            .or(value.pointer("/defaults/run/working-directory"));
        let folder = given
            .and_then(Value::as_str)
            .map_or(folder.to_owned(), |it| steps::inside("", it));
        for (key, inner) in entries {
            match key.as_str() {
                "run" | "script" | "command" if !inner.is_object() => {
                    let script = strings(inner).join("\n").replace("\\\n", " ");
                    self.steps.extend(steps::split(&folder, &script));
                    let lines = script
                        .lines()
                        .filter(|it| !it.trim_start().starts_with('#'));
                    self.text.extend(lines.flat_map(|line| [line, "\n"]));
                }
                "uses" => self.actions.extend(inner.as_str().map(str::to_owned)),
                "with"
                    if value["uses"]
                        .as_str()
                        .is_some_and(|it| it.contains("/workflows/")) =>
                {
                    let words = strings(inner)
                        .into_iter()
                        .flat_map(|it| it.split([' ', '\n', ',', '"', '[', ']']));
                    self.inputs.extend(words.map(str::to_owned));
                }
                "with" | "env" | "strategy" => {}
                _ => self.add(inner, &folder),
            }
        }
    }
}

/// A step is judged by all that it says. A job is judged by its own keys and by the toolchain that a step sets up.
fn is_unreliable(value: &Value) -> bool {
    let is_job_or_step = ["steps", "script", "run"]
        .iter()
        .any(|key| value.get(key).is_some());
    let mut own = value.clone();
    if let Some(steps) = own.get_mut("steps").and_then(Value::as_array_mut) {
        steps.retain(|step| step.get("if").is_none() && step.get("continue-on-error").is_none());
    }
    is_job_or_step && UNRELIABLE.is_match(&own.to_string())
}

/// False for a workflow that runs only on a timer, by hand or for a tag.
fn runs_on_changes(config: &Value) -> bool {
    let Some(triggers) = config.get("on") else {
        return true;
    };
    let is_for_tags =
        triggers.pointer("/push/tags").is_some() && triggers.pointer("/push/branches").is_none();
    let has = |name: &str| triggers.get(name).is_some() || strings(triggers).contains(&name);
    has("pull_request") || has("merge_group") || has("workflow_call") || has("push") && !is_for_tags
}
