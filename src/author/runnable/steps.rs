//! Splits a script, a recipe or a CI job into the simple commands that it runs.
//!
//! Words keep their quotes, unlike those of `base::shell`, since a step is written into the plan again.

use std::sync::LazyLock;

use regex::Regex;

use super::pattern;
use crate::paths::child;

/// What may stand before a program: a variable, or a launcher with its options.
static LAUNCHER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x) ^(?:
            (?<variable> \w+=(?:"[^"]*"|'[^']*'|\S*) ) \s+
          | (?: env | cross-env | npx | bunx | uvx | c8 | nyc | (?:npm|pnpm|yarn|bundle)\ exec
              | (?:uv|poetry|pipx|coverage)\ run | \{envpython\}\ -m | python3?\ -m )
            \s+ (?: (?: -p | --(?:group|only-group|extra|with|python|package|from) )\ \S+\s+ | -\S+\s+ )*
          | (?:\./)? (?:\.venv/bin|node_modules/\.bin|vendor/bin)/
        )"#,
    )
});

/// A program that checks the code.
pub static CHECKER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^( \S*lint | (vue-)?tsc | prettier | biome | ruff | black | isort | flake8 | mypy | pyright | ty | pre-commit\ run
            | staticcheck | rubocop | standardrb | phpstan | (cargo|go|mix|dotnet)\ (fmt|format|clippy|vet) )(\ |$)",
    )
});

#[derive(Clone, PartialEq)]
pub struct Step {
    pub folder: String,
    /// Each `NAME=value` before the program, with a space after it.
    pub variables: String,
    /// The program and its arguments, without what launches it.
    pub text: String,
}

impl Step {
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.text.split_whitespace()
    }

    pub fn program(&self) -> &str {
        self.words().next().unwrap_or_default()
    }

    /// Whether the step begins with these words.
    pub fn runs(&self, command: &str) -> bool {
        format!("{} ", self.text).starts_with(&format!("{command} "))
    }

    /// Whether it means the same outside its script: it has no variable, pipe, redirection or open quote.
    pub fn stands_alone(&self) -> bool {
        let whole = format!("{}{}", self.variables, self.text);
        !whole.contains(['$', '`', '|', '<', '>', ';', '&', '#', '(', ')'])
            && !whole.contains("{{")
            && shlex::split(&whole).is_some()
    }
}

pub fn split(folder: &str, script: &str) -> Vec<Step> {
    let mut folder = folder.to_owned();
    let mut steps = Vec::new();
    let script = script.replace("\\\n", " ");
    for mut text in script
        .lines()
        .flat_map(|line| line.split("&&"))
        .map(str::trim)
    {
        let mut variables = String::new();
        while let Some(launcher) = LAUNCHER.captures(text) {
            variables.extend(
                launcher
                    .name("variable")
                    .map(|it| format!("{} ", it.as_str())),
            );
            text = &text[launcher[0].len()..];
        }

        if let Some(target) = text.strip_prefix("cd ") {
            folder = inside(&folder, target);
        } else if !text.is_empty() && !text.starts_with('#') {
            steps.push(Step {
                folder: folder.clone(),
                variables,
                text: Vec::from_iter(text.split_whitespace()).join(" "),
            });
        }
    }
    steps
}

/// A path that starts at a folder, as one from the root. It stops at the root, so it never leaves the repository.
pub fn inside(folder: &str, path: &str) -> String {
    path.split('/')
        .fold(folder.to_owned(), |folder, name| match name {
            "" | "." => folder,
            ".." => crate::paths::split_last(&folder).0.to_owned(),
            name => child(&folder, name),
        })
}
