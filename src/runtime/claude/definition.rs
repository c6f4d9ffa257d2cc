//! The agent type that is made for each teammate.

use serde::Serialize;

use crate::check::ResolvedPlan;
use crate::plan::enums::Ability;
use crate::plan::profile::STATUS_LINE_TYPE;
use crate::team::{AgentType, Teammate};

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
        let plain = Self {
            description: teammate.summary(),
            prompt: format!(
                "You are `{}`, a teammate on the team `{}`.",
                teammate.name.value, plan.team.name.value
            ),
            model: model_of(plan, teammate),
            tools: None,
            disallowed_tools: Vec::new(),
            memory: None,
            is_custom: false,
        };

        if teammate.agent_type.is_built_in {
            let tools = built_in_tools(&teammate.agent_type);
            return Some(Self { tools, ..plain });
        }

        let agent = teammate.agent()?;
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

/// In a run, the definition has to agree with `--model`. A spawn takes only short names.
fn model_of(plan: &ResolvedPlan, teammate: &Teammate) -> String {
    let model = &teammate.model;
    let asked = model
        .asked
        .clone()
        .filter(|_| plan.team.target.is_headless());
    asked.unwrap_or_else(|| model.name.value.clone())
}

/// The tools that hold a built-in type to what it is meant for. `None` is every tool.
fn built_in_tools(agent_type: &AgentType) -> Option<Vec<String>> {
    let tools: &[&str] = match agent_type.ability? {
        Ability::Writes if agent_type.name.value == STATUS_LINE_TYPE => &["Read", "Edit"],
        Ability::Writes => return None,
        Ability::ReadOnly => &READING_TOOLS,
        Ability::ShellOnly => &["Bash"],
    };
    Some(tools.iter().copied().map(str::to_owned).collect())
}
