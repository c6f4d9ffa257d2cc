//! One entry of a path list, as people type it.

use std::sync::Arc;

use super::{Exists, Glob, automaton, braces, brackets, nfc, prose};
use crate::base::limits;

const WRITE_FROM_ROOT: &str = "write it relative to the repository root";

#[derive(Clone, Debug)]
pub struct PathEntry {
    /// As written, with its `!`.
    pub text: String,
    pub negated: bool,
    /// One for each alternative of its braces.
    pub globs: Vec<Arc<Glob>>,
}

/// Why a text is not an entry.
#[derive(Debug, Default)]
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
            ..Self::default()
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

    pub(super) fn corrected(self, corrected: &str) -> Self {
        Self {
            corrected: Some(corrected.to_owned()).filter(|text| !text.is_empty()),
            ..self
        }
    }
}

impl PathEntry {
    pub fn parse(text: &str) -> Result<Self, BadEntry> {
        Self::parse_in(text, &|_| false)
    }

    /// Like [`Self::parse`], but brackets are part of a name wherever the repository has that very name.
    pub fn parse_in(text: &str, exists: Exists<'_>) -> Result<Self, BadEntry> {
        let text = text.trim();
        if text.chars().nth(limits::ENTRY_CHARACTERS).is_some() {
            return Err(BadEntry::limit(format!(
                "is longer than {} characters",
                limits::ENTRY_CHARACTERS
            )));
        }

        let body = text.strip_prefix('!').map_or(text, str::trim_start);
        let negated = body.len() < text.len();

        match parse_globs(body, exists) {
            Ok(globs) => Ok(Self {
                text: text.to_owned(),
                negated,
                globs,
            }),
            Err(mut bad) => {
                if negated && let Some(corrected) = &mut bad.corrected {
                    corrected.insert(0, '!');
                }
                Err(bad)
            }
        }
    }

    /// Its text with another path in place of one of its own. With braces or backslashes, the text may not hold that
    /// path as it is.
    pub fn with_replaced(&self, path: &str, other: &str) -> Option<String> {
        let text = &self.text;
        text.contains(path).then(|| text.replacen(path, other, 1))
    }
}

/// The globs of an entry without its `!`.
fn parse_globs(body: &str, exists: Exists<'_>) -> Result<Vec<Arc<Glob>>, BadEntry> {
    prose::refuse(body)?;

    let body = nfc(body).replace('\\', "/");
    if !body.contains(['{', '}']) {
        return Ok(vec![parse_glob(&body, exists)?]);
    }

    let alternatives = braces::expand(&body)?;
    let globs: Result<_, BadEntry> = alternatives
        .iter()
        .map(|text| parse_glob(text, exists))
        .collect();

    // A correction to one alternative would drop the others.
    globs.map_err(|bad| BadEntry {
        corrected: None,
        ..bad
    })
}

/// Normalises and checks a text that has no braces.
fn parse_glob(text: &str, exists: Exists<'_>) -> Result<Arc<Glob>, BadEntry> {
    let has_drive =
        matches!(text.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic());
    if text.is_empty() {
        return Err(BadEntry::new("is empty").help("name a path, or remove the entry"));
    }
    if text.starts_with('/') || has_drive {
        return Err(BadEntry::new("is an absolute path").help(WRITE_FROM_ROOT));
    }
    if text.starts_with('~') {
        return Err(BadEntry::new("starts in a home folder").help(WRITE_FROM_ROOT));
    }

    let text = match text.trim_start_matches("./") {
        "" | "." => "**".to_owned(),
        folder if folder.ends_with('/') => format!("{folder}**"),
        path => path.to_owned(),
    };
    for segment in text.split('/') {
        check_segment(segment, &text)?;
    }

    let mut literal_end = 0;
    if text.contains(['[', ']']) {
        literal_end = brackets::literal_end(&text, exists);
        text[literal_end..]
            .split('/')
            .try_for_each(automaton::validate)?;
    }
    Ok(Arc::new(Glob::with_literal_start(text, literal_end)))
}

/// Checks one segment of `glob`. A correction is of the whole glob.
fn check_segment(segment: &str, glob: &str) -> Result<(), BadEntry> {
    match segment {
        ".." => Err(BadEntry::new("has a `..` segment").help(WRITE_FROM_ROOT)),
        "..." => {
            let segments: Vec<&str> = glob
                .split('/')
                .map(|name| if name == "..." { "**" } else { name })
                .collect();
            Err(BadEntry::new("has a `...` segment")
                .help("`**` stands for any number of folders")
                .corrected(&segments.join("/")))
        }
        "" | "." => {
            let segments: Vec<&str> = glob
                .split('/')
                .filter(|name| !matches!(*name, "" | "."))
                .collect();
            Err(BadEntry::new("has an empty or `.` segment")
                .help("remove it")
                .corrected(&segments.join("/")))
        }
        "**" => Ok(()),
        _ if segment.contains("**") => {
            let folders = if segment.starts_with("**") { "**/" } else { "" };
            let corrected_segment = format!("{folders}{}", with_single_stars(segment));
            Err(BadEntry::new("has `**` inside a segment")
                .help("`**` stands alone between slashes, and `*` matches inside a name")
                .corrected(&glob.replacen(segment, &corrected_segment, 1)))
        }
        _ => Ok(()),
    }
}

/// A segment with one `*` for each run of them.
pub fn with_single_stars(segment: &str) -> String {
    let mut letters: Vec<char> = segment.chars().collect();
    letters.dedup_by(|next, last| (*last, *next) == ('*', '*'));
    String::from_iter(letters)
}

/// The items of a comma-separated string, with their offsets. Commas inside braces and brackets stay.
pub fn split_list(text: &str) -> Vec<(usize, &str)> {
    let mut items = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;

    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'{' | b'[' | b'(' => depth += 1,
            b'}' | b']' | b')' => depth = depth.saturating_sub(1),
            b',' if depth == 0 => {
                items.push(trimmed(start, &text[start..at]));
                start = at + 1;
            }
            _ => {}
        }
    }

    // A comma at the end starts no item.
    let last = &text[start..];
    if items.is_empty() || !last.trim().is_empty() {
        items.push(trimmed(start, last));
    }
    items
}

/// An item without the white space around it, and the offset at which it then starts.
fn trimmed(offset: usize, item: &str) -> (usize, &str) {
    let leading = item.len() - item.trim_start().len();
    (offset + leading, item.trim())
}
