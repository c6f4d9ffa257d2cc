//! Adds a task to one task's `blocked_by`, and to no other's.

use super::aliases::{AliasIndex, Holder, Use};
use super::carve::flow_list;
use super::layout::Layout;
use crate::base::finding::Edit;
use crate::base::source::Span;
use crate::base::yaml::Node;
use crate::plan::Key;

/// The edits for the task whose `id` is at `id`. `None` if they would change another task too.
pub fn edits(
    layout: Layout<'_>,
    aliases: &AliasIndex<'_>,
    id: Span,
    blocker: &str,
) -> Option<Vec<Edit>> {
    let task = aliases.of(id).find_map(task_holder)?.mapping;
    if aliases.is_merged(task) {
        return None;
    }

    let key = Key::BlockedBy.name();
    let Some(pair) = task.field(key) else {
        return layout.set(task, key, &flow_list([blocker]));
    };

    let holder = Holder {
        mapping: task,
        pair,
    };
    let is_empty = pair.value.items().is_empty() && pair.value.text().is_none();
    if is_empty || !holder.is_own() || layout.alias(pair).is_some() {
        let written = pair.value.items().iter().filter_map(Node::text);
        let blockers = written.chain([blocker]);
        return layout.set(task, key, &flow_list(blockers));
    }

    let is_shared = aliases.of(pair.value.span).count() > 1;
    if is_shared {
        return None;
    }
    layout.append(&pair.value, &[blocker.to_owned()])
}

/// The task of which a use is the `id`. An id may also be read, through an alias, as a blocker.
fn task_holder<'a>(found: &Use<'a>) -> Option<Holder<'a>> {
    let holder = found.holder?;
    let id = holder.mapping.field(Key::Id.name())?;
    (id.key.span == holder.pair.key.span).then_some(holder)
}
