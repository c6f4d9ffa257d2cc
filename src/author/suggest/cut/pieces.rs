//! The named paths, in pieces that each go whole to one task.

use super::facts::{Facts, Role, language};
use crate::author::suggest::entry::DraftEntry;
use crate::author::suggest::tree::is_within;
use crate::author::suggest::work::is_placeholder;
use crate::paths::split_last;

/// The lines that a feature usually writes in a file of each kind.
const NEW_CODE: f64 = 70.0;
const NEW_DOCS: f64 = 40.0;
const NEW_OTHER: f64 = 20.0;
const MIGRATION: f64 = 15.0;
const CHANGE_NOTE: f64 = 3.0;
const CHANGED_TEST: f64 = 60.0;
const CHANGED_SOURCE: f64 = 25.0;
const CHANGED_OTHER: f64 = 30.0;
const CHANGED_MANIFEST: f64 = 3.0;
/// A file of this many bytes gets the usual change. A larger one gets more, but far from in proportion.
const USUAL_SIZE: f64 = 8000.0;
const GROWTH: f64 = 0.3;
/// Of a larger named folder, only about this many files are read, evenly spread.
const MOST_READ_IN_FOLDER: usize = 300;

/// A named file or folder.
#[derive(Clone)]
pub struct Piece {
    /// The piece as an entry of a plan.
    pub(super) entry: DraftEntry,
    /// The file itself, or those of the folder that are read. The one that gives the role is first.
    pub(super) files: Vec<String>,
    pub(super) role: Role,
    pub(super) is_new: bool,
    pub(super) is_folder: bool,
    /// How many lines the work is expected to write in it.
    pub(super) lines: f64,
}

/// The paths of the work, none inside another. Where none was named, the whole repository is the one piece.
pub fn named(facts: &Facts<'_>) -> Vec<Piece> {
    let input = facts.input;
    if input.work.is_anywhere() {
        let mut whole = Piece::file("source", facts);
        whole.entry = DraftEntry::folder("");
        return vec![whole];
    }

    let mut folders: Vec<&str> = input.work.folders.iter().map(String::as_str).collect();
    folders.sort_by(|a, b| a.split('/').cmp(b.split('/')));
    folders.dedup_by(|inner, outer| is_within(inner, outer));

    let mut files: Vec<&String> = input.files.iter().collect();
    files.retain(|file| !folders.iter().any(|folder| is_within(file, folder)));
    if let ([folder], []) = (&folders[..], &files[..]) {
        return parts_of(folder, facts);
    }

    let files = files.into_iter().map(|file| Piece::file(file, facts));
    let folders = folders
        .into_iter()
        .filter_map(|it| Piece::folder(it, facts));
    files.chain(folders).collect()
}

/// A folder that is all of the work is cut where it first branches.
fn parts_of(folder: &str, facts: &Facts<'_>) -> Vec<Piece> {
    let subfolders = facts.files.subfolders(folder);
    let loose = facts.files.right_inside(folder);
    match subfolders[..] {
        [] => return Vec::from_iter(Piece::folder(folder, facts)),
        [only] if loose.is_empty() => return parts_of(only, facts),
        _ => {}
    }

    // `check` takes a plain `*` for a slip.
    let loose = Piece::of_files(DraftEntry::wildcard(folder, "*.*"), loose, facts);
    let parts = subfolders.iter().filter_map(|it| Piece::folder(it, facts));
    loose.into_iter().chain(parts).collect()
}

impl Piece {
    /// A file or folder of the work. `None` if the team may write nothing there.
    pub fn named(path: &str, facts: &Facts<'_>) -> Option<Self> {
        if facts.input.files.has(path) {
            return Some(Self::file(path, facts));
        }
        Self::folder(path, facts)
    }

    fn file(file: &str, facts: &Facts<'_>) -> Self {
        let role = Role::of(file);
        let size = facts.size(file);
        Self {
            entry: DraftEntry::file(file),
            files: vec![file.to_owned()],
            role,
            is_new: size.is_none(),
            is_folder: false,
            lines: usual_lines(file, role, size),
        }
    }

    fn folder(folder: &str, facts: &Facts<'_>) -> Option<Self> {
        let files = facts.files.under(folder).iter().map(String::as_str);
        Self::of_files(DraftEntry::folder(folder), files.collect(), facts)
    }

    /// Which of a folder's files will change is not known, so all their imports count, and a share of their lines.
    fn of_files(entry: DraftEntry, mut files: Vec<&str>, facts: &Facts<'_>) -> Option<Self> {
        files.retain(|file| facts.input.files.has(file));
        let lines = NEW_CODE + CHANGED_SOURCE * (files.len() as f64).sqrt();

        let step = files.len().div_ceil(MOST_READ_IN_FOLDER).max(1);
        let mut files: Vec<String> = files.into_iter().step_by(step).map(String::from).collect();
        files.sort_by_cached_key(|file| Role::of(file));

        let is_new = is_placeholder(files.first()?);
        let role = match Role::of(&files[0]) {
            Role::Other if is_new => Role::Source,
            role => role,
        };
        Some(Self {
            entry,
            files,
            role,
            is_new,
            is_folder: true,
            lines,
        })
    }

    /// The file or folder, from the root.
    pub(super) fn path(&self) -> &str {
        &self.entry.base
    }

    /// The file that stands for the piece.
    pub(super) fn main_file(&self) -> &str {
        &self.files[0]
    }

    pub(super) fn is_migration(&self) -> bool {
        self.is_new && is_numbered(self.main_file())
    }

    pub(super) fn language(&self) -> Option<&str> {
        language(self.main_file())
    }
}

/// True for a name such as `0004_orders.sql` or `V4__orders.sql`, whose number two tasks would both take.
fn is_numbered(file: &str) -> bool {
    let name = split_last(file).1.trim_start_matches('V');
    name.starts_with(|first: char| first.is_ascii_digit())
}

/// True for a changelog, and for a fragment of one such as `news/12.md` or `.changeset/cards.md`.
fn is_change_note(file: &str) -> bool {
    let file = file.to_lowercase();
    let mut names = file.split(['/', '.']);
    names.any(|name| ["changelog", "changes", "changeset", "history", "news"].contains(&name))
}

fn usual_lines(file: &str, role: Role, size: Option<u64>) -> f64 {
    let (new, changed) = match role {
        Role::Source | Role::Other if size.is_none() && is_numbered(file) => return MIGRATION,
        Role::Source => (NEW_CODE, CHANGED_SOURCE),
        Role::Test => (NEW_CODE, CHANGED_TEST),
        Role::Docs if is_change_note(file) => return CHANGE_NOTE,
        Role::Docs => (NEW_DOCS, CHANGED_SOURCE),
        Role::Other => (NEW_OTHER, CHANGED_OTHER),
        Role::Manifest => (NEW_OTHER, CHANGED_MANIFEST),
        Role::Fixture | Role::Generated => return 1.0,
    };
    size.map_or(new, |size| {
        changed * (size as f64 / USUAL_SIZE).max(0.05).powf(GROWTH)
    })
}
