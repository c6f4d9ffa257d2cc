//! Team patterns: those in `patterns/`, which are compiled in, and a project's own.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::config::{FormatVersion, read_toml};
use super::enums::{Complexity, Kind, RepoArea, TimePressure};
use super::sizing::Headcount;
use crate::base::error::{Error, Result};
use crate::base::schemas;
use crate::base::source::Source;
use crate::base::text::{backticked, backticked_list, join, same_name};
use crate::paths::PathEntry;

/// Each file's stem, which is `id-slug`, and its text. The stem lets a plan parse only the
/// pattern that it names.
const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/patterns.rs"));

/// A team and its tasks, from which a plan takes whatever it does not say itself.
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
    /// Of the rules that hold, the heaviest chooses the pattern.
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

/// The defaults of one teammate.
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

/// A task that a plan gets when it lists none.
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
        let earlier = backticked_list(self.after.iter().map(Kind::to_string), "or");
        write!(formatter, "`{}` after {whose}{earlier}", self.kind)
    }
}

/// Every pattern that a plan can name.
#[derive(Debug, Default)]
pub struct Catalog {
    /// The project's own. A built-in pattern is parsed only when it is asked for.
    own: Vec<Arc<Pattern>>,
}

impl Catalog {
    /// The built-in patterns, and those in `files`.
    pub fn new(files: &[Source]) -> Result<Self> {
        let mut catalog = Self::default();

        for file in files {
            let pattern = Pattern::read(file)?;
            for name in [&pattern.id, &pattern.slug] {
                if catalog.find(name).is_some() {
                    return Err(Error::new(format!(
                        "{}: another pattern is already called {}",
                        file.name(),
                        backticked(name)
                    )));
                }
            }
            catalog.own.push(Arc::new(pattern));
        }

        Ok(catalog)
    }

    /// Finds a pattern by id or slug, as people type them: `a`, `Pattern A`, `Frontend-Backend`.
    pub fn find(&self, name: &str) -> Option<Arc<Pattern>> {
        for file in BUILT_IN {
            let (stem, _) = file;
            if let Some((id, slug)) = stem.split_once('-')
                && names_pattern(name, id, slug)
            {
                return Some(parse_built_in(file));
            }
        }

        let mut own = self.own.iter();
        own.find(|pattern| names_pattern(name, &pattern.id, &pattern.slug))
            .cloned()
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
        let patterns = self.all();
        let choices = patterns
            .iter()
            .map(|pattern| format!("`{}` ({})", pattern.id, pattern.slug));
        join(choices, "or")
    }

    /// The built-in patterns, and then the project's own.
    pub fn all(&self) -> Vec<Arc<Pattern>> {
        let built_in = BUILT_IN.iter().map(parse_built_in);
        built_in.chain(self.own.iter().cloned()).collect()
    }
}

/// Whether `typed` is the id or the slug, with or without the word "pattern" before it.
fn names_pattern(typed: &str, id: &str, slug: &str) -> bool {
    let bare = match typed.split_once([' ', '-', '_']) {
        Some((first, rest)) if same_name(first, "pattern") => rest,
        _ => typed,
    };

    [typed, bare]
        .iter()
        .any(|name| same_name(name, id) || same_name(name, slug))
}

fn parse_built_in((stem, text): &(&str, &str)) -> Arc<Pattern> {
    let pattern = Pattern::read(&Source::new(*stem, text));
    Arc::new(pattern.expect("a test reads every built-in pattern"))
}

impl Pattern {
    fn read(file: &Source) -> Result<Self> {
        let pattern: Self = read_toml(file).map_err(|first| with_schema_errors(file, first))?;

        match pattern.contradiction() {
            Some(problem) => Err(Error::new(format!("{}: {problem}", file.name()))),
            None => Ok(pattern),
        }
    }

    /// The position of a role, by its name or an alias.
    pub fn role(&self, name: &str) -> Option<usize> {
        self.roles.iter().position(|role| role.is_called(name))
    }

    /// The first thing that is wrong with a pattern whose shape is right.
    fn contradiction(&self) -> Option<String> {
        if self.size.min == 0 || self.size.min > self.size.max {
            let problem = "`size` needs a `min` of 1 or more, and a `max` that is no smaller";
            return Some(problem.to_owned());
        }

        if self.roles.iter().all(|role| role.optional) {
            return Some("a pattern needs a role that is not optional".to_owned());
        }

        for (position, role) in self.roles.iter().enumerate() {
            if self.role(&role.name) != Some(position) {
                return Some(format!("two roles are called {}", backticked(&role.name)));
            }
        }

        for (position, task) in self.tasks.iter().enumerate() {
            if let Some(problem) = self.task_problem(task, &self.tasks[..position]) {
                return Some(format!("task {} {problem}", backticked(&task.id)));
            }
        }

        None
    }

    /// What is wrong with a task, given the tasks that are written above it.
    fn task_problem(&self, task: &PatternTask, above: &[PatternTask]) -> Option<String> {
        let ids_above: Vec<&String> = above.iter().map(|earlier| &earlier.id).collect();
        if ids_above.contains(&&task.id) {
            return Some("is defined twice".to_owned());
        }

        if self.role(&task.role).is_none() {
            let role = backticked(&task.role);
            return Some(format!("is for {role}, which is not a role"));
        }

        let missing = task.blocked_by.iter().find(|id| !ids_above.contains(id))?;
        let missing = backticked(missing);
        Some(format!("waits on {missing}, which is not a task above it"))
    }
}

impl Role {
    fn is_called(&self, name: &str) -> bool {
        same_name(&self.name, name) || self.aliases.iter().any(|alias| same_name(alias, name))
    }
}

/// Adds the file's other errors to the first. serde stops at the first, and knows its line. The
/// schema finds the rest, but is too slow to run on a sound file.
fn with_schema_errors(file: &Source, first: Error) -> Error {
    let errors = match read_toml(file) {
        Ok(value) => schemas::faults(schemas::PATTERN, &value),
        Err(_) => Vec::new(),
    };
    if errors.len() < 2 {
        return first;
    }

    let errors = errors.join("\n  ");
    Error::new(format!("{first}\nall that is wrong with it:\n  {errors}"))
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
