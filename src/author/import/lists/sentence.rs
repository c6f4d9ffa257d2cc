//! Finds the paths that a sentence says to write, and passes over those that it only refers to.
//!
//! The words that mark a path as one to read are English, so in another language every path is kept,
//! which can only add to the order.

use super::words::{self, PLACING_WORDS, Word};
use super::{ListedPath, is_among};
use crate::paths::split_last;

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
/// A path that is the object of one of these is written too.
const CHANGING_WORDS: &str =
    "build change configure define generate refactor replace scaffold wire";
/// Words that may follow the object of a verb. After any other, the path may only describe the true
/// object, as in "Add a check.sh step".
const FOLLOWING_WORDS: &str = "and as at by class component file for from hook in module or service so \
    that to which with";

/// What the tools keep beside a list. Tasks cite these by their bare names.
const FEATURE_DOCUMENTS: &str = "constitution.md data-model.md design.md plan.md proposal.md quickstart.md \
    requirements.md research.md spec.md tasks.md";

pub struct Written {
    pub paths: Vec<ListedPath>,
    /// The task runs or inspects something, and may change whatever that turns up.
    pub may_write_more: bool,
}

/// What has been read of a task so far.
#[derive(Default)]
struct Reader {
    paths: Vec<ListedPath>,
    /// The words since the last path, in lower case and without fillers.
    lead_in: Vec<String>,
    /// Whether the last path was one to write.
    last_was_written: Option<bool>,
    is_inspecting: bool,
    is_doubtful: bool,
    is_taking: bool,
}

pub fn written_paths(text: &str) -> Written {
    written_paths_and_names(text, |_| None)
}

/// As [`written_paths`], where a word such as `CardStore` stands for the file that `file_of` gives for it.
pub fn written_paths_and_names(text: &str, file_of: impl Fn(&Word) -> Option<String>) -> Written {
    let words = words::split(text);

    let verb = words.first().map(Word::bare).unwrap_or_default();
    let starts_inspecting = is_among(&verb, INSPECTING_VERBS);
    let mut reader = Reader {
        is_inspecting: starts_inspecting,
        is_doubtful: is_among(&verb, DOUBTFUL_VERBS),
        ..Reader::default()
    };

    for (at, word) in words.iter().enumerate() {
        match word
            .as_path(reader.word_before(1))
            .or_else(|| file_of(word))
        {
            Some(text) => {
                let before = at.checked_sub(1).map(|before| &words[before]);
                let is_stated = reader.is_stated(before, word, words.get(at + 1));
                reader.take_path(ListedPath { text, is_stated });
            }
            None => reader.take_word(word),
        }
    }

    Written {
        paths: reader.paths,
        may_write_more: starts_inspecting,
    }
}

/// Every path of a text, whatever the words say of it.
pub fn all_paths(text: &str) -> Vec<String> {
    let words = words::split(text);
    let paths = words.iter().filter_map(|word| word.as_path(""));
    paths.filter(|path| !is_feature_document(path)).collect()
}

/// Whether a letter is none that English has.
pub fn is_foreign_letter(c: char) -> bool {
    c.is_alphabetic() && !c.is_ascii()
}

impl Reader {
    /// Whether the words around a path say to write it. A path that they do not may still be written.
    fn is_stated(&self, before: Option<&Word>, path: &Word, after: Option<&Word>) -> bool {
        let last = self.word_before(1);
        let next =
            after.filter(|next| !next.starts_line && !path.text.ends_with([',', '.', ':', ')']));
        let next = next.map_or("", |next| &next.text);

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

    fn take_word(&mut self, word: &Word) {
        let text = word.bare();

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

    fn take_path(&mut self, named: ListedPath) {
        let path = &named.text;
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
            if name.text.contains('/') {
                break;
            }
            name.text.insert_str(0, folder);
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

fn is_feature_document(path: &str) -> bool {
    let (folder, name) = split_last(path);
    let is_contract = folder == "contracts" && (name.is_empty() || name.ends_with(".md"));
    is_contract || is_among(path, FEATURE_DOCUMENTS)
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
            (
                "Update the README, a TODO, the Lockfile and the makefile",
                "",
            ),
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
            let found = written_paths(sentence).paths.into_iter();
            let found = Vec::from_iter(found.map(|path| path.text));
            assert_eq!(found.join(" "), paths, "{sentence}");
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
            let found = written_paths(sentence).paths.into_iter();
            let found = Vec::from_iter(found.filter(|path| !path.is_stated).map(|path| path.text));
            assert_eq!(found.join(" "), mentioned, "{sentence}");
        }
    }
}
