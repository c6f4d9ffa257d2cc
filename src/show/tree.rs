//! The repository's files by owner, cut down to what a page can hold. Every file is counted, listed or not.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use serde::Serialize;

use super::roster::Sharing;
use crate::base::ids::{Owner, PerOwner};
use crate::check::{Checked, ResolvedPlan};
use crate::paths::{Budget, Glob, PathSet, split_last};

/// The root may be a home folder.
const MOST_WALKED: usize = 500_000;
const MOST_ROWS: usize = 3000;
const MOST_NEW_PATHS_OF_AN_OWNER: usize = 200;
const MOST_FOLDERS_IN_A_FOLDER: usize = 100;
const MOST_FILES_OF_A_STANDING: usize = 8;
const DEEPEST: usize = 12;
/// A folder with several owners gets this many times the rows of a folder with one.
const MIXED_WEIGHT: usize = 8;
/// Folders with several owners start open, level by level, while the tree stays this short.
const OPEN_ROWS: usize = 40;

#[derive(Serialize)]
pub struct Tree {
    shares: Vec<Share>,
    rows: Vec<Row>,
    /// The walk stopped at `MOST_WALKED`.
    partial: bool,
    /// Under `--no-repo`, where every path looks new.
    invalid_keys: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Standing {
    kind: Kind,
    /// In the order in which they write.
    owners: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Owned,
    Handoff,
    Shared,
    Generated,
    Protected,
    Unowned,
}

#[derive(Serialize)]
struct Share {
    #[serde(flatten)]
    standing: Standing,
    /// Those that exist.
    files: usize,
}

#[derive(Default, Serialize)]
struct Row {
    /// Empty for the row that sums up what a folder does not list.
    name: String,
    folder: bool,
    /// The plan grants it, and it is not there yet.
    new: bool,
    shares: Vec<Share>,
    open: bool,
    rows: Vec<Row>,
}

/// Files that exist, by standing.
type Tally = BTreeMap<Rc<Standing>, usize>;

#[derive(Default)]
struct Folder {
    folders: BTreeMap<String, Folder>,
    files: Vec<File>,
    tally: Tally,
}

struct File {
    name: String,
    standing: Rc<Standing>,
    exists: bool,
}

impl Tree {
    /// `turns` sorts owners by who writes first.
    pub fn new(checked: &Checked, turns: &PerOwner<usize>) -> Self {
        let mut root = Folder::default();
        let unordered = checked
            .overlaps
            .iter()
            .filter(|overlap| Sharing::of(overlap) != Sharing::Handoff);
        let unordered: BTreeSet<[Owner; 2]> = unordered.map(|overlap| overlap.owners).collect();
        let standing = |path: &str| Rc::new(Standing::of(&checked.plan, path, &unordered, turns));
        for (glob, example) in new_paths(&checked.plan) {
            let (folder, name) = split_at_wildcard(glob);
            root.add(
                folder,
                File {
                    name: name.to_owned(),
                    standing: standing(&example),
                    exists: false,
                },
            );
        }
        let repo = &checked.plan.project.repo;
        let mut walk = repo.walk("");
        for item in walk
            .by_ref()
            .take(MOST_WALKED)
            .filter(|item| !item.is_folder)
        {
            let (folder, name) = split_last(&item.name);
            root.add(
                folder,
                File {
                    name: name.to_owned(),
                    standing: standing(&item.name),
                    exists: true,
                },
            );
        }
        let mut rows = root.rows(&mut { MOST_ROWS }, 0);
        open_mixed_folders(&mut rows);
        Self {
            shares: shares(&root.tally),
            rows,
            partial: walk.next().is_some(),
            invalid_keys: repo.is_folder("").is_none(),
        }
    }
}

impl Standing {
    fn of(
        plan: &ResolvedPlan,
        path: &str,
        unordered: &BTreeSet<[Owner; 2]>,
        turns: &PerOwner<usize>,
    ) -> Self {
        let mut owners = plan.ownership.writers(path);
        let is_unordered = |&first: &Owner| {
            owners
                .iter()
                .any(|&second| unordered.contains(&[first, second]))
        };
        let kind = match owners.len() {
            _ if plan.ownership.is_generated(path) => {
                return Self {
                    kind: Kind::Generated,
                    owners: Vec::new(),
                };
            }
            0 if plan.ownership.protection(path).is_some() => Kind::Protected,
            0 => Kind::Unowned,
            1 => Kind::Owned,
            _ if owners.iter().any(is_unordered) => Kind::Shared,
            _ => Kind::Handoff,
        };
        owners.sort_by_key(|&owner| turns[owner]);
        let owners = owners
            .into_iter()
            .map(|owner| turns.position(owner))
            .collect();
        Self { kind, owners }
    }
}

/// Each granted glob whose file or folder does not exist, once, with a path that it grants.
fn new_paths(plan: &ResolvedPlan) -> Vec<(&Glob, String)> {
    let (budget, mut seen, mut found) = (Budget::default(), BTreeSet::new(), Vec::new());
    for set in plan.ownership.sets.iter() {
        let is_missing = |glob: &&Glob| {
            let path = if glob.is_literal() {
                glob.prefix()
            } else {
                glob.folder()
            };
            plan.project.repo.is_folder(path).is_none()
        };
        // A name that may be a file or a folder has two globs, and the first speaks for both.
        let is_first = |glob: &&Glob| seen.insert(glob.text().trim_end_matches("/**").to_owned());
        let globs = set.granted.members().iter().map(|member| &*member.glob);
        for glob in globs
            .filter(is_missing)
            .filter(is_first)
            .take(MOST_NEW_PATHS_OF_AN_OWNER)
        {
            let example =
                PathSet::find_outside(glob, &[&set.excluded, &plan.ownership.protected], &budget);
            found.extend(example.ok().flatten().map(|example| (glob, example)));
        }
    }
    found
}

/// The folder that holds all that a glob matches, and the rest of the glob.
fn split_at_wildcard(glob: &Glob) -> (&str, &str) {
    (
        glob.folder(),
        glob.text()[glob.folder().len()..].trim_start_matches('/'),
    )
}

impl Folder {
    fn add(&mut self, path: &str, file: File) {
        let count = |folder: &mut Self| {
            *folder.tally.entry(Rc::clone(&file.standing)).or_default() += usize::from(file.exists)
        };
        let mut folder = self;
        for name in path.split_terminator('/') {
            count(folder);
            folder = folder.folders.entry(name.to_owned()).or_default();
        }
        count(folder);
        folder.files.push(file);
    }

    /// Lists as much as `budget` allows, the rarest standings first, and sums up the rest in a last row.
    fn rows(&self, budget: &mut usize, depth: usize) -> Vec<Row> {
        let mut unlisted = Tally::new();
        let mut folders: Vec<(&String, &Self)> = self.folders.iter().collect();
        folders.sort_by_cached_key(|(_, folder)| {
            folder
                .tally
                .keys()
                .map(|standing| self.tally[standing])
                .min()
        });
        for (_, folder) in
            folders.split_off(folders.len().min(MOST_FOLDERS_IN_A_FOLDER).min(*budget))
        {
            folder.tally.iter().for_each(|(standing, files)| {
                *unlisted.entry(Rc::clone(standing)).or_default() += files
            });
        }
        folders.sort_by_key(|(name, _)| *name);
        *budget -= folders.len();

        let (mut files, mut listed): (Vec<&File>, _) = (self.files.iter().collect(), Tally::new());
        files.sort_by_key(|file| self.tally[&file.standing]);
        files.retain(|file| {
            let alike = listed.entry(Rc::clone(&file.standing)).or_default();
            let is_listed = *budget > 0 && *alike < MOST_FILES_OF_A_STANDING;
            if is_listed {
                (*alike, *budget) = (*alike + 1, *budget - 1);
            } else {
                *unlisted.entry(Rc::clone(&file.standing)).or_default() += usize::from(file.exists);
            }
            is_listed
        });
        files.sort_by_key(|file| &file.name);

        let mut weight_left: usize = folders.iter().map(|(_, folder)| folder.weight()).sum();
        let folder_rows = folders.into_iter().map(|(name, folder)| {
            let granted = *budget * folder.weight() / weight_left;
            let mut left = granted;
            let row = folder.row(name, &mut left, depth + 1);
            (weight_left, *budget) = (weight_left - folder.weight(), *budget - (granted - left));
            row
        });
        let rest = (!unlisted.is_empty()).then(|| Row {
            shares: shares(&unlisted),
            ..Row::default()
        });
        folder_rows
            .chain(files.into_iter().map(File::row))
            .chain(rest)
            .collect()
    }

    fn row(&self, name: &str, budget: &mut usize, depth: usize) -> Row {
        // A folder that holds one folder and nothing else shares its row.
        let (mut folder, mut name) = (self, format!("{name}/"));
        while let (Some((only, inner)), 1, 0) = (
            folder.folders.first_key_value(),
            folder.folders.len(),
            folder.files.len(),
        ) {
            (folder, name) = (inner, format!("{name}{only}/"));
        }
        if let ([only], true) = (&folder.files[..], folder.folders.is_empty())
            && !only.exists
        {
            return Row {
                name: name + &only.name,
                ..only.row()
            };
        }
        let rows = if *budget > 0 && depth < DEEPEST {
            folder.rows(budget, depth)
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

    fn weight(&self) -> usize {
        if self.tally.len() > 1 {
            MIXED_WEIGHT
        } else {
            1
        }
    }
}

impl File {
    fn row(&self) -> Row {
        let shares = vec![Share {
            standing: Standing::clone(&self.standing),
            files: self.exists.into(),
        }];
        Row {
            name: self.name.clone(),
            new: !self.exists,
            shares,
            ..Row::default()
        }
    }
}

fn shares(tally: &Tally) -> Vec<Share> {
    tally
        .iter()
        .map(|(standing, &files)| Share {
            standing: Standing::clone(standing),
            files,
        })
        .collect()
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
