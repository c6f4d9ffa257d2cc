//! Names a teammate or a task after the paths that it writes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::suggest::layouts::{KNOWN, has, stem};
use crate::paths::split_last;
use crate::plan::profile::{is_reserved, name_from};

/// A valid name that is not among the `taken`, in any letter case.
pub fn name_for(paths: &[&str], taken: &[String]) -> String {
    let candidates = candidates(paths).into_iter();
    let mut names = candidates.filter_map(|word| name_from(&word.to_lowercase()));
    let first = names.clone().next().unwrap_or_else(|| "part".to_owned());
    names
        .find(|name| is_free(name, taken))
        .unwrap_or_else(|| unused(&first, taken))
}

/// A different name for each set of paths. A folder that several sets have tells none apart, and is passed over.
///
/// Each set has its most important path first.
pub fn names_apart(sets: &[Vec<String>]) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for (at, paths) in sets.iter().enumerate() {
        let others = sets[..at].iter().chain(&sets[at + 1..]).flatten();
        let folders = others.flat_map(|path| split_last(path).0.split('/'));
        let mut taken: Vec<String> = folders.map(str::to_owned).collect();
        taken.extend_from_slice(&names);

        let paths: Vec<&str> = paths.iter().map(String::as_str).collect();
        names.push(name_for(&paths, &taken));
    }
    names
}

/// The name itself or, if that is taken, the name with a number.
pub fn unused(name: &str, taken: &[String]) -> String {
    let mut candidate = name.to_owned();
    let mut number = 1;
    while !is_free(&candidate, taken) {
        number += 1;
        candidate = format!("{name:.56}-{number}");
    }
    candidate
}

pub fn is_free(name: &str, taken: &[String]) -> bool {
    !is_reserved(name) && !taken.iter().any(|other| other.eq_ignore_ascii_case(name))
}

/// How well a folder's or file's name stands for some paths. The fields are in the order of their importance.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    paths: usize,
    is_folder: bool,
    first_path: Reverse<usize>,
    depth: usize,
}

/// The names along the paths, first those that most paths share, and of those the deepest folder.
fn candidates<'a>(paths: &[&'a str]) -> Vec<&'a str> {
    let mut fits: BTreeMap<&str, Fit> = BTreeMap::new();
    for (at, path) in paths.iter().enumerate() {
        let names: Vec<&str> = split_last(path).0.split('/').chain([stem(path)]).collect();
        for (depth, name) in names.iter().enumerate() {
            if says_something(name) && !names[..depth].contains(name) {
                let fit = fits.entry(name).or_insert(Fit {
                    first_path: Reverse(at),
                    ..Fit::default()
                });
                fit.paths += 1;
                fit.is_folder |= depth + 1 < names.len();
                fit.depth = fit.depth.max(depth);
            }
        }
    }

    let mut ranked: Vec<(&str, Fit)> = fits.into_iter().collect();
    ranked.sort_by(|a, b| b.1.cmp(&a.1));
    ranked.into_iter().map(|(name, _)| name).collect()
}

/// False for `src`, `index`, `v1`, a wildcard and the like.
fn says_something(name: &str) -> bool {
    let letters = name.chars().filter(|it| it.is_alphabetic()).count();
    letters > 1
        && !name.contains(['*', '!', '{'])
        && !has(&KNOWN.containers, name)
        && !has(&KNOWN.folder_entries, name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_deepest_folder_that_most_paths_share_gives_the_name() {
        let paths = ["web/src/cart/a.ts", "web/src/cart/index.ts"];
        assert_eq!(name_for(&paths, &[]), "cart");
        assert_eq!(name_for(&paths, &["Cart".into()]), "web");
        assert_eq!(name_for(&paths, &["cart".into(), "web".into()]), "cart-2");
    }

    #[test]
    fn a_name_is_valid_whatever_the_paths() {
        assert_eq!(name_for(&["src/ledger.rs"], &[]), "ledger");
        assert_eq!(name_for(&["user/**"], &[]), "user-2");
        assert_eq!(name_for(&["путь/файл.py"], &[]), "part");
        assert_eq!(name_for(&[], &[]), "part");
    }
}
