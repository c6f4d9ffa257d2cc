//! The paths that the team will own, in pieces that each go whole to one task.

use super::facts::{Facts, Role};
use super::forecast::Reason;
use crate::author::suggest::entry::DraftEntry;
use crate::author::suggest::input::PlanningInput;
use crate::author::suggest::tree::is_within;
use crate::author::suggest::work::is_placeholder;
use crate::imports::ImportGraph;
use crate::paths::{child, split_last};

/// The lines that a feature usually writes in a file of each kind.
const NEW_CODE: f64 = 70.0;
const NEW_OTHER: f64 = 40.0;
const CHANGED_TEST: f64 = 60.0;
const CHANGED_SOURCE: f64 = 25.0;
const CHANGED_OTHER: f64 = 12.0;
/// A file of this many bytes gets the usual change. A larger one gets more, but far from in proportion.
const USUAL_SIZE: f64 = 8000.0;
const GROWTH: f64 = 0.2;
/// The chance that a named folder gets a new file.
const NEW_IN_NAMED_FOLDER: f64 = 0.5;
/// Of a larger named folder, only about this many files are read, evenly spread.
const MOST_READ_IN_FOLDER: usize = 300;

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    File,
    /// The files right inside a folder, except those that are pieces of their own.
    Folder,
    /// A folder with all that lies under it, with the same exception.
    Tree,
}

pub struct Piece<'a> {
    pub path: &'a str,
    pub extent: Extent,
    /// Why the work may reach it. `None` if it was named.
    pub guess: Option<Reason>,
    /// Why a file that was not named has to change with one that was.
    pub implied: Option<&'static str>,
    pub changes: Vec<Change>,
}

/// A file that may be changed or made.
pub struct Change {
    /// For a new file whose name is not known, that of a stand-in of the same language and kind.
    pub file: String,
    pub chance: f64,
    pub is_new: bool,
    pub role: Role,
    /// How many lines are written if the change happens.
    pub lines: f64,
}

/// The paths of the work, none inside another, and the files that have to change with them.
pub fn named<'a>(input: &'a PlanningInput, facts: &Facts<'a>) -> Vec<Piece<'a>> {
    let mut folders: Vec<&str> = input.work.folders.iter().map(String::as_str).collect();
    folders.sort_by(|a, b| a.split('/').cmp(b.split('/')));
    folders.dedup_by(|inner, outer| is_within(inner, outer));

    let mut files: Vec<&str> = input.files.iter().map(String::as_str).collect();
    files.retain(|file| !folders.iter().any(|folder| is_within(file, folder)));
    if let ([folder], []) = (&folders[..], &files[..]) {
        return parts_of(folder, input, facts);
    }

    let mut pieces = Vec::new();
    for file in &files {
        pieces.push(Piece::named_file(file, None, facts));
    }
    for folder in folders {
        pieces.extend(Piece::named_folder(folder, Extent::Tree, input, facts));
    }

    for file in files {
        let is_new = facts.size(file).is_none();
        let parent = facts.parent_module(file).filter(|_| is_new);
        for (companion, why) in [
            (parent, "declares a new module"),
            (facts.stub(file), "has the types of a named file"),
        ] {
            if let Some(file) = companion
                && facts.may_give(file)
                && pieces.iter().all(|piece| piece.path != file)
            {
                pieces.push(Piece::named_file(file, Some(why), facts));
            }
        }
    }
    pieces
}

/// A folder that is all of the work is cut where it first branches.
fn parts_of<'a>(folder: &'a str, input: &'a PlanningInput, facts: &Facts<'a>) -> Vec<Piece<'a>> {
    let subfolders = input.survey.files.subfolders(folder);
    match subfolders[..] {
        [] => return Vec::from_iter(Piece::named_folder(folder, Extent::Tree, input, facts)),
        [only] if facts.files.right_inside(folder).is_empty() => {
            return parts_of(only, input, facts);
        }
        _ => {}
    }

    let mut pieces = Vec::from_iter(Piece::named_folder(folder, Extent::Folder, input, facts));
    for subfolder in subfolders {
        pieces.extend(Piece::named_folder(subfolder, Extent::Tree, input, facts));
    }
    pieces
}

impl<'a> Piece<'a> {
    fn named_file(file: &'a str, implied: Option<&'static str>, facts: &Facts<'_>) -> Self {
        Self {
            path: file,
            extent: Extent::File,
            guess: None,
            implied,
            changes: vec![Change::new(file, 1.0, facts)],
        }
    }

    /// Which of a named folder's files will change is not known, so all their imports count, and a share of their lines.
    ///
    /// `None` if the team may write nothing there.
    fn named_folder(
        folder: &'a str,
        extent: Extent,
        input: &PlanningInput,
        facts: &Facts<'_>,
    ) -> Option<Self> {
        let mut files = match extent {
            Extent::Tree => Vec::from_iter(facts.files.under(folder).iter().map(String::as_str)),
            Extent::File | Extent::Folder => facts.files.right_inside(folder),
        };
        files.retain(|file| input.has_file(file));
        if files.is_empty() {
            return None;
        }
        files.retain(|file| !is_placeholder(file));

        let step = files.len().div_ceil(MOST_READ_IN_FOLDER).max(1);
        let mut changes = Vec::new();
        for file in files.iter().step_by(step) {
            let mut change = Change::new(file, 1.0, facts);
            change.lines *= step as f64 / (files.len() as f64).sqrt();
            changes.push(change);
        }

        let is_new = files.is_empty();
        let new_file = if is_new { 1.0 } else { NEW_IN_NAMED_FOLDER };
        changes.push(Change::of_unknown_file(folder, new_file, facts));

        Some(Self {
            path: folder,
            extent,
            guess: None,
            implied: None,
            changes,
        })
    }

    /// The piece as a path entry. `check` takes a plain `*` for a slip.
    pub fn text(&self) -> String {
        let entry = match self.extent {
            Extent::File => DraftEntry::file(self.path),
            Extent::Folder => DraftEntry::wildcard(self.path, "*.*"),
            Extent::Tree => DraftEntry::folder(self.path),
        };
        entry.text().to_owned()
    }

    /// Whether this piece's entry also holds the other, which is then a file.
    pub fn surrounds(&self, other: &Self) -> bool {
        let (folder, name) = split_last(other.path);
        match (self.extent, other.extent) {
            (Extent::Folder, Extent::File) => folder == self.path && name.contains('.'),
            (Extent::Tree, Extent::File) => is_within(other.path, self.path),
            _ => false,
        }
    }

    /// The folder itself, or that of the file.
    pub fn home(&self) -> &'a str {
        match self.extent {
            Extent::File => split_last(self.path).0,
            Extent::Folder | Extent::Tree => self.path,
        }
    }

    pub fn is_named(&self) -> bool {
        self.guess.is_none()
    }

    pub fn expected_files(&self) -> f64 {
        self.changes.iter().map(|change| change.chance).sum()
    }

    pub fn expected_lines(&self) -> f64 {
        self.changes.iter().map(|it| it.chance * it.lines).sum()
    }
}

impl Change {
    pub fn new(file: &str, chance: f64, facts: &Facts<'_>) -> Self {
        let role = facts.role(file);
        let size = facts.size(file);
        Self {
            file: file.to_owned(),
            chance,
            is_new: size.is_none(),
            role,
            lines: usual_lines(role, size),
        }
    }

    pub fn is_certain(&self) -> bool {
        self.chance >= 1.0
    }

    pub fn is_unread_source(&self) -> bool {
        self.role == Role::Source && !ImportGraph::can_read(&self.file)
    }

    /// A new file is taken to be like the files beside it, for which the middle one stands.
    pub fn of_unknown_file(folder: &str, chance: f64, facts: &Facts<'_>) -> Self {
        let mut beside = facts.files.right_inside(folder);
        beside.retain(|file| !is_placeholder(file));
        let like = beside.get(beside.len() / 2);
        let role = like.map_or(Role::Source, |file| facts.role(file));
        let extension = like.and_then(|file| split_last(file).1.rsplit_once('.'));
        let name = format!("*.{}", extension.map_or("", |(_, extension)| extension));
        Self {
            file: child(folder, &name),
            chance,
            is_new: true,
            role,
            lines: usual_lines(role, None),
        }
    }
}

fn usual_lines(role: Role, size: Option<u64>) -> f64 {
    let Some(size) = size else {
        return match role {
            Role::Generated => 1.0,
            Role::Source | Role::Test | Role::Docs => NEW_CODE,
            Role::Other => NEW_OTHER,
        };
    };

    let usual = match role {
        Role::Generated => return 1.0,
        Role::Source => CHANGED_SOURCE,
        Role::Test => CHANGED_TEST,
        Role::Docs | Role::Other => CHANGED_OTHER,
    };
    usual * (size as f64 / USUAL_SIZE).max(0.05).powf(GROWTH)
}
