//! Everywhere that a written value is read. Through aliases and `<<`, that can be several places.

use crate::base::source::Span;
use crate::base::text::same_name;
use crate::base::yaml::{Node, Pair, Value};
use crate::plan::{Key, keys};

/// One place where a node is read.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub node: &'a Node,
    /// `None` unless the node is the value of a pair.
    pub holder: Option<Holder<'a>>,
    /// The key that says what the node means. `None` under an `x-` key, where it means nothing.
    pub key: Option<&'a str>,
}

/// A pair, and a mapping that has it as its own or through `<<`.
#[derive(Clone, Copy)]
pub struct Holder<'a> {
    pub mapping: &'a Node,
    pub pair: &'a Pair,
}

impl Holder<'_> {
    /// Whether the mapping wrote the pair itself.
    pub fn is_own(self) -> bool {
        self.pair.mapping == self.mapping.span.start()
    }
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

    /// Adds a use, and those of everything inside its node.
    fn add(&mut self, outer: Use<'a>) {
        self.0.push(outer);

        if let Value::List(items) = &outer.node.value {
            for node in items.iter() {
                self.add(Use {
                    node,
                    holder: None,
                    ..outer
                });
            }
        }

        // The keys inside `metadata`, or below an `x-` key, are not the plan's.
        let has_plan_keys = outer
            .key
            .is_some_and(|key| !same_name(key, Key::Metadata.name()));
        for pair in outer.node.pairs() {
            let key = if has_plan_keys {
                pair.key.text().filter(|key| !keys::is_ignored(key))
            } else {
                outer.key
            };
            let holder = Some(Holder {
                mapping: outer.node,
                pair,
            });

            self.add(Use {
                node: &pair.key,
                holder: None,
                ..outer
            });
            self.add(Use {
                node: &pair.value,
                holder,
                key,
            });
        }
    }

    /// The uses of all the nodes that start at an offset.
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
        holders.any(|holder| {
            holder.pair.mapping == mapping.span.start() && holder.mapping.span != mapping.span
        })
    }
}
