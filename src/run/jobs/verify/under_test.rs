//! Finds the files that some tests import, so that their failure can be laid at the door of the code.

use std::collections::BTreeSet;

use crate::base::error::Result;
use crate::imports::ImportGraph;
use crate::os::git::tree::Changes;
use crate::repo::Repo;
use crate::run::jobs::TaskJob;
use crate::run::model::Work;
use crate::run::workspace::paths;
use crate::run::workspace::worktree::Worktree;

/// The search stops at this many files. It goes outward from the tests, so it has the nearest.
const MOST_FILES: usize = 300;

/// The worktree shows the work. Tests that come before their code may import what the plan says is to be written.
pub fn imported_by(
    job: &TaskJob<'_>,
    worktree: &Worktree<'_>,
    work: &Work,
    tests: &Changes,
) -> Result<Vec<String>> {
    if !tests.keys().any(|path| ImportGraph::can_read(path)) {
        return Ok(Vec::new());
    }

    let mut files = BTreeSet::from_iter(job.repository.git.entries(&work.head.tree)?.into_keys());
    files.extend(paths::named_by_any_task(job.plan));
    let files = Vec::from_iter(files);

    let repo = Repo::new(worktree.path().to_owned(), true);
    let graph = ImportGraph::new(&repo, &files);
    let mut found = Vec::from_iter(tests.keys().cloned());
    let mut next = 0;
    while next < found.len() && found.len() < MOST_FILES {
        for import in graph.imports_of(&found[next]).iter() {
            if !found.contains(&import.target) {
                found.push(import.target.clone());
            }
        }
        next += 1;
    }
    Ok(found.split_off(tests.len()))
}
