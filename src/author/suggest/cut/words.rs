//! What a file is about, as far as its name says.

use crate::author::suggest::by_name::noun_root;
use crate::author::suggest::layouts::{KNOWN, has};
use crate::paths::split_last;

/// Words that say what kind of file it is, and not what it is about.
const KINDS: [&str; 3] = ["test", "tests", "spec"];

/// `cartitem` for `CartItem.tsx`, `cart-items.test.ts`, `test_cart_item.py` and `cart_item/index.js`.
pub fn subject_of(file: &str) -> String {
    noun_root(&split(stem(file)).concat())
}

/// The roots of the words in a file's name.
pub fn words_of(file: &str) -> Vec<String> {
    let words = split(stem(file));
    words.into_iter().map(noun_root).collect()
}

/// The name up to its first dot. A file such as `index.ts` goes by its folder's.
fn stem(file: &str) -> &str {
    let (folder, name) = split_last(file);
    let name = name.trim_start_matches('.');
    let stem = name.split_once('.').map_or(name, |(stem, _)| stem);
    if has(&KNOWN.folder_entries, stem) {
        split_last(folder).1
    } else {
        stem
    }
}

/// Parts a name at punctuation, and where a capital follows a small letter.
fn split(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for piece in name.split(|character: char| !character.is_alphanumeric()) {
        let mut start = 0;
        let mut follows_small = false;
        for (at, character) in piece.char_indices() {
            if follows_small && character.is_uppercase() {
                words.push(&piece[start..at]);
                start = at;
            }
            follows_small = character.is_lowercase();
        }
        words.push(&piece[start..]);
    }

    words.retain(|word| !word.is_empty() && !KINDS.iter().any(|it| it.eq_ignore_ascii_case(word)));
    words
}
