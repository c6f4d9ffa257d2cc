//! What may be written at a place in a plan: from the schema, the project, and the plan's own names.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::base::schemas;
use crate::base::source::Span;
use crate::base::text::{backticked_list, same_name};
use crate::base::yaml::outline::{Role, Word};
use crate::check::project::Project;
use crate::check::rules::{self, Rule};
use crate::plan::patterns::{self, Pattern};
use crate::plan::runtimes::RuntimeId;

static SCHEMA: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(schemas::PLAN).expect("a test reads the plan's schema"));

/// A key or a value that may be written.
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
    /// All the words of the plan.
    pub words: &'a [Word<'a>],
}

/// The part of the plan's schema that describes one key's value.
struct Field {
    /// The keys that lead to it, as the schema spells them.
    path: Vec<&'static str>,
    schema: &'static Value,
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

    fn key(name: &str, schema: &Value) -> Self {
        Self {
            is_key: true,
            ..Self::value(name, schema["description"].as_str().unwrap_or(""))
        }
    }

    fn defined_at(self, origin: Span) -> Self {
        Self {
            origin: Some(origin),
            ..self
        }
    }
}

impl Field {
    /// Follows keys, as the plan spells them, from the top of the schema. A list stands for its items.
    fn at(keys: &[&str]) -> Option<Self> {
        let mut path = Vec::new();
        let mut schema = &*SCHEMA;
        for key in keys {
            let properties = schema["properties"].as_object()?;
            let (name, property) = properties.iter().find(|(name, _)| same_name(name, key))?;
            path.push(name.as_str());
            schema = item_schema(property).unwrap_or(property);
        }
        Some(Self { path, schema })
    }
}

/// The definition that a list's items refer to.
fn item_schema(list: &Value) -> Option<&'static Value> {
    let reference = list["items"]["$ref"].as_str()?;
    SCHEMA.pointer(reference.strip_prefix('#')?)
}

impl Vocabulary<'_> {
    pub fn choices(&self, word: &Word<'_>) -> Vec<Choice> {
        let Some(field) = Field::at(&word.path) else {
            return Vec::new();
        };

        match (field.schema["properties"].as_object(), word.role) {
            (Some(keys), Role::Key | Role::Bare) => keys
                .iter()
                .map(|(name, schema)| Choice::key(name, schema))
                .collect(),
            (None, Role::Value | Role::Bare) => self.values_for(&field, word).unwrap_or_default(),
            (Some(_), Role::Value) | (None, Role::Key) => Vec::new(),
        }
    }

    /// `None` if the values come from a project or a pattern that cannot be read.
    fn values_for(&self, field: &Field, word: &Word<'_>) -> Option<Vec<Choice>> {
        Some(match field.path[..] {
            ["pattern"] => pattern_names(self.project?),
            ["teammates", "name" | "role"] => {
                let (pattern, _) = self.pattern()?;
                pattern
                    .roles
                    .iter()
                    .map(|role| role_choice(&pattern, role))
                    .collect()
            }
            ["tasks", "owner"] => self.teammates(),
            ["tasks", "blocked_by" | "blocks"] => self.tasks(),
            [_, "uses"] => self.resources(word),
            ["allow", "for"] => self.teammates().into_iter().chain(self.tasks()).collect(),
            ["allow", "rule"] => waivable_rules(),
            ["runtime"] | ["teammates", "runtime"] => runtimes(),
            [_, "model"] => unexplained(&self.project?.client.models),
            [_, "subagent_type" | "agent_type"] => unexplained(self.project?.agent_types()),
            _ => listed_values(field.schema),
        })
    }

    /// The plan's pattern, and where the plan names it.
    fn pattern(&self) -> Option<(Arc<Pattern>, Span)> {
        let word = self.values_at(&["pattern"]).next()?;
        let pattern = self.project?.catalog.find(word.text)?;
        Some((pattern, word.span))
    }

    /// The teammates that the plan lists, or else its pattern's.
    fn teammates(&self) -> Vec<Choice> {
        let listed = self.items_of("teammates", "name", "description");
        if !listed.is_empty() {
            return listed;
        }
        let Some((pattern, span)) = self.pattern() else {
            return Vec::new();
        };

        let required = pattern.roles.iter().filter(|role| !role.optional);
        required
            .map(|role| role_choice(&pattern, role).defined_at(span))
            .collect()
    }

    fn tasks(&self) -> Vec<Choice> {
        self.items_of("tasks", "id", "subject")
    }

    /// The names that any `uses` has, other than at `typed`.
    fn resources(&self, typed: &Word<'_>) -> Vec<Choice> {
        let of_teammates = self.values_at(&["teammates", "uses"]);
        let of_tasks = self.values_at(&["tasks", "uses"]);

        let others = of_teammates
            .chain(of_tasks)
            .filter(|word| word.span != typed.span);
        let names: BTreeSet<&str> = others.map(|word| word.text).collect();
        names
            .into_iter()
            .map(|name| Choice::value(name, "Tasks that use it take turns."))
            .collect()
    }

    /// The items of a list, by the key that names them, with the key that describes them.
    fn items_of(&self, list: &str, name_key: &str, about_key: &str) -> Vec<Choice> {
        let about_by_mapping: FxHashMap<usize, &str> = self
            .values_at(&[list, about_key])
            .map(|word| (word.mapping, word.text))
            .collect();

        let mut choices = Vec::new();
        for name in self.values_at(&[list, name_key]) {
            let about = about_by_mapping.get(&name.mapping).unwrap_or(&"");
            choices.push(Choice::value(name.text, *about).defined_at(name.span));
        }
        choices
    }

    fn values_at(&self, path: &[&str]) -> impl Iterator<Item = &Word<'_>> {
        let values = self.words.iter().filter(|word| word.role == Role::Value);
        values.filter(move |word| same_path(&word.path, path))
    }
}

fn same_path(one: &[&str], other: &[&str]) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(a, b)| same_name(a, b))
}

/// Each pattern twice: by its id and by its slug.
fn pattern_names(project: &Project) -> Vec<Choice> {
    let mut choices = Vec::new();
    for pattern in project.catalog.all().iter() {
        let about = format!(
            "Pattern {} ({}). {}",
            pattern.id, pattern.slug, pattern.use_when
        );
        choices.push(Choice::value(&pattern.id, &about));
        choices.push(Choice::value(&pattern.slug, about));
    }
    choices
}

fn role_choice(pattern: &Pattern, role: &patterns::Role) -> Choice {
    let paths = backticked_list(role.exclusive_write.iter().map(|entry| &entry.text), "and");
    let paths = if paths.is_empty() { "nothing" } else { &paths };
    let about = format!(
        "A role of pattern {}. By default it writes {paths}.",
        pattern.id
    );
    Choice::value(&role.name, about)
}

fn waivable_rules() -> Vec<Choice> {
    rules::all()
        .filter(|rule| !rule.is_fixed() && !rule.is_retired())
        .map(|rule| Choice::value(rule.id, rule_help(rule)))
        .collect()
}

fn runtimes() -> Vec<Choice> {
    RuntimeId::all()
        .map(|runtime| Choice::value(runtime.name(), &runtime.info().title))
        .collect()
}

/// The values of a boolean or an enumeration.
fn listed_values(schema: &Value) -> Vec<Choice> {
    if schema["type"] == "boolean" {
        return unexplained(["true", "false"]);
    }
    let values = schema["enum"].as_array().into_iter().flatten();
    unexplained(values.filter_map(Value::as_str))
}

fn unexplained(names: impl IntoIterator<Item = impl Into<String>>) -> Vec<Choice> {
    let names = names.into_iter();
    names.map(|name| Choice::value(name, "")).collect()
}

pub fn rule_help(rule: &Rule) -> String {
    format!("`{}` reports {}.\n\n{}", rule.id, rule.summary, rule.docs)
}
