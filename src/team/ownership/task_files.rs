//! Whether a task's `files` lie within its owner's paths.

use super::reader::EntryReader;
use super::{Ownership, WriteSet};
use crate::base::ids::TeammateId;
use crate::base::source::Spanned;
use crate::paths::{Glob, PathEntry, PathSet, Reading, StepBudget, Undecided};
use crate::plan::Entries;
use crate::repo::Repo;

/// Looks for paths that one task names and its owner may not write.
struct Search<'a> {
    ownership: &'a Ownership,
    owner: &'a WriteSet,
    reader: EntryReader<'a>,
    /// What the task's own `!` entries take out.
    left_out: PathSet,
    budget: &'a StepBudget,
}

impl Ownership {
    /// Each of a task's `files` that reaches a path which its owner may not write, with that path.
    pub fn unowned_files<'f>(
        &self,
        owner: TeammateId,
        files: &'f Entries,
        repo: &Repo,
        budget: &StepBudget,
    ) -> Vec<(&'f Spanned<PathEntry>, Result<String, Undecided>)> {
        let reader = EntryReader::new(repo);
        let search = Search {
            ownership: self,
            owner: &self.sets[owner],
            left_out: reader.excluded(files),
            reader,
            budget,
        };

        let mut unowned = Vec::new();
        for file in files.iter().filter(|file| !file.negated) {
            if let Some(path) = search.in_entry(file).transpose() {
                unowned.push((file, path));
            }
        }
        unowned
    }
}

impl Search<'_> {
    fn in_entry(&self, entry: &PathEntry) -> Result<Option<String>, Undecided> {
        for glob in &entry.globs {
            let unowned = match self.reader.read(glob) {
                Reading::File | Reading::GuessedFile => self.in_glob(glob)?,
                Reading::Folder => self.in_glob(&glob.below())?,
                // Either reading may be the one meant, so both have to fail.
                Reading::FileOrFolder => {
                    let as_file = self.in_glob(glob)?;
                    let as_folder = self.in_glob(&glob.below())?;
                    as_folder.and(as_file)
                }
            };

            if unowned.is_some() {
                return Ok(unowned);
            }
        }
        Ok(None)
    }

    fn in_glob(&self, glob: &Glob) -> Result<Option<String>, Undecided> {
        if self.owner.journal.as_deref() == Some(glob.text()) {
            return Ok(None);
        }

        let generated = &self.ownership.generated;
        let covered = [&self.owner.included, generated, &self.left_out];
        if let Some(path) = PathSet::find_outside(glob, &covered, self.budget)? {
            return Ok(Some(path));
        }

        let harmless = [generated, &self.left_out];
        if let Some(path) = self
            .owner
            .excluded
            .intersects(glob, &harmless, self.budget)?
        {
            return Ok(Some(path));
        }

        // Every `dir/**` holds a protected `MEMORY.md`, so only a glob with nothing else in it is unowned.
        let closed = [&self.ownership.protected, &self.ownership.journals];
        match PathSet::find_outside(glob, &closed, self.budget)? {
            Some(_) => Ok(None),
            None => PathSet::find_outside(glob, &[&self.left_out], self.budget),
        }
    }
}
