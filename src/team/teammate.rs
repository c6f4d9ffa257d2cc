//! The members of a team.

use crate::base::ids::TaskId;
use crate::base::source::Spanned;
use crate::paths::PathEntry;
use crate::plan::enums::Ability;
use crate::plan::profile::{Capability, RuntimeProfile};
use crate::plan::{Entries, InvalidKeys, Key, SpawnOptions, Text};

pub const GENERAL_PURPOSE: &str = "general-purpose";
pub const BUILT_IN_TYPES: [(&str, Ability); 4] = [
    (GENERAL_PURPOSE, Ability::Writes),
    ("Explore", Ability::ReadOnly),
    ("Plan", Ability::ReadOnly),
    ("Bash", Ability::ShellOnly),
];

#[derive(Debug)]
pub struct Lead {
    pub model: Option<Model>,
    pub agent_type: Option<AgentType>,
    pub exclusive_write: Entries,
    pub invalid_keys: InvalidKeys,
}

#[derive(Debug)]
pub struct Teammate {
    pub name: Text,
    /// A position in the pattern's roles.
    pub role: Option<Spanned<usize>>,
    pub agent_type: AgentType,
    pub model: Model,
    pub description: Option<Text>,
    pub prompt: Option<String>,
    pub exclusive_write: Entries,
    pub shared_read: Entries,
    pub launch: SpawnOptions,
    /// The resources that each of its tasks uses.
    pub uses: Vec<String>,
    /// In plan order, with those that it is given for want of an owner.
    pub tasks: Vec<TaskId>,
    /// Has `tasks` when a mistake elsewhere leaves its tasks, or their order, in doubt.
    pub invalid_keys: InvalidKeys,
}

#[derive(Clone, Debug)]
pub struct AgentType {
    /// Spelt as the client spells it. A default is placed at the teammate's name.
    pub name: Text,
    /// `None` for a type that is defined nowhere.
    pub ability: Option<Ability>,
}

#[derive(Clone, Debug)]
pub struct Model {
    /// The short name, if the model is a known one. A default is placed at the teammate's name.
    pub name: Text,
    /// The full id that the plan gave.
    pub pinned: Option<String>,
}

impl Teammate {
    /// A type that is defined nowhere gets every tool from the client.
    pub fn can_write(&self) -> bool {
        self.agent_type
            .ability
            .is_none_or(|ability| ability == Ability::Writes)
    }

    /// `None` if the type is unknown or could not be read.
    pub fn ability(&self) -> Option<Ability> {
        self.agent_type
            .ability
            .filter(|_| !self.invalid_keys.has(Key::SubagentType))
    }

    /// The first entry that grants anything.
    pub fn first_path(&self) -> Option<&Spanned<PathEntry>> {
        self.exclusive_write.iter().find(|entry| !entry.negated)
    }

    /// Whether it asks for a worktree and the client really makes one.
    pub fn is_isolated(&self, client: &RuntimeProfile) -> bool {
        self.launch.isolation.is_some() && client.honours(Capability::Isolation)
    }

    /// The type to ask the client for. It has no `Bash`, and refuses an unknown type for a worktree subagent.
    pub fn spawned_type(&self, client: &RuntimeProfile) -> &str {
        let is_refused = self.agent_type.name.value == "Bash"
            && self.is_isolated(client)
            && !client.honours(Capability::BashType);

        if is_refused {
            GENERAL_PURPOSE
        } else {
            &self.agent_type.name
        }
    }

    /// The file in which it keeps its notes, if it can write.
    pub fn journal(&self) -> Option<String> {
        self.can_write()
            .then(|| format!(".agents/{}.md", self.name.value))
    }

    /// The few words that the client shows for it.
    pub fn summary(&self) -> String {
        match &self.description {
            Some(description) => description.value.clone(),
            None => format!("Work as teammate {}", self.name.value),
        }
    }
}
