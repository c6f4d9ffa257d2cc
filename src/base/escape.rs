//! Keeps a plan's text as text: on a terminal, in a CI log, and in JSON, shell, YAML, TOML and graphs.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Serialize;

use super::ci_log::{command_marks, entity, escape_commands, json_escape, visible_escape};
use super::text::{one_line, pattern};
use super::yaml::{quoted, scalar};

/// Mermaid 11 finds these even after it has decoded a label: a line break, a formula, an icon, and its own stand-ins
/// for `&` and `;`. An invisible character breaks each up.
const MERMAID_MARKUP: [&str; 5] = ["\\n", "$$", ":fa-", "ﬂ°", "¶ß"];
const WORD_JOINER: &str = "#8288;";

/// Text for a Graphviz string. Graphviz reads HTML entities in it, and gives meanings to `\N`, `\l` and others.
pub fn dot(text: &str) -> String {
    let label = text
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;");
    escape_commands(&label, entity).into_owned()
}

/// Text for a quoted Mermaid label, which may hold HTML, Markdown, formulas, icons and directives. All but plain words
/// is written as `#code;`.
pub fn mermaid(text: &str) -> String {
    let mut label = String::with_capacity(text.len());

    for (at, c) in text.char_indices() {
        let (before, rest) = text.split_at(at);
        if is_plain_in_mermaid(before, c) {
            label.push(c);
        } else {
            label += &format!("#{};", u32::from(c));
        }

        if MERMAID_MARKUP.iter().any(|markup| rest.starts_with(markup)) {
            label += WORD_JOINER;
        }
    }

    label
}

/// Whether Mermaid takes a character for text, given what comes before it.
fn is_plain_in_mermaid(before: &str, c: char) -> bool {
    match c {
        // `direction TB` is obeyed anywhere on a line, also in quotes.
        ' ' => !before.to_ascii_lowercase().ends_with("direction"),
        '-' => before.ends_with(char::is_alphanumeric),
        _ => c.is_alphanumeric() || c == ',',
    }
}

/// A YAML value, in a block or inside `[…]`, that every reader takes for text.
pub fn yaml(text: &str) -> String {
    let is_text = matches!(serde_yaml::from_str(text), Ok(serde_yaml::Value::String(_)));
    // YAML 1.1 reads these as booleans.
    let is_old_boolean =
        ["y", "n", "yes", "no", "on", "off"].contains(&text.to_ascii_lowercase().as_str());

    if is_text && !is_old_boolean {
        scalar(text)
    } else {
        quoted(text)
    }
}

/// The value of a key that is indented by `indent`: bare if it can be, and a block if it has several lines.
pub fn yaml_prose(text: &str, indent: usize) -> String {
    let text = text.trim();
    let needs_escapes = text.contains(is_unprintable_in_lines) || !command_marks(text).is_empty();
    let written = match serde_yaml::to_string(text) {
        Ok(written) if !needs_escapes => written,
        _ => return quoted(text),
    };

    let mut lines = Vec::new();
    for line in written.lines() {
        let indent = if line.is_empty() { 0 } else { indent };
        lines.push(" ".repeat(indent) + line);
    }
    lines.join("\n").trim_start().to_owned()
}

/// Text for a `#` comment, which a line break would end.
pub fn comment(text: &str) -> String {
    printable(&one_line(text)).into_owned()
}

/// Text for Markdown prose or a table's cell, where it makes no link, HTML or markup but for plain spans of code.
pub fn markdown(text: &str) -> String {
    static MARKUP: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?<code>`[^`|\r\n]+`)(?<after>`*)|[\\`*_\[\]<>&|~#$]"));

    let escaped = MARKUP.replace_all(text, |found: &Captures<'_>| match found.name("code") {
        Some(code) => code.as_str().to_owned() + &found["after"].replace('`', r"\`"),
        None => format!("\\{}", &found[0]),
    });
    escaped.into_owned()
}

/// A TOML value on one line.
pub fn toml(value: &impl Serialize) -> String {
    toml::Value::try_from(value)
        .map(|value| value.to_string())
        .unwrap_or_default()
}

/// Whether a terminal would obey the character, or reorder text around it, instead of showing it.
pub fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line that is safe to print: control characters are shown as escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    replace_chars(text, is_unprintable, rust_escape)
}

/// Like [`printable`], but line breaks and tabs stay.
pub fn printable_lines(text: &str) -> String {
    let needs_escape = |c| c != '\t' && is_unprintable_in_lines(c);
    replace_chars(text, needs_escape, rust_escape).into_owned()
}

/// Text for a person, which a CI log only shows.
pub fn loggable(text: &str) -> String {
    escape_commands(text, visible_escape).into_owned()
}

/// Indented JSON and a line end. It is safe to print: what a terminal or a CI log would obey is escaped.
pub fn json(value: &impl Serialize) -> String {
    printable_json(&(serde_json::to_string_pretty(value).expect("every key is a string") + "\n"))
}

/// Like [`json`], on one line.
pub fn json_line(value: &impl Serialize) -> String {
    printable_json(&(serde_json::to_string(value).expect("every key is a string") + "\n"))
}

fn printable_json(text: &str) -> String {
    let printable = replace_chars(text, is_unprintable_in_lines, json_escape);
    escape_commands(&printable, json_escape).into_owned()
}

/// One word of a shell command. No command can hold a NUL, so one is dropped.
///
/// Where a CI log would find a command in the word, one quotation ends and the next begins.
pub fn quote(word: &str) -> String {
    let word = word.replace('\0', "");

    let mut quoted = String::new();
    let mut start = 0;
    for end in command_marks(&word).into_iter().chain([word.len()]) {
        quoted += &shlex::try_quote(&word[start..end]).unwrap_or_default();
        start = end;
    }
    quoted
}

/// Like [`is_unprintable`], for text that may have several lines.
pub(super) fn is_unprintable_in_lines(c: char) -> bool {
    c != '\n' && is_unprintable(c)
}

/// The text with each character that `needs_escape` written as `escape` gives it.
fn replace_chars(
    text: &str,
    needs_escape: impl Fn(char) -> bool,
    escape: fn(char) -> String,
) -> Cow<'_, str> {
    if !text.contains(&needs_escape) {
        return text.into();
    }

    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if needs_escape(c) {
            escaped += &escape(c);
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}

fn rust_escape(c: char) -> String {
    c.escape_default().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_keeps_a_span_of_code_and_no_other_markup() {
        assert_eq!(markdown("`f(*a)` and *b*"), r"`f(*a)` and \*b\*");
        assert_eq!(markdown("`a|b` ``[c]"), r"\`a\|b` `\`\[c\]");
    }

    #[test]
    fn control_characters_are_shown_and_not_obeyed() {
        assert_eq!(printable("a\x1b[2J\n\u{202e}é"), "a\\u{1b}[2J\\n\\u{202e}é");
        assert_eq!(printable_lines("a\r\n\tb"), "a\\r\n\tb");
    }
}
