//! Custom agent types: Markdown files with YAML front matter, read as Claude Code reads them.

mod files;
pub mod front_matter;
mod tools;

use std::env;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use tools::tool_of;

use self::files::AgentFile;
use super::Repo;
use crate::base::text::same_name;
use crate::base::yaml::Node;
use crate::plan::enums::Ability;
use crate::plan::profile::BUILT_IN_TYPES;

/// The folder in which a project keeps its agent files.
pub const AGENTS: &str = ".claude/agents";
/// The client ignores any other value of `memory`.
const MEMORY_SCOPES: [&str; 3] = ["user", "project", "local"];
/// The keys that a copy of the definition keeps, or that the plan stands in for.
const COPIED_OR_PLANNED: [&str; 7] = [
    "name",
    "description",
    "tools",
    "disallowedTools",
    "memory",
    "model",
    "color",
];

/// What an agent file defines. A frozen plan of version 1 lacks the fields that have a default.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CustomAgent {
    pub name: String,
    pub ability: Ability,
    /// `None` is every tool.
    pub tools: Option<Vec<String>>,
    pub disallowed_tools: Vec<String>,
    pub memory: Option<String>,
    /// The text below the front matter.
    pub prompt: String,
    /// The keys that a copy of the definition goes without, such as `hooks`.
    pub uncopied: Vec<String>,
    /// `None` if the file states none, or says `inherit`.
    #[serde(default)]
    pub model: Option<String>,
    /// Whether it is chosen over a built-in type of its name.
    #[serde(default)]
    pub overrides: bool,
    /// The file, as messages name it.
    #[serde(default)]
    pub file: String,
    /// Why the client itself cannot read the file, if only its meaning is plain.
    #[serde(default)]
    pub flaw: Option<String>,
}

/// A file that looks meant to define a type, and does not.
pub struct NearMiss {
    pub file: String,
    /// Completes "the file …".
    pub cause: String,
}

/// Where the client keeps the user's agents, teams and tasks.
pub fn user_folder() -> Option<PathBuf> {
    env::var_os("CLAUDE_CONFIG_DIR")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".claude")))
}

impl Repo {
    /// The custom agents of the project, then those of the user. Of two with one name, the first counts.
    pub fn agents(&self) -> &[CustomAgent] {
        self.agents.get_or_init(|| read(self, |_| true))
    }

    /// The custom agent with exactly this name.
    pub fn agent(&self, name: &str) -> Option<&CustomAgent> {
        self.agents().iter().find(|agent| agent.name == name)
    }

    /// The agent that takes the place of a built-in type. Every plan asks this, so only files that bear such a name
    /// are parsed.
    pub fn overriding_agent(&self, name: &str) -> Option<&CustomAgent> {
        let agents = self.agents.get().unwrap_or_else(|| {
            self.overriding_agents
                .get_or_init(|| read(self, has_built_in_name))
        });
        agents
            .iter()
            .find(|agent| agent.overrides && agent.name == name)
    }

    /// The file that was probably meant to define a type that none defines.
    pub fn near_miss(&self, name: &str) -> Option<NearMiss> {
        let mut files = files::by_precedence(self).into_iter();
        let file = files.find(|file| {
            let written = front_matter::written_name(file.source.text());
            same_name(file.stem(), name) || written.is_some_and(|it| same_name(it, name))
        })?;

        let cause = match parse(&file) {
            Ok(agent) => format!("calls its agent `{}`", agent.name),
            Err(cause) => cause,
        };
        Some(NearMiss {
            file: file.name,
            cause,
        })
    }
}

fn read(repo: &Repo, is_wanted: fn(&AgentFile) -> bool) -> Vec<CustomAgent> {
    let files = files::by_precedence(repo);
    let wanted = files.iter().filter(|file| is_wanted(file));
    wanted.filter_map(|file| parse(file).ok()).collect()
}

fn has_built_in_name(file: &AgentFile) -> bool {
    let name = front_matter::written_name(file.source.text());
    name.is_some_and(|name| {
        BUILT_IN_TYPES
            .iter()
            .any(|(known, _)| same_name(known, name))
    })
}

/// The error says why the client skips the file.
fn parse(file: &AgentFile) -> Result<CustomAgent, String> {
    let parts = front_matter::read(file.source.text())?;
    let fields = &parts.fields;
    let name = text(fields, "name").ok_or("has no `name`")?;
    let description = last_value(fields, "description").filter(|node| !node.is_null());
    description.ok_or("has no `description`")?;

    // A `tools` that lists nothing gives nothing.
    let listed = last_value(fields, "tools").map(tools::rules);
    let listed = listed.filter(|rules| !rules.iter().any(|rule| rule == "*"));
    let denied = last_value(fields, "disallowedTools").map_or(Vec::new(), tools::rules);
    let memory = text(fields, "memory").filter(|scope| MEMORY_SCOPES.contains(scope));
    let model = text(fields, "model").filter(|model| !model.eq_ignore_ascii_case("inherit"));

    // `memory` turns on `Write` and `Edit`, whatever is listed.
    let limited_to = listed.as_deref().filter(|_| memory.is_none());

    Ok(CustomAgent {
        name: name.to_owned(),
        ability: tools::ability(limited_to, &denied),
        tools: listed,
        disallowed_tools: denied,
        memory: memory.map(str::to_owned),
        prompt: parts.body.trim().to_owned(),
        uncopied: uncopied_keys(fields),
        model: model.map(str::to_owned),
        overrides: true,
        file: file.name.clone(),
        flaw: parts.flaw,
    })
}

/// The client keeps the last value of a key that is given twice.
fn last_value<'a>(fields: &'a Node, key: &str) -> Option<&'a Node> {
    let mut pairs = fields.pairs().iter();
    let pair = pairs.rfind(|pair| pair.key.text() == Some(key))?;
    Some(&pair.value)
}

/// The text of a key, unless it is missing or empty.
fn text<'a>(fields: &'a Node, key: &str) -> Option<&'a str> {
    let node = last_value(fields, key).filter(|node| !node.is_null())?;
    Some(node.text()?.trim()).filter(|text| !text.is_empty())
}

fn uncopied_keys(fields: &Node) -> Vec<String> {
    let mut keys: Vec<String> = Vec::new();
    for key in fields.pairs().iter().filter_map(|pair| pair.key.text()) {
        if !COPIED_OR_PLANNED.contains(&key) && !keys.iter().any(|seen| seen == key) {
            keys.push(key.to_owned());
        }
    }
    keys
}
