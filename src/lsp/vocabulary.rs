//! What may be written at a place in a plan: from the schema, the project, and the plan's own names.

use std::sync::{Arc, LazyLock};

use serde_json::Value;

use crate::base::source::Span;
use crate::base::text::{backticked_list, same_name};
use crate::base::yaml::outline::{Role, Word};
use crate::check::project::Project;
use crate::check::rules::{self, Rule};
use crate::plan::patterns::Pattern;
use crate::team::BUILT_IN_TYPES;

static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    serde_json::from_str(crate::base::schemas::PLAN).expect("a test reads the plan's schema")
});

pub struct Choice {
    pub name: String,
    pub is_key: bool,
    /// Markdown, or empty.
    pub about: String,
    /// Where the plan brings the name in.
    pub origin: Option<Span>,
}

pub struct Vocabulary<'a> {
    /// `None` while the config is broken.
    pub project: Option<&'a Project>,
    pub words: &'a [Word<'a>],
}

impl Choice {
    fn value(name: impl Into<String>, about: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            is_key: false,
            about: about.into(),
            origin: None,
        }
    }
}

impl Vocabulary<'_> {
    pub fn choices(&self, word: &Word<'_>) -> Vec<Choice> {
        self.find_choices(word).unwrap_or_default()
    }

    fn find_choices(&self, word: &Word<'_>) -> Option<Vec<Choice>> {
        let (mut schema, mut path) = (&*SCHEMA, Vec::new());
        for key in &word.path {
            let (known, inner) = schema["properties"]
                .as_object()?
                .iter()
                .find(|(known, _)| same_name(known, key))?;
            let reference = inner["items"]["$ref"]
                .as_str()
                .and_then(|reference| reference.strip_prefix('#'));
            schema = reference
                .and_then(|pointer| SCHEMA.pointer(pointer))
                .unwrap_or(inner);
            path.push(known.as_str());
        }
        if let Some(keys) = schema["properties"].as_object() {
            let key = |(name, schema): (&String, &Value)| Choice {
                is_key: true,
                ..Choice::value(name, schema["description"].as_str().unwrap_or(""))
            };
            return (word.role != Role::Value).then(|| keys.iter().map(key).collect());
        }
        let plain = |name: &str| Choice::value(name, "");
        Some(match path[..] {
            _ if word.role == Role::Key => return None,
            ["pattern"] => self
                .project?
                .catalog
                .all()
                .iter()
                .flat_map(|pattern| pattern_names(pattern))
                .collect(),
            ["teammates", "name" | "role"] => roles(&self.pattern()?.0, true),
            ["tasks", "owner"] => self.teammates(),
            ["tasks", "blocked_by" | "blocks"] => self.tasks(),
            ["allow", "for"] => self.teammates().into_iter().chain(self.tasks()).collect(),
            ["allow", "rule"] => rules::all()
                .filter(|rule| !rule.is_fixed())
                .map(|rule| Choice::value(rule.id, rule_help(rule)))
                .collect(),
            [_, "model"] => self
                .project?
                .client
                .models
                .iter()
                .map(|name| plain(name))
                .collect(),
            [_, "subagent_type" | "agent_type"] => {
                let project = self.project?;
                let custom = project
                    .repo
                    .agents()
                    .iter()
                    .map(|agent| &agent.name)
                    .chain(project.config.agent_types.keys());
                BUILT_IN_TYPES
                    .iter()
                    .map(|(name, _)| *name)
                    .chain(custom.map(String::as_str))
                    .map(plain)
                    .collect()
            }
            _ if schema["type"] == "boolean" => ["true", "false"].map(plain).into(),
            _ => schema["enum"]
                .as_array()?
                .iter()
                .filter_map(Value::as_str)
                .map(plain)
                .collect(),
        })
    }

    fn pattern(&self) -> Option<(Arc<Pattern>, Span)> {
        let word = self.values(&["pattern"]).next()?;
        Some((self.project?.catalog.find(word.text)?, word.span))
    }

    /// Those that the plan lists, or else the pattern's.
    fn teammates(&self) -> Vec<Choice> {
        let listed = self.named("teammates", "name", "description");
        match self.pattern().filter(|_| listed.is_empty()) {
            Some((pattern, span)) => roles(&pattern, false)
                .into_iter()
                .map(|role| Choice {
                    origin: Some(span),
                    ..role
                })
                .collect(),
            None => listed,
        }
    }

    fn tasks(&self) -> Vec<Choice> {
        self.named("tasks", "id", "subject")
    }

    /// The items of a list, by the key that names them, with the key that describes them.
    fn named(&self, list: &str, name: &str, about: &str) -> Vec<Choice> {
        let described: rustc_hash::FxHashMap<usize, &str> = self
            .values(&[list, about])
            .map(|word| (word.mapping, word.text))
            .collect();
        let choice = |word: &Word<'_>| Choice {
            origin: Some(word.span),
            ..Choice::value(word.text, *described.get(&word.mapping).unwrap_or(&""))
        };
        self.values(&[list, name]).map(choice).collect()
    }

    fn values(&self, path: &[&str]) -> impl Iterator<Item = &Word<'_>> {
        let is_at = move |word: &&Word<'_>| {
            word.path.len() == path.len()
                && word.path.iter().zip(path).all(|(a, b)| same_name(a, b))
        };
        self.words
            .iter()
            .filter(|word| word.role == Role::Value)
            .filter(is_at)
    }
}

fn pattern_names(pattern: &Pattern) -> [Choice; 2] {
    let about = format!(
        "Pattern {} ({}). {}",
        pattern.id, pattern.slug, pattern.use_when
    );
    [&pattern.id, &pattern.slug].map(|name| Choice::value(name, &about))
}

fn roles(pattern: &Pattern, with_optional: bool) -> Vec<Choice> {
    let roles = pattern
        .roles
        .iter()
        .filter(|role| with_optional || !role.optional);
    let choices = roles.map(|role| {
        let paths = backticked_list(role.exclusive_write.iter().map(|entry| &entry.text), "and");
        let paths = if paths.is_empty() { "nothing" } else { &paths };
        Choice::value(
            &role.name,
            format!(
                "A role of pattern {}. By default it writes {paths}.",
                pattern.id
            ),
        )
    });
    choices.collect()
}

pub fn rule_help(rule: &Rule) -> String {
    format!("`{}` reports {}.\n\n{}", rule.id, rule.summary, rule.docs)
}
