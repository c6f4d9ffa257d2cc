//! Refuses an entry that holds more than a path.
//!
//! Text around a path would be read as part of its name, and the path would then overlap nothing.

use super::BadEntry;
use crate::base::escape::is_unprintable;

const EXTENDED_GLOB_MARKS: [&str; 4] = ["|", "!(", "+(", "@("];
/// After a space, each of these starts a note or a second path.
const NOTE_MARKS: [&str; 8] = ["# ", "// ", "<-", "->", "←", "→", "/", "**"];

/// Checks an entry without its leading `!`.
pub fn refuse(body: &str) -> Result<(), BadEntry> {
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
        let help = "a `!` entry cannot be undone; narrow it instead";
        return Err(BadEntry::new("has a second `!`").help(help));
    }

    if EXTENDED_GLOB_MARKS.iter().any(|mark| body.contains(mark)) {
        let help = "write alternatives as `{a,b}` and exceptions as `!` entries";
        return Err(BadEntry::new("has an extended glob").help(help));
    }

    if let Some(path) = body.strip_prefix(['-', '•']) {
        let help =
            "put a space after a list's dash; write a name that starts with one as `./-name`";
        return Err(BadEntry::new("starts with the mark of a list")
            .help(help)
            .corrected(path.trim_start()));
    }

    let note = note_start(body);
    let has_placeholder = note.is_none() && body.contains(['<', '>', '…']);
    if has_placeholder || body.starts_with('$') || body.starts_with("@/") {
        let help = "write the path out from the repository root, with `*` for any name";
        return Err(BadEntry::new("has a placeholder, a variable or an import alias").help(help));
    }

    match note {
        Some(start) => Err(BadEntry::new("has a note after the path")
            .help("give one path to an entry, and put any note in a `#` comment")
            .corrected(body[..start].trim_end_matches([' ', ':', ';']))),
        None => Ok(()),
    }
}

/// Where a remark, a second path or a line number begins. A space inside a name, as in
/// `User Guide.md`, is none of these.
fn note_start(body: &str) -> Option<usize> {
    for (at, _) in body.match_indices(char::is_whitespace) {
        let (before, after) = body.split_at(at);
        let is_in_braces = before.matches('{').count() > before.matches('}').count();
        if !is_in_braces && (ends_path(before) || opens_note(after.trim_start())) {
            return Some(at);
        }
    }

    match body.find([':', '#']) {
        Some(at) if is_line_range(&body[at + 1..]) => Some(at),
        _ => body.find(';'),
    }
}

/// Whether the text before a space looks like a whole path.
fn ends_path(before: &str) -> bool {
    let extension = before
        .rsplit_once('.')
        .map_or("", |(_, extension)| extension);
    let has_extension = extension.starts_with(|c: char| c.is_ascii_lowercase())
        && extension.chars().all(|c| c.is_ascii_alphanumeric());

    has_extension
        || before.ends_with(['/', ':', ';'])
        || before.ends_with("**")
        || before.ends_with("/*")
}

/// Whether the text after a space looks like a note, and not like the rest of a name.
fn opens_note(after: &str) -> bool {
    let is_bracketed = after.starts_with(['(', '[']) && after.ends_with([')', ']']);
    if is_bracketed || NOTE_MARKS.iter().any(|mark| after.starts_with(mark)) {
        return true;
    }

    let has_extension = after
        .rsplit_once('.')
        .is_some_and(|(_, end)| end.chars().all(char::is_alphanumeric));
    let goes_on_as_path = has_extension || after.contains('/');
    after.starts_with(['#', '-', '–', '—']) && !goes_on_as_path
}

/// Whether the text is like `10`, `10:4` or `L10-L20`.
fn is_line_range(text: &str) -> bool {
    let text = text.trim_start_matches('L');
    text.starts_with(|c: char| c.is_ascii_digit())
        && text
            .chars()
            .all(|c| c.is_ascii_digit() || "-:L".contains(c))
}
