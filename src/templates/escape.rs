//! Keeps a plan's text as text in the label of a graph.

/// Mermaid 11 finds these even after it has decoded a label: a line break, a formula, an icon, and its own stand-ins
/// for `&` and `;`. An invisible character breaks each up.
const MERMAID_MARKUP: [&str; 5] = ["\\n", "$$", ":fa-", "ﬂ°", "¶ß"];
const WORD_JOINER: &str = "#8288;";

/// For a Graphviz string. Graphviz reads HTML entities in it, and gives meanings to `\N`, `\l` and others.
pub fn dot(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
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
        let written = if is_plain { c.to_string() } else { format!("#{};", u32::from(c)) };
        if MERMAID_MARKUP.iter().any(|markup| text[at..].starts_with(markup)) { written + WORD_JOINER } else { written }
    };
    text.char_indices().map(escape).collect()
}
