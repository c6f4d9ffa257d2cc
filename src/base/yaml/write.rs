//! Writes YAML that reads back the same, and is safe to print.

use serde_json::Value;

use crate::base::ci_log::command_marks;
use crate::base::escape::{self, is_unprintable_in_lines};

/// serde_yaml leaves some characters bare that a terminal or a CI log obeys or that YAML 1.2 reads differently, and has no way to
/// ask for quotes. So each becomes this mark and its code. The NUL forces double quotes, in which the mark can then
/// be swapped for `\u`. No text can forge it, since its second character is one of those replaced.
const MARK: &str = "\0\u{2066}";
const MARK_AS_WRITTEN: &str = "\\0\u{2066}";
/// serde_yaml writes `1e+21` as `1e21`, which the reader takes for text. Behind this mark it is written as it is.
const VERBATIM: char = '\u{2067}';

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

/// The text in double quotes, which is JSON too.
pub fn quoted(text: &str) -> String {
    escape::json(&text).trim_end().to_owned()
}

/// A whole YAML document.
pub fn write(value: Value) -> String {
    serde_yaml::to_string(&marked(value))
        .expect("all JSON is YAML")
        .replace(MARK_AS_WRITTEN, "\\u")
        .replace(VERBATIM, "")
}

/// The value with a mark wherever serde_yaml would write it wrongly.
fn marked(value: Value) -> Value {
    match value {
        Value::String(text) => mark(text).into(),
        Value::Number(number) if number.to_string().contains('+') => {
            format!("{VERBATIM}{number}").into()
        }
        Value::Array(items) => items.into_iter().map(marked).collect(),
        Value::Object(pairs) => pairs
            .into_iter()
            .map(|(key, value)| (mark(key), marked(value)))
            .collect(),
        other => other,
    }
}

fn mark(text: String) -> String {
    // A bare `<<` would merge mappings.
    let is_merge_key = text == "<<";
    let commands = command_marks(&text);

    let mut marked = String::with_capacity(text.len());
    for (offset, c) in text.char_indices() {
        let is_command = commands.binary_search(&offset).is_ok();
        if is_merge_key || is_command || is_unprintable_in_lines(c) {
            marked += &format!("{MARK}{:04x}", u32::from(c));
        } else {
            marked.push(c);
        }
    }
    marked
}
