//! Finds a migration whose number another task has used. The two have different names, so git sees no conflict.

use std::collections::BTreeSet;

use crate::base::error::Result;
use crate::base::text::backticked;
use crate::os::git::tree::Changes;
use crate::paths::Numbering;
use crate::run::jobs::TaskJob;
use crate::run::model::Work;
use crate::run::workspace::paths;

/// The first numbered file or folder on a path.
struct Numbered<'a> {
    path: &'a str,
    folder: &'a str,
    /// The name without its endings, which the files of one migration share.
    stem: &'a str,
    number: u32,
}

pub fn clash(job: &TaskJob<'_>, work: &Work, changes: &Changes) -> Result<Option<String>> {
    let mut ours = added(changes);
    if ours.is_empty() {
        return Ok(None);
    }
    ours.retain(|new| !paths::is_named_outright(job.plan, job.id, new.path));

    let git = &job.repository.git;
    let mut by_others = git.diff_trees(&job.assignment.base, &work.base.tree)?;
    by_others.retain(|path, _| !job.state.wrote.contains_key(path) && !changes.contains_key(path));

    for theirs in added(&by_others) {
        let is_twin = |new: &&Numbered<'_>| {
            (new.folder, new.number) == (theirs.folder, theirs.number) && new.stem != theirs.stem
        };
        if let Some(new) = ours.iter().find(is_twin)
            && is_sequence(job, new.folder)?
        {
            return Ok(Some(format!(
                "its work conflicts with the branch: {} has the number of {}, which another task has added; give it the next free one",
                backticked(new.path),
                backticked(theirs.path)
            )));
        }
    }
    Ok(None)
}

/// Whether each number in a folder has stood for one thing.
fn is_sequence(job: &TaskJob<'_>, folder: &str) -> Result<bool> {
    let entries = job.repository.git.entries(&job.assignment.base)?;
    let old = entries
        .keys()
        .filter_map(|path| Numbered::of(path))
        .filter(|old| old.folder == folder);
    let (numbers, stems): (BTreeSet<u32>, BTreeSet<&str>) =
        old.map(|old| (old.number, old.stem)).unzip();

    Ok(folder.to_lowercase().contains("migrat")
        || !numbers.is_empty() && numbers.len() == stems.len())
}

fn added(changes: &Changes) -> Vec<Numbered<'_>> {
    let new = changes.iter().filter(|(_, change)| change.old.is_none());
    new.filter_map(|(path, _)| Numbered::of(path)).collect()
}

impl<'a> Numbered<'a> {
    fn of(path: &'a str) -> Option<Self> {
        let mut starts = [0]
            .into_iter()
            .chain(path.match_indices('/').map(|(slash, _)| slash + 1));
        starts.find_map(|start| {
            let (folder, rest) = path.split_at(start);
            Some(Self {
                path,
                folder,
                stem: rest.split(['/', '.']).next()?,
                number: Numbering::of(rest)?.value(),
            })
        })
    }
}
