//! The agent type that is made for each teammate.

use serde::Serialize;

use crate::check::ResolvedPlan;
use crate::plan::enums::Ability;
use crate::team::{BUILT_IN_TYPES, Teammate};

const READING_TOOLS: [&str; 5] = ["Read", "Grep", "Glob", "WebFetch", "WebSearch"];

/// An agent type as `claude --agents` takes it. It is named after its teammate, so that hooks know the teammate by
/// name, and has only the tools of the planned type.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentDefinition {
    description: String,
    prompt: String,
    model: String,
    /// `None` is every tool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub disallowed_tools: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<String>,
    /// Whether it is a copy of an agent file. If not, it stands for a built-in type.
    #[serde(skip)]
    pub is_custom: bool,
}

impl AgentDefinition {
    /// `None` for a type whose own definition is out of sight, such as a plugin's.
    pub fn of(plan: &ResolvedPlan, teammate: &Teammate) -> Option<Self> {
        let planned_type = teammate.agent_type.name.as_str();
        let plain = Self {
            description: teammate.summary(),
            prompt: format!(
                "You are `{}`, a teammate on the team `{}`.",
                teammate.name.value, plan.team.name.value
            ),
            model: teammate.model.name.value.clone(),
            tools: None,
            disallowed_tools: Vec::new(),
            memory: None,
            is_custom: false,
        };

        let mut built_in = BUILT_IN_TYPES.into_iter();
        if let Some((_, ability)) = built_in.find(|(name, _)| *name == planned_type) {
            let tools = tools_for(ability);
            return Some(Self { tools, ..plain });
        }

        let agent = plan.project.repo.agent(planned_type)?;
        let prompt = format!("{}\n\n{}", agent.prompt, plain.prompt);
        Some(Self {
            prompt: prompt.trim().to_owned(),
            tools: agent.tools.clone(),
            disallowed_tools: agent.disallowed_tools.clone(),
            memory: agent.memory.clone(),
            is_custom: true,
            ..plain
        })
    }
}

/// The tools that hold a built-in type to what it is meant for. `None` is every tool.
fn tools_for(ability: Ability) -> Option<Vec<String>> {
    match ability {
        Ability::Writes => None,
        Ability::ReadOnly => Some(READING_TOOLS.map(str::to_owned).to_vec()),
        Ability::ShellOnly => Some(vec!["Bash".to_owned()]),
    }
}

/// The value of `claude --agents`: definitions by the name of their teammate, in the roster's order.
pub struct Definitions<'a>(pub Vec<(&'a str, AgentDefinition)>);

impl Serialize for Definitions<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, definition)| (name, definition)))
    }
}
