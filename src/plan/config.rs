//! A project's settings, from `teamplan.toml`.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{DeserializeOwned, Error as _, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use toml::Spanned;

use super::enums::Ability;
use super::profile::Version;
use super::runtimes::RuntimeId;
use crate::base::error::Error;
use crate::base::finding::Severity;
use crate::base::limits;
use crate::base::source::{Damage, Source};
use crate::base::text::{backticked, same_name};
use crate::paths::{PathEntry, split_list};

pub const FILE_NAME: &str = "teamplan.toml";
/// The most that `max_teammates` may be. The default is one less.
const HARD_MAXIMUM: usize = 10;
const HIGHEST_PRICE: f64 = 1e6;
/// A teammate who could write these paths could rewrite its own limits.
const DEFAULT_PROTECTED: [&str; 6] = [
    ".git/**",
    "**/MEMORY.md",
    "**/*.team.{yaml,yml}",
    FILE_NAME,
    ".claude/settings*.json",
    ".claude/agents/**",
];

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Config {
    version: FormatVersion,
    pub client: Option<Version>,
    #[serde(deserialize_with = "max_teammates")]
    pub max_teammates: usize,
    pub unwaivable: Vec<Spanned<String>>,
    pub rules: BTreeMap<Spanned<String>, Level>,
    pub agent_types: BTreeMap<String, Ability>,
    #[serde(deserialize_with = "pattern_folders")]
    pub pattern_folders: Vec<String>,
    #[serde(deserialize_with = "protected")]
    protected: Option<Vec<PathEntry>>,
    /// For each runtime, the model that each tier stands for.
    pub models: BTreeMap<RuntimeId, BTreeMap<Spanned<String>, String>>,
    pub prices: BTreeMap<Spanned<String>, Price>,
}

/// What `[rules]` sets a rule to.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    Off,
    Note,
    Warning,
    Error,
}

/// Dollars per million tokens.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a price such as `{ input = 2, output = 10 }`"
)]
pub struct Price {
    #[serde(deserialize_with = "price")]
    pub input: f64,
    #[serde(deserialize_with = "price")]
    pub output: f64,
    /// For input that is read from the prompt cache.
    #[serde(
        default,
        deserialize_with = "stated_price",
        skip_serializing_if = "Option::is_none"
    )]
    pub cached: Option<f64>,
}

/// The optional `version = 1` of a config or a pattern.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "i64")]
pub struct FormatVersion;

impl Default for Config {
    fn default() -> Self {
        Self {
            version: FormatVersion,
            client: None,
            max_teammates: HARD_MAXIMUM - 1,
            unwaivable: ["team-too-large", "team-needs-confirmation"]
                .map(|id| Spanned::new(0..0, id.to_owned()))
                .into(),
            rules: BTreeMap::new(),
            agent_types: BTreeMap::new(),
            pattern_folders: vec![".teamplan/patterns".to_owned()],
            protected: None,
            models: BTreeMap::new(),
            prices: BTreeMap::new(),
        }
    }
}

impl Config {
    /// The paths that no plan can hand out.
    pub fn protected(&self) -> Vec<PathEntry> {
        if let Some(entries) = &self.protected {
            return entries.clone();
        }

        DEFAULT_PROTECTED
            .iter()
            .filter_map(|text| PathEntry::parse(text).ok())
            .collect()
    }

    /// The entries of `protected` that the file itself states.
    pub fn stated_protected(&self) -> &[PathEntry] {
        self.protected.as_deref().unwrap_or_default()
    }

    /// The model that `[models]` gives a tier on a runtime.
    pub fn model_for(&self, runtime: RuntimeId, tier: &str) -> Option<&str> {
        let model = find_by_name(self.models.get(&runtime)?, tier)?;
        Some(model.trim())
    }

    /// The price that `[prices]` gives a model.
    pub fn price_of(&self, model: &str) -> Option<Price> {
        find_by_name(&self.prices, model).copied()
    }

    /// Whether a plan is forbidden to waive a rule.
    pub fn is_unwaivable(&self, rule: &str) -> bool {
        self.unwaivable
            .iter()
            .any(|id| same_name(id.get_ref(), rule))
    }

    /// Whether the plan itself, the config and the pattern folders are protected too, wherever they are.
    pub fn protects_own_files(&self) -> bool {
        self.protected.is_none()
    }
}

fn find_by_name<'a, T>(table: &'a BTreeMap<Spanned<String>, T>, name: &str) -> Option<&'a T> {
    let mut entries = table.iter();
    let (_, value) = entries.find(|(key, _)| key.get_ref().eq_ignore_ascii_case(name))?;
    Some(value)
}

impl Price {
    /// What tokens cost. Cached input without a price of its own counts in full, so that a budget is never overrun.
    pub fn dollars(&self, fresh_input: u64, cached_input: u64, output: u64) -> f64 {
        let fresh = fresh_input as f64 * self.input;
        let cached = cached_input as f64 * self.cached.unwrap_or(self.input);
        (fresh + cached + output as f64 * self.output) / 1e6
    }
}

impl Level {
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::Off => None,
            Self::Note => Some(Severity::Note),
            Self::Warning => Some(Severity::Warning),
            Self::Error => Some(Severity::Error),
        }
    }
}

impl Serialize for FormatVersion {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_i64(1)
    }
}

impl TryFrom<i64> for FormatVersion {
    type Error = String;

    fn try_from(version: i64) -> Result<Self, String> {
        match version {
            1 => Ok(Self),
            _ => Err(format!("this teamplan reads version 1, not {version}")),
        }
    }
}

impl<'de> Deserialize<'de> for PathEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;

        // A plan reads a comma as a separator, so a copy of the entry there would mean something else.
        if split_list(&text).len() > 1 {
            let message = format!(
                "{} has a comma; give one path to an entry",
                backticked(&text)
            );
            return Err(D::Error::custom(message));
        }

        Self::parse(&text)
            .map_err(|bad| D::Error::custom(format!("{} {}", backticked(&text), bad.problem)))
    }
}

fn max_teammates<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    match usize::deserialize(deserializer) {
        Ok(maximum @ 1..=HARD_MAXIMUM) => Ok(maximum),
        _ => Err(D::Error::custom(format!(
            "`max_teammates` is from 1 to {HARD_MAXIMUM}, as a number with no quotes"
        ))),
    }
}

fn protected<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Vec<PathEntry>>, D::Error> {
    let entries = deserializer.deserialize_seq(BoundedEntries)?;
    if entries.iter().any(|entry| entry.negated) {
        return Err(D::Error::custom("`protected` cannot hold a `!` entry"));
    }

    Ok(Some(entries))
}

/// Reads a list of entries, and stops as soon as their braces stand for too many paths.
struct BoundedEntries;

impl<'de> Visitor<'de> for BoundedEntries {
    type Value = Vec<PathEntry>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of paths")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        let mut paths = 0;

        while let Some(entry) = items.next_element::<PathEntry>()? {
            paths += entry.globs.len();
            if paths > limits::PATH_ENTRIES {
                return Err(A::Error::custom(format!(
                    "the list may stand for at most {} paths, with its braces written out",
                    limits::PATH_ENTRIES
                )));
            }
            entries.push(entry);
        }
        Ok(entries)
    }
}

fn pattern_folders<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let folders = Vec::<String>::deserialize(deserializer)?;
    if folders.len() > limits::PATTERN_FOLDERS {
        return Err(D::Error::custom(format!(
            "`pattern_folders` may name at most {} folders",
            limits::PATTERN_FOLDERS
        )));
    }
    Ok(folders)
}

fn price<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    match f64::deserialize(deserializer) {
        Ok(price @ 0.0..=HIGHEST_PRICE) => Ok(price),
        _ => Err(D::Error::custom(format!(
            "a price is a number from 0 to {HIGHEST_PRICE}, in dollars per million tokens"
        ))),
    }
}

fn stated_price<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    price(deserializer).map(Some)
}

/// Reads a TOML file. An error starts with its place.
pub fn read_toml<T: DeserializeOwned>(source: &Source) -> Result<T, Error> {
    let name = source.name();
    if source.damage == Some(Damage::TooLarge) || source.text().len() > limits::TOML_BYTES {
        let most = limits::TOML_BYTES >> 20;
        let message = format!("{name}: the file is too large; it may hold {most} MiB");
        return Err(Error::new(message));
    }
    if source.damage.is_some() {
        return Err(Error::new(format!("{name}: the file is not UTF-8 text")));
    }

    toml::from_str(source.text()).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let (line, _) = source.position(offset.min(source.text().len()));
        let line = source.text().lines().nth(line - 1).unwrap_or_default();

        // Text that is copied from a web page looks right, so the parser's words alone would puzzle.
        let mut message = error.message().to_owned();
        if line.contains('\u{a0}') {
            message += "; the line has a no-break space, so retype its spaces";
        }
        error_at(source, offset, &message)
    })
}

/// An error that starts with `file:line:column`.
pub fn error_at(source: &Source, offset: usize, message: &str) -> Error {
    let (line, column) = source.position(offset.min(source.text().len()));
    Error::new(format!("{}:{line}:{column}: {message}", source.name()))
}
