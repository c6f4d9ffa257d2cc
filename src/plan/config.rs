//! `teamplan.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use super::enums::Ability;
use super::profile::Version;
use crate::base::error::{Error, Result};
use crate::base::finding::Severity;
use crate::base::source::Source;
use crate::base::text::{backticked, same_name};
use crate::paths::{PathEntry, split_list};

pub const FILE_NAME: &str = "teamplan.toml";
/// The most that `max_teammates` may be. The default is one less.
const HARD_MAXIMUM: usize = 10;
const HIGHEST_PRICE: f64 = 1e6;
/// Whoever could write these could rewrite its own limits.
const PROTECTED: [&str; 6] = [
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
    pub pattern_folders: Vec<String>,
    #[serde(deserialize_with = "protected")]
    protected: Option<Vec<PathEntry>>,
    pub prices: BTreeMap<Spanned<String>, Price>,
}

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
#[derive(Clone, Copy, Debug, Deserialize, serde::Serialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a price such as `{ input = 2, output = 10 }`"
)]
pub struct Price {
    #[serde(deserialize_with = "price")]
    pub input: f64,
    #[serde(deserialize_with = "price")]
    pub output: f64,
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
            prices: BTreeMap::new(),
        }
    }
}

impl Config {
    /// The paths that no plan can hand out.
    pub fn protected(&self) -> Vec<PathEntry> {
        self.protected.clone().unwrap_or_else(|| {
            PROTECTED
                .iter()
                .filter_map(|text| PathEntry::parse(text).ok())
                .collect()
        })
    }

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

impl serde::Serialize for FormatVersion {
    fn serialize<S: serde::Serializer>(
        &self,
        serializer: S,
    ) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_i64(1)
    }
}

impl TryFrom<i64> for FormatVersion {
    type Error = String;

    fn try_from(version: i64) -> std::result::Result<Self, String> {
        (version == 1)
            .then_some(Self)
            .ok_or_else(|| format!("this teamplan reads version 1, not {version}"))
    }
}

impl<'de> Deserialize<'de> for PathEntry {
    fn deserialize<D: serde::Deserializer<'de>>(
        deserializer: D,
    ) -> std::result::Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        // A plan would read it as several, so a copy of it there would mean something else.
        if split_list(&text).len() > 1 {
            return Err(serde::de::Error::custom(format!(
                "{} has a comma; give one path to an entry",
                backticked(&text)
            )));
        }
        Self::parse(&text).map_err(|bad| {
            serde::de::Error::custom(format!("{} {}", backticked(&text), bad.problem))
        })
    }
}

fn max_teammates<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<usize, D::Error> {
    let maximum = usize::deserialize(deserializer)
        .ok()
        .filter(|maximum| (1..=HARD_MAXIMUM).contains(maximum));
    maximum.ok_or_else(|| {
        serde::de::Error::custom(format!("`max_teammates` is from 1 to {HARD_MAXIMUM}"))
    })
}

fn protected<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<Option<Vec<PathEntry>>, D::Error> {
    let entries = Some(Vec::<PathEntry>::deserialize(deserializer)?)
        .filter(|entries| entries.iter().all(|entry| !entry.negated));
    entries
        .map(Some)
        .ok_or_else(|| serde::de::Error::custom("`protected` cannot hold a `!` entry"))
}

fn price<'de, D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<f64, D::Error> {
    let price = f64::deserialize(deserializer)
        .ok()
        .filter(|price| (0.0..=HIGHEST_PRICE).contains(price));
    let rule =
        || format!("a price is a number from 0 to {HIGHEST_PRICE}, in dollars per million tokens");
    price.ok_or_else(|| serde::de::Error::custom(rule()))
}

/// Reads a TOML file. An error starts with its place.
pub fn read_toml<T: DeserializeOwned>(source: &Source) -> Result<T> {
    if source.damage.is_some() {
        return Err(Error::new(format!(
            "{}: the file is too large, or is not UTF-8 text",
            source.name()
        )));
    }
    toml::from_str(source.text()).map_err(|error| {
        error_at(
            source,
            error.span().map_or(0, |span| span.start),
            error.message(),
        )
    })
}

pub fn error_at(source: &Source, offset: usize, message: &str) -> Error {
    let (line, column) = source.position(offset.min(source.text().len()));
    Error::new(format!("{}:{line}:{column}: {message}", source.name()))
}
