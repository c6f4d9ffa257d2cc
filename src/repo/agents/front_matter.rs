//! The YAML at the top of an agent file. Claude Code loads more than strict YAML allows, and this follows what 2.1.358
//! was seen to do.

use std::borrow::Cow;

use crate::base::source::Source;
use crate::base::yaml::{self, Node, Value};

const DELIMITER: &str = "---";
/// When the client tries again, it puts quotes around a value that holds one of these.
const SPECIAL_CHARACTERS: &str = "{}[]*&#!|>%@`";

pub struct Parts<'a> {
    pub fields: Node,
    pub body: &'a str,
    /// Why the client cannot read the fields, though it is plain what they mean.
    pub flaw: Option<String>,
}

/// An error, like a flaw, completes "the file …".
pub fn read(text: &str) -> Result<Parts<'_>, String> {
    let (front_matter, body) =
        split(text).ok_or("does not start with front matter between two `---` lines")?;

    let loaded = parse_strictly(front_matter).or_else(|_| parse_strictly(&loosened(front_matter)));
    let (fields, flaw) = match loaded {
        Ok(fields) => (fields, early_end(front_matter)),
        Err(cause) => {
            // A plan's reader assumes quotes where they are missing, and so finds what the fields mean.
            let repaired = yaml::parse(&Source::new("", front_matter), &mut Vec::new());
            (repaired.ok_or(&cause)?, Some(cause))
        }
    };
    Ok(Parts { fields, body, flaw })
}

/// The front matter, from the end of the first line, and what follows it.
fn split(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix(DELIMITER)?.split_once("\n---")
}

/// The `name`, found without parsing, and so in a broken file too.
pub fn written_name(text: &str) -> Option<&str> {
    let front_matter = split(text).map_or(text, |(front_matter, _)| front_matter);

    for line in front_matter.lines() {
        if let Some((key, value)) = line.split_once(':')
            && unquoted(key.trim_end()) == "name"
        {
            let value = value.split_once(" #").map_or(value, |(value, _)| value);
            return Some(unquoted(value.trim()));
        }
    }
    None
}

fn parse_strictly(front_matter: &str) -> Result<Node, String> {
    let source = Source::new("", front_matter);
    let mut findings = Vec::new();
    let fields = yaml::parse(&source, &mut findings);

    let Some(finding) = findings.first() else {
        return Ok(fields.expect("without a tree there is a finding"));
    };
    let (line, _) = source.position(finding.span.start());
    Err(format!(
        "has broken YAML at line {line}: {}",
        finding.message
    ))
}

/// The text as the client tries it a second time: with spaces for tabs that indent, and doubtful values in quotes.
fn loosened(front_matter: &str) -> String {
    let lines: Vec<Cow<'_, str>> = front_matter.lines().map(loosened_line).collect();
    lines.join("\n")
}

fn loosened_line(line: &str) -> Cow<'_, str> {
    let unindented = line.trim_start_matches('\t');
    let tabs = line.len() - unindented.len();
    if tabs > 0 {
        return ("  ".repeat(tabs) + unindented).into();
    }

    match line.split_once(": ") {
        Some((key, value)) if is_simple_key(key) && needs_quotes(value.trim()) => {
            format!("{key}: {}", yaml::quoted(value.trim())).into()
        }
        _ => line.into(),
    }
}

fn is_simple_key(key: &str) -> bool {
    key.starts_with(|c: char| c.is_ascii_alphabetic())
        && key
            .chars()
            .all(|c| c.is_ascii_alphabetic() || c == '_' || c == '-')
}

fn needs_quotes(value: &str) -> bool {
    let is_quoted = unquoted(value).len() < value.len();
    let is_doubtful = value.contains(": ") || value.contains(|c| SPECIAL_CHARACTERS.contains(c));

    is_doubtful && !is_quoted && !is_flow_list(value)
}

fn is_flow_list(value: &str) -> bool {
    value.starts_with('[')
        && parse_strictly(value).is_ok_and(|node| matches!(node.value, Value::List(_)))
}

/// The text inside a pair of quotes, or else the text itself.
fn unquoted(text: &str) -> &str {
    let inside = |quote: char| text.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or(inside('\'')).unwrap_or(text)
}

/// The client ends the front matter at any `---`, even inside a line, and loses the keys after it.
fn early_end(front_matter: &str) -> Option<String> {
    let (before, after) = front_matter.split_once(DELIMITER)?;
    let has_more_keys = after.lines().skip(1).any(|line| {
        line.split_once(':')
            .is_some_and(|(key, _)| is_simple_key(key))
    });

    let line = before.matches('\n').count() + 1;
    has_more_keys.then(|| format!("has `---` in line {line}, which ends its front matter early"))
}
