//! The members of a team.

use crate::base::ids::TaskId;
use crate::base::source::Spanned;
use crate::paths::PathEntry;
use crate::plan::config::Price;
use crate::plan::enums::{Ability, Effort, Isolation};
use crate::plan::profile::{GENERAL_PURPOSE, RuntimeProfile};
use crate::plan::runtimes::RuntimeId;
use crate::plan::target::Capability;
use crate::plan::{Entries, InvalidKeys, Key, SpawnOptions, Text};
use crate::repo::CustomAgent;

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
    pub runtime: RuntimeId,
    pub model: Model,
    /// What the config says that its model costs.
    pub price: Option<Price>,
    pub description: Option<Text>,
    pub prompt: Option<String>,
    pub exclusive_write: Entries,
    pub shared_read: Entries,
    /// What the plan asks for. `isolation` and `effort` are what the target gives.
    pub launch: SpawnOptions,
    pub isolation: Option<Isolation>,
    pub effort: Option<Effort>,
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
    pub is_built_in: bool,
    /// What its agent file defines, if it has one.
    pub agent: Option<CustomAgent>,
}

#[derive(Clone, Debug)]
pub struct Model {
    /// The short name, if the model is a known one. A default is placed at the teammate's name.
    pub name: Text,
    /// The full id that the plan gave.
    pub pinned: Option<String>,
    /// What a headless run asks the runtime for. `None` leaves the choice to the runtime.
    pub asked: Option<String>,
    /// Whether the teammate's agent file states it.
    pub is_from_agent: bool,
}

impl AgentType {
    /// Whether it is the built-in `Bash`, and no agent file of that name.
    pub fn is_bash(&self) -> bool {
        self.is_built_in && self.ability == Some(Ability::ShellOnly)
    }
}

impl Teammate {
    /// The model that a run names for it. A tier that is not mapped says nothing of another runtime's choice.
    pub fn model_in_run(&self) -> &str {
        if self.runtime.is_default() {
            return &self.model.name;
        }
        self.model.asked.as_deref().unwrap_or("its default model")
    }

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

    pub fn agent(&self) -> Option<&CustomAgent> {
        self.agent_type.agent.as_ref()
    }

    /// The key of `[prices]` for its work: its model, or its runtime if that chooses the model.
    pub fn priced_as(&self) -> &str {
        match &self.model.asked {
            Some(_) if self.runtime.is_default() => &self.model.name,
            Some(model) => model,
            None => self.runtime.name(),
        }
    }

    /// The first entry that is not a `!` entry.
    pub fn first_path(&self) -> Option<&Spanned<PathEntry>> {
        self.exclusive_write.iter().find(|entry| !entry.negated)
    }

    /// Whether it asks for a worktree and the target really makes one.
    pub fn is_isolated(&self) -> bool {
        self.isolation.is_some()
    }

    /// The type to ask the client for. It has no `Bash`, and refuses an unknown type for a worktree subagent.
    pub fn spawned_type(&self, client: &RuntimeProfile) -> &str {
        let is_refused = self.agent_type.is_bash()
            && self.is_isolated()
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
