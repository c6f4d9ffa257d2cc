//! One path entry of a plan that is being drafted.

use std::sync::Arc;

use super::tree::{Tree, is_within};
use crate::paths::{Glob, PathEntry, PathSet, StepBudget, child, split_list};

#[derive(Clone)]
pub struct DraftEntry {
    glob: Arc<Glob>,
    /// The file or folder itself, or the folder in which the wildcards start.
    pub base: String,
    pub shape: Shape,
    /// Why the entry is only a guess, if it is one.
    pub guess: Option<&'static str>,
}

/// Ordered from the most general to the most particular.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Folder,
    Wildcard,
    File,
}

impl DraftEntry {
    pub fn folder(path: &str) -> Self {
        Self::new(path, "**", Shape::Folder)
    }

    pub fn file(path: &str) -> Self {
        Self::new(path, "", Shape::File)
    }

    pub fn wildcard(folder: &str, glob: &str) -> Self {
        Self::new(folder, glob, Shape::Wildcard)
    }

    /// One for each glob of the entries that have no `!`.
    pub fn from_entries(entries: &[PathEntry]) -> Vec<Self> {
        let included = entries.iter().filter(|entry| !entry.negated);
        let globs = included.flat_map(|entry| &entry.globs);
        globs.map(Self::from_glob).collect()
    }

    fn from_glob(glob: &Arc<Glob>) -> Self {
        let shape = if glob.is_literal() {
            Shape::File
        } else if glob.is_tree() {
            Shape::Folder
        } else {
            Shape::Wildcard
        };
        Self {
            glob: Arc::clone(glob),
            base: glob.named_path().to_owned(),
            shape,
            guess: None,
        }
    }

    fn new(base: &str, wildcards: &str, shape: Shape) -> Self {
        let mut text = join(base, wildcards);
        if !reads_back(&text, base) {
            text = join(&mask(base), wildcards);
        }

        Self {
            glob: Glob::new(text).into(),
            base: base.to_owned(),
            shape,
            guess: None,
        }
    }

    pub fn guessed(self, why: &'static str) -> Self {
        Self {
            guess: Some(why),
            ..self
        }
    }

    pub fn text(&self) -> &str {
        self.glob.text()
    }

    /// `path` is a file, or a folder that ends in `/`.
    pub fn holds(&self, path: &str) -> bool {
        if self.shape == Shape::Folder {
            is_within(path, &self.base)
        } else if path.ends_with('/') {
            self.text().ends_with("**") && self.glob.matches(&format!("{path}x"))
        } else {
            self.glob.matches(path)
        }
    }

    /// Those of the files that it holds.
    pub fn held_in<'a>(&self, files: &'a Tree) -> impl Iterator<Item = &'a String> {
        let near = files.starting_with(&self.base);
        near.iter().filter(|file| self.holds(file))
    }

    pub fn holds_any(&self, files: &Tree) -> bool {
        self.held_in(files).next().is_some()
    }

    /// True only if this entry holds every path that the other does.
    pub fn covers(&self, other: &Self) -> bool {
        match (self.shape, other.shape) {
            (Shape::Folder, _) | (_, Shape::File) => self.holds(&other.base),
            (Shape::Wildcard, Shape::Folder) => self.holds(&child(&other.base, "")),
            _ => self.text() == other.text(),
        }
    }

    /// False only if no path is in both.
    pub fn intersects(&self, other: &Self) -> bool {
        if !self.glob.may_meet(&other.glob) {
            return false;
        }

        let set = PathSet::from_iter([Arc::clone(&self.glob)]);
        let witness = set.intersects(&other.glob, &[], &StepBudget::default());
        !matches!(witness, Ok(None))
    }
}

fn join(base: &str, wildcards: &str) -> String {
    if wildcards.is_empty() {
        base.to_owned()
    } else {
        child(base, wildcards)
    }
}

/// Whether a plan would read `text` as one entry that starts with `base`, letter for letter.
fn reads_back(text: &str, base: &str) -> bool {
    let Ok(entry) = PathEntry::parse(text) else {
        return false;
    };
    let [glob] = &entry.globs[..] else {
        return false;
    };
    split_list(text).len() == 1 && !entry.negated && glob.prefix().starts_with(base)
}

/// The path dialect has no escapes, so `?` stands for each character that it might misread.
fn mask(path: &str) -> String {
    let mut masked = String::new();
    for (at, character) in path.char_indices() {
        let is_plain = character.is_alphanumeric()
            || "/._".contains(character)
            || (character == '-' && at > 0);
        masked.push(if is_plain { character } else { '?' });
    }
    masked.replace("...", "???")
}

pub fn any_holds(entries: &[DraftEntry], path: &str) -> bool {
    entries.iter().any(|entry| entry.holds(path))
}

pub fn texts(entries: &[DraftEntry]) -> Vec<String> {
    entries.iter().map(|entry| entry.text().into()).collect()
}

/// The entries that no other covers, folders first. Of two with one text, one that is no guess stays.
pub fn outermost(mut entries: Vec<DraftEntry>) -> Vec<DraftEntry> {
    entries.sort_by(|a, b| (a.text(), a.guess).cmp(&(b.text(), b.guess)));
    entries.dedup_by(|a, b| a.text() == b.text());

    let mut kept = entries.clone();
    kept.retain(|entry| {
        let mut others = entries.iter().filter(|it| it.text() != entry.text());
        !others.any(|other| other.covers(entry))
    });
    kept.sort_by_key(|entry| entry.shape);
    kept
}
