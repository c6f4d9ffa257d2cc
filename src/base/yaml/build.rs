//! Turns parser events into a tree. Only this file knows the parser.

use std::borrow::Cow;
use std::ops::Range;
use std::slice;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, StructureStyle};
use rustc_hash::FxHashMap;

use super::{Node, Pair, Value, mistakes};
use crate::base::finding::{Finding, ReadError};
use crate::base::limits;
use crate::base::source::Span;

/// A misspelt alias is compared with this many anchors.
const SUGGESTED_ANCHORS: usize = 20;

/// The id that the parser gives a node without an anchor.
const NO_ANCHOR: usize = 0;

/// A mistake that stops the reading.
type Fatal = Box<Finding>;

/// The result of reading a text once.
pub struct Parsed {
    pub root: Result<Node, Fatal>,
    /// Mistakes that did not stop the reading.
    pub findings: Vec<Finding>,
}

impl Parsed {
    /// Whether quoting some value could not do any better.
    pub fn is_clean(&self) -> bool {
        let error = self.root.as_ref().err();
        self.findings.is_empty() && error.is_none_or(|it| it.fault == Some(ReadError::Limit))
    }
}

/// Reads `text` as if each of the `unquoted` spans, which are in order, were in quotes.
pub fn tree(text: &str, unquoted: &[Span]) -> Parsed {
    let mut masked = Cow::Borrowed(text);
    for span in unquoted {
        let filler = "_".repeat(span.range().len());
        masked.to_mut().replace_range(span.range(), &filler);
    }

    let mut builder = Builder {
        text,
        unquoted,
        ..Builder::default()
    };
    let root = builder.read(&masked);
    Parsed {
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

impl Size {
    /// One scalar.
    fn leaf(bytes: usize) -> Self {
        Self {
            nodes: 1,
            bytes,
            depth: 0,
        }
    }
}

/// A list or mapping whose end has not come yet.
struct Collection {
    start: usize,
    anchor: usize,
    /// Where its children start in [`Builder::children`].
    first_child: usize,
    total_before: Size,
    depth_below: usize,
}

#[derive(Default)]
struct Builder<'a> {
    text: &'a str,
    unquoted: &'a [Span],
    open: Vec<Collection>,
    /// The finished nodes of all the open collections, the outermost first.
    children: Vec<Node>,
    anchors: FxHashMap<usize, (Node, Size)>,
    anchor_names: Vec<String>,
    total: Size,
    findings: Vec<Finding>,
}

impl Builder<'_> {
    fn read(&mut self, masked: &str) -> Result<Node, Fatal> {
        let options = granit_parser::options! {
            emit_unresolved_aliases: true,
            emit_anchor_events: true,
            emit_comments: false,
        };
        let mut document_start = Span::default();

        for parsed in Parser::new_from_str_with_options(masked, options) {
            let (event, place) = parsed.map_err(|error| self.explain(&error))?;
            let span = self.span(place.byte_range().unwrap_or_default());

            if let Event::DocumentStart { .. } = event {
                document_start = span;
            }
            let has_root = self.open.is_empty() && !self.children.is_empty();
            if has_root && event.is_node() {
                // A `---` with nothing after it is harmless.
                if is_empty_scalar(&event) {
                    continue;
                }
                return Err(mistakes::second_document(document_start).into());
            }

            let tag = place.tag_span().and_then(|tag| tag.byte_range());
            if tag.is_some() || event.tag().is_some() {
                let tag = tag.map_or(span, |tag| self.span(tag));
                self.findings.push(mistakes::tag(self.text, tag));
            }

            self.handle(event, span)?;
        }

        let empty = Node {
            span: Span::default(),
            value: Value::Empty,
        };
        Ok(self.children.pop().unwrap_or(empty))
    }

    fn handle(&mut self, event: Event<'_>, span: Span) -> Result<(), Fatal> {
        match event {
            Event::Anchor { name, .. } if self.anchor_names.len() < SUGGESTED_ANCHORS => {
                self.anchor_names.push(name.into_owned());
            }
            Event::Scalar {
                value,
                style,
                anchor_id,
                ..
            } => self.scalar(&value, style, span, anchor_id)?,
            Event::SequenceStart {
                style: StructureStyle::Block,
                anchor_id,
                ..
            } => {
                self.open_collection(self.first_dash(span.start()), span, anchor_id)?;
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                self.open_collection(span.start(), span, anchor_id)?;
            }
            Event::SequenceEnd { .. } => self.close_collection(span, Self::list),
            Event::MappingEnd { .. } => self.close_collection(span, Self::mapping),
            Event::Alias { anchor_id, .. } => self.alias(span, anchor_id)?,
            Event::UnresolvedAlias { .. } => self.alias(span, NO_ANCHOR)?,
            _ => {}
        }

        Ok(())
    }

    fn scalar(
        &mut self,
        text: &str,
        style: ScalarStyle,
        span: Span,
        anchor: usize,
    ) -> Result<(), Fatal> {
        let masked = self
            .unquoted
            .binary_search_by_key(&span.start(), |span| span.start());
        let text = match masked {
            Ok(position) => &self.text[self.unquoted[position].range()],
            Err(_) => text,
        };

        let value = match style {
            _ if masked.is_ok() => Value::Unquoted(text.into()),
            ScalarStyle::Plain { implicit: true, .. } => Value::Empty,
            _ => Value::Text {
                text: text.into(),
                plain: matches!(style, ScalarStyle::Plain { .. }),
            },
        };

        let size = Size::leaf(text.len());
        self.count(size, span)?;
        self.add(Node { span, value }, size, anchor);
        Ok(())
    }

    fn alias(&mut self, span: Span, anchor: usize) -> Result<(), Fatal> {
        let (node, size) = match self.anchors.get(&anchor) {
            Some(anchored) => anchored.clone(),
            None => {
                let finding = mistakes::unknown_alias(self.text, span, &self.anchor_names);
                self.findings.push(finding);
                let value = Value::Broken;
                (Node { span, value }, Size::leaf(0))
            }
        };

        self.count(size, span)?;
        self.add(node, size, NO_ANCHOR);
        Ok(())
    }

    fn open_collection(&mut self, start: usize, opener: Span, anchor: usize) -> Result<(), Fatal> {
        let collection = Collection {
            start,
            anchor,
            first_child: self.children.len(),
            total_before: self.total,
            depth_below: 0,
        };

        let size = Size {
            depth: 1,
            ..Size::leaf(0)
        };
        self.count(size, opener)?;
        self.open.push(collection);
        Ok(())
    }

    /// A span that is safe to slice the original text with, though it was measured on the masked one.
    fn span(&self, range: Range<usize>) -> Span {
        let start = self.text.floor_char_boundary(range.start);
        let end = self.text.ceil_char_boundary(range.end.min(self.text.len()));
        Span::new(start..end.max(start))
    }

    /// Where the first dash of a block list is. If the list is indented no further than its key,
    /// the parser gives the `start` of the first item instead.
    fn first_dash(&self, start: usize) -> usize {
        let (before, after) = self.text.split_at(start);
        if let Some(rest) = after.strip_prefix('-')
            && rest.chars().next().is_none_or(char::is_whitespace)
        {
            return start;
        }

        let line_before = before.rsplit(['\n', '\r']).next().unwrap_or(before);
        start - line_before.trim_start().len()
    }

    /// Adds a node to the total, and stops the reading if that passes a limit.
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

    /// Gives a finished node to the innermost open collection.
    fn add(&mut self, node: Node, size: Size, anchor: usize) {
        if anchor != NO_ANCHOR {
            self.anchors.insert(anchor, (node.clone(), size));
        }
        if let Some(parent) = self.open.last_mut() {
            parent.depth_below = parent.depth_below.max(size.depth);
        }
        self.children.push(node);
    }

    /// Ends the innermost collection, whose children `gather` turns into a value.
    fn close_collection(&mut self, closer: Span, gather: fn(&mut Self, &Collection) -> Value) {
        let Some(open) = self.open.pop() else { return };

        let is_flow = self.text[closer.range()].starts_with([']', '}']);
        let end = match self.children[open.first_child..].last() {
            _ if is_flow => closer.start() + 1,
            // An alias has the span of its anchor, which may lie before the collection.
            Some(last) => last.span.range().end.max(open.start),
            None => open.start,
        };

        let node = Node {
            span: Span::new(open.start..end),
            value: gather(self, &open),
        };
        let size = Size {
            nodes: self.total.nodes - open.total_before.nodes,
            bytes: self.total.bytes - open.total_before.bytes,
            depth: open.depth_below + 1,
        };
        self.add(node, size, open.anchor);
    }

    fn list(&mut self, open: &Collection) -> Value {
        Value::List(self.children.drain(open.first_child..).collect())
    }

    fn mapping(&mut self, open: &Collection) -> Value {
        let mut children = self.children.drain(open.first_child..);
        let mut pairs = Vec::with_capacity(children.len() / 2);
        let mut merged = Vec::new();

        while let (Some(key), Some(value)) = (children.next(), children.next()) {
            let is_merge =
                matches!(&key.value, Value::Text { text, plain: true } if &**text == "<<");
            if !is_merge {
                pairs.push(Pair {
                    key,
                    value,
                    mapping: open.start,
                });
                continue;
            }

            let sources = match &value.value {
                Value::List(sources) => sources,
                _ => slice::from_ref(&value),
            };
            for source in sources {
                match &source.value {
                    Value::Map(inherited) => merged.extend(inherited.iter().cloned()),
                    Value::Broken => return Value::Broken,
                    _ => self.findings.push(mistakes::bad_merge(key.span)),
                }
            }
        }

        pairs.append(&mut merged);
        Value::Map(pairs.into())
    }

    /// Turns the parser's error into a finding.
    fn explain(&self, error: &ScanError) -> Fatal {
        let start = error.marker().byte_offset().unwrap_or(0);
        let span = self.span(start..start + 1);

        let finding = match error.kind() {
            ErrorKind::RecursionLimitExceeded => ReadError::Limit.at(span, too_deep()),
            ErrorKind::UnknownQuotedScalarEscape | ErrorKind::InvalidQuotedScalarHexEscape => {
                mistakes::escape(span)
            }
            _ => {
                let finding = mistakes::not_yaml(self.text, span, &error.info());
                match self.open_bracket_before(span.start()) {
                    Some(bracket) => finding.related(bracket, "still open"),
                    None => finding,
                }
            }
        };
        Box::new(finding)
    }

    /// The innermost `[` or `{` before an offset that has not been closed.
    fn open_bracket_before(&self, offset: usize) -> Option<Span> {
        let mut starts = self.open.iter().map(|open| open.start);
        let start =
            starts.rfind(|&start| start < offset && self.text[start..].starts_with(['[', '{']))?;
        Some(Span::new(start..start + 1))
    }
}

fn is_empty_scalar(event: &Event<'_>) -> bool {
    matches!(
        event,
        Event::Scalar {
            style: ScalarStyle::Plain { implicit: true, .. },
            ..
        }
    )
}

fn too_deep() -> String {
    format!("the plan nests more than {} levels deep", limits::NESTING)
}
