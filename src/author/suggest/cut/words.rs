//! What a file is about, as far as its name says.

use std::collections::BTreeSet;

use crate::author::suggest::layouts::{KNOWN, has, stem};
use crate::paths::split_last;

/// Words that say what kind of file it is, and not what it is about.
const KINDS: [&str; 3] = ["test", "tests", "spec"];

/// `cart` and `item`, for `CartItem.tsx`, `cart-items.test.ts`, `test_cart_item.py` and `cart_item/index.js`.
pub fn words_of(file: &str) -> BTreeSet<String> {
    let name = match stem(file) {
        name if has(&KNOWN.folder_entries, name) => split_last(split_last(file).0).1,
        name => name,
    };
    let words = split(name).into_iter();
    words
        .map(|word| word.trim_end_matches('s').to_lowercase())
        .collect()
}

/// The share of their words that two names have in common, from 0 to 1.
pub fn likeness(one: &BTreeSet<String>, other: &BTreeSet<String>) -> f64 {
    one.intersection(other).count() as f64 / one.union(other).count().max(1) as f64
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
