//! YAML as a tree in which every value knows its place.

mod build;
mod mistakes;
mod unquoted;
mod write;

use std::rc::Rc;

pub use write::write;

use super::finding::{Finding, ReadError};
use super::limits;
use super::source::{Damage, Source, Span};
use super::text::same_name;

/// Cloning is cheap: an alias shares its anchor's children.
#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub enum Value {
    /// Nothing after the key or the dash.
    Empty,
    /// As typed: `01`, `no` and `null` are text until a reader wants something else.
    Text {
        text: Rc<str>,
        plain: bool,
    },
    /// Text that lacks the quotes it needs. Already reported.
    Unquoted(Rc<str>),
    List(Rc<[Node]>),
    /// The mapping's own pairs, then those that `<<` brings in.
    Map(Rc<[Pair]>),
    /// Already reported.
    Broken,
}

#[derive(Clone, Debug)]
pub struct Pair {
    pub key: Node,
    pub value: Node,
    /// Where the mapping that wrote the pair starts. A key may repeat across mappings, but not within one.
    pub mapping: usize,
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text { text, .. } | Value::Unquoted(text) => Some(text),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        match &self.value {
            Value::Text { text, plain: true } => matches!(&**text, "~" | "null" | "Null" | "NULL"),
            value => matches!(value, Value::Empty),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.pairs()
            .iter()
            .find(|pair| pair.key.text() == Some(key))
            .map(|pair| &pair.value)
    }

    /// The pair that a plan reads for a key, however the key is spelt.
    pub fn field(&self, key: &str) -> Option<&Pair> {
        self.pairs()
            .iter()
            .find(|pair| pair.key.text().is_some_and(|text| same_name(text, key)))
    }

    pub fn pairs(&self) -> &[Pair] {
        if let Value::Map(pairs) = &self.value {
            pairs
        } else {
            &[]
        }
    }

    /// The items of a list. One value stands for a list of one, and nothing for an empty list.
    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            _ if self.is_null() => &[],
            _ => std::slice::from_ref(self),
        }
    }
}

/// Reads the one document of a source. Without a tree there is at least one finding.
pub fn parse(source: &Source, findings: &mut Vec<Finding>) -> Option<Node> {
    let text = source.text();
    if let Some(finding) = damage(source).or_else(|| mistakes::fence(text)) {
        findings.push(finding);
        return None;
    }
    let mut attempt = build::tree(text, &[]);
    if !attempt.is_clean() {
        // Blank out the values that need quotes and read again, so that one run reports them and all that follows.
        let mut unquoted = unquoted::find(text);
        if let Some(&beyond) = unquoted.get(limits::MISTAKES) {
            findings.extend([
                mistakes::needs_quotes(text, unquoted[0]),
                Finding::too_many_mistakes(beyond),
            ]);
            return None;
        }
        if !unquoted.is_empty() {
            attempt = build::tree(text, &unquoted);
            if let Err(fatal) = &attempt.root {
                unquoted.retain(|span| span.start() < fatal.span.start());
            }
            findings.extend(
                unquoted
                    .into_iter()
                    .map(|span| mistakes::needs_quotes(text, span)),
            );
        }
    }
    findings.extend(attempt.findings);
    attempt.root.map_err(|fatal| findings.push(*fatal)).ok()
}

fn damage(source: &Source) -> Option<Finding> {
    let at = |c: char| {
        source
            .text()
            .find(c)
            .map(|start| Span::new(start..start + c.len_utf8()))
    };
    let save_as = "save it as UTF-8, or as UTF-16 with a byte order mark";
    if source.damage == Some(Damage::TooLarge) {
        return Some(ReadError::Limit.at(
            Span::default(),
            format!("the file is larger than {} MiB", limits::FILE_BYTES >> 20),
        ));
    }
    let malformed = source.damage.and_then(|_| at(char::REPLACEMENT_CHARACTER));
    malformed.or_else(|| at('\0')).map(|span| {
        ReadError::Syntax
            .at(span, "the file is not UTF-8 text")
            .help(save_as)
    })
}

/// The text as a YAML value that reads back the same, in a block or inside `[…]`.
pub fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| c.is_alphanumeric() || c == '.' || c == '_')
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "_-./*".contains(c))
        && !text.eq_ignore_ascii_case("null");
    if is_plain {
        text.to_owned()
    } else {
        quoted(text)
    }
}

/// Like [`scalar`], in the kind of quotes that `model` has. A plan in JSON then stays JSON.
pub fn scalar_like(model: &str, text: &str) -> String {
    match model.chars().next() {
        Some('\'') if !text.contains(char::is_control) => format!("'{}'", text.replace('\'', "''")),
        Some('"') => quoted(text),
        _ => scalar(text),
    }
}

pub fn quoted(text: &str) -> String {
    crate::base::escape::json(&text).trim_end().to_owned()
}
