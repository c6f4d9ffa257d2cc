//! Custom agent types: Markdown files with YAML front matter.

use std::env;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::Repo;
use crate::base::source::Source;
use crate::base::yaml::{self, Node, Value};
use crate::paths::{child, split_list};
use crate::plan::enums::Ability;

/// Where a project keeps its own.
pub const AGENTS: &str = ".claude/agents";
/// How many folders deep to look in the index. Links are followed, and may form a loop.
const DEEPEST_STAGED: usize = 6;
const WRITE_TOOLS: [&str; 4] = ["Write", "Edit", "MultiEdit", "NotebookEdit"];
const COPIED_OR_PLANNED: [&str; 7] = [
    "name",
    "description",
    "tools",
    "disallowedTools",
    "memory",
    "model",
    "color",
];

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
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

pub fn find(repo: &Repo) -> Vec<Agent> {
    // The client looks in each folder up to the top of the checkout.
    let folders = (0..=repo.root_from_top().iter().count()).map(|up| "../".repeat(up) + AGENTS);
    let read = |folder: String| match repo.index {
        Some(_) => staged(repo, &folder, DEEPEST_STAGED),
        None => on_disk(&repo.root.join(folder)),
    };
    let mut files: Vec<Source> = folders.flat_map(read).collect();
    files.extend(
        user_folder()
            .iter()
            .flat_map(|user| on_disk(&user.join("agents"))),
    );
    files.iter().filter_map(|file| parse(file.text())).collect()
}

fn on_disk(folder: &Path) -> Vec<Source> {
    let walk = WalkBuilder::new(folder)
        .standard_filters(false)
        .follow_links(true)
        .sort_by_file_name(Ord::cmp)
        .build();
    let markdown = walk.flatten().filter(|file| {
        file.path()
            .extension()
            .is_some_and(|extension| extension == "md")
    });
    markdown
        .filter_map(|file| Source::read(file.path()).ok())
        .collect()
}

fn staged(repo: &Repo, folder: &str, depth_left: usize) -> Vec<Source> {
    let files = |path: String| match depth_left.checked_sub(1) {
        _ if path.ends_with(".md") => repo.read(&path).into_iter().flatten().collect(),
        Some(depth_left) => staged(repo, &path, depth_left),
        None => Vec::new(),
    };
    repo.list(folder)
        .iter()
        .flat_map(|item| files(child(folder, &item.name)))
        .collect()
}

/// `None` for a file that the client skips too.
fn parse(text: &str) -> Option<Agent> {
    let (front_matter, rest) = text.strip_prefix("---")?.split_once("\n---")?;
    let fields = yaml::parse(&Source::new("", front_matter), &mut Vec::new())?;
    let field = |key: &str| fields.get(key).filter(|node| !node.is_null());
    field("description")?;
    let tools = field("tools")
        .map(names)
        .filter(|tools| !tools.iter().any(|tool| tool == "*"));
    let disallowed_tools = field("disallowedTools").map(names).unwrap_or_default();
    let has = |tool: &&str| {
        // `Write(docs/**)` gives or takes the whole tool.
        let is_in = |rules: &[String]| {
            rules
                .iter()
                .any(|rule| rule.split('(').next() == Some(tool))
        };
        (tools.as_deref().is_none_or(is_in) || field("memory").is_some())
            && !is_in(&disallowed_tools)
    };
    // A list that denies `Write` and `Edit` seldom names the rarer tools, and still means read-only.
    let counted = if tools.is_some() && field("memory").is_none() {
        &WRITE_TOOLS[..]
    } else {
        &WRITE_TOOLS[..2]
    };
    let ability = if counted.iter().any(has) {
        Ability::Writes
    } else {
        Ability::ReadOnly
    };
    let name = field("name")?.text()?.trim().to_owned();
    let memory = field("memory").and_then(Node::text).map(str::to_owned);
    let keys = fields.pairs().iter().filter_map(|pair| pair.key.text());
    let uncopied = keys
        .filter(|key| !COPIED_OR_PLANNED.contains(key))
        .map(str::to_owned)
        .collect();
    Some(Agent {
        name,
        ability,
        tools,
        disallowed_tools,
        memory,
        prompt: rest.trim().to_owned(),
        uncopied,
    })
}

fn names(node: &Node) -> Vec<String> {
    let items = if let Value::List(items) = &node.value {
        items
    } else {
        std::slice::from_ref(node)
    };
    items
        .iter()
        .filter_map(Node::text)
        .flat_map(split_list)
        .map(|(_, name)| name.to_owned())
        .collect()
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
