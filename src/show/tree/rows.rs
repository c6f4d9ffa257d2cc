//! Chooses which files and folders get a row on the page, and sums up the rest.

use std::collections::VecDeque;
use std::rc::Rc;

use serde::Serialize;

use super::writers::Writers;
use super::{File, Folder, Tally};

const MOST_ROWS: usize = 3000;
const MOST_FOLDERS_IN_A_FOLDER: usize = 100;
/// A folder lists this many files that have the same writers.
const MOST_FILES_ALIKE: usize = 8;
const DEEPEST: usize = 12;
/// A folder with several owners gets this many times the rows of a folder with one.
const MIXED_WEIGHT: usize = 8;
/// Folders with several owners start open, level by level, while the tree stays this short.
const OPEN_ROWS: usize = 40;

#[derive(Default, Serialize)]
pub struct Row {
    /// The name is empty in the row that sums up what a folder does not list.
    name: String,
    folder: bool,
    /// A write set has the path, and it is not there yet.
    new: bool,
    shares: Vec<Share>,
    open: bool,
    rows: Vec<Row>,
}

/// How many existing files have one set of writers.
#[derive(Serialize)]
pub struct Share {
    #[serde(flatten)]
    writers: Writers,
    files: usize,
}

pub fn of_root(root: &Folder) -> Vec<Row> {
    let mut rows_left = MOST_ROWS;
    let mut rows = contents(root, &mut rows_left, 0);
    open_mixed_folders(&mut rows);
    rows
}

pub fn shares(tally: &Tally) -> Vec<Share> {
    let shares = tally.iter().map(|(writers, &files)| Share {
        writers: Writers::clone(writers),
        files,
    });
    shares.collect()
}

/// Lists as much of a folder as `rows_left` allows, and sums up the rest in a last row.
fn contents(folder: &Folder, rows_left: &mut usize, depth: usize) -> Vec<Row> {
    let mut unlisted = Tally::new();
    let subfolders = choose_subfolders(folder, rows_left, &mut unlisted);
    let files = choose_files(folder, rows_left, &mut unlisted);

    // Subfolders share the remaining rows by weight, and each passes on those that it does not use.
    let mut rows = Vec::new();
    let mut weight_left: usize = subfolders.iter().map(|(_, inner)| weight(inner)).sum();
    for (name, inner) in subfolders {
        let allowance = *rows_left * weight(inner) / weight_left;
        let mut unused = allowance;
        rows.push(folder_row(name, inner, &mut unused, depth + 1));
        *rows_left -= allowance - unused;
        weight_left -= weight(inner);
    }

    rows.extend(files.into_iter().map(file_row));
    if !unlisted.is_empty() {
        rows.push(Row {
            shares: shares(&unlisted),
            ..Row::default()
        });
    }
    rows
}

/// The subfolders to list, by name. Those with the rarest writers are preferred.
fn choose_subfolders<'a>(
    folder: &'a Folder,
    rows_left: &mut usize,
    unlisted: &mut Tally,
) -> Vec<(&'a String, &'a Folder)> {
    let mut subfolders: Vec<(&String, &Folder)> = folder.folders.iter().collect();
    subfolders.sort_by_cached_key(|(_, inner)| {
        let counts = inner.tally.keys().map(|writers| folder.tally[writers]);
        counts.min()
    });

    let room = MOST_FOLDERS_IN_A_FOLDER.min(*rows_left);
    for (_, inner) in subfolders.split_off(room.min(subfolders.len())) {
        for (writers, files) in &inner.tally {
            *unlisted.entry(Rc::clone(writers)).or_default() += files;
        }
    }
    *rows_left -= subfolders.len();

    subfolders.sort_by_key(|(name, _)| *name);
    subfolders
}

/// The files to list, by name. Those with the rarest writers are preferred.
fn choose_files<'a>(
    folder: &'a Folder,
    rows_left: &mut usize,
    unlisted: &mut Tally,
) -> Vec<&'a File> {
    let mut candidates: Vec<&File> = folder.files.iter().collect();
    candidates.sort_by_key(|file| folder.tally[&file.writers]);

    let mut chosen = Vec::new();
    let mut listed = Tally::new();
    for file in candidates {
        let listed_alike = listed.entry(Rc::clone(&file.writers)).or_default();
        if *rows_left > 0 && *listed_alike < MOST_FILES_ALIKE {
            *listed_alike += 1;
            *rows_left -= 1;
            chosen.push(file);
        } else {
            file.count_in(unlisted);
        }
    }

    chosen.sort_by_key(|file| &file.name);
    chosen
}

fn folder_row(name: &str, mut folder: &Folder, rows_left: &mut usize, depth: usize) -> Row {
    // A folder that holds one folder and nothing else shares its row.
    let mut name = format!("{name}/");
    while folder.files.is_empty()
        && folder.folders.len() == 1
        && let Some((inner_name, inner)) = folder.folders.first_key_value()
    {
        name += &format!("{inner_name}/");
        folder = inner;
    }

    // So does a folder that holds only a new path.
    if let [only] = &folder.files[..]
        && !only.exists
        && folder.folders.is_empty()
    {
        return Row {
            name: name + &only.name,
            ..file_row(only)
        };
    }

    let rows = if *rows_left > 0 && depth < DEEPEST {
        contents(folder, rows_left, depth)
    } else {
        Vec::new()
    };
    Row {
        name,
        folder: true,
        shares: shares(&folder.tally),
        rows,
        ..Row::default()
    }
}

fn file_row(file: &File) -> Row {
    let share = Share {
        writers: Writers::clone(&file.writers),
        files: file.exists.into(),
    };

    Row {
        name: file.name.clone(),
        new: !file.exists,
        shares: vec![share],
        ..Row::default()
    }
}

fn weight(folder: &Folder) -> usize {
    if folder.tally.len() > 1 {
        MIXED_WEIGHT
    } else {
        1
    }
}

fn open_mixed_folders(rows: &mut [Row]) {
    let mut shown = rows.len();
    let mut visible: VecDeque<&mut Row> = rows.iter_mut().collect();

    while let Some(row) = visible.pop_front() {
        row.open = row.shares.len() > 1 && shown + row.rows.len() <= OPEN_ROWS;
        if row.open {
            shown += row.rows.len();
            visible.extend(&mut row.rows);
        }
    }
}
