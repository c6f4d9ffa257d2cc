//! Custom agent types: Markdown files with YAML front matter.

use std::env;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use serde::{Deserialize, Serialize};

use super::Repo;
use crate::base::source::Source;
use crate::base::yaml::{self, Node, Value};
use crate::paths::{child, split_list};
use crate::plan::enums::Ability;

/// Where a project keeps its own.
pub const AGENTS: &str = ".claude/agents";
/// How many folders deep to look in the index. Links are followed, and may form a loop.
const DEEPEST_STAGED: usize = 6;
const COMMON_WRITE_TOOLS: [&str; 2] = ["Write", "Edit"];
const WRITE_TOOLS: [&str; 4] = ["Write", "Edit", "MultiEdit", "NotebookEdit"];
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

/// What an agent file defines.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Agent {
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
}

/// Where the client keeps the user's agents, teams and tasks.
pub fn user_folder() -> Option<PathBuf> {
    env::var_os("CLAUDE_CONFIG_DIR")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".claude")))
}

/// The tool that a rule is about: `Bash` for `Bash(git *)`.
pub fn tool_of(rule: &str) -> &str {
    rule.split_once('(').map_or(rule, |(tool, _)| tool)
}

impl Repo {
    /// The custom agent with exactly this name.
    pub fn agent(&self, name: &str) -> Option<&Agent> {
        self.agents().iter().find(|agent| agent.name == name)
    }
}

/// The project's agents, and then the user's.
pub fn find(repo: &Repo) -> Vec<Agent> {
    let mut files = Vec::new();

    // The client looks in each folder up to the top of the checkout.
    for levels_up in 0..=repo.root_from_top().iter().count() {
        let folder = "../".repeat(levels_up) + AGENTS;
        files.extend(match repo.index {
            Some(_) => read_staged(repo, &folder, DEEPEST_STAGED),
            None => read_from_disk(&repo.root.join(folder)),
        });
    }
    if let Some(user) = user_folder() {
        files.extend(read_from_disk(&user.join("agents")));
    }

    files.iter().filter_map(|file| parse(file.text())).collect()
}

fn read_from_disk(folder: &Path) -> Vec<Source> {
    let walk = WalkBuilder::new(folder)
        .standard_filters(false)
        .follow_links(true)
        .sort_by_file_name(Ord::cmp)
        .build();

    let mut files = Vec::new();
    for item in walk.flatten() {
        if item.path().extension() == Some("md".as_ref()) {
            files.extend(Source::read(item.path()).ok());
        }
    }
    files
}

fn read_staged(repo: &Repo, folder: &str, depth_left: usize) -> Vec<Source> {
    let mut files = Vec::new();
    for item in repo.list(folder).iter() {
        let path = child(folder, &item.name);
        if path.ends_with(".md") {
            files.extend(repo.read(&path).ok().flatten());
        } else if depth_left > 0 {
            files.extend(read_staged(repo, &path, depth_left - 1));
        }
    }
    files
}

/// `None` for a file that the client skips too.
fn parse(text: &str) -> Option<Agent> {
    let (front_matter, body) = text.strip_prefix("---")?.split_once("\n---")?;
    let fields = yaml::parse(&Source::new("", front_matter), &mut Vec::new())?;
    let name = field(&fields, "name")?.text()?;
    field(&fields, "description")?;

    let tools = field(&fields, "tools").map(tool_rules);
    let tools = tools.filter(|tools| !tools.iter().any(|tool| tool == "*"));
    let disallowed_tools = field(&fields, "disallowedTools").map_or(Vec::new(), tool_rules);
    let memory = field(&fields, "memory");

    // `memory` turns on `Write` and `Edit`, whatever is listed.
    let limited_to = tools.as_deref().filter(|_| memory.is_none());
    let ability = ability(limited_to, &disallowed_tools);

    let keys = fields.pairs().iter().filter_map(|pair| pair.key.text());
    let uncopied = keys.filter(|key| !COPIED_OR_PLANNED.contains(key));

    Some(Agent {
        name: name.trim().to_owned(),
        ability,
        tools,
        disallowed_tools,
        memory: memory.and_then(Node::text).map(str::to_owned),
        prompt: body.trim().to_owned(),
        uncopied: uncopied.map(str::to_owned).collect(),
    })
}

/// The value of a key, unless it is missing or empty.
fn field<'a>(fields: &'a Node, key: &str) -> Option<&'a Node> {
    fields.get(key).filter(|node| !node.is_null())
}

/// An agent writes if it is left a write tool. `limited_to` is `None` if it starts with every tool.
fn ability(limited_to: Option<&[String]>, denied: &[String]) -> Ability {
    let given: Vec<&str> = match limited_to {
        Some(rules) => rules.iter().map(|rule| tool_of(rule)).collect(),
        // A list that denies `Write` and `Edit` seldom names the rarer tools, and still means read-only.
        None => COMMON_WRITE_TOOLS.to_vec(),
    };

    // `Write(docs/**)` gives or takes the whole tool.
    for tool in given {
        let is_denied = denied.iter().any(|rule| tool_of(rule) == tool);
        if WRITE_TOOLS.contains(&tool) && !is_denied {
            return Ability::Writes;
        }
    }
    Ability::ReadOnly
}

/// The rules in a YAML list, or in one text with commas.
fn tool_rules(node: &Node) -> Vec<String> {
    let items = match &node.value {
        Value::List(items) => items,
        _ => std::slice::from_ref(node),
    };

    let texts = items.iter().filter_map(Node::text);
    let rules = texts.flat_map(split_list);
    rules.map(|(_, rule)| rule.to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_writes_if_it_is_left_a_write_tool() {
        for (fields, expected) in [
            ("", Ability::Writes),
            ("tools: Read, Grep", Ability::ReadOnly),
            ("tools: [Read, Edit]", Ability::Writes),
            ("tools: Read, NotebookEdit", Ability::Writes),
            ("tools: Read\nmemory: project", Ability::Writes),
            ("disallowedTools: Write, Edit", Ability::ReadOnly),
            (
                "disallowedTools: Write(docs/**), Edit(docs/**)",
                Ability::ReadOnly,
            ),
            ("disallowedTools: Write", Ability::Writes),
        ] {
            let file = format!(
                "---\r\nname: helper\r\ndescription: Use when: asked\r\n{fields}\r\n---\r\nBe brief.\r\n"
            );
            assert_eq!(parse(&file).unwrap().ability, expected, "{fields}");
        }
        assert!(parse("---\nname: helper\n---\n").is_none());
    }
}
