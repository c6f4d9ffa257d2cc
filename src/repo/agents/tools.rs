//! The lists of tools in an agent file.

use crate::base::yaml::Node;
use crate::plan::enums::Ability;

/// The client has no `MultiEdit`, and drops a name that it does not know.
const WRITE_TOOLS: [&str; 3] = ["Write", "Edit", "NotebookEdit"];
const COMMON_WRITE_TOOLS: [&str; 2] = ["Write", "Edit"];

/// The tool that a rule is about: `Bash` for `Bash(git *)`.
pub fn tool_of(rule: &str) -> &str {
    rule.split_once('(').map_or(rule, |(tool, _)| tool)
}

/// The rules in a YAML list or in one text. Commas and spaces part them, except in brackets: `Read Bash(git log *)`.
pub fn rules(node: &Node) -> Vec<String> {
    let mut rules = Vec::new();

    for text in node.items().iter().filter_map(Node::text) {
        let mut is_in_brackets = false;
        let pieces = text.split(|c: char| {
            if matches!(c, '(' | ')') {
                is_in_brackets = c == '(';
            }
            !is_in_brackets && (c == ',' || c.is_whitespace())
        });
        rules.extend(pieces.filter(|rule| !rule.is_empty()).map(str::to_owned));
    }
    rules
}

/// An agent writes if it is left a write tool. `limited_to` is `None` if it starts with every tool.
pub fn ability(limited_to: Option<&[String]>, denied: &[String]) -> Ability {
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
