//! Finds the paths that a sentence says to write, and passes over those that it only refers to.
//!
//! Paths are found by their shape, in any language. The words that mark a path as one to read are
//! English, so in another language every path is kept, which can only add to the order.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::{is_among, path_text, pattern};
use crate::base::text::letters;
use crate::paths::{PathEntry, split_last};

/// A task that starts with one of these looks at the files that it names, or runs them.
const INSPECTING_VERBS: &str = "analyse analyze audit benchmark check confirm enumerate examine execute \
    explore inspect investigate manually measure profile re-run read rerun review run study verify";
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
const PLACING_WORDS: &str = "at in inside into to under within dans em en nel";
/// A path that is the object of one of these is written too.
const CHANGING_WORDS: &str =
    "build change configure define generate refactor replace scaffold wire";
/// Words that may follow the object of a verb. After any other, the path may only describe the true
/// object, as in "Add a check.sh step".
const FOLLOWING_WORDS: &str = "and as at by class component file for from hook in module or service so \
    that to which with";
const HTTP_METHODS: &str = "delete get patch post put";

/// A word with a slash and no extension is a folder if it starts with one of these: "and/or" is none.
const USUAL_FOLDERS: &str = "app apps backend cmd components config crates docs frontend internal \
    lib packages pkg scripts src test tests";
/// What the tools keep beside a list. Tasks cite these by their bare names.
const FEATURE_DOCUMENTS: &str = "constitution.md data-model.md design.md plan.md proposal.md quickstart.md \
    requirements.md research.md spec.md tasks.md";

/// A code span, the target of a link, or a word. Scripts that put no space around a path end a word
/// where they meet an ASCII letter, which [`words`] sees to.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"`+(?<code>[^`\n]+)`+|(?<word>[^\s`，。、；：（）「」『』【】《》“”‘’«»—→|]+)")
});
static LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[([^\[\]]+)\]\([^()\s]*\)"));

pub struct Written {
    pub paths: Vec<String>,
    /// Those of the paths that the words neither say to write nor to read.
    pub mentioned: BTreeSet<String>,
    /// The task runs or inspects something, and may change whatever that turns up.
    pub may_write_more: bool,
}

struct Word<'a> {
    text: &'a str,
    is_code: bool,
    starts_line: bool,
}

/// Files by the names of what they hold, as [`name_key`] gives those: `cardstore` for `src/card_store.py`.
pub type FilesByName = BTreeMap<String, String>;

/// A path in a sentence.
struct Named {
    path: String,
    /// The words say to write it.
    is_stated: bool,
}

/// What has been read of a task so far.
#[derive(Default)]
struct Reader {
    paths: Vec<Named>,
    /// The words since the last path, in lower case and without fillers.
    lead_in: Vec<String>,
    /// Whether the last path was one to write.
    last_was_written: Option<bool>,
    is_inspecting: bool,
    is_doubtful: bool,
    is_taking: bool,
}

pub fn written_paths(text: &str) -> Written {
    written_paths_and_names(text, &FilesByName::new())
}

/// As [`written_paths`], where a name such as `CardStore` stands for its file.
pub fn written_paths_and_names(text: &str, files: &FilesByName) -> Written {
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

    for (at, word) in words.iter().enumerate() {
        match reader.as_path(word).or_else(|| word.file_among(files)) {
            Some(path) => {
                let before = at.checked_sub(1).map(|before| &words[before]);
                let is_stated = reader.is_stated(before, word, words.get(at + 1));
                reader.take_path(Named { path, is_stated });
            }
            None => reader.take_word(word),
        }
    }

    let stated = reader.paths.iter().filter(|named| named.is_stated);
    let stated: BTreeSet<&String> = stated.map(|named| &named.path).collect();
    let paths: Vec<String> = reader
        .paths
        .iter()
        .map(|named| named.path.clone())
        .collect();
    let mentioned = paths.iter().filter(|path| !stated.contains(path));
    Written {
        mentioned: mentioned.cloned().collect(),
        paths,
        may_write_more: starts_inspecting,
    }
}

/// Every path of a text, whatever the words say of it.
pub fn all_paths(text: &str) -> Vec<String> {
    let text = LINK.replace_all(text, "$1");
    let words = words(&text);
    let paths = words
        .iter()
        .filter_map(|word| Reader::default().as_path(word));
    paths.filter(|path| !is_feature_document(path)).collect()
}

/// Whether a letter is none that English has.
pub fn is_foreign_letter(c: char) -> bool {
    c.is_alphabetic() && !c.is_ascii()
}

/// The key of a name in [`FilesByName`].
pub fn name_key(name: &str) -> String {
    letters(name).collect()
}

impl Word<'_> {
    /// The file of a name from the code, which a plain word such as "store" is not.
    fn file_among(&self, files: &FilesByName) -> Option<String> {
        let name = self.text.trim_matches(|c: char| !c.is_alphanumeric());
        let is_compound = name.chars().skip(1).any(|c| c.is_uppercase() || c == '_');
        let file = files.get(&name_key(name))?;
        (self.is_code || is_compound).then(|| file.clone())
    }
}

impl Reader {
    /// Whether the words around a path say to write it. A path that they do not may still be written.
    fn is_stated(
        &self,
        before: Option<&Word<'_>>,
        path: &Word<'_>,
        after: Option<&Word<'_>>,
    ) -> bool {
        let last = self.word_before(1);
        let next =
            after.filter(|next| !next.starts_line && !path.text.ends_with([',', '.', ':', ')']));
        let next = next.map_or("", |next| next.text);

        let has_unknown_grammar = [last, next].concat().contains(is_foreign_letter);
        let is_set_off = path.text.starts_with('(')
            || before.is_some_and(|word| word.text.trim_end_matches('*').ends_with([':', '(']));
        if has_unknown_grammar || is_set_off || is_among(last, PLACING_WORDS) || last == "from" {
            return true;
        }
        if self.continues_row()
            && !path.starts_line
            && let Some(previous) = self.paths.last()
        {
            return previous.is_stated;
        }

        let is_object = path.starts_line
            || [WRITING_VERBS, TAKING_VERBS, CHANGING_WORDS]
                .iter()
                .any(|verbs| is_among(last, verbs));
        let is_whole_object = !next.starts_with(char::is_alphabetic)
            || next.ends_with("ing")
            || is_among(next, FOLLOWING_WORDS);
        // "Add a.sh to the build" and "Remove a.sh from the build" change the build.
        let is_moved = is_among(last, "add append delete remove") && is_among(next, "from to");
        is_object && is_whole_object && !is_moved
    }

    /// Whether nothing but words such as "and" has come since the last path.
    fn continues_row(&self) -> bool {
        let mut lead_in = self.lead_in.iter();
        lead_in.all(|word| is_among(word, JOINING_WORDS))
    }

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

    fn take_path(&mut self, named: Named) {
        let path = &named.path;
        let is_written = self.is_next_path_written();
        let is_placed = is_among(self.word_before(1), PLACING_WORDS);
        self.last_was_written = Some(is_written);
        self.lead_in.clear();

        if !is_written || is_feature_document(path) {
            return;
        }
        // "Create user.py in src/models/" names one file, and not a file and a folder.
        if is_placed && path.ends_with('/') && !self.is_taking && self.place_names_in(path) {
            return;
        }
        self.paths.push(named);
    }

    fn is_next_path_written(&self) -> bool {
        if self.continues_row()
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
            if name.path.contains('/') {
                break;
            }
            name.path.insert_str(0, folder);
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

    for line in text.lines() {
        let first = words.len();
        for token in TOKEN.captures_iter(line) {
            let code = token.name("code");
            let parts = match code {
                Some(code) => vec![code.as_str()],
                None => split_at_script_changes(token.get_match().as_str()),
            };
            for text in parts {
                words.push(Word {
                    text,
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
            ("Edit the Podfile and .mailmap", "Podfile .mailmap"),
            ("Update the README, a TODO and the makefile", ""),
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

    #[test]
    fn a_path_is_only_mentioned_unless_the_words_say_to_write_it() {
        for (sentence, mentioned) in [
            (
                "Add a `./scripts/check.sh` step to the pipeline",
                "scripts/check.sh",
            ),
            ("Add scripts/check.sh to the pipeline", "scripts/check.sh"),
            ("Remove scripts/check.sh from ci/a.yml", "scripts/check.sh"),
            (
                "Write tests for src/a.py and src/b.py in tests/c.py",
                "src/a.py src/b.py",
            ),
            ("Warn when conf/a.toml is missing", "conf/a.toml"),
            ("Create src/a.py with the total, and update src/b.py", ""),
            ("Add the total (src/a.py)", ""),
            ("Add the total\nFiles: src/a.py, src/b.py", ""),
        ] {
            let found = Vec::from_iter(written_paths(sentence).mentioned);
            assert_eq!(found.join(" "), mentioned, "{sentence}");
        }
    }
}
