//! Keeps a plan's text as text in the label of a graph, in YAML and in TOML.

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
        crate::yaml::scalar(text)
    } else {
        crate::yaml::quoted(text)
    }
}

/// The value of a key that is indented by `indent`: bare if it can be, and a block if it has several lines.
pub fn yaml_prose(text: &str, indent: usize) -> String {
    let text = text.trim();
    let is_tame = !text.contains(|c| c != '\n' && crate::words::is_unprintable(c));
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
        None => crate::yaml::quoted(text),
    }
}

/// Text for a `#` comment, which a line break would end.
pub fn comment(text: &str) -> String {
    crate::words::printable(&crate::words::one_line(text)).into_owned()
}

pub fn toml(value: &impl serde::Serialize) -> String {
    toml::Value::try_from(value)
        .map(|value| value.to_string())
        .unwrap_or_default()
}
