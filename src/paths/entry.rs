//! One entry of a path list, as people type it.

use std::sync::Arc;

use super::{Glob, automaton, braces, nfc};
use crate::base::escape::is_unprintable;
use crate::base::limits;

#[derive(Clone, Debug)]
pub struct PathEntry {
    /// As written, with its `!`.
    pub text: String,
    pub negated: bool,
    /// One for each alternative of its braces.
    pub globs: Vec<Arc<Glob>>,
}

/// Why a text is not an entry.
#[derive(Debug)]
pub struct BadEntry {
    /// Completes "`the/entry` …".
    pub problem: String,
    pub help: Option<String>,
    /// What was probably meant.
    pub corrected: Option<String>,
    /// The entry is well formed, but too large.
    pub over_limit: bool,
}

impl BadEntry {
    pub(super) fn new(problem: impl Into<String>) -> Self {
        Self {
            problem: problem.into(),
            help: None,
            corrected: None,
            over_limit: false,
        }
    }

    pub(super) fn limit(problem: String) -> Self {
        Self {
            over_limit: true,
            ..Self::new(problem)
        }
    }

    pub(super) fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }

    fn corrected(self, corrected: &str) -> Self {
        Self {
            corrected: Some(corrected.to_owned()).filter(|text| !text.is_empty()),
            ..self
        }
    }
}

impl PathEntry {
    pub fn parse(text: &str) -> Result<Self, BadEntry> {
        let text = text.trim();
        if text.chars().nth(limits::ENTRY_CHARACTERS).is_some() {
            return Err(BadEntry::limit(format!(
                "is longer than {} characters",
                limits::ENTRY_CHARACTERS
            )));
        }
        let body = text.strip_prefix('!').map_or(text, str::trim_start);
        let negated = body.len() < text.len();
        let globs = globs(body).map_err(|mut bad| {
            bad.corrected = bad
                .corrected
                .map(|body| if negated { format!("!{body}") } else { body });
            bad
        })?;
        Ok(Self {
            text: text.to_owned(),
            negated,
            globs,
        })
    }
}

fn globs(body: &str) -> Result<Vec<Arc<Glob>>, BadEntry> {
    refuse_prose(body)?;
    let body = nfc(body).replace('\\', "/");
    if !body.contains(['{', '}']) {
        return Ok(vec![glob(&body)?]);
    }
    // A correction to one alternative would drop the others.
    let alternative = |text: &String| {
        glob(text).map_err(|bad| BadEntry {
            corrected: None,
            ..bad
        })
    };
    braces::expand(&body)?.iter().map(alternative).collect()
}

/// Text around a path would be read as part of its name, and the path would then overlap nothing.
fn refuse_prose(body: &str) -> Result<(), BadEntry> {
    if body.contains(|c| is_unprintable(c) || matches!(c, '\u{200b}' | '\u{feff}')) {
        let help = "give one path to an entry, and write `/` for `\\`, which double quotes read as an escape";
        return Err(BadEntry::new("has a line break or an invisible character").help(help));
    }
    if body.contains(['"', '`', '“', '”']) || body.starts_with(['\'', '‘']) {
        let bare = body.trim_matches(['"', '`', '“', '”', '\'', '‘', '’']);
        return Err(BadEntry::new("has quotation marks inside it")
            .help("remove them")
            .corrected(bare));
    }
    if body.starts_with('!') {
        return Err(BadEntry::new("has a second `!`")
            .help("a `!` entry cannot be undone; narrow it instead"));
    }
    if body.contains('|')
        || ["!(", "+(", "@("]
            .iter()
            .any(|opening| body.contains(opening))
    {
        return Err(BadEntry::new("has an extended glob")
            .help("write alternatives as `{a,b}` and exceptions as `!` entries"));
    }
    if let Some(path) = body.strip_prefix(['-', '•']) {
        let help =
            "put a space after a list's dash; write a name that starts with one as `./-name`";
        return Err(BadEntry::new("starts with the mark of a list")
            .help(help)
            .corrected(path.trim_start()));
    }
    if body.starts_with('$')
        || body.starts_with("@/")
        || body.contains(['<', '>', '…']) && note_start(body).is_none()
    {
        let help = "write the path out from the repository root, with `*` for any name";
        return Err(BadEntry::new("has a placeholder, a variable or an import alias").help(help));
    }
    match note_start(body) {
        Some(start) => Err(BadEntry::new("has a note after the path")
            .help("give one path to an entry, and put any note in a `#` comment")
            .corrected(body[..start].trim_end_matches([' ', ':', ';']))),
        None => Ok(()),
    }
}

/// Where a log, a second path or a line number begins. A space inside a name, as in `User Guide.md`, is none of these.
fn note_start(body: &str) -> Option<usize> {
    let ends_path = |before: &str| {
        let extension = before
            .rsplit_once('.')
            .map_or("", |(_, extension)| extension);
        let is_extension = extension.starts_with(|c: char| c.is_ascii_lowercase())
            && extension.chars().all(|c| c.is_ascii_alphanumeric());
        is_extension
            || before.ends_with(['/', ':', ';'])
            || before.ends_with("**")
            || before.ends_with("/*")
    };
    let opens_note = |after: &str| {
        let ends_in_name = after.contains('/')
            || after
                .rsplit_once('.')
                .is_some_and(|(_, end)| end.chars().all(char::is_alphanumeric));
        (after.starts_with(['(', '[']) && after.ends_with([')', ']']))
            || ["# ", "// ", "<-", "->", "←", "→", "/", "**"]
                .iter()
                .any(|mark| after.starts_with(mark))
            || (after.starts_with(['#', '-', '–', '—']) && !ends_in_name)
    };
    let at_space = body
        .match_indices(char::is_whitespace)
        .map(|(at, _)| at)
        .find(|&at| {
            let (before, after) = (&body[..at], body[at..].trim_start());
            let in_braces = before.matches('{').count() > before.matches('}').count();
            !in_braces && (ends_path(before) || opens_note(after))
        });
    let is_lines = |text: &str| {
        let text = text.trim_start_matches('L');
        text.starts_with(|c: char| c.is_ascii_digit())
            && text
                .chars()
                .all(|c| c.is_ascii_digit() || "-:L".contains(c))
    };
    at_space
        .or_else(|| {
            body.find([':', '#'])
                .filter(|&at| is_lines(&body[at + 1..]))
        })
        .or_else(|| body.find(';'))
}

fn glob(text: &str) -> Result<Arc<Glob>, BadEntry> {
    let from_root = "write it relative to the repository root";
    let has_drive =
        matches!(text.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic());
    if text.is_empty() {
        return Err(BadEntry::new("is empty").help("name a path, or remove the entry"));
    }
    if text.starts_with('/') || has_drive {
        return Err(BadEntry::new("is an absolute path").help(from_root));
    }
    if text.starts_with('~') {
        return Err(BadEntry::new("starts in a home folder").help(from_root));
    }
    let text = match text.trim_start_matches("./") {
        "" | "." => "**".to_owned(),
        folder if folder.ends_with('/') => format!("{folder}**"),
        path => path.to_owned(),
    };
    for segment in text.split('/') {
        match segment {
            ".." => return Err(BadEntry::new("has a `..` segment").help(from_root)),
            "..." => {
                let bad = BadEntry::new("has a `...` segment")
                    .help("`**` stands for any number of folders");
                return Err(bad.corrected(
                    &text
                        .split('/')
                        .map(|it| if it == "..." { "**" } else { it })
                        .collect::<Vec<_>>()
                        .join("/"),
                ));
            }
            "" | "." => {
                let kept: Vec<&str> = text
                    .split('/')
                    .filter(|segment| !matches!(*segment, "" | "."))
                    .collect();
                return Err(BadEntry::new("has an empty or `.` segment")
                    .help("remove it")
                    .corrected(&kept.join("/")));
            }
            "**" => {}
            _ if segment.contains("**") => {
                let deep = if segment.starts_with("**") {
                    "**/*"
                } else {
                    "*"
                };
                return Err(BadEntry::new("has `**` inside a segment")
                    .help("`**` stands alone between slashes, and `*` matches inside a name")
                    .corrected(&text.replacen(segment, &segment.replacen("**", deep, 1), 1)));
            }
            _ => automaton::validate(segment)?,
        }
    }
    Ok(Arc::new(Glob::new(text)))
}

/// The items of a comma-separated string, with their offsets. Commas inside braces and brackets stay.
pub fn split_list(text: &str) -> Vec<(usize, &str)> {
    let mut items = Vec::new();
    let (mut start, mut depth) = (0, 0_usize);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'{' | b'[' | b'(' => depth += 1,
            b'}' | b']' | b')' => depth = depth.saturating_sub(1),
            b',' if depth == 0 => {
                items.push((start, &text[start..at]));
                start = at + 1;
            }
            _ => {}
        }
    }
    if items.is_empty() || !text[start..].trim().is_empty() {
        items.push((start, &text[start..]));
    }
    items
        .into_iter()
        .map(|(at, item)| (at + item.len() - item.trim_start().len(), item.trim()))
        .collect()
}
