//! Writes YAML that reads back the same, and is safe to print.

use serde_json::Value;

use crate::base::escape::is_unprintable;

/// serde_yaml leaves some characters bare that a terminal obeys or that YAML 1.2 reads differently, and has no way to
/// ask for quotes. So each becomes this mark and its code. The NUL forces double quotes, in which the mark can then
/// be swapped for `\u`. No text can forge it, since its second character is one of those replaced.
const MARK: &str = "\0\u{2066}";
const MARK_AS_WRITTEN: &str = "\\0\u{2066}";
/// serde_yaml writes `1e+21` as `1e21`, which the reader takes for text. Behind this mark it is written as it is.
const VERBATIM: char = '\u{2067}';

pub fn write(value: Value) -> String {
    serde_yaml::to_string(&marked(value))
        .expect("all JSON is YAML")
        .replace(MARK_AS_WRITTEN, "\\u")
        .replace(VERBATIM, "")
}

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
    // Bare, it would merge mappings.
    let is_merge_key = text == "<<";
    let needs_escape = |c: char| is_merge_key || (c != '\n' && is_unprintable(c));
    if !text.contains(needs_escape) {
        return text;
    }
    text.chars()
        .map(|c| {
            if needs_escape(c) {
                format!("{MARK}{:04x}", u32::from(c))
            } else {
                c.to_string()
            }
        })
        .collect()
}
