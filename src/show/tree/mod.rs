//! The repository's files by owner, for the page. Every file is counted, listed or not.

mod rows;
mod writers;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::Serialize;

use self::rows::{Row, Share};
use self::writers::{WriterLookup, Writers};
use crate::base::ids::PerOwner;
use crate::check::{Checked, ResolvedPlan};
use crate::paths::{Glob, PathSet, StepBudget, split_last};

/// The walk has a limit because the root may be a home folder.
const MOST_WALKED: usize = 500_000;
const MOST_NEW_PATHS_OF_AN_OWNER: usize = 200;

#[derive(Serialize)]
pub struct Tree {
    shares: Vec<Share>,
    rows: Vec<Row>,
    /// The walk stopped at `MOST_WALKED`.
    partial: bool,
    /// The repository was not read, so every path looks new.
    no_repo: bool,
}

/// How many existing files each set of writers has.
type Tally = BTreeMap<Rc<Writers>, usize>;

#[derive(Default)]
struct Folder {
    folders: BTreeMap<String, Folder>,
    files: Vec<File>,
    /// The files at any depth below the folder.
    tally: Tally,
}

struct File {
    name: String,
    writers: Rc<Writers>,
    exists: bool,
}

impl Tree {
    /// `write_order` sorts owners by who writes first.
    pub fn new(checked: &Checked, write_order: &PerOwner<usize>) -> Self {
        let repo = &checked.plan.project.repo;
        let lookup = WriterLookup::new(checked, write_order);
        let mut root = Folder::default();

        for (glob, example) in new_paths(&checked.plan) {
            let below_folder = glob.text()[glob.folder().len()..].trim_start_matches('/');
            let file = File {
                name: below_folder.to_owned(),
                writers: Rc::new(lookup.writers(&example)),
                exists: false,
            };
            root.add(glob.folder(), file);
        }

        let mut walk = repo.walk("");
        for item in walk.by_ref().take(MOST_WALKED) {
            if item.is_folder {
                continue;
            }
            let (folder, name) = split_last(&item.name);
            let file = File {
                name: name.to_owned(),
                writers: Rc::new(lookup.writers(&item.name)),
                exists: true,
            };
            root.add(folder, file);
        }

        Self {
            shares: rows::shares(&root.tally),
            rows: rows::of_root(&root),
            partial: walk.next().is_some(),
            no_repo: !repo.has(""),
        }
    }
}

impl Folder {
    /// Puts a file in the folder at `path` below this one, and counts it in each folder on the way.
    fn add(&mut self, path: &str, file: File) {
        let mut folder = self;
        for name in path.split_terminator('/') {
            file.count_in(&mut folder.tally);
            folder = folder.folders.entry(name.to_owned()).or_default();
        }

        file.count_in(&mut folder.tally);
        folder.files.push(file);
    }
}

impl File {
    /// A file that does not exist counts for nothing, but still puts its writers in the tally.
    fn count_in(&self, tally: &mut Tally) {
        *tally.entry(Rc::clone(&self.writers)).or_default() += usize::from(self.exists);
    }
}

/// The globs of the write sets whose files or folders do not exist yet, each with one path that it matches.
fn new_paths(plan: &ResolvedPlan) -> Vec<(&Glob, String)> {
    let budget = StepBudget::default();
    let mut seen = BTreeSet::new();
    let mut found = Vec::new();

    for set in plan.ownership.sets.iter() {
        let globs = set.included.members().iter().map(|member| &*member.glob);
        let missing = globs.filter(|glob| !plan.project.repo.has(glob.named_path()));
        // A name that may be a file or a folder has two globs, and the first speaks for both.
        let distinct = missing.filter(|glob| seen.insert(glob.text().trim_end_matches("/**")));

        let withheld = [&set.excluded, &plan.ownership.protected];
        for glob in distinct.take(MOST_NEW_PATHS_OF_AN_OWNER) {
            if let Ok(Some(example)) = PathSet::find_outside(glob, &withheld, &budget) {
                found.push((glob, example));
            }
        }
    }
    found
}
