//! Keeps a plan's text as text: on a terminal, in a CI log, and in JSON, shell, YAML, TOML and graphs.

use std::borrow::Cow;

/// Mermaid 11 finds these even after it has decoded a label: a line break, a formula, an icon, and its own stand-ins
/// for `&` and `;`. An invisible character breaks each up.
const MERMAID_MARKUP: [&str; 5] = ["\\n", "$$", ":fa-", "ﬂ°", "¶ß"];
const WORD_JOINER: &str = "#8288;";

/// For a Graphviz string. Graphviz reads HTML entities in it, and gives meanings to `\N`, `\l` and others.
pub fn dot(text: &str) -> String {
    text.replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
}

/// For a quoted Mermaid label, which may hold HTML, Markdown, formulas, icons and directives. All but plain words is
/// written as `#code;`.
pub fn mermaid(text: &str) -> String {
    let escape = |(at, c): (usize, char)| {
        let before = &text[..at];
        let is_plain = match c {
            // `direction TB` is obeyed anywhere on a line, also in quotes.
            ' ' => !before.to_ascii_lowercase().ends_with("direction"),
            '-' => before.ends_with(char::is_alphanumeric),
            _ => c.is_alphanumeric() || c == ',',
        };
        let written = if is_plain {
            c.to_string()
        } else {
            format!("#{};", u32::from(c))
        };
        if MERMAID_MARKUP
            .iter()
            .any(|markup| text[at..].starts_with(markup))
        {
            written + WORD_JOINER
        } else {
            written
        }
    };
    text.char_indices().map(escape).collect()
}

/// A YAML value, in a block or inside `[…]`, that every reader takes for text.
pub fn yaml(text: &str) -> String {
    let is_text = matches!(serde_yaml::from_str(text), Ok(serde_yaml::Value::String(_)));
    // YAML 1.1 reads these as booleans.
    let is_old_boolean =
        ["y", "n", "yes", "no", "on", "off"].contains(&text.to_ascii_lowercase().as_str());
    if is_text && !is_old_boolean {
        crate::base::yaml::scalar(text)
    } else {
        crate::base::yaml::quoted(text)
    }
}

/// The value of a key that is indented by `indent`: bare if it can be, and a block if it has several lines.
pub fn yaml_prose(text: &str, indent: usize) -> String {
    let text = text.trim();
    let is_tame = !text.contains(|c| c != '\n' && is_unprintable(c));
    match serde_yaml::to_string(text).ok().filter(|_| is_tame) {
        Some(written) => {
            let indented = |line: &str| {
                if line.is_empty() {
                    String::new()
                } else {
                    " ".repeat(indent) + line
                }
            };
            written
                .lines()
                .map(indented)
                .collect::<Vec<_>>()
                .join("\n")
                .trim_start()
                .to_owned()
        }
        None => crate::base::yaml::quoted(text),
    }
}

/// Text for a `#` comment, which a line break would end.
pub fn comment(text: &str) -> String {
    printable(&crate::base::text::one_line(text)).into_owned()
}

pub fn toml(value: &impl serde::Serialize) -> String {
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
    if !text.contains(is_unprintable) {
        return text.into();
    }
    text.chars()
        .map(|c| {
            if is_unprintable(c) {
                c.escape_default().to_string()
            } else {
                c.to_string()
            }
        })
        .collect()
}

/// Like [`printable`], but line breaks and tabs stay.
pub fn printable_lines(text: &str) -> String {
    let line = |line: &str| {
        line.split('\t')
            .map(printable)
            .collect::<Vec<_>>()
            .join("\t")
    };
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// Text that a CI log only shows. GitHub Actions obeys `::` at the start of a line, and `##[` anywhere in one.
pub fn loggable(text: &str) -> String {
    let line = |line: &str| {
        line.replacen(
            ':',
            r"\u{3a}",
            usize::from(line.trim_start().starts_with("::")),
        )
    };
    text.split_inclusive('\n')
        .map(line)
        .collect::<String>()
        .replace("##[", r"#\u{23}[")
}

/// Indented JSON and a line end. It is safe to print: what JSON may leave bare and a terminal would obey is escaped.
pub fn json(value: &impl serde::Serialize) -> String {
    let text = serde_json::to_string_pretty(value).expect("every key is a string") + "\n";
    let needs_escape = |c: char| c != '\n' && is_unprintable(c);
    if !text.contains(needs_escape) {
        return text;
    }
    text.chars()
        .map(|c| {
            if needs_escape(c) {
                format!("\\u{:04x}", u32::from(c))
            } else {
                c.to_string()
            }
        })
        .collect()
}

/// One word of a shell command. No command can hold a NUL, so one is dropped.
pub fn quote(word: &str) -> String {
    shlex::try_quote(&word.replace('\0', ""))
        .map(|quoted| quoted.into_owned())
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_shown_and_not_obeyed() {
        assert_eq!(printable("a\x1b[2J\n\u{202e}é"), "a\\u{1b}[2J\\n\\u{202e}é");
        assert_eq!(printable_lines("a\r\n\tb"), "a\\r\n\tb");
    }
}
