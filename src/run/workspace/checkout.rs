//! Puts the result of a shared run into the user's checkout, as uncommitted changes. It overwrites nothing of theirs.
//!
//! A ref remembers what was last put there, so that a later run can tell it from the user's own changes. While files are
//! being written, its commit has the one before as a second parent, since a kill would leave some files of each.

use std::collections::{BTreeMap, BTreeSet};
use std::iter;
use std::path::Path;

use super::{OWN_IDENTITY, Repository};
use crate::base::error::Result;
use crate::os::files;
use crate::os::git::tree::{Change, Changes, Entry};
use crate::os::git::{self, CommitId, Revision};
use crate::run::model::Delivery;

const DELIVERED: &str = "delivered";

/// Puts the branch's work into the checkout: all of it, or else none.
pub fn deliver(repository: &Repository, base: &CommitId, tip: &Revision) -> Result<Delivery> {
    let git = &repository.git;

    // The user may have merged a part of the work. What they have taken out of their own history is not the team's to bring back.
    let fork = match git.merge_base("HEAD", &tip.commit)? {
        Some(fork) if git.holds(&fork, base)? => fork,
        _ => base.clone(),
    };

    let (writes, obstacles) = writes_for(repository, &git.diff_trees(&fork, &tip.tree)?)?;
    if !obstacles.is_empty() {
        return Ok(Delivery::Obstructed(obstacles));
    }

    let earlier = git.commit(&repository.reference(DELIVERED))?;
    remember(repository, &tip.tree, &fork, earlier.as_ref())?;
    write(repository, &writes)?;
    if earlier.is_some() {
        remember(repository, &tip.tree, &fork, None)?;
    }
    Ok(Delivery::Made)
}

/// Undoes what the run has put into the checkout, where the user has neither changed nor committed it.
pub fn take_back(repository: &Repository) -> Result<()> {
    let (writes, obstacles) = writes_for(repository, &Changes::new())?;
    if obstacles.is_empty() {
        write(repository, &writes)?;
    }
    Ok(())
}

/// Notes that the changes from `base` to `tree` are in the checkout, perhaps with `earlier` ones, and are not the user's.
pub fn remember(
    repository: &Repository,
    tree: &str,
    base: &CommitId,
    earlier: Option<&CommitId>,
) -> Result<()> {
    let subject = "Put into the checkout by teamplan";
    let git = repository.git.clone().with_settings(&OWN_IDENTITY);
    let commit = git.commit_tree(tree, iter::once(base).chain(earlier), subject)?;
    repository.set_reference(DELIVERED, &commit).map(drop)
}

/// What the run last put into the checkout, and then each earlier result that it may not have fully replaced.
pub fn delivered(repository: &Repository) -> Result<Vec<Changes>> {
    let git = &repository.git;

    let mut deliveries = Vec::new();
    let mut name = repository.reference(DELIVERED);
    while let Some(commit) = git.commit(&name)? {
        deliveries.push(git.diff_trees(&format!("{commit}^"), &commit)?);
        name = format!("{commit}^2");
    }
    Ok(deliveries)
}

/// Whether one of these deliveries has left a path as it is `now`.
fn is_delivered(deliveries: &[Changes], path: &str, now: &Change) -> bool {
    let mut changes = deliveries.iter().filter_map(|changes| changes.get(path));
    changes.any(|change| change.new == now.new)
}

/// The paths with uncommitted changes, but for those that are just as the run put them there.
pub fn users_changes(repository: &Repository) -> Result<BTreeSet<String>> {
    let mut paths = git::changed_paths(&repository.checkout, None)?;
    let deliveries = delivered(repository)?;
    let written = deliveries.iter().flat_map(Changes::keys);

    for (path, now) in read(repository, written.filter(|path| paths.contains(*path)))? {
        if is_delivered(&deliveries, &path, &now) {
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
    let committed = match &head {
        Some(head) => git.entries(head)?,
        None => BTreeMap::new(),
    };
    let uncommitted = git::changed_paths(&repository.checkout, None)?;

    // A file that git finds unchanged is not read, so one that a sparse checkout leaves out is no deletion.
    let is_in_doubt = |path: &str| uncommitted.contains(path) || !committed.contains_key(path);
    let mut on_disk = paths.clone();
    let is_submodule = |path: &str| {
        committed.get(path).is_some_and(Entry::is_submodule)
            && git::is_checkout(&repository.checkout.join(path))
    };
    on_disk.retain(|path| {
        is_in_doubt(path) && (is_file(&repository.checkout, path) || is_submodule(path))
    });

    // Where the disk keeps no modes or links, git goes by those that the index has.
    let index = git.scratch_index(head.as_deref())?;
    let mut last_delivery = delivered(repository)?
        .into_iter()
        .next()
        .unwrap_or_default();
    last_delivery.retain(|path, change| on_disk.contains(path) && change.new.is_some());
    index.git.stage(&last_delivery)?;
    index.git.stage_files(&on_disk)?;
    let found = git.entries(&index.git.write_tree()?)?;

    let mut changes = Changes::new();
    for path in paths {
        let old = committed.get(path).cloned();
        let new = if on_disk.contains(path) {
            found.get(path).cloned()
        } else {
            old.clone().filter(|_| !is_in_doubt(path))
        };
        changes.insert(path.clone(), Change { old, new });
    }
    Ok(changes)
}

/// The writes that make the changes and undo those of an earlier delivery that they lack, and the paths that prevent that.
fn writes_for(repository: &Repository, changes: &Changes) -> Result<(Changes, Vec<String>)> {
    let deliveries = delivered(repository)?;
    let paths = deliveries.iter().chain([changes]).flat_map(Changes::keys);

    let mut writes = Changes::new();
    let mut obstacles = Vec::new();
    for (path, now) in read(repository, paths)? {
        let is_ours = is_delivered(&deliveries, &path, &now);
        let new = match changes.get(&path) {
            Some(change) if change.new == now.new => continue,
            // The user has had this very change, and has committed their own version of it.
            Some(change)
                if is_delivered(&deliveries, &path, change)
                    && now.old != change.old
                    && !is_ours =>
            {
                continue;
            }
            Some(change)
                if (is_ours || change.old == now.new) && can_write(repository, &path, change) =>
            {
                change.new.clone()
            }
            Some(_) => {
                obstacles.push(path);
                continue;
            }
            None if is_ours && now.old != now.new => now.old,
            None => continue,
        };
        writes.insert(path, Change { old: now.new, new });
    }

    obstacles.extend(in_the_way(&repository.checkout, &writes));
    Ok((writes, obstacles))
}

/// A submodule can be moved if it is checked out, but neither added nor removed.
fn can_write(repository: &Repository, path: &str, change: &Change) -> bool {
    let is_move = [&change.old, &change.new]
        .iter()
        .all(|side| side.as_ref().is_some_and(Entry::is_submodule));
    !change.is_of_submodule() || is_move && git::is_checkout(&repository.checkout.join(path))
}

/// The files that lie where a new file needs a folder, or in a folder where it needs none, and that are not to go.
fn in_the_way(checkout: &Path, writes: &Changes) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for (path, change) in writes {
        if change.new.is_none() || change.is_of_submodule() {
            continue;
        }
        if let Some(above) = files::non_folder_above(checkout, path) {
            found.insert(above.to_owned());
        } else if !is_file(checkout, path) {
            let inside = files::below(&checkout.join(path));
            found.extend(inside.filter_map(|file| path_in(checkout, &file)));
        }
    }

    found.retain(|path| writes.get(path).is_none_or(|change| change.new.is_some()));
    found
}

fn write(repository: &Repository, writes: &Changes) -> Result<()> {
    let mut writes = writes.clone();
    for (path, change) in writes.extract_if(.., |_, change| change.is_of_submodule()) {
        let submodule = repository.git.at(&repository.checkout.join(path));
        let commit = change.new.map(|new| new.id).unwrap_or_default();
        if submodule.commit(&commit)?.is_none() {
            submodule.run(&["fetch", "--quiet"])?;
        }
        submodule.run(&["checkout", "--quiet", "--detach", &commit])?;
    }

    let writes = writes.into_iter();
    let (additions, removals): (Changes, Changes) = writes.partition(|(_, it)| it.new.is_some());

    // git writes the files elsewhere first. One that a kill or a full disk cut short in the checkout would pass for the user's.
    let drafts = repository.state.path().join("delivery");
    files::remove_all(&drafts)?;
    let index = repository.git.scratch_index(None)?;
    index.git.stage(&additions)?;
    let prefix = format!("--prefix={}/", drafts.display());
    index.git.run(&["checkout-index", "--all", &prefix])?;

    // git does not miss a file that a sparse checkout leaves out, until it is told to look.
    let mut left_out: Vec<String> = removals.keys().cloned().collect();
    left_out.retain(|path| !is_file(&repository.checkout, path));
    if !left_out.is_empty() {
        let look = ["update-index", "--no-skip-worktree", "-z", "--stdin"];
        repository.git.ask_with(&look, &left_out)?;
    }

    for path in removals.keys() {
        files::remove_with_folders(&repository.checkout, path)?;
    }

    for path in additions.keys() {
        files::move_file(&drafts.join(path), &repository.checkout.join(path))?;
    }
    files::remove_all(&drafts)
}

/// The path of a file from the top of the checkout, if it lies in it.
pub fn path_in(checkout: &Path, file: &Path) -> Option<String> {
    Some(file.strip_prefix(checkout).ok()?.to_str()?.to_owned())
}

/// Whether a path is a file or a link, and is not reached through a link.
fn is_file(checkout: &Path, path: &str) -> bool {
    let found = checkout.join(path).symlink_metadata();
    found.is_ok_and(|found| found.is_file() || found.is_symlink())
        && files::non_folder_above(checkout, path).is_none()
}
