//! Who may write what. `check`, `owner`, `guard` and `audit` all ask here.

mod access;
mod cross_plan;
mod order;
mod overlap;

use std::sync::Arc;

pub use access::{Access, as_file};
pub use cross_plan::PlanSide;
pub use overlap::{Overlap, Relation, out_of_budget};

use super::Team;
use crate::base::ids::{PerOwner, TeammateId};
use crate::base::source::{Span, Spanned};
use crate::paths::{Budget, Folders, Glob, PathEntry, PathSet, Reading, SetGlob, Undecided};
use crate::plan::Entries;
use crate::plan::profile::LEAD;
use crate::repo::Repo;

#[derive(Debug)]
pub struct Ownership {
    pub sets: PerOwner<WriteSet>,
    pub protected: PathSet,
    /// What `protected` is made of: the project's entries, which have no place in the plan, then the plan's.
    pub protections: Vec<(String, Option<Span>)>,
    pub generated: PathSet,
    /// What two owners may share: the `generated` paths, unless the config lets no plan waive an overlap.
    pub exempt: PathSet,
    journals: PathSet,
    /// Set where the owners are those of two plans.
    border: Option<cross_plan::PlanBoundary>,
}

#[derive(Clone, Debug, Default)]
pub struct WriteSet {
    pub name: String,
    /// `exclusive_write`. The members of the sets below point into it.
    pub entries: Entries,
    pub granted: PathSet,
    pub excluded: PathSet,
    /// What the entries that were taken for files on a guess would add as folders.
    pub if_folders: PathSet,
    journal: Option<String>,
    can_write: bool,
}

impl Ownership {
    /// `always_protected` is what the project protects from every plan.
    pub fn new(team: &Team, always_protected: &[PathEntry], repo: &Repo) -> Self {
        let settings = &team.settings;
        let owned = team
            .teammates
            .iter()
            .map(|teammate| &teammate.exclusive_write)
            .chain([&team.lead.exclusive_write]);
        let read = team
            .teammates
            .iter()
            .map(|teammate| &teammate.shared_read)
            .chain(&settings.shared_read);
        let files = team.tasks.iter().map(|task| &task.details.files);
        let all = owned
            .chain(read)
            .chain(files)
            .chain([&settings.protected, &settings.generated])
            .flatten();
        let reader = EntryReader {
            folders: Folders::new(all.flat_map(|entry| &entry.globs).map(Arc::as_ref)),
            repo,
        };

        let teammates = team.teammates.iter().map(|teammate| {
            reader.write_set(
                &teammate.name,
                &teammate.exclusive_write,
                teammate.journal(),
                teammate.can_write(),
            )
        });
        let protected = always_protected.iter().map(|entry| (entry, None));
        let protected = protected.chain(
            settings
                .protected
                .iter()
                .map(|entry| (&entry.value, Some(entry.span))),
        );
        let generated = reader.set(listed(&settings.generated, false), Side::Granted);
        Self {
            sets: PerOwner {
                teammates: teammates.collect(),
                lead: reader.write_set(LEAD, &team.lead.exclusive_write, None, true),
            },
            protected: reader.set(
                protected.clone().map(|(entry, _)| entry).enumerate(),
                Side::Withheld,
            ),
            protections: protected
                .map(|(entry, span)| (entry.text.clone(), span))
                .collect(),
            exempt: generated.clone(),
            generated,
            journals: [Glob::new(".agents/*.md".to_owned())].into_iter().collect(),
            border: None,
        }
    }

    /// The paths that no entry hands out, or that two owners may share.
    pub fn overlap_exempt(&self) -> [&PathSet; 3] {
        [&self.protected, &self.journals, &self.exempt]
    }

    /// Each of a task's `files` that reaches a path which its owner may not write, with that path.
    pub fn unowned_files<'f>(
        &self,
        owner: TeammateId,
        files: &'f Entries,
        repo: &Repo,
        budget: &Budget,
    ) -> Vec<(&'f Spanned<PathEntry>, Result<String, Undecided>)> {
        let reader = EntryReader {
            folders: Folders::default(),
            repo,
        };
        let left_out = reader.set(listed(files, true), Side::Withheld);
        let stray = |glob: &Glob| self.stray(owner, glob, &left_out, budget);
        let stray_as_read = |glob: &Arc<Glob>| match reader.read(glob) {
            Reading::File | Reading::GuessedFile => stray(glob),
            Reading::Folder => stray(&glob.below()),
            // Either reading may be the one meant.
            Reading::FileOrFolder => Ok(stray(glob)?
                .zip(stray(&glob.below())?)
                .map(|(as_file, _)| as_file)),
        };
        let first_stray = |file: &PathEntry| {
            file.globs
                .iter()
                .map(stray_as_read)
                .find_map(Result::transpose)
        };
        files
            .iter()
            .filter(|file| !file.negated)
            .filter_map(|file| Some((file, first_stray(file)?)))
            .collect()
    }

    fn stray(
        &self,
        owner: TeammateId,
        glob: &Glob,
        left_out: &PathSet,
        budget: &Budget,
    ) -> Result<Option<String>, Undecided> {
        let (set, generated) = (&self.sets[owner], &self.generated);
        if set.journal.as_deref() == Some(glob.text()) {
            return Ok(None);
        }
        if let Some(path) =
            PathSet::find_outside(glob, &[&set.granted, generated, left_out], budget)?
        {
            return Ok(Some(path));
        }
        if let Some(path) = set
            .excluded
            .intersects(glob, &[generated, left_out], budget)?
        {
            return Ok(Some(path));
        }
        // Every `dir/**` holds a protected `MEMORY.md`, so only a glob with nothing else in it is astray.
        match PathSet::find_outside(glob, &[&self.protected, &self.journals], budget)? {
            Some(_) => Ok(None),
            None => PathSet::find_outside(glob, &[left_out], budget),
        }
    }
}

impl WriteSet {
    /// The set as a file system that ignores letter case sees it.
    pub fn lowercase(&self) -> Self {
        let [granted, excluded, if_folders] =
            [&self.granted, &self.excluded, &self.if_folders].map(PathSet::lowercase);
        Self {
            name: self.name.clone(),
            entries: self.entries.clone(),
            granted,
            excluded,
            if_folders,
            journal: None,
            ..*self
        }
    }
}

/// What a list of entries, such as `shared_read`, names and what it takes out again.
pub fn path_sets(entries: &[Spanned<PathEntry>], repo: &Repo) -> (PathSet, PathSet) {
    let reader = EntryReader {
        folders: Folders::default(),
        repo,
    };
    (
        reader.set(listed(entries, false), Side::Granted),
        reader.set(listed(entries, true), Side::Withheld),
    )
}

fn listed(
    entries: &[Spanned<PathEntry>],
    negated: bool,
) -> impl Iterator<Item = (usize, &PathEntry)> {
    entries
        .iter()
        .map(|entry| &entry.value)
        .enumerate()
        .filter(move |(_, entry)| entry.negated == negated)
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Granted,
    Withheld,
}

/// Turns entries into sets, deciding for each whether it names a folder.
struct EntryReader<'a> {
    folders: Folders<'a>,
    repo: &'a Repo,
}

impl EntryReader<'_> {
    fn read(&self, glob: &Glob) -> Reading {
        self.folders.read(glob, |path| self.repo.is_folder(path))
    }

    fn write_set(
        &self,
        name: &str,
        entries: &Entries,
        journal: Option<String>,
        can_write: bool,
    ) -> WriteSet {
        let (granted, if_folders) = self.sets(listed(entries, false), Side::Granted);
        let excluded = self.set(listed(entries, true), Side::Withheld);
        WriteSet {
            name: name.to_owned(),
            entries: entries.clone(),
            granted,
            excluded,
            if_folders,
            journal,
            can_write,
        }
    }

    fn set<'e>(
        &self,
        entries: impl Iterator<Item = (usize, &'e PathEntry)>,
        side: Side,
    ) -> PathSet {
        self.sets(entries, side).0
    }

    fn sets<'e>(
        &self,
        entries: impl Iterator<Item = (usize, &'e PathEntry)>,
        side: Side,
    ) -> (PathSet, PathSet) {
        let (mut members, mut if_folders) = (Vec::new(), Vec::new());
        for (entry, glob) in
            entries.flat_map(|(at, entry)| entry.globs.iter().map(move |glob| (at, glob)))
        {
            let reading = self.read(glob);
            // No file can be written where a folder is, but withholding that path too keeps `src/*` from claiming it.
            if reading != Reading::Folder || side == Side::Withheld {
                members.push(SetGlob {
                    glob: Arc::clone(glob),
                    entry,
                });
            }
            match reading {
                Reading::File => {}
                Reading::GuessedFile => if_folders.push(SetGlob {
                    glob: glob.below().into(),
                    entry,
                }),
                Reading::Folder | Reading::FileOrFolder => members.push(SetGlob {
                    glob: glob.below().into(),
                    entry,
                }),
            }
        }
        (
            members.into_iter().collect(),
            if_folders.into_iter().collect(),
        )
    }
}
