//! Turns parser events into a tree. Only this file knows the parser.

use std::borrow::Cow;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, StructureStyle};
use rustc_hash::FxHashMap;

use super::{Node, Pair, Value, mistakes};
use crate::base::finding::{Finding, ReadError};
use crate::base::limits;
use crate::base::source::Span;

/// A misspelt alias is compared with this many anchors.
const SUGGESTED_ANCHORS: usize = 20;

type Fatal = Box<Finding>;

pub struct Attempt {
    pub root: Result<Node, Fatal>,
    /// Faults that did not stop the reading.
    pub findings: Vec<Finding>,
}

impl Attempt {
    /// Whether quoting some value could not do any better.
    pub fn is_clean(&self) -> bool {
        self.findings.is_empty()
            && self
                .root
                .as_ref()
                .err()
                .is_none_or(|fatal| fatal.fault == Some(ReadError::Limit))
    }
}

/// Reads `text` as if each of the `unquoted` spans, which are in order, were in quotes.
pub fn tree(text: &str, unquoted: &[Span]) -> Attempt {
    let mut masked = Cow::Borrowed(text);
    for span in unquoted {
        masked
            .to_mut()
            .replace_range(span.range(), &"_".repeat(span.range().len()));
    }
    let mut builder = Builder {
        text,
        unquoted,
        ..Builder::default()
    };
    let root = builder.read(&masked);
    Attempt {
        root,
        findings: builder.findings,
    }
}

/// What a node amounts to once its aliases are written out.
#[derive(Clone, Copy, Default)]
struct Size {
    nodes: usize,
    bytes: usize,
    depth: usize,
}

/// A list or mapping whose end has not come yet.
struct Open {
    start: usize,
    anchor: usize,
    first_child: usize,
    total_before: Size,
    depth_below: usize,
}

#[derive(Default)]
struct Builder<'a> {
    text: &'a str,
    unquoted: &'a [Span],
    open: Vec<Open>,
    children: Vec<Node>,
    anchors: FxHashMap<usize, (Node, Size)>,
    anchor_names: Vec<String>,
    total: Size,
    findings: Vec<Finding>,
}

impl Builder<'_> {
    fn read(&mut self, masked: &str) -> Result<Node, Fatal> {
        let options = granit_parser::options! { emit_unresolved_aliases: true, emit_anchor_events: true, emit_comments: false };
        let mut document = Span::default();
        for event in Parser::new_from_str_with_options(masked, options) {
            let (event, place) = event.map_err(|error| self.explain(&error))?;
            let span = self.span(place.byte_range().unwrap_or_default());
            let is_empty = matches!(
                event,
                Event::Scalar {
                    style: ScalarStyle::Plain { implicit: true, .. },
                    ..
                }
            );
            if event.is_node() && self.open.is_empty() && !self.children.is_empty() {
                if is_empty {
                    continue;
                }
                return Err(mistakes::second_document(document).into());
            }
            if let Some(tag) = place
                .tag_span()
                .and_then(|tag| tag.byte_range())
                .or(event.tag().map(|_| span.range()))
            {
                self.findings.push(mistakes::tag(self.text, self.span(tag)));
            }
            match event {
                Event::DocumentStart { .. } => document = span,
                Event::Anchor { name, .. } if self.anchor_names.len() < SUGGESTED_ANCHORS => {
                    self.anchor_names.push(name.into_owned())
                }
                Event::Scalar {
                    value,
                    style,
                    anchor_id,
                    ..
                } => {
                    let was_masked = self
                        .unquoted
                        .binary_search_by_key(&span.start(), |span| span.start());
                    let text =
                        was_masked.map_or(&*value, |at| &self.text[self.unquoted[at].range()]);
                    let size = Size {
                        nodes: 1,
                        bytes: text.len(),
                        depth: 0,
                    };
                    let plain = matches!(style, ScalarStyle::Plain { .. });
                    let value = match was_masked {
                        Ok(_) => Value::Unquoted(text.into()),
                        Err(_) if is_empty => Value::Empty,
                        Err(_) => Value::Text {
                            text: text.into(),
                            plain,
                        },
                    };
                    self.count(size, span)?;
                    self.add(Node { span, value }, size, anchor_id);
                }
                Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                    let (first_child, total_before) = (self.children.len(), self.total);
                    self.count(
                        Size {
                            nodes: 1,
                            bytes: 0,
                            depth: 1,
                        },
                        span,
                    )?;
                    let is_block_list = matches!(
                        event,
                        Event::SequenceStart {
                            style: StructureStyle::Block,
                            ..
                        }
                    );
                    self.open.push(Open {
                        start: if is_block_list {
                            self.first_dash(span.start())
                        } else {
                            span.start()
                        },
                        anchor: anchor_id,
                        first_child,
                        total_before,
                        depth_below: 0,
                    });
                }
                Event::SequenceEnd { .. } => self.close(span, false),
                Event::MappingEnd { .. } => self.close(span, true),
                Event::Alias { anchor_id, .. }
                    if let Some((node, size)) = self.anchors.get(&anchor_id).cloned() =>
                {
                    self.count(size, span)?;
                    self.add(node, size, 0);
                }
                Event::Alias { .. } | Event::UnresolvedAlias { .. } => {
                    self.findings.push(mistakes::unknown_alias(
                        self.text,
                        span,
                        &self.anchor_names,
                    ));
                    self.count(
                        Size {
                            nodes: 1,
                            ..Size::default()
                        },
                        span,
                    )?;
                    self.add(
                        Node {
                            span,
                            value: Value::Broken,
                        },
                        Size::default(),
                        0,
                    );
                }
                _ => {}
            }
        }
        Ok(self.children.pop().unwrap_or(Node {
            span: Span::default(),
            value: Value::Empty,
        }))
    }

    /// A span that is safe to slice the original text with, though it was measured on the masked one.
    fn span(&self, range: std::ops::Range<usize>) -> Span {
        let start = self.text.floor_char_boundary(range.start);
        Span::new(
            start
                ..self
                    .text
                    .ceil_char_boundary(range.end.min(self.text.len()))
                    .max(start),
        )
    }

    /// The parser starts a list that is indented no further than its key after the dash, where its first item starts.
    fn first_dash(&self, start: usize) -> usize {
        let (before, after) = self.text.split_at(start);
        if after
            .strip_prefix('-')
            .is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace))
        {
            return start;
        }
        start
            - before
                .rsplit(['\n', '\r'])
                .next()
                .unwrap_or(before)
                .trim_start()
                .len()
    }

    fn count(&mut self, size: Size, span: Span) -> Result<(), Fatal> {
        self.total.nodes += size.nodes;
        self.total.bytes += size.bytes;
        if self.findings.len() > limits::MISTAKES {
            return Err(Finding::too_many_mistakes(span).into());
        }
        let message = if self.open.len() + size.depth > limits::NESTING {
            too_deep()
        } else if self.total.nodes > limits::NODES {
            format!(
                "the plan has more than {} values, counting what its aliases repeat",
                limits::NODES
            )
        } else if self.total.bytes > limits::TEXT_BYTES_AFTER_ALIASES {
            format!(
                "the plan's aliases repeat more than {} MiB of text",
                limits::TEXT_BYTES_AFTER_ALIASES >> 20
            )
        } else {
            return Ok(());
        };
        Err(ReadError::Limit.at(span, message).into())
    }

    fn add(&mut self, node: Node, size: Size, anchor: usize) {
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), size));
        }
        if let Some(parent) = self.open.last_mut() {
            parent.depth_below = parent.depth_below.max(size.depth);
        }
        self.children.push(node);
    }

    fn close(&mut self, closer: Span, is_mapping: bool) {
        let Some(open) = self.open.pop() else { return };
        let is_flow = self.text[closer.range()].starts_with([']', '}']);
        let last_child = self.children[open.first_child..]
            .last()
            .map_or(open.start, |child| child.span.range().end);
        let end = if is_flow {
            closer.start() + 1
        } else {
            last_child.max(open.start)
        };
        let value = if is_mapping {
            self.mapping(&open)
        } else {
            Value::List(self.children.drain(open.first_child..).collect())
        };
        let size = Size {
            nodes: self.total.nodes - open.total_before.nodes,
            bytes: self.total.bytes - open.total_before.bytes,
            depth: open.depth_below + 1,
        };
        self.add(
            Node {
                span: Span::new(open.start..end),
                value,
            },
            size,
            open.anchor,
        );
    }

    fn mapping(&mut self, open: &Open) -> Value {
        let mut children = self.children.drain(open.first_child..);
        let (mut pairs, mut merged) = (Vec::with_capacity(children.len() / 2), Vec::new());
        while let (Some(key), Some(value)) = (children.next(), children.next()) {
            if !matches!(&key.value, Value::Text { text, plain: true } if &**text == "<<") {
                pairs.push(Pair {
                    key,
                    value,
                    mapping: open.start,
                });
                continue;
            }
            let sources = if let Value::List(sources) = &value.value {
                sources
            } else {
                std::slice::from_ref(&value)
            };
            for source in sources {
                match &source.value {
                    Value::Map(inherited) => merged.extend(inherited.iter().cloned()),
                    Value::Broken => return Value::Broken,
                    _ => self.findings.push(
                        ReadError::Syntax
                            .at(key.span, "`<<` takes a mapping, or a list of them")
                            .help("write `<<: *name`"),
                    ),
                }
            }
        }
        pairs.append(&mut merged);
        Value::Map(pairs.into())
    }

    fn explain(&self, error: &ScanError) -> Fatal {
        let start = error.marker().byte_offset().unwrap_or(0);
        let span = self.span(start..start + 1);
        Box::new(match error.kind() {
            ErrorKind::RecursionLimitExceeded => ReadError::Limit.at(span, too_deep()),
            ErrorKind::UnknownQuotedScalarEscape | ErrorKind::InvalidQuotedScalarHexEscape => {
                mistakes::escape(span)
            }
            _ => {
                let finding = mistakes::not_yaml(self.text, span, &error.info());
                let mut opened = self
                    .open
                    .iter()
                    .rev()
                    .map(|open| open.start)
                    .filter(|&at| at < span.start());
                match opened.find(|&at| self.text[at..].starts_with(['[', '{'])) {
                    Some(at) => finding.related(Span::new(at..at + 1), "still open"),
                    None => finding,
                }
            }
        })
    }
}

fn too_deep() -> String {
    format!("the plan nests more than {} levels deep", limits::NESTING)
}
