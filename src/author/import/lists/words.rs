//! Splits a sentence of any language into words, and tells those that are paths by their shape.

use std::sync::LazyLock;

use regex::Regex;

use super::{is_among, path_text, pattern};
use crate::paths::PathEntry;

/// A word that says where something goes.
pub const PLACING_WORDS: &str = "at in inside into to under within dans em en nel";
const HTTP_METHODS: &str = "delete get patch post put";

/// A word with a slash and no extension is a folder if it starts with one of these: "and/or" is none.
const USUAL_FOLDERS: &str = "app apps backend cmd components config crates docs frontend internal \
    lib packages pkg scripts src test tests";

/// A code span or a word. Scripts that put no space around a path end a word
/// where they meet an ASCII letter, which [`split`] sees to.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"`+(?<code>[^`\n]+)`+|(?<word>[^\s`，。、；：（）「」『』【】《》“”‘’«»—→|]+)")
});
static LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[([^\[\]]+)\]\([^()\s]*\)"));

pub struct Word {
    pub text: String,
    /// It stands in backticks.
    pub is_code: bool,
    pub starts_line: bool,
}

impl Word {
    /// The word in lower case, without the punctuation around it.
    pub fn bare(&self) -> String {
        let text = self.text.trim_matches(|c: char| !c.is_alphanumeric());
        text.to_lowercase()
    }

    /// The file or folder that the word names. `last_word` is the one before it.
    pub fn as_path(&self, last_word: &str) -> Option<String> {
        let path = path_text::clean(&self.text);

        let is_route = path.starts_with('/') && is_among(last_word, HTTP_METHODS);
        if is_route || is_command_or_expression(&path) || path_text::is_address(&path) {
            return None;
        }
        if path_text::is_file(&path) {
            return Some(path);
        }

        let (first, _) = path.trim_start_matches('/').split_once('/')?;
        let is_usual = USUAL_FOLDERS.split(' ').any(|usual| usual == first);
        let is_placed = is_among(last_word, PLACING_WORDS);
        let is_folder = if path.starts_with('/') {
            is_usual && is_placed
        } else {
            path.ends_with(['/', '*']) || (is_placed && (is_usual || self.is_code))
        };
        is_folder.then_some(path)
    }
}

/// The words of a text. A link gives its text, and not its target.
pub fn split(text: &str) -> Vec<Word> {
    let mut words = Vec::new();

    for line in LINK.replace_all(text, "$1").lines() {
        let first = words.len();
        for token in TOKEN.captures_iter(line) {
            let code = token.name("code");
            let parts = match code {
                Some(code) => vec![code.as_str()],
                None => split_at_script_changes(token.get_match().as_str()),
            };
            for text in parts {
                words.push(Word {
                    text: text.to_owned(),
                    is_code: code.is_some(),
                    starts_line: words.len() == first,
                });
            }
        }
    }
    words
}

/// Parts `在src/a.py中` into three, and leaves `docs/设计.md` whole.
fn split_at_script_changes(word: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut previous = ' ';

    for (offset, current) in word.char_indices() {
        let enters = is_unspaced_script(current) && previous.is_ascii_alphanumeric();
        let leaves = is_unspaced_script(previous) && current.is_ascii_alphanumeric();
        if enters || leaves {
            parts.push(&word[start..offset]);
            start = offset;
        }
        previous = current;
    }
    parts.push(&word[start..]);
    parts
}

/// Thai, Japanese, Chinese and Korean, which may run straight on from a path.
fn is_unspaced_script(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// A path with a space has its first slash before it.
fn is_command_or_expression(word: &str) -> bool {
    let is_spaced_path = match word.split_once(' ') {
        Some((first, _)) => first.contains('/') && PathEntry::parse(word).is_ok(),
        None => true,
    };
    !is_spaced_path || word.contains(['=', '"', '\'']) || word.contains("()")
}
