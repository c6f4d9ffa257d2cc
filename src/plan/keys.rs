//! The keys that each mapping of a plan may hold.

use crate::base::source::Span;
use crate::base::text::{nearest, same_name};

/// A key of a plan, in whichever mapping.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Key {
    Version,
    TeamName,
    Description,
    Pattern,
    Sizing,
    SharedRead,
    Protected,
    Generated,
    Runtime,
    Workspace,
    Unowned,
    Lead,
    Teammates,
    Tasks,
    AllowedTools,
    Setup,
    Verify,
    MaxCost,
    Retries,
    Timeout,
    Allow,
    FilesChanged,
    WorkAreas,
    Complexity,
    TimePressure,
    Model,
    AgentType,
    ExclusiveWrite,
    Name,
    Role,
    SubagentType,
    Prompt,
    Mode,
    Isolation,
    RunInBackground,
    Effort,
    Uses,
    Id,
    Subject,
    Owner,
    Kind,
    Security,
    BlockedBy,
    Blocks,
    Files,
    Recheck,
    Question,
    Estimate,
    ActiveForm,
    Metadata,
    Rubric,
    Criterion,
    Weight,
    Threshold,
    Rule,
    Reason,
    For,
    /// Stands for the `!` entries of `exclusive_write`, and is never written as a key. It is
    /// tracked apart, because only the loss of a `!` entry can make a false overlap appear.
    Exclusions,
}

impl Key {
    /// The key as the manual spells it.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether its value is sentences, for an agent or a person to read.
    pub fn holds_prose(self) -> bool {
        matches!(
            self,
            Self::Description
                | Self::Prompt
                | Self::Subject
                | Self::ActiveForm
                | Self::Criterion
                | Self::Reason
        )
    }

    /// Whether its value is for a shell to run.
    pub fn holds_a_command(self) -> bool {
        matches!(self, Self::Setup | Self::Verify)
    }
}

/// The keys of one kind of mapping.
#[derive(Debug)]
pub struct Keys {
    /// What messages call the mapping.
    pub noun: &'static str,
    /// In the order of the schema.
    pub known: &'static [Key],
    /// What other tools call a key, and what it is here.
    pub synonyms: &'static [(&'static str, Key)],
}

impl Keys {
    /// The names of the known keys.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.known.iter().map(|key| key.name())
    }

    /// The known key that has this name, however it is spelt.
    pub fn find(&self, name: &str) -> Option<Key> {
        let mut known = self.known.iter().copied();

        // Nearly every key is spelt exactly, and that comparison is much cheaper.
        let exact = known.clone().find(|key| key.name() == name);
        exact.or_else(|| known.find(|key| same_name(key.name(), name)))
    }

    /// The known key that an unknown name was probably meant to be.
    pub fn guess(&self, name: &str) -> Option<Key> {
        for (synonym, key) in self.synonyms {
            if same_name(synonym, name) {
                return Some(*key);
            }
        }

        self.find(nearest(name, self.names())?)
    }
}

/// The keys of a mapping that were written but not understood in full. A rule that needs one of
/// them is skipped.
#[derive(Clone, Debug, Default)]
pub struct InvalidKeys(Vec<Key>);

impl InvalidKeys {
    pub fn add(&mut self, key: Key) {
        if !self.has(key) {
            self.0.push(key);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, key: Key) -> bool {
        self.0.contains(&key)
    }

    pub fn has_any(&self, keys: &[Key]) -> bool {
        keys.iter().any(|key| self.has(*key))
    }
}

/// Where the keys of one mapping are written, for findings about a value that keeps no place of its own.
#[derive(Debug, Default)]
pub struct KeySpans(pub(super) Vec<(Key, Span)>);

impl KeySpans {
    /// The start of the file for a key that a flag gave.
    pub fn of(&self, key: Key) -> Span {
        let found = self.0.iter().find(|(given, _)| *given == key);
        found.map(|(_, span)| *span).unwrap_or_default()
    }
}

/// Whether a key is the writer's own, which any mapping may hold.
pub fn is_ignored(name: &str) -> bool {
    name.starts_with("x-") || name.starts_with("X-") || name == "$schema"
}

pub const PLAN: Keys = Keys {
    noun: "a plan",
    known: &[
        Key::Version,
        Key::TeamName,
        Key::Description,
        Key::Pattern,
        Key::Sizing,
        Key::SharedRead,
        Key::Protected,
        Key::Generated,
        Key::Runtime,
        Key::Workspace,
        Key::Unowned,
        Key::Lead,
        Key::Teammates,
        Key::Tasks,
        Key::AllowedTools,
        Key::Setup,
        Key::Verify,
        Key::MaxCost,
        Key::Retries,
        Key::Timeout,
        Key::Allow,
    ],
    synonyms: &[
        ("name", Key::TeamName),
        ("team", Key::TeamName),
        ("goal", Key::Description),
        ("members", Key::Teammates),
        ("agents", Key::Teammates),
    ],
};

pub const SIZING: Keys = Keys {
    noun: "`sizing`",
    known: &[
        Key::FilesChanged,
        Key::WorkAreas,
        Key::Complexity,
        Key::TimePressure,
    ],
    synonyms: &[("areas", Key::WorkAreas)],
};

pub const LEAD: Keys = Keys {
    noun: "`lead`",
    known: &[Key::Model, Key::AgentType, Key::ExclusiveWrite],
    synonyms: &[("subagent_type", Key::AgentType), ("type", Key::AgentType)],
};

pub const TEAMMATE: Keys = Keys {
    noun: "a teammate",
    known: &[
        Key::Name,
        Key::Role,
        Key::SubagentType,
        Key::Runtime,
        Key::Model,
        Key::Description,
        Key::Prompt,
        Key::ExclusiveWrite,
        Key::SharedRead,
        Key::Mode,
        Key::Isolation,
        Key::RunInBackground,
        Key::Effort,
        Key::AllowedTools,
        Key::Uses,
    ],
    synonyms: &[
        ("type", Key::SubagentType),
        ("agent_type", Key::SubagentType),
        ("paths", Key::ExclusiveWrite),
        ("files", Key::ExclusiveWrite),
        ("owns", Key::ExclusiveWrite),
        ("write", Key::ExclusiveWrite),
        ("writes", Key::ExclusiveWrite),
        ("read", Key::SharedRead),
        ("reads", Key::SharedRead),
        ("tools", Key::AllowedTools),
        ("permission_mode", Key::Mode),
        ("provider", Key::Runtime),
        ("resources", Key::Uses),
    ],
};

pub const TASK: Keys = Keys {
    noun: "a task",
    known: &[
        Key::Id,
        Key::Subject,
        Key::Description,
        Key::Owner,
        Key::Kind,
        Key::Complexity,
        Key::Security,
        Key::BlockedBy,
        Key::Blocks,
        Key::Files,
        Key::Verify,
        Key::Recheck,
        Key::Question,
        Key::Uses,
        Key::Estimate,
        Key::Retries,
        Key::Timeout,
        Key::ActiveForm,
        Key::Metadata,
        Key::Rubric,
    ],
    synonyms: &[
        ("title", Key::Subject),
        ("name", Key::Subject),
        ("assignee", Key::Owner),
        ("type", Key::Kind),
        ("depends_on", Key::BlockedBy),
        ("dependencies", Key::BlockedBy),
        ("needs", Key::BlockedBy),
        ("after", Key::BlockedBy),
        ("add_blocked_by", Key::BlockedBy),
        ("resources", Key::Uses),
    ],
};

pub const CRITERION: Keys = Keys {
    noun: "a rubric row",
    known: &[Key::Criterion, Key::Weight, Key::Threshold],
    synonyms: &[("name", Key::Criterion)],
};

pub const WAIVER: Keys = Keys {
    noun: "an `allow` entry",
    known: &[Key::Rule, Key::Reason, Key::For],
    synonyms: &[("why", Key::Reason)],
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::schemas;

    #[test]
    fn the_schema_has_the_same_keys() {
        let schema: serde_json::Value = serde_json::from_str(schemas::PLAN).unwrap();
        for (keys, place) in [
            (PLAN, ""),
            (SIZING, "/properties/sizing"),
            (LEAD, "/properties/lead"),
            (TEAMMATE, "/definitions/teammate"),
            (TASK, "/definitions/task"),
            (CRITERION, "/definitions/criterion"),
            (WAIVER, "/definitions/waiver"),
        ] {
            let properties = schema.pointer(place).unwrap()["properties"]
                .as_object()
                .unwrap();
            assert_eq!(
                properties.keys().collect::<Vec<_>>(),
                keys.names().collect::<Vec<_>>(),
                "{}",
                keys.noun
            );
        }
    }
}
