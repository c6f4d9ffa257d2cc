//! What one version of Claude Code accepts, from the table in `profiles/claude.toml`.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;

use super::enums::{Ability, Effort};
use super::target::Capability;
use crate::base::error::{Error, Result};
use crate::base::text::backticked;

pub const DEFAULT_MODEL: &str = "sonnet";
pub const GENERAL_PURPOSE: &str = "general-purpose";
/// The built-in types that are meant for teammates.
pub const BUILT_IN_TYPES: [(&str, Ability); 4] = [
    (GENERAL_PURPOSE, Ability::Writes),
    ("Explore", Ability::ReadOnly),
    ("Plan", Ability::ReadOnly),
    ("Bash", Ability::ShellOnly),
];
/// The other built-in types. Both write.
pub const RARE_BUILT_IN_TYPES: [&str; 2] = ["claude", STATUS_LINE_TYPE];
pub const STATUS_LINE_TYPE: &str = "statusline-setup";
/// What findings and messages call the lead.
pub const LEAD: &str = "team-lead";
/// What the client takes as the name of a team or a teammate.
pub const NAME_RULE: &str =
    "use up to 64 letters, digits, `_` and `-`, and start with a letter or digit";
const LONGEST_NAME: usize = 64;
const COMPILED_IN: &str = "every test reads the table of versions";

/// What one version of the client has and honours.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuntimeProfile {
    #[serde(rename = "from")]
    pub version: Version,
    /// Whether it has `TeamCreate` and `TeamDelete`.
    pub team_tools: bool,
    /// Whether it was seen to run workflow scripts.
    pub workflows: bool,
    /// Whether it refreshes a saved login under a lock that it makes directly in the home.
    pub(crate) locks_login_in_home: bool,
    /// Whether it hangs if it cannot write `~/.claude.json`.
    pub(crate) must_write_config: bool,
    pub messages: Messages,
    /// What a spawn honours.
    honours: Vec<Capability>,
    /// The levels that `--effort` takes.
    pub efforts: Vec<Effort>,
    pub models: Vec<String>,
    pub env: BTreeMap<String, String>,
    #[serde(default)]
    full_ids: BTreeMap<String, String>,
    #[serde(default)]
    tiers: BTreeMap<String, Tier>,
}

/// The shape of `SendMessage`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Messages {
    /// `{type, recipient, content}`
    Typed,
    /// `{to, message}`
    Addressed,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    Small,
    Standard,
    Large,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Version([u32; 3]);

/// The shape of `profiles/claude.toml`.
#[derive(Deserialize)]
struct Table {
    versions: Vec<toml::Table>,
    full_ids: BTreeMap<String, String>,
    tiers: BTreeMap<String, Tier>,
}

impl RuntimeProfile {
    /// The given version, or the newest known.
    pub fn new(version: Option<Version>) -> Self {
        let table: Table = toml::from_str(include_str!("profiles/claude.toml")).expect(COMPILED_IN);

        // Each row states only what changes, so the rows up to the version are laid over each other.
        let mut fields = toml::Table::new();
        for row in table.versions {
            let from = row["from"].as_str().expect(COMPILED_IN);
            let from = Version::parse(from).expect(COMPILED_IN);
            if version.is_none_or(|version| from <= version) {
                fields.extend(row);
            }
        }

        let profile: Self = fields.try_into().expect(COMPILED_IN);
        Self {
            version: version.unwrap_or(profile.version),
            full_ids: table.full_ids,
            tiers: table.tiers,
            ..profile
        }
    }

    /// Whether a spawn honours it. [`super::target::Target`] answers for a format.
    pub fn honours(&self, capability: Capability) -> bool {
        self.honours.contains(&capability)
    }

    /// Whether this version has a model, by its short name or a full id.
    pub fn has_model(&self, model: &str) -> bool {
        self.short_name(model)
            .is_some_and(|short| self.models.iter().any(|known| known == short))
    }

    pub fn tier(&self, model: &str) -> Option<Tier> {
        self.tiers.get(model).copied()
    }

    /// The full id for a short name. Any other name stands for itself.
    pub fn full_id<'a>(&'a self, model: &'a str) -> &'a str {
        self.full_ids.get(model).map_or(model, String::as_str)
    }

    /// The short name for a model's name or full id, whether or not this version has that model.
    pub fn short_name(&self, model: &str) -> Option<&str> {
        let model = model.to_ascii_lowercase();

        // `sonnet[1m]` is sonnet with a longer context.
        let model = model.strip_suffix("[1m]").unwrap_or(&model);
        let words: Vec<&str> = if model.contains("claude-") {
            model.split(['-', '@']).collect()
        } else {
            vec![model]
        };

        let mut short_names = self.tiers.keys().map(String::as_str);
        short_names.find(|name| words.contains(name))
    }
}

/// Whether the client asks before each write to the paths of an entry, whatever a rule allows. The names are those that
/// 2.1.358 was seen to protect, at any depth and in any letter case.
pub fn is_sensitive(entry: &str) -> bool {
    let entry = format!("/{}/", entry.to_ascii_lowercase());
    let mut names = include_str!("profiles/claude-sensitive.txt").lines();
    names.any(|name| entry.contains(&format!("/{name}/")))
}

/// Whether the text keeps to [`NAME_RULE`].
pub fn is_name(name: &str) -> bool {
    name.len() <= LONGEST_NAME
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
}

/// Whether the client uses the name as an address.
pub fn is_reserved(name: &str) -> bool {
    ["main", LEAD, "user", "system"]
        .iter()
        .any(|reserved| name.eq_ignore_ascii_case(reserved))
}

/// The text if it is a name, or else a name made of its words.
pub fn name_from(text: &str) -> Option<String> {
    if !text.is_ascii() {
        return None;
    }
    if is_name(text) {
        return Some(text.to_owned());
    }

    let parts = text.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<&str> = parts.filter(|word| !word.is_empty()).collect();
    Some(words.join("-")).filter(|name| is_name(name))
}

impl Version {
    pub fn parse(text: &str) -> Result<Self> {
        let parts = text.trim().trim_start_matches('v').split('.');
        let numbers: Option<Vec<u32>> = parts.map(|part| part.parse().ok()).collect();

        match numbers.as_deref() {
            Some(&[major, minor, patch]) => Ok(Self([major, minor, patch])),
            _ => Err(Error::new(format!(
                "{} is not a Claude Code version; `claude --version` prints one, such as 2.1.177",
                backticked(text)
            ))),
        }
    }
}

impl TryFrom<String> for Version {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        Self::parse(&text)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(formatter, "{major}.{minor}.{patch}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn client(version: &str) -> RuntimeProfile {
        RuntimeProfile::new(Some(Version::parse(version).unwrap()))
    }

    #[test]
    fn each_change_starts_at_its_version() {
        type Holds = fn(&RuntimeProfile) -> bool;
        let changes: [(&str, &str, Holds); 7] = [
            ("2.1.74", "2.1.75", |client| {
                client.messages == Messages::Addressed
            }),
            ("2.1.169", "2.1.170", |client| {
                client.models.contains(&"fable".to_owned())
            }),
            ("2.1.177", "2.1.178", |client| !client.team_tools),
            ("2.1.194", "2.1.195", |client| {
                client.honours(Capability::Isolation)
            }),
            ("2.1.211", "2.1.212", |client| {
                !client.honours(Capability::Mode)
            }),
            ("2.1.232", "2.1.233", |client| {
                client.env.contains_key("CLAUDE_CODE_ENABLE_TODO_TOOLS")
            }),
            ("2.1.291", "2.1.292", |client| {
                client.honours(Capability::Effort)
            }),
        ];
        for (before, from, holds) in changes {
            assert!(
                !holds(&client(before)) && holds(&client(from)) && holds(&client("3.0.0")),
                "{from}"
            );
        }
    }

    #[test]
    fn full_ids_have_short_names() {
        let client = RuntimeProfile::new(None);
        let names = [
            "Opus",
            "claude-haiku-4-5-20251001",
            "us.anthropic.claude-3-5-sonnet-v2:0",
            "gpt-opus",
        ];
        assert_eq!(
            names.map(|name| client.short_name(name)),
            [Some("opus"), Some("haiku"), Some("sonnet"), None]
        );
    }
}
