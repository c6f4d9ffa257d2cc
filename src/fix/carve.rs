//! Adds `!` entries to one owner's `exclusive_write`, and to nobody else's.

use super::aliases::AliasIndex;
use super::layout::Layout;
use crate::base::finding::Edit;
use crate::base::ids::{Owner, TeammateId};
use crate::base::yaml::{self, Node, Pair};
use crate::check::ResolvedPlan;
use crate::team::Teammate;

const KEY: &str = "exclusive_write";

pub fn edits(
    plan: &ResolvedPlan,
    root: &Node,
    uses: &AliasIndex<'_>,
    owner: Owner,
    added: &[String],
) -> Option<Vec<Edit>> {
    let layout = Layout(&plan.source);
    let entries = plan.ownership.sets[owner]
        .entries
        .iter()
        .map(|entry| entry.text.as_str());
    let in_full = flow_list(entries.chain(added.iter().map(String::as_str)));
    let mapping = match plan.team.as_teammate(owner) {
        None => &root.field("lead")?.value,
        Some(teammate) if teammate.name.span.is_inherited() => {
            return write_roster(plan, root, owner, &in_full);
        }
        Some(teammate) => {
            let is_named = |node: &&Node| {
                node.field("name")
                    .is_some_and(|name| name.value.span == teammate.name.span)
            };
            root.field("teammates")?
                .value
                .items()
                .iter()
                .find(is_named)?
        }
    };
    let Some(pair) = mapping.field(KEY) else {
        // The entries are the role's. A key of its own replaces them, so it has to repeat them.
        return if uses.is_merged(mapping) {
            None
        } else {
            layout.set(mapping, KEY, &in_full)
        };
    };
    let mut sharers = Vec::new();
    for found in uses.of(pair.value.span) {
        // An alias among the items of a list has no place to be written out in.
        let (holder, held) = found.holder?;
        let is_overridden = !std::ptr::eq(holder.field(held.key.text()?)?, held);
        if !is_overridden && (holder.span, held.key.span) != (mapping.span, pair.key.span) {
            sharers.push((holder, held));
        }
    }
    let is_own = pair.mapping == mapping.span.start();
    if sharers.is_empty() || (is_own && layout.alias(pair).is_none()) {
        return Some(
            [
                layout.append(&pair.value, added)?,
                unshare(layout, uses, &sharers)?,
            ]
            .concat(),
        );
    }
    if !is_own && uses.is_merged(mapping) {
        return None;
    }
    sharers.retain(|(_, held)| is_own && held.key.span == pair.key.span);
    Some(
        [
            layout.set(mapping, KEY, &in_full)?,
            unshare(layout, uses, &sharers)?,
        ]
        .concat(),
    )
}

/// Gives each of the mappings that share a list a copy of it as it is now.
fn unshare(
    layout: Layout<'_>,
    uses: &AliasIndex<'_>,
    sharers: &[(&Node, &Pair)],
) -> Option<Vec<Edit>> {
    let mut edits = Vec::new();
    for (holder, pair) in sharers {
        if pair.mapping != holder.span.start() && uses.is_merged(holder) {
            return None;
        }
        let items: Option<Vec<&str>> = pair.value.items().iter().map(Node::text).collect();
        edits.extend(layout.set(holder, pair.key.text()?, &flow_list(items?))?);
    }
    // A mapping that is itself repeated by an alias is met more than once.
    edits.sort();
    edits.dedup();
    Some(edits)
}

/// A plan without `teammates` has the pattern's. To change one of them, it must list them all.
fn write_roster(
    plan: &ResolvedPlan,
    root: &Node,
    owner: Owner,
    entries: &str,
) -> Option<Vec<Edit>> {
    let layout = Layout(&plan.source);
    let mapping = |(at, teammate): (TeammateId, &Teammate)| {
        let name = format!(
            "{}: {}",
            layout.word_in(root, "name"),
            layout.word_in(root, &teammate.name)
        );
        if Owner::Teammate(at) == owner {
            format!("{{{name}, {}: {entries}}}", layout.word_in(root, KEY))
        } else {
            format!("{{{name}}}")
        }
    };
    let teammates: Vec<String> = plan.team.teammates.iter_enumerated().map(mapping).collect();
    layout.set_list(root, "teammates", &teammates)
}

/// A list on one line, which is JSON too.
fn flow_list<'a>(items: impl IntoIterator<Item = &'a str>) -> String {
    format!(
        "[{}]",
        items
            .into_iter()
            .map(yaml::quoted)
            .collect::<Vec<_>>()
            .join(", ")
    )
}
