//! YAML as a tree in which every value knows its place.

mod build;
mod mistakes;
pub mod outline;
mod scanner;
mod unquoted;
mod write;

use std::rc::Rc;

pub use scanner::alias_after;
pub use write::{quoted, scalar, scalar_like, write};

use self::build::Parsed;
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
        /// Whether it has no quotes, and does not stand below `|` or `>`.
        plain: bool,
    },
    /// Text that lacks the quotes it needs. Already reported.
    Unquoted(Rc<str>),
    List(Rc<[Node]>),
    /// The mapping's own pairs, then those that `<<` brings in.
    Map(Rc<[Pair]>),
    /// A value that could not be read, and has been reported.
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

    /// The value of a key that is spelt exactly so.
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

    /// The pairs of a mapping. Any other value has none.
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
        attempt = retry_with_quotes(text, attempt, findings)?;
    }

    findings.extend(attempt.findings);
    match attempt.root {
        Ok(root) => Some(root),
        Err(fatal) => {
            findings.push(*fatal);
            None
        }
    }
}

/// Reports the values that need quotes, and reads the text again as if they had them, so that one
/// run also reports all that follows them. `None` if there are too many.
fn retry_with_quotes(text: &str, first: Parsed, findings: &mut Vec<Finding>) -> Option<Parsed> {
    let mut unquoted = unquoted::find(text);
    if unquoted.is_empty() {
        return Some(first);
    }
    if let Some(&beyond_limit) = unquoted.get(limits::MISTAKES) {
        findings.push(mistakes::needs_quotes(text, unquoted[0]));
        findings.push(Finding::too_many_mistakes(beyond_limit));
        return None;
    }

    // Past an error that quotes do not cure, the scanner's view of the text cannot be trusted.
    let second = build::tree(text, &unquoted);
    if let Err(fatal) = &second.root {
        unquoted.retain(|span| span.start() < fatal.span.start());
    }

    for span in unquoted {
        findings.push(mistakes::needs_quotes(text, span));
    }
    Some(second)
}

/// A finding for a file that is too large, or is no text.
fn damage(source: &Source) -> Option<Finding> {
    let text = source.text();
    let malformed = match source.damage {
        Some(Damage::TooLarge) => {
            let message = format!("the file is larger than {} MiB", limits::FILE_BYTES >> 20);
            return Some(ReadError::Limit.at(Span::default(), message));
        }
        Some(Damage::NotUnicode) => find_char(text, char::REPLACEMENT_CHARACTER),
        None => None,
    };

    let span = malformed.or_else(|| find_char(text, '\0'))?;
    let finding = ReadError::Syntax.at(span, "the file is not UTF-8 text");
    Some(finding.help("save it as UTF-8, or as UTF-16 with a byte order mark"))
}

fn find_char(text: &str, wanted: char) -> Option<Span> {
    let start = text.find(wanted)?;
    Some(Span::new(start..start + wanted.len_utf8()))
}
