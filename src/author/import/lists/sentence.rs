//! Finds the paths that a sentence says to write, and passes over those that it only refers to.
//!
//! Paths are found by their shape, in any language. The words that mark a path as one to read are
//! English, so in another language every path counts as written, which can only add to the order.

use std::sync::LazyLock;

use regex::Regex;

use super::{is_among, path_text, pattern};
use crate::paths::{PathEntry, split_last};

/// A task that starts with one of these looks at the files that it names, or runs them.
const INSPECTING_VERBS: &str = "analyse analyze audit benchmark check confirm examine execute \
    inspect investigate manually measure profile re-run read rerun review run study verify";
/// These verbs write a file that follows "in", and inspect any other.
const DOUBTFUL_VERBS: &str = "ensure validate";
const WRITING_VERBS: &str = "add append create delete document edit extend fix implement modify \
    record remove rewrite update write";
/// After one of these, a file that follows "from" is changed too.
const TAKING_VERBS: &str = "delete drop export expose extract migrate move re-export remove \
    rename split strip";

/// A path that follows one of these words is there to be read.
const READING_WORDS: &str = "against cf follow following imports like matching mirror mirroring \
    per reference referencing reuse reusing see use uses using via";
/// So is a path that follows one of these and a preposition: "as in", "similar to", "pattern of".
const READING_PHRASES: &str = "according as based collide compatible consistent declared defined \
    described documented found listed modeled modelled pattern patterns refer same shown similar \
    specified";
const PREPOSITIONS: &str = "after as at by from in of on to with";
/// Words that may stand between such a word and its path.
const FILLERS: &str = "a an existing file folder directory new the";
/// The second path of "a.md and b.md" is meant as the first is.
const JOINING_WORDS: &str = "& + / and or";
const PLACING_WORDS: &str = "at in inside into to under";
const HTTP_METHODS: &str = "delete get patch post put";

/// A word with a slash and no extension is a folder if it starts with one of these: "and/or" is none.
const USUAL_FOLDERS: &str = "app apps backend cmd components config crates docs frontend internal \
    lib packages pkg scripts src test tests";
/// What spec-kit keeps beside a list. Tasks cite these by their bare names.
const FEATURE_DOCUMENTS: &str =
    "constitution.md data-model.md plan.md quickstart.md research.md spec.md tasks.md";

/// A code span, the target of a link, or a word. Scripts that put no space around a path end a word
/// where they meet an ASCII letter, which [`words`] sees to.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"`+(?<code>[^`\n]+)`+|(?<word>[^\s`，。、；：（）「」『』【】《》“”‘’«»—→|]+)")
});
static LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[([^\[\]]+)\]\([^()\s]*\)"));

pub struct Written {
    pub paths: Vec<String>,
    /// The task runs or inspects something, and may change whatever that turns up.
    pub may_write_more: bool,
}

struct Word<'a> {
    text: &'a str,
    is_code: bool,
}

/// What has been read of a task so far.
#[derive(Default)]
struct Reader {
    paths: Vec<String>,
    /// The words since the last path, in lower case and without fillers.
    lead_in: Vec<String>,
    /// Whether the last path was one to write.
    last_was_written: Option<bool>,
    is_inspecting: bool,
    is_doubtful: bool,
    is_taking: bool,
}

pub fn written_paths(text: &str) -> Written {
    let text = LINK.replace_all(text, "$1");
    let words = words(&text);

    let verb = words.first().map(|word| bare(word.text));
    let verb = verb.unwrap_or_default();
    let starts_inspecting = is_among(&verb, INSPECTING_VERBS);
    let mut reader = Reader {
        is_inspecting: starts_inspecting,
        is_doubtful: is_among(&verb, DOUBTFUL_VERBS),
        ..Reader::default()
    };

    for word in &words {
        match reader.as_path(word) {
            Some(path) => reader.take_path(path),
            None => reader.take_word(word),
        }
    }

    Written {
        paths: reader.paths,
        may_write_more: starts_inspecting,
    }
}

impl Reader {
    fn as_path(&self, word: &Word<'_>) -> Option<String> {
        let path = path_text::clean(word.text);
        let last_word = self.word_before(1);

        let is_route = path.starts_with('/') && is_among(last_word, HTTP_METHODS);
        if is_route || is_code(&path) || path_text::is_address(&path) {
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
            path.ends_with(['/', '*']) || (is_placed && (is_usual || word.is_code))
        };
        is_folder.then_some(path)
    }

    fn take_word(&mut self, word: &Word<'_>) {
        let text = bare(word.text);

        let starts_clause = is_among(self.word_before(1), "and then");
        if starts_clause && is_among(&text, WRITING_VERBS) {
            self.is_inspecting = false;
            self.is_doubtful = false;
        }
        self.is_taking |= is_among(&text, TAKING_VERBS);

        // In `Say "not found" in a.py`, the quoted word says nothing of the path that follows.
        let is_set_apart = word.is_code || word.text.ends_with([')', '"', ',']);
        if text.is_empty() || is_among(&text, FILLERS) {
            return;
        }
        if is_set_apart {
            self.lead_in.push(String::new());
        } else {
            self.lead_in.push(text);
        }
    }

    fn take_path(&mut self, path: String) {
        let is_written = self.is_next_path_written();
        let is_placed = is_among(self.word_before(1), PLACING_WORDS);
        self.last_was_written = Some(is_written);
        self.lead_in.clear();

        if !is_written || is_feature_document(&path) {
            return;
        }
        // "Create user.py in src/models/" names one file, and not a file and a folder.
        if is_placed && path.ends_with('/') && !self.is_taking && self.place_names_in(&path) {
            return;
        }
        self.paths.push(path);
    }

    fn is_next_path_written(&self) -> bool {
        let mut lead_in = self.lead_in.iter();
        if lead_in.all(|word| is_among(word, JOINING_WORDS))
            && let Some(is_written) = self.last_was_written
        {
            return is_written;
        }

        let last = self.word_before(1);
        let is_reference = is_among(last, READING_WORDS)
            || (is_among(last, PREPOSITIONS) && is_among(self.word_before(2), READING_PHRASES))
            || (last == "from" && !self.is_taking);
        let is_inspected = self.is_inspecting || (self.is_doubtful && last != "in");
        !is_reference && !is_inspected
    }

    /// Puts the bare names that were just read into a folder. False if there are none.
    fn place_names_in(&mut self, folder: &str) -> bool {
        let mut has_placed = false;
        for name in self.paths.iter_mut().rev() {
            if name.contains('/') {
                break;
            }
            name.insert_str(0, folder);
            has_placed = true;
        }
        has_placed
    }

    /// The word that many places back, counting from 1. Empty if a path or the start is nearer.
    fn word_before(&self, places: usize) -> &str {
        let word = self.lead_in.iter().rev().nth(places - 1);
        word.map_or("", String::as_str)
    }
}

fn words(text: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();

    for token in TOKEN.captures_iter(text) {
        if let Some(code) = token.name("code") {
            words.push(Word {
                text: code.as_str(),
                is_code: true,
            });
        } else if let Some(word) = token.name("word") {
            let parts = split_at_script_changes(word.as_str()).into_iter();
            words.extend(parts.map(|text| Word {
                text,
                is_code: false,
            }));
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

/// Whether a word is a command or an expression. A path with a space has its first slash before it.
fn is_code(word: &str) -> bool {
    let is_spaced_path = match word.split_once(' ') {
        Some((first, _)) => first.contains('/') && PathEntry::parse(word).is_ok(),
        None => true,
    };
    !is_spaced_path || word.contains(['=', '"', '\'']) || word.contains("()")
}

fn is_feature_document(path: &str) -> bool {
    let (folder, name) = split_last(path);
    let is_contract = folder == "contracts" && (name.is_empty() || name.ends_with(".md"));
    is_contract || is_among(path, FEATURE_DOCUMENTS)
}

/// A word in lower case, without the punctuation around it.
fn bare(word: &str) -> String {
    word.trim_matches(|c: char| !c.is_alphanumeric())
        .to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_gives_the_paths_that_it_writes() {
        for (sentence, paths) in [
            ("Add the total in src/cart.py.", "src/cart.py"),
            (
                "Add it to `a/x.ts`, `a/y.ts` and b/z.ts",
                "a/x.ts a/y.ts b/z.ts",
            ),
            (
                "Add src/b.py, following the pattern of src/a.py",
                "src/b.py",
            ),
            ("Add src/b.py per docs/a.md and docs/c.md", "src/b.py"),
            ("Add src/b.py (see [spec.md](./spec.md))", "src/b.py"),
            ("Show (\"none found\") in src/a.py", "src/a.py"),
            ("Keep it for later use, in src/a.py", "src/a.py"),
            ("Use the types from src/a.ts in src/b.ts", "src/b.ts"),
            (
                "Move the total from src/a.ts to src/b.ts",
                "src/a.ts src/b.ts",
            ),
            (
                "Create a.py and b.py in src/models/",
                "src/models/a.py src/models/b.py",
            ),
            ("Add icons to web/icons/ (16x16)", "web/icons/"),
            ("Add models in src/models", "src/models"),
            ("Serve GET /feed.xml as JSON/YAML in src/a.go", "src/a.go"),
            ("Read settings.keep with Node.js and/or @types/x", ""),
            ("Set up Node.js, settings.keep and https://a.io/b.js", ""),
            ("Create .prettierrc and a Makefile", ".prettierrc Makefile"),
            ("Build with `cc -o a src/a.c` in ci/build.sh", "ci/build.sh"),
            ("Run scripts/lint.sh", ""),
            ("Review and update docs/a.md", "docs/a.md"),
            ("Validate the email in src/a.py", "src/a.py"),
            ("Validate docs/a.md", ""),
            (
                "在src/购物车/a.py中添加合计，并更新docs/设计.md。",
                "src/购物车/a.py docs/设计.md",
            ),
            ("Добавить итог в src/корзина.py", "src/корзина.py"),
        ] {
            assert_eq!(written_paths(sentence).paths.join(" "), paths, "{sentence}");
        }
    }
}
