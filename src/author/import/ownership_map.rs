//! Reads a Rally `ownership_map`, from YAML, JSON or a code block in Markdown.

use super::{Imported, Teammate};
use crate::base::error::{Error, Result};
use crate::base::finding::Fix;
use crate::base::source::Source;
use crate::base::text::{backticked, same_name};
use crate::base::yaml::{self, Node, Value};
use crate::paths::split_list;
use crate::plan::config::error_at;
use crate::plan::profile::LEAD;

const KEY: &str = "ownership_map";

/// The plan's name is empty unless the source has a `team_name`.
pub fn read(file: &Source) -> Result<Imported> {
    let block = code_block(file)?;
    let source = block.as_ref().unwrap_or(file);
    let mut faults = Vec::new();
    let root = yaml::parse(source, &mut faults);
    // A glob without its quotes is read all the same, and is written with them.
    if let Some(fault) = faults
        .iter()
        .find(|fault| !matches!(fault.fix, Some(Fix::Quote)) || root.is_none())
    {
        return Err(error_at(source, fault.span.start(), &fault.message));
    }
    let missing = || {
        Error::new(format!(
            "{} has no `{KEY}`, and is not a team's `config.json`",
            backticked(file.name())
        ))
    };
    let (holder, map) = root.as_ref().and_then(find).ok_or_else(missing)?;
    let text = |key: &str| holder.get(key).and_then(Node::text).map(str::to_owned);
    let mut plan = Imported {
        name: text("team_name").unwrap_or_default(),
        description: text("description"),
        notes: vec![
            format!("Imported from an `{KEY}`, which records no tasks, types or models."),
            "TODO: write the `tasks`; until then, each teammate has one, and all run at once"
                .to_owned(),
        ],
        ..Imported::default()
    };
    let Value::Map(owners) = &map.value else {
        return Err(error_at(
            source,
            map.span.start(),
            &format!("`{KEY}` must map each teammate's name to its paths"),
        ));
    };
    for owner in owners.iter() {
        let name = owner.key.text().unwrap_or_default();
        if same_name(name, "shared_read") {
            plan.shared_read.extend(entries(source, &owner.value)?);
            continue;
        }
        let teammate = teammate(source, name, &owner.value)?;
        match teammate.name == LEAD {
            true => plan.lead_writes.extend(teammate.exclusive_write),
            false => plan.teammates.push(teammate),
        }
    }
    if plan.teammates.is_empty() {
        return Err(error_at(
            source,
            map.span.start(),
            &format!("`{KEY}` names no teammate"),
        ));
    }
    Ok(plan)
}

/// The one fenced block that holds a map, on the lines that it has in the file.
fn code_block(file: &Source) -> Result<Option<Source>> {
    let lines: Vec<&str> = file.text().lines().collect();
    let fences: Vec<usize> = (0..lines.len())
        .filter(|&at| {
            ["```", "~~~"]
                .iter()
                .any(|fence| lines[at].trim_start().starts_with(fence))
        })
        .collect();
    let is_key = |line: &&str| {
        line.split_once(':')
            .is_some_and(|(key, _)| same_name(key.trim_matches([' ', '"']), KEY))
    };
    let blocks = fences.chunks_exact(2).map(|pair| pair[0] + 1..pair[1]);
    match &blocks
        .filter(|block| lines[block.clone()].iter().any(is_key))
        .collect::<Vec<_>>()[..]
    {
        [] => Ok(None),
        [block] => Ok(Some(Source::new(
            file.name(),
            "\n".repeat(block.start) + &lines[block.clone()].join("\n"),
        ))),
        many => Err(Error::new(format!(
            "{} has {} blocks with an `{KEY}`; copy the one that you want to a file of its own",
            backticked(file.name()),
            many.len()
        ))),
    }
}

/// The mapping that has the key, at any depth, and the key's value.
fn find(node: &Node) -> Option<(&Node, &Node)> {
    let Value::Map(pairs) = &node.value else {
        return None;
    };
    let here = pairs
        .iter()
        .find(|pair| pair.key.text().is_some_and(|key| same_name(key, KEY)));
    here.map(|pair| (node, &pair.value))
        .or_else(|| pairs.iter().find_map(|pair| find(&pair.value)))
}

fn teammate(source: &Source, name: &str, node: &Node) -> Result<Teammate> {
    let mut teammate = Teammate {
        name: name.to_owned(),
        ..Teammate::default()
    };
    let Value::Map(pairs) = &node.value else {
        return Ok(Teammate {
            exclusive_write: entries(source, node)?,
            lacks_paths: node.is_null(),
            ..teammate
        });
    };
    let mut states_writes = false;
    for pair in pairs.iter() {
        let key = pair.key.text().unwrap_or_default();
        // A mapping's own keys come before those that `<<` brings in, and hide them.
        if pairs
            .iter()
            .find(|first| first.key.text() == Some(key))
            .is_some_and(|first| first.mapping != pair.mapping)
        {
            continue;
        }
        if same_name(key, "exclusive_write") {
            teammate
                .exclusive_write
                .extend(entries(source, &pair.value)?);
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
    // A key that was not understood may have been the paths.
    teammate.lacks_paths =
        !states_writes && (teammate.shared_read.is_empty() || !teammate.notes.is_empty());
    Ok(teammate)
}

fn entries(source: &Source, node: &Node) -> Result<Vec<String>> {
    let text = |item: &Node| {
        item.text()
            .map(str::to_owned)
            .ok_or_else(|| error_at(source, item.span.start(), "this must be a path"))
    };
    match &node.value {
        _ if node.is_null() => Ok(Vec::new()),
        Value::List(items) => items.iter().map(text).collect(),
        _ => Ok(split_list(&text(node)?)
            .into_iter()
            .map(|(_, entry)| entry.to_owned())
            .collect()),
    }
}
