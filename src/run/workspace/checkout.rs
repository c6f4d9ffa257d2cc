//! Puts the result of a shared run into the user's checkout, as uncommitted changes. It overwrites nothing of theirs.
//!
//! A ref remembers what was last put there, so that a later run can tell it from the user's own changes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use super::Repository;
use crate::base::error::Result;
use crate::os::files;
use crate::os::git::tree::{Change, Changes, Entry};
use crate::os::git::{self, CommitId, Revision};
use crate::run::model::{Delivery, Work};

const DELIVERED: &str = "delivered";

/// Puts the branch's work into the checkout: all of it, or else none.
pub fn deliver(repository: &Repository, base: &CommitId, tip: &Revision) -> Result<Delivery> {
    let git = &repository.git;
    let fork = git.ask(&["merge-base", "HEAD", &tip.commit])?.map(CommitId);
    let fork = git.revision(fork.as_ref().unwrap_or(base))?;

    let obstacles = put(repository, &git.diff_trees(&fork.tree, &tip.tree)?)?;
    if !obstacles.is_empty() {
        return Ok(Delivery::Obstructed(obstacles));
    }

    remember(
        repository,
        &repository.work_with_tree(&fork, tip.tree.clone(), "Put into the checkout by teamplan")?,
    )?;
    Ok(Delivery::Made)
}

/// Undoes what the run has put into the checkout, where the user has neither changed nor committed it.
pub fn take_back(repository: &Repository) -> Result<()> {
    put(repository, &Changes::new()).map(drop)
}

/// Notes that some work is in the checkout, and is not the user's.
pub fn remember(repository: &Repository, work: &Work) -> Result<()> {
    if !work.is_empty() {
        repository.git.run(&[
            "update-ref",
            &repository.reference(DELIVERED),
            &work.head.commit,
        ])?;
    }
    Ok(())
}

/// What the run last put into the checkout.
pub fn delivered(repository: &Repository) -> Result<Changes> {
    match repository.git.commit(&repository.reference(DELIVERED))? {
        Some(commit) => repository.git.diff_trees(&format!("{commit}^"), &commit),
        None => Ok(Changes::new()),
    }
}

/// The paths with uncommitted changes, but for those that are just as the run put them there.
pub fn users_changes(repository: &Repository) -> Result<BTreeSet<String>> {
    let mut paths = git::changed_paths(&repository.checkout, None)?;
    let mut delivered = delivered(repository)?;
    delivered.retain(|path, _| paths.contains(path));

    for (path, now) in read(repository, delivered.keys())? {
        if now.new == delivered[&path].new {
            paths.remove(&path);
        }
    }
    Ok(paths)
}

/// For each path, what `HEAD` has and what the checkout has.
pub fn read<'a>(
    repository: &Repository,
    paths: impl IntoIterator<Item = &'a String>,
) -> Result<Changes> {
    let paths: BTreeSet<&String> = paths.into_iter().collect();
    if paths.is_empty() {
        return Ok(Changes::new());
    }

    let git = &repository.git;
    let head = git.commit("HEAD")?;
    let committed = head
        .as_ref()
        .map(|head| git.entries(head))
        .transpose()?
        .unwrap_or_default();
    let uncommitted = git::changed_paths(&repository.checkout, None)?;

    // A file that git finds unchanged is not read, so one that a sparse checkout leaves out is no deletion.
    let is_in_doubt = |path: &str| uncommitted.contains(path) || !committed.contains_key(path);
    let on_disk = paths
        .iter()
        .filter(|path| is_in_doubt(path) && is_file(&repository.checkout, path));
    let on_disk: BTreeSet<&String> = on_disk.copied().collect();

    let index = git.scratch_index(head.as_deref())?;
    index.git.stage_files(&on_disk)?;
    let found = git.entries(&index.git.write_tree()?)?;

    let mut changes = Changes::new();
    for path in paths {
        let old = committed.get(path).cloned();
        let is_there = on_disk.contains(path) || !is_in_doubt(path);
        let new = if on_disk.contains(path) {
            found.get(path).cloned()
        } else {
            old.clone()
        };
        changes.insert(
            path.clone(),
            Change {
                old,
                new: new.filter(|_| is_there),
            },
        );
    }
    Ok(changes)
}

/// Makes the changes, and undoes those of an earlier delivery that they lack. Returns the paths that prevent that.
fn put(repository: &Repository, changes: &Changes) -> Result<Vec<String>> {
    let earlier = delivered(repository)?;

    let mut writes = Changes::new();
    let mut obstacles = Vec::new();
    for (path, now) in read(repository, changes.keys().chain(earlier.keys()))? {
        let is_ours = earlier.get(&path).is_some_and(|ours| ours.new == now.new);
        let wanted: Option<Entry> = match changes.get(&path) {
            Some(change) if change.new == now.new => continue,
            Some(change) if (is_ours || change.old == now.new) && !change.is_of_submodule() => {
                change.new.clone()
            }
            Some(_) => {
                obstacles.push(path);
                continue;
            }
            None if is_ours && now.old != now.new => now.old,
            None => continue,
        };
        writes.insert(
            path,
            Change {
                old: now.new,
                new: wanted,
            },
        );
    }

    obstacles.extend(in_the_way(&repository.checkout, &writes));
    if obstacles.is_empty() {
        write(repository, &writes)?;
    }
    Ok(obstacles)
}

/// The files that lie where a new file needs a folder, or in a folder where it needs none, and that are not to go.
fn in_the_way(checkout: &Path, writes: &Changes) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for (path, _) in writes.iter().filter(|(_, change)| change.new.is_some()) {
        if let Some(above) = files::non_folder_above(checkout, path) {
            found.insert(above.to_owned());
        } else if !is_file(checkout, path) {
            let inside = files::below(&checkout.join(path));
            found.extend(
                inside.filter_map(|file| {
                    Some(file.strip_prefix(checkout).ok()?.to_str()?.to_owned())
                }),
            );
        }
    }

    found.retain(|path| writes.get(path).is_none_or(|change| change.new.is_some()));
    found
}

fn write(repository: &Repository, writes: &Changes) -> Result<()> {
    let (additions, removals): (BTreeMap<_, _>, BTreeMap<_, _>) = writes
        .clone()
        .into_iter()
        .partition(|(_, change)| change.new.is_some());

    for path in removals.keys() {
        files::remove_all(&repository.checkout.join(path))?;

        // git has no empty folders, so those that the file leaves go too.
        let above = Path::new(path)
            .ancestors()
            .skip(1)
            .take_while(|folder| *folder != Path::new(""));
        above
            .map(|folder| repository.checkout.join(folder))
            .try_for_each(fs::remove_dir)
            .ok();
    }

    let index = repository.git.scratch_index(None)?;
    index.git.stage(&additions)?;
    index
        .git
        .run(&["checkout-index", "--force", "--all"])
        .map(drop)
}

/// Whether a path is a file or a link, and is not reached through a link.
fn is_file(checkout: &Path, path: &str) -> bool {
    let found = checkout.join(path).symlink_metadata();
    found.is_ok_and(|found| found.is_file() || found.is_symlink())
        && files::non_folder_above(checkout, path).is_none()
}
