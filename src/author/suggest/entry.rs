//! One entry of a plan that is being drafted.

use std::sync::Arc;

use super::tree::is_within;
use crate::paths::{Budget, Glob, PathEntry, PathSet, SetGlob, child, split_list};

#[derive(Clone)]
pub struct DraftEntry {
    glob: Arc<Glob>,
    /// The file or folder itself, or the folder in which the wildcards start.
    pub base: String,
    pub shape: Shape,
    /// Why it is only a guess.
    pub guess: Option<&'static str>,
}

/// Of two claims that meet, the later shape is the more particular.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Folder,
    Wild,
    File,
}

impl DraftEntry {
    pub fn folder(path: &str) -> Self {
        Self::new(path, "**", Shape::Folder)
    }

    pub fn file(path: &str) -> Self {
        Self::new(path, "", Shape::File)
    }

    pub fn wild(folder: &str, glob: &str) -> Self {
        Self::new(folder, glob, Shape::Wild)
    }

    /// What one glob of a pattern's entry claims.
    pub fn of(glob: &Arc<Glob>) -> Self {
        let (base, shape) = match glob.is_literal() {
            true => (glob.text(), Shape::File),
            false => (
                glob.folder(),
                if glob.is_tree() {
                    Shape::Folder
                } else {
                    Shape::Wild
                },
            ),
        };
        Self {
            glob: Arc::clone(glob),
            base: base.to_owned(),
            shape,
            guess: None,
        }
    }

    /// The dialect has no escapes, so `?` stands for each character of a name that it would misread.
    fn new(base: &str, rest: &str, shape: Shape) -> Self {
        let joined = |base: &str| {
            if rest.is_empty() {
                base.to_owned()
            } else {
                child(base, rest)
            }
        };
        let reads_back = |text: &str| {
            let is_whole = |entry: PathEntry| matches!(&entry.globs[..], [glob] if !entry.negated && glob.prefix().starts_with(base));
            split_list(text).len() == 1 && PathEntry::parse(text).is_ok_and(is_whole)
        };
        let masked = |(at, c): (usize, char)| {
            if c.is_alphanumeric() || "/._".contains(c) || (c == '-' && at > 0) {
                c
            } else {
                '?'
            }
        };
        let text = Some(joined(base)).filter(|text| reads_back(text));
        let text = text.unwrap_or_else(|| {
            joined(
                &base
                    .char_indices()
                    .map(masked)
                    .collect::<String>()
                    .replace("...", "???"),
            )
        });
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

    /// A folder is asked about with a `/` at its end.
    pub fn holds(&self, path: &str) -> bool {
        match self.shape {
            Shape::Folder => is_within(path, &self.base),
            _ if path.ends_with('/') => {
                self.text().ends_with("**") && self.glob.matches(&format!("{path}x"))
            }
            _ => self.glob.matches(path),
        }
    }

    /// Whether it holds one of some sorted files.
    pub fn touches(&self, files: &[String]) -> bool {
        let rest = &files[files.partition_point(|file| *file < self.base)..];
        rest.iter()
            .take_while(|file| file.starts_with(&self.base))
            .any(|file| self.holds(file))
    }

    /// True only if it holds all that the other does.
    pub fn covers(&self, other: &Self) -> bool {
        match (self.shape, other.shape) {
            (Shape::Folder, _) | (_, Shape::File) => self.holds(&other.base),
            (Shape::Wild, Shape::Folder) => self.holds(&child(&other.base, "")),
            _ => self.text() == other.text(),
        }
    }

    /// False only if no path is in both.
    pub fn meets(&self, other: &Self) -> bool {
        self.glob.may_meet(&other.glob) && {
            let set: PathSet = [SetGlob {
                glob: Arc::clone(&self.glob),
                entry: 0,
            }]
            .into_iter()
            .collect();
            set.intersects(&other.glob, &[], &Budget::default())
                .map_or(true, |path| path.is_some())
        }
    }
}

pub fn any_holds(claims: &[DraftEntry], path: &str) -> bool {
    claims.iter().any(|claim| claim.holds(path))
}

/// The claims that no other covers, in order. Of two that are the same, one that is no guess stays.
pub fn outermost(mut claims: Vec<DraftEntry>) -> Vec<DraftEntry> {
    claims.sort_by(|a, b| (a.text(), a.guess).cmp(&(b.text(), b.guess)));
    claims.dedup_by(|a, b| a.text() == b.text());
    let is_covered = |claim: &DraftEntry| {
        claims
            .iter()
            .any(|other| other.text() != claim.text() && other.covers(claim))
    };
    let mut kept: Vec<DraftEntry> = claims
        .iter()
        .filter(|claim| !is_covered(claim))
        .cloned()
        .collect();
    kept.sort_by_key(|claim| claim.shape);
    kept
}
