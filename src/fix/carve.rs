//! Adds `!` entries to one owner's `exclusive_write`, and to nobody else's.

use std::ptr;

use super::aliases::{AliasIndex, Holder};
use super::layout::Layout;
use crate::base::finding::Edit;
use crate::base::ids::Owner;
use crate::base::yaml::{self, Node};
use crate::check::ResolvedPlan;
use crate::plan::Key;
use crate::team::Teammate;

/// The edits that add entries to an owner's list. `None` if that cannot be written so that no
/// other list changes.
pub fn edits(
    plan: &ResolvedPlan,
    root: &Node,
    aliases: &AliasIndex<'_>,
    owner: Owner,
    added: &[String],
) -> Option<Vec<Edit>> {
    let layout = Layout(&plan.source);
    let key = Key::ExclusiveWrite.name();

    let entries = plan.ownership.sets[owner].entries.iter();
    let texts = entries.map(|entry| &entry.text).chain(added);
    let whole_list = flow_list(texts.map(String::as_str));

    let mapping = match plan.team.as_teammate(owner) {
        None => &root.field(Key::Lead.name())?.value,
        Some(teammate) if teammate.name.span.is_inherited() => {
            return write_roster(plan, root, owner, &whole_list);
        }
        Some(teammate) => teammate_mapping(root, teammate)?,
    };

    let Some(pair) = mapping.field(key) else {
        // The entries are the role's. A key of its own replaces them, so it has to repeat them.
        if aliases.is_merged(mapping) {
            return None;
        }
        return layout.set(mapping, key, &whole_list);
    };

    let holder = Holder { mapping, pair };
    let mut sharers = sharers(aliases, holder)?;
    let is_written_here = holder.is_own() && layout.alias(pair).is_none();

    let mut edits = if sharers.is_empty() || is_written_here {
        layout.append(&pair.value, added)?
    } else if !holder.is_own() && aliases.is_merged(mapping) {
        return None;
    } else {
        // The shared list stays as it is, so only those who inherit this very pair are affected.
        sharers.retain(|sharer| holder.is_own() && sharer.pair.key.span == pair.key.span);
        layout.set(mapping, key, &whole_list)?
    };
    edits.extend(unshare(layout, aliases, &sharers)?);
    Some(edits)
}

/// The item of `teammates` that defines a teammate.
fn teammate_mapping<'a>(root: &'a Node, teammate: &Teammate) -> Option<&'a Node> {
    let roster = &root.field(Key::Teammates.name())?.value;

    roster.items().iter().find(|item| {
        let name = item.field(Key::Name.name());
        name.is_some_and(|name| name.value.span == teammate.name.span)
    })
}

/// The other pairs that read the same list. `None` if an alias among the items of a list reads it,
/// since there is no place to write a copy.
fn sharers<'a>(aliases: &AliasIndex<'a>, own: Holder<'_>) -> Option<Vec<Holder<'a>>> {
    let mut sharers = Vec::new();

    for found in aliases.of(own.pair.value.span) {
        let other = found.holder?;
        let effective_pair = other.mapping.field(other.pair.key.text()?)?;

        let is_overridden = !ptr::eq(effective_pair, other.pair);
        let is_same =
            other.mapping.span == own.mapping.span && other.pair.key.span == own.pair.key.span;
        if !is_overridden && !is_same {
            sharers.push(other);
        }
    }

    Some(sharers)
}

/// Gives each of the mappings that share a list a copy of it as it is now.
fn unshare(
    layout: Layout<'_>,
    aliases: &AliasIndex<'_>,
    sharers: &[Holder<'_>],
) -> Option<Vec<Edit>> {
    let mut edits = Vec::new();

    for sharer in sharers {
        if !sharer.is_own() && aliases.is_merged(sharer.mapping) {
            return None;
        }

        let key = sharer.pair.key.text()?;
        let items: Option<Vec<&str>> = sharer.pair.value.items().iter().map(Node::text).collect();
        edits.extend(layout.set(sharer.mapping, key, &flow_list(items?))?);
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
    let name_key = layout.word_in(root, Key::Name.name());
    let entries_key = layout.word_in(root, Key::ExclusiveWrite.name());

    let mut roster = Vec::new();
    for (id, teammate) in plan.team.teammates.iter_enumerated() {
        let name = layout.word_in(root, &teammate.name);
        if Owner::Teammate(id) == owner {
            roster.push(format!("{{{name_key}: {name}, {entries_key}: {entries}}}"));
        } else {
            roster.push(format!("{{{name_key}: {name}}}"));
        }
    }

    layout.set_list(root, Key::Teammates.name(), &roster)
}

/// A list on one line, which is JSON too.
pub(super) fn flow_list<'a>(items: impl IntoIterator<Item = &'a str>) -> String {
    let items: Vec<String> = items.into_iter().map(yaml::quoted).collect();
    format!("[{}]", items.join(", "))
}
