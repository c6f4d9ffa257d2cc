//! Keeps text from being a command to whatever collects a CI log.
//!
//! GitHub Actions obeys `::` at the start of a line, and `##[` anywhere in one. Azure Pipelines and TeamCity put a word
//! before the bracket, as in `##vso[`. Each is harmless once one of its characters is written as an escape.

use std::borrow::Cow;

use serde::de::IgnoredAny;

/// The offset of one character of each command: the last `#`, or the first `:`. The text may start a line.
pub fn command_marks(text: &str) -> Vec<usize> {
    let mut marks = Vec::new();

    for (bracket, _) in text.match_indices('[') {
        let before_word = text[..bracket].trim_end_matches(|c: char| c.is_ascii_alphabetic());
        if before_word.ends_with("##") {
            marks.push(before_word.len() - 1);
        }
    }

    let mut line_start = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        let unindented = line.trim_start();
        if unindented.starts_with("::") {
            marks.push(line_start + line.len() - unindented.len());
        }
        line_start += line.len();
    }

    marks.sort_unstable();
    marks
}

/// The text with the mark of each command written as `escape` gives it.
pub fn escape_commands(text: &str, escape: fn(char) -> String) -> Cow<'_, str> {
    let marks = command_marks(text);
    if marks.is_empty() {
        return text.into();
    }

    let mut escaped = String::with_capacity(text.len());
    let mut copied = 0;
    for mark in marks {
        escaped += &text[copied..mark];
        escaped += &escape(char::from(text.as_bytes()[mark]));
        copied = mark + 1;
    }
    escaped += &text[copied..];
    escaped.into()
}

/// Any output, with no command in it. JSON, or lines of it, gets JSON's own escapes and so keeps its value.
pub fn defused(output: &str) -> Cow<'_, str> {
    match escape_commands(output, visible_escape) {
        Cow::Owned(_) if is_json(output) => escape_commands(output, json_escape),
        escaped => escaped,
    }
}

fn is_json(text: &str) -> bool {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.all(|value| value.is_ok())
}

/// A character as an escape for a person to read.
pub fn visible_escape(c: char) -> String {
    c.escape_unicode().to_string()
}

pub fn json_escape(c: char) -> String {
    format!("\\u{:04x}", u32::from(c))
}

/// A character as an entity, for HTML and Graphviz.
pub fn entity(c: char) -> String {
    format!("&#{};", u32::from(c))
}
