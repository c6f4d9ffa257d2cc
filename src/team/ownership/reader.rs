//! Turns lists of entries into sets of paths, deciding for each entry whether it names a folder.

use std::sync::Arc;

use crate::base::source::Spanned;
use crate::paths::{Folders, Glob, PathEntry, PathSet, Reading, SetGlob};
use crate::repo::Repo;
use crate::team::Team;

pub struct EntryReader<'a> {
    folders: Folders<'a>,
    repo: &'a Repo,
}

/// What the entries of a list name, leaving its `!` entries aside.
pub struct Included {
    pub paths: PathSet,
    /// What the entries that were taken for files on a guess would add as folders.
    pub if_folders: PathSet,
}

impl Included {
    /// The paths, with each guess taken both ways.
    pub fn in_either_reading(self) -> PathSet {
        let mut members = [self.paths.members(), self.if_folders.members()].concat();
        members.sort_by_key(|member| member.entry);
        PathSet::from_iter(members)
    }
}

/// What a list of entries, such as `shared_read`, names and what it takes out again.
pub fn path_sets(entries: &[Spanned<PathEntry>], repo: &Repo) -> (PathSet, PathSet) {
    let reader = EntryReader::new(repo);
    (reader.included(entries).paths, reader.excluded(entries))
}

impl<'a> EntryReader<'a> {
    /// A reader that goes by an entry and the repository alone.
    pub fn new(repo: &'a Repo) -> Self {
        Self {
            folders: Folders::default(),
            repo,
        }
    }

    /// A reader for which any entry of the plan can show a name to be a folder.
    pub fn for_team(team: &'a Team, repo: &'a Repo) -> Self {
        let settings = &team.settings;

        let mut lists = Vec::new();
        lists.extend(team.teammates.iter().map(|it| &it.exclusive_write));
        lists.push(&team.lead.exclusive_write);
        lists.extend(team.teammates.iter().map(|it| &it.shared_read));
        lists.extend(&settings.shared_read);
        lists.extend(team.tasks.iter().map(|task| &task.details.files));
        lists.extend([&settings.protected, &settings.generated]);

        let globs = lists.into_iter().flatten().flat_map(|entry| &entry.globs);
        Self {
            folders: Folders::new(globs.map(Arc::as_ref)),
            repo,
        }
    }

    pub fn read(&self, glob: &Glob) -> Reading {
        self.folders.read(glob, |path| self.repo.is_folder(path))
    }

    pub fn included(&self, entries: &[Spanned<PathEntry>]) -> Included {
        let mut paths = Vec::new();
        let mut if_folders = Vec::new();

        for (position, entry) in entries.iter().enumerate() {
            if entry.negated {
                continue;
            }

            for glob in &entry.globs {
                match self.read(glob) {
                    Reading::File => paths.push(itself(glob, position)),
                    Reading::Folder => paths.push(below(glob, position)),
                    Reading::FileOrFolder => {
                        paths.push(itself(glob, position));
                        paths.push(below(glob, position));
                    }
                    Reading::GuessedFile => {
                        paths.push(itself(glob, position));
                        if_folders.push(below(glob, position));
                    }
                }
            }
        }

        Included {
            paths: PathSet::from_iter(paths),
            if_folders: PathSet::from_iter(if_folders),
        }
    }

    /// What the `!` entries of a list take out.
    pub fn excluded(&self, entries: &[Spanned<PathEntry>]) -> PathSet {
        let numbered = entries.iter().map(|entry| &entry.value).enumerate();
        self.withheld(numbered.filter(|(_, entry)| entry.negated))
    }

    /// What some entries keep from an owner. Each comes with its position in its list.
    pub fn withheld<'e>(&self, entries: impl Iterator<Item = (usize, &'e PathEntry)>) -> PathSet {
        let mut paths = Vec::new();
        for (position, entry) in entries {
            for glob in &entry.globs {
                // No file can be written where a folder is, but withholding that path too keeps `src/*` from claiming it.
                paths.push(itself(glob, position));

                if self.read(glob) != Reading::File {
                    paths.push(below(glob, position));
                }
            }
        }
        PathSet::from_iter(paths)
    }
}

fn itself(glob: &Arc<Glob>, entry: usize) -> SetGlob {
    SetGlob::new(Arc::clone(glob), entry)
}

fn below(glob: &Glob, entry: usize) -> SetGlob {
    SetGlob::new(glob.below(), entry)
}
