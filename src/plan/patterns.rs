//! Team patterns: those in `patterns/`, which are compiled in, and a project's own.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::config::{FormatVersion, read_toml};
use super::enums::{Complexity, Kind, RepoArea, TimePressure};
use super::sizing::Headcount;
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::text::{backticked, backticked_list, join, same_name};
use crate::paths::PathEntry;

/// Each file's stem, which is `id-slug`, and its text. The stem lets a plan parse only the pattern that it names.
const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/patterns.rs"));

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pattern {
    #[serde(default, rename = "version")]
    _version: FormatVersion,
    pub id: String,
    pub slug: String,
    pub use_when: String,
    pub size: Headcount,
    #[serde(default)]
    pub shared_read: Vec<PathEntry>,
    /// The parts of a repository that `new` lists as `shared_read`.
    #[serde(default)]
    pub reads: Vec<RepoArea>,
    /// Teammates who share no writable path do not wait on each other.
    #[serde(default)]
    pub independent: bool,
    pub roles: Vec<Role>,
    #[serde(default)]
    pub tasks: Vec<PatternTask>,
    #[serde(default)]
    pub order: Vec<OrderRule>,
    #[serde(default)]
    pub suggest_when: Vec<SuggestRule>,
}

/// Work that a pattern suits. Every condition that is given must hold.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct SuggestRule {
    /// Of the occasions that hold, the heaviest chooses the pattern.
    pub weight: u32,
    pub because: Option<String>,
    pub touches: Vec<RepoArea>,
    /// `touches` speaks only of paths that were named, and never of all that the repository has.
    pub needs_paths: bool,
    /// The fewest separate features that the work has.
    pub features: usize,
    pub complexity: Vec<Complexity>,
    pub time_pressure: Vec<TimePressure>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Role {
    pub name: String,
    #[serde(default)]
    pub aliases: Vec<String>,
    #[serde(default)]
    pub optional: bool,
    pub description: Option<String>,
    pub prompt: Option<String>,
    pub subagent_type: Option<String>,
    pub model: Option<String>,
    /// The parts of a repository that `new` gives the role, in place of `exclusive_write`.
    #[serde(default)]
    pub fits: Vec<RepoArea>,
    #[serde(default)]
    pub exclusive_write: Vec<PathEntry>,
    #[serde(default)]
    pub shared_read: Vec<PathEntry>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PatternTask {
    pub id: String,
    pub subject: String,
    pub description: Option<String>,
    pub role: String,
    pub kind: Kind,
    pub complexity: Option<Complexity>,
    #[serde(default)]
    pub security: bool,
    #[serde(default)]
    pub blocked_by: Vec<String>,
}

/// If the plan has a task of a kind in `after`, each task of `kind` waits on one.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OrderRule {
    pub kind: Kind,
    pub after: Vec<Kind>,
    /// It waits on one such task of every teammate that has any.
    #[serde(default)]
    pub every_owner: bool,
}

impl fmt::Display for OrderRule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whose = if self.every_owner {
            "each teammate's "
        } else {
            ""
        };
        write!(
            formatter,
            "`{}` after {whose}{}",
            self.kind,
            backticked_list(self.after.iter().map(Kind::to_string), "or")
        )
    }
}

#[derive(Debug, Default)]
pub struct Catalog {
    own: Vec<Arc<Pattern>>,
}

impl Catalog {
    /// The built-in patterns, and those in `files`.
    pub fn new(files: &[Source]) -> Result<Self> {
        let mut catalog = Self::default();
        for file in files {
            let pattern = Pattern::read(file)?;
            if let Some(name) = [&pattern.id, &pattern.slug]
                .into_iter()
                .find(|name| catalog.find(name).is_some())
            {
                return Err(Error::new(format!(
                    "{}: another pattern is already called {}",
                    file.name(),
                    backticked(name)
                )));
            }
            catalog.own.push(Arc::new(pattern));
        }
        Ok(catalog)
    }

    /// By id or slug, as people type them: `a`, `Pattern A`, `Frontend-Backend`.
    pub fn find(&self, name: &str) -> Option<Arc<Pattern>> {
        let bare = name
            .split_once([' ', '-', '_'])
            .filter(|(first, _)| same_name(first, "pattern"))
            .map(|(_, rest)| rest);
        let is_named = |id: &str, slug: &str| {
            [name]
                .into_iter()
                .chain(bare)
                .any(|name| same_name(name, id) || same_name(name, slug))
        };
        let built_in = BUILT_IN.iter().find(|(stem, _)| {
            stem.split_once('-')
                .is_some_and(|(id, slug)| is_named(id, slug))
        });
        built_in.map(parse_built_in).or_else(|| {
            self.own
                .iter()
                .find(|own| is_named(&own.id, &own.slug))
                .cloned()
        })
    }

    /// Like [`Self::find`], for a name that was given on the command line.
    pub fn require(&self, name: &str) -> Result<Arc<Pattern>> {
        self.find(name).ok_or_else(|| {
            Error::new(format!(
                "there is no pattern {}; write {}",
                backticked(name),
                self.choices()
            ))
        })
    }

    /// "`A` (frontend-backend), … or `E` (code-test-docs)".
    pub fn choices(&self) -> String {
        join(
            self.all()
                .iter()
                .map(|pattern| format!("`{}` ({})", pattern.id, pattern.slug)),
            "or",
        )
    }

    pub fn all(&self) -> Vec<Arc<Pattern>> {
        BUILT_IN
            .iter()
            .map(parse_built_in)
            .chain(self.own.iter().cloned())
            .collect()
    }
}

fn parse_built_in((stem, text): &(&str, &str)) -> Arc<Pattern> {
    Arc::new(Pattern::read(&Source::new(*stem, text)).expect("a test reads every built-in pattern"))
}

impl Pattern {
    fn read(file: &Source) -> Result<Self> {
        let pattern: Self = read_toml(file).map_err(|first| with_every_fault(file, first))?;
        match pattern.contradiction() {
            Some(problem) => Err(Error::new(format!("{}: {problem}", file.name()))),
            None => Ok(pattern),
        }
    }

    /// The position of a role, by its name or an alias.
    pub fn role(&self, name: &str) -> Option<usize> {
        self.roles.iter().position(|role| {
            role.aliases
                .iter()
                .chain([&role.name])
                .any(|known| same_name(known, name))
        })
    }

    fn contradiction(&self) -> Option<String> {
        if self.size.min == 0 || self.size.min > self.size.max {
            return Some(
                "`size` needs a `min` of 1 or more, and a `max` that is no smaller".to_owned(),
            );
        }
        if self.roles.iter().all(|role| role.optional) {
            return Some("a pattern needs a role that is not optional".to_owned());
        }
        if let Some((_, role)) = self
            .roles
            .iter()
            .enumerate()
            .find(|(at, role)| self.role(&role.name) != Some(*at))
        {
            return Some(format!("two roles are called {}", backticked(&role.name)));
        }
        self.tasks.iter().enumerate().find_map(|(at, task)| {
            let is_above = |id: &String| self.tasks[..at].iter().any(|earlier| earlier.id == *id);
            let problem = if is_above(&task.id) {
                "is defined twice".to_owned()
            } else if self.role(&task.role).is_none() {
                format!("is for {}, which is not a role", backticked(&task.role))
            } else {
                format!(
                    "waits on {}, which is not a task above it",
                    backticked(task.blocked_by.iter().find(|id| !is_above(id))?)
                )
            };
            Some(format!("task {} {problem}", backticked(&task.id)))
        })
    }
}

/// serde stops at the first fault, and knows its line. The schema finds the rest, but is too slow to run on a sound file.
fn with_every_fault(file: &Source, first: Error) -> Error {
    let faults = read_toml(file)
        .map(|value| crate::base::schemas::faults(crate::base::schemas::PATTERN, &value))
        .unwrap_or_default();
    if faults.len() < 2 {
        first
    } else {
        Error::new(format!(
            "{first}\nall that is wrong with it:\n  {}",
            faults.join("\n  ")
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn built_in_files_are_named_after_their_id_and_slug() {
        for file in BUILT_IN {
            let pattern = parse_built_in(file);
            assert_eq!(
                file.0,
                format!("{}-{}", pattern.id.to_lowercase(), pattern.slug)
            );
        }
    }
}
