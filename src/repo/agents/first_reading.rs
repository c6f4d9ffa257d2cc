//! Agent files as release 0.1.0 read them. A script from that release holds its prompts, models and fingerprint by this
//! reading, so it runs by it too. Nothing here may change.

use super::tools::{self, tool_of};
use super::{Agent, files, front_matter, uncopied_keys};
use crate::base::yaml::{Node, Value};
use crate::paths::split_list;
use crate::plan::enums::Ability;
use crate::repo::Repo;

impl Repo {
    /// The repository with its agents by the first reading.
    pub fn with_first_reading(self) -> Self {
        let mut agents = Vec::new();
        for file in files::by_folder(&self).into_iter().flatten() {
            agents.extend(parse(file.source.text(), file.name));
        }

        Self {
            agents: agents.into(),
            ..self
        }
    }
}

fn parse(text: &str, file: String) -> Option<Agent> {
    let (front_matter, body) = front_matter::split(text)?;
    let fields = front_matter::parse_with_repairs(front_matter)?;
    let name = field(&fields, "name")?.text()?;
    field(&fields, "description")?;

    let listed = field(&fields, "tools").map(rules);
    let listed = listed.filter(|rules| !rules.iter().any(|rule| rule == "*"));
    let denied = field(&fields, "disallowedTools").map_or(Vec::new(), rules);
    let memory = field(&fields, "memory");

    Some(Agent {
        name: name.trim().to_owned(),
        ability: ability(listed.as_deref().filter(|_| memory.is_none()), &denied),
        tools: listed,
        disallowed_tools: denied,
        memory: memory.and_then(Node::text).map(str::to_owned),
        prompt: body.trim().to_owned(),
        uncopied: uncopied_keys(&fields),
        model: None,
        overrides: false,
        file,
        flaw: None,
    })
}

fn field<'a>(fields: &'a Node, key: &str) -> Option<&'a Node> {
    fields.get(key).filter(|node| !node.is_null())
}

/// `MultiEdit` counted as a write tool.
fn ability(limited_to: Option<&[String]>, denied: &[String]) -> Ability {
    if limited_to.is_some_and(has_multi_edit) && !has_multi_edit(denied) {
        Ability::Writes
    } else {
        tools::ability(limited_to, denied)
    }
}

fn has_multi_edit(rules: &[String]) -> bool {
    rules.iter().any(|rule| tool_of(rule) == "MultiEdit")
}

/// Only commas parted the rules.
fn rules(node: &Node) -> Vec<String> {
    let items = match &node.value {
        Value::List(items) => items,
        _ => std::slice::from_ref(node),
    };

    let texts = items.iter().filter_map(Node::text);
    let rules = texts.flat_map(split_list);
    rules.map(|(_, rule)| rule.to_owned()).collect()
}
