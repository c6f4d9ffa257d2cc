//! Reads a Rally `ownership_map`, from YAML, JSON or a code block in Markdown.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::{parse_yaml, unknown_paths};
use crate::author::draft::{Draft, DraftTeammate, Noted};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::text::{backticked, letters, same_name};
use crate::base::yaml::{Node, Value};
use crate::paths::split_list;
use crate::plan::config::error_at;
use crate::plan::profile::LEAD;

const KEY: &str = "ownership_map";

/// Whether a file speaks of a map at all, however well it is written.
pub fn is_mentioned_in(file: &Source) -> bool {
    let text: String = letters(file.text()).collect();
    text.contains("ownershipmap")
}

/// The plan's name is empty unless the source has a `team_name`.
pub fn read(file: &Source) -> Result<Draft> {
    let block = block_with_map(file)?;
    let source = block.as_ref().unwrap_or(file);
    let root = parse_yaml(source)?;

    let Some((parent, map)) = root.as_ref().and_then(find_map) else {
        return Err(Error::new(format!(
            "{} has no `{KEY}`, and is not a team's `config.json`",
            backticked(file.name())
        )));
    };
    let Value::Map(owners) = &map.value else {
        let message = format!("`{KEY}` must map each teammate's name to its paths");
        return Err(error_at(source, map.span.start(), &message));
    };

    let mut plan = Draft {
        name: text_of(parent, "team_name").unwrap_or_default(),
        description: text_of(parent, "description"),
        notes: vec![
            format!("Imported from an `{KEY}`, which records no tasks, types or models."),
            "TODO: write the `tasks`; until then, each teammate has one, and all run at once"
                .to_owned(),
        ],
        ..Draft::default()
    };

    for owner in owners.iter() {
        let name = owner.key.text().unwrap_or_default();
        if same_name(name, "shared_read") {
            let paths = entries(source, &owner.value)?;
            if !paths.is_empty() {
                plan.shared_read.get_or_insert_default().extend(paths);
            }
            continue;
        }

        let teammate = teammate(source, name, &owner.value)?;
        if teammate.name == LEAD {
            let paths = teammate.exclusive_write.into_iter().map(|entry| entry.text);
            let known = paths.filter(|path| !path.is_empty());
            plan.lead.exclusive_write.extend(known);
        } else {
            plan.teammates.push(teammate);
        }
    }

    if plan.teammates.is_empty() {
        let message = format!("`{KEY}` names no teammate");
        return Err(error_at(source, map.span.start(), &message));
    }
    Ok(plan)
}

/// The one fenced block that holds a map, if the file has such a block.
fn block_with_map(file: &Source) -> Result<Option<Source>> {
    let mut blocks = fenced_blocks(file);
    blocks.retain(|block| block.lines().any(starts_map));

    if blocks.len() > 1 {
        return Err(Error::new(format!(
            "{} has {} blocks with an `{KEY}`; copy the one that you want to a file of its own",
            backticked(file.name()),
            blocks.len()
        )));
    }
    Ok(blocks.pop().map(|block| Source::new(file.name(), block)))
}

/// The text of each fenced block, after blank lines that keep it on the lines it has in the file.
fn fenced_blocks(file: &Source) -> Vec<String> {
    let mut blocks = Vec::new();
    let mut open_block = None;

    for (event, range) in Parser::new(file.text()).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                let (fence_line, _) = file.position(range.start);
                open_block = Some("\n".repeat(fence_line));
            }
            Event::Text(text) => {
                if let Some(block) = &mut open_block {
                    block.push_str(&text);
                }
            }
            _ => blocks.extend(open_block.take()),
        }
    }
    blocks
}

fn starts_map(line: &str) -> bool {
    line.split_once(':')
        .is_some_and(|(key, _)| same_name(key.trim_matches([' ', '"']), KEY))
}

/// The mapping that holds an `ownership_map`, and that map. It looks at any depth, and prefers a mapping's own key to one
/// below it.
fn find_map(node: &Node) -> Option<(&Node, &Node)> {
    match node.field(KEY) {
        Some(pair) => Some((node, &pair.value)),
        None => node.pairs().iter().find_map(|pair| find_map(&pair.value)),
    }
}

fn text_of(mapping: &Node, key: &str) -> Option<String> {
    Some(mapping.get(key)?.text()?.to_owned())
}

/// An owner's value is either its paths, or a mapping with `exclusive_write` and `shared_read`.
fn teammate(source: &Source, name: &str, node: &Node) -> Result<DraftTeammate> {
    let mut teammate = DraftTeammate {
        name: name.to_owned(),
        ..DraftTeammate::default()
    };
    let Value::Map(pairs) = &node.value else {
        teammate.exclusive_write = if node.is_null() {
            unknown_paths()
        } else {
            written_entries(source, node)?
        };
        return Ok(teammate);
    };

    let mut states_writes = false;
    for pair in pairs.iter() {
        let key = pair.key.text().unwrap_or_default();

        // A mapping's own keys come before those that `<<` brings in, and hide them.
        let first = pairs.iter().find(|other| other.key.text() == Some(key));
        if first.is_some_and(|first| first.mapping != pair.mapping) {
            continue;
        }

        if same_name(key, "exclusive_write") {
            let paths = written_entries(source, &pair.value)?;
            teammate.exclusive_write.extend(paths);
            states_writes = true;
        } else if same_name(key, "shared_read") {
            teammate.shared_read.extend(entries(source, &pair.value)?);
        } else {
            teammate.notes.push(format!(
                "TODO: the source also has {}, which was not imported",
                backticked(key)
            ));
        }
    }

    // A key that was not understood may have held the paths.
    let only_reads = !teammate.shared_read.is_empty() && teammate.notes.is_empty();
    if !states_writes && !only_reads {
        teammate.exclusive_write = unknown_paths();
    }
    Ok(teammate)
}

fn written_entries(source: &Source, node: &Node) -> Result<Vec<Noted>> {
    let paths = entries(source, node)?;
    Ok(paths.into_iter().map(Noted::from).collect())
}

/// The paths of a list, or of a string with commas between them.
fn entries(source: &Source, node: &Node) -> Result<Vec<String>> {
    if node.is_null() {
        return Ok(Vec::new());
    }
    if let Value::List(items) = &node.value {
        return items.iter().map(|item| path_text(source, item)).collect();
    }

    let text = path_text(source, node)?;
    let entries = split_list(&text).into_iter();
    Ok(entries.map(|(_, entry)| entry.to_owned()).collect())
}

fn path_text(source: &Source, node: &Node) -> Result<String> {
    let text = node.text().map(str::to_owned);
    text.ok_or_else(|| error_at(source, node.span.start(), "this must be a path"))
}
