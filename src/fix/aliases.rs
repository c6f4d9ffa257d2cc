//! Everywhere that a written value is read. Through aliases and `<<`, that can be several places.

use crate::base::source::Span;
use crate::base::text::same_name;
use crate::base::yaml::{Node, Pair, Value};
use crate::plan::keys;

#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub node: &'a Node,
    /// The mapping and the pair that have the node as their value.
    pub holder: Option<(&'a Node, &'a Pair)>,
    /// The key that says what the node means. `None` under an `x-` key, where it means nothing.
    pub key: Option<&'a str>,
}

/// Every key and value of a plan, ordered by where it is written.
pub struct AliasIndex<'a>(Vec<Use<'a>>);

impl<'a> AliasIndex<'a> {
    pub fn new(root: &'a Node) -> Self {
        let mut uses = Self(Vec::new());
        uses.add(Use {
            node: root,
            holder: None,
            key: Some(""),
        });
        uses.0.sort_by_key(|found| found.node.span.start());
        uses
    }

    fn add(&mut self, outer: Use<'a>) {
        self.0.push(outer);
        if let Value::List(items) = &outer.node.value {
            items.iter().for_each(|node| {
                self.add(Use {
                    node,
                    holder: None,
                    ..outer
                })
            });
        }
        for pair in outer.node.pairs() {
            let key = match outer.key {
                Some(key) if !same_name(key, "metadata") => {
                    pair.key.text().filter(|key| !keys::is_ignored(key))
                }
                opaque => opaque,
            };
            self.add(Use {
                node: &pair.key,
                holder: None,
                ..outer
            });
            self.add(Use {
                node: &pair.value,
                holder: Some((outer.node, pair)),
                key,
            });
        }
    }

    pub fn starting_at(&self, start: usize) -> impl Iterator<Item = &Use<'a>> + Clone {
        let first = self
            .0
            .partition_point(|found| found.node.span.start() < start);
        self.0[first..]
            .iter()
            .take_while(move |found| found.node.span.start() == start)
    }

    /// The uses of the node at a span that mean something to the plan.
    pub fn of(&self, span: Span) -> impl Iterator<Item = &Use<'a>> + Clone {
        self.starting_at(span.start())
            .filter(move |found| found.node.span == span && found.key.is_some())
    }

    /// Whether `<<` brings the keys of a mapping into another.
    pub fn is_merged(&self, mapping: &Node) -> bool {
        let mut holders = self
            .0
            .iter()
            .filter(|found| found.key.is_some())
            .filter_map(|found| found.holder);
        holders.any(|(holder, pair)| {
            pair.mapping == mapping.span.start() && holder.span != mapping.span
        })
    }
}
