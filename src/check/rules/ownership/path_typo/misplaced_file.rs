//! The part of `path-typo` that finds a file which an entry names in the wrong folder.

use rustc_hash::FxHashMap;

use crate::base::ids::Owner;
use crate::base::source::Spanned;
use crate::check::rules::Context;
use crate::paths::{PathEntry, split_last};
use crate::repo::Item;

/// The most files and folders that a repository may have to be searched. Naming a new file is no mistake, so it must
/// not make a check slow.
const MOST_ITEMS: usize = 1_000;

/// What many folders of one project each have a file of, so that one more says nothing.
const COMMON_STEMS: &str = "__init__ __main__ actions admin api app apps base build cargo changelog cli client \
    common compose config conftest constants controller default doc docker-compose error errors go handler handlers \
    helper helpers hooks index jest layout lib license loading main middleware mod model models module package \
    package-lock page pom pyproject readme requirements route router routes schema schemas serializers server service \
    services settings setup store style styles test tests tsconfig type types urls util utils views vite vitest";

/// A file that an entry names and the repository lacks, when the one file of that name has another owner.
pub struct Misplaced<'a> {
    pub owner: Owner,
    pub entry: &'a Spanned<PathEntry>,
    pub typed: &'a str,
    pub existing: String,
}

pub fn find<'a>(context: &Context<'a>) -> Vec<Misplaced<'a>> {
    let mut missing = missing_files(context);
    if missing.is_empty() || context.ownership.pairs().next().is_none() {
        return Vec::new();
    }

    // Part of a repository cannot show that a file is the only one of its name.
    let items: Vec<Item> = context.repo.walk("").take(MOST_ITEMS + 1).collect();
    if items.len() > MOST_ITEMS {
        return Vec::new();
    }

    let mut by_name = FxHashMap::<&str, Vec<&String>>::default();
    for Item { name: path, .. } in items.iter().filter(|item| !item.is_folder) {
        by_name.entry(name_of(path)).or_default().push(path);
    }

    missing.retain_mut(|file| {
        let Some([only]) = by_name.get(name_of(file.typed)).map(Vec::as_slice) else {
            return false;
        };

        file.existing.clone_from(only);
        is_slip(context, file)
    });
    missing
}

/// Each file with a name of its own that an owner is given, and that does not exist.
fn missing_files<'a>(context: &Context<'a>) -> Vec<Misplaced<'a>> {
    let mut missing = Vec::new();
    for (owner, set) in context.ownership.sets.iter_enumerated() {
        for entry in set.entries.iter().filter(|entry| !entry.negated) {
            for glob in entry.globs.iter().filter(|glob| glob.is_literal()) {
                let typed = glob.text();
                if is_telling(name_of(typed)) && !context.repo.has(typed) {
                    missing.push(Misplaced {
                        owner,
                        entry,
                        typed,
                        existing: String::new(),
                    });
                }
            }
        }
    }
    missing
}

/// Whether a name has an extension, and is not one that every folder may have.
fn is_telling(name: &str) -> bool {
    let Some((stem, _)) = name.split_once('.') else {
        return false;
    };

    let word = stem.trim_start_matches('+');
    let mut common = COMMON_STEMS.split(' ');
    !word.is_empty() && !word.starts_with('[') && !common.any(|it| it.eq_ignore_ascii_case(word))
}

fn is_slip(context: &Context<'_>, file: &Misplaced<'_>) -> bool {
    let writers = context.ownership.writers(&file.existing);
    let is_anothers = !writers.is_empty() && !writers.contains(&file.owner);

    // A new module often has the files of the one beside it.
    let is_in_new_folder = !context.repo.has(split_last(file.typed).0);
    is_anothers && !(is_in_new_folder && differ_in_one_folder(file.typed, &file.existing))
}

fn differ_in_one_folder(first: &str, second: &str) -> bool {
    let pairs = first.split('/').zip(second.split('/'));
    let is_same_depth = first.split('/').count() == second.split('/').count();

    is_same_depth && pairs.filter(|(a, b)| a != b).count() == 1
}

fn name_of(path: &str) -> &str {
    split_last(path).1
}
