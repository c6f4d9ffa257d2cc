//! Sorts a task's changes into those that land, those that are set aside, and those that enter no commit at all.

use std::collections::BTreeSet;

use crate::base::error::Result;
use crate::os::git::tree::{Change, Changes};
use crate::prompt::entry_texts;
use crate::repo::kinds;
use crate::run::jobs::TaskJob;
use crate::run::workspace::{ignored, paths};
use crate::team::ownership::Permission;

/// In bytes. No grant takes a larger file.
pub const LARGEST_GRANT: u64 = 1_000_000;

#[derive(Default)]
pub struct Sorted {
    pub own: Changes,
    pub strays: Changes,
    /// Logs, caches, keys and large files that the plan has not asked for, and what the user's checkout ignores. A folder of
    /// dependencies or a cache stands for its files.
    pub left_out: Vec<String>,
    /// The ignored files and folders in which the agent has written.
    pub ignored: Vec<String>,
    /// Whether the worktree's index holds the base with `own`, and nothing else.
    pub is_as_index: bool,
}

enum Fate {
    Lands,
    Stray,
    LeftOut,
    /// The change is a tool's or the run's own, and nobody needs to hear of it.
    Dropped,
}

/// `hidden` are the `.gitignore` files that hide themselves, which git would never commit.
pub fn sort(job: &TaskJob<'_>, changes: Changes, hidden: &BTreeSet<String>) -> Result<Sorted> {
    let added = changes
        .iter()
        .filter(|(_, change)| change.old.is_none())
        .map(|(path, _)| path);
    let mut private = BTreeSet::from_iter(ignored::among(&job.repository.git, added.clone())?);
    private.extend(
        added
            .filter(|path| job.context.briefing.contains(*path))
            .cloned(),
    );

    let mut sorted = Sorted::default();
    for (path, change) in changes {
        let fate = if hidden.contains(&path) {
            Fate::Stray
        } else if private.contains(&path) && !is_asked_for(job, &path, &change) {
            Fate::LeftOut
        } else {
            fate(job, &path, &change)?
        };

        match fate {
            Fate::Lands => drop(sorted.own.insert(path, change)),
            Fate::Stray => drop(sorted.strays.insert(path, change)),
            Fate::LeftOut => sorted
                .left_out
                .push(kinds::installed_folder(&path).unwrap_or(&path).to_owned()),
            Fate::Dropped => {}
        }
    }
    sorted.left_out.dedup();
    Ok(sorted)
}

/// Whether the task's `files` ask for a path that the checkout ignores. No glob asks for a file that the user has there.
fn is_asked_for(job: &TaskJob<'_>, path: &str, change: &Change) -> bool {
    let plan = job.plan;
    let is_the_users = job
        .repository
        .checkout
        .join(path)
        .symlink_metadata()
        .is_ok();

    paths::is_named_outright(plan, job.id, path)
        || paths::is_named(plan, job.id, path, change) && !is_the_users && !kinds::is_junk(path)
}

fn fate(job: &TaskJob<'_>, path: &str, change: &Change) -> Result<Fate> {
    let plan = job.plan;
    let can_write = plan.team.owner(job.id).can_write();

    let is_broad = match paths::permission(plan, job.id, path, change) {
        // A teammate that only reads may still run a tool that rewrites such a file.
        Permission::Generated if !can_write => return Ok(Fate::Dropped),
        Permission::Owned if paths::is_journal(plan, path) => return Ok(Fate::Dropped),
        Permission::Generated => false,
        Permission::Owned => {
            paths::owning_entry(plan, job.id, path).is_none() && !paths::is_generated(plan, path)
        }
        Permission::Unowned if plan.team.grants_unowned() => true,
        // Until a project has a `.gitignore`, whoever runs its tests makes caches in the paths of others.
        Permission::Unowned | Permission::Forbidden
            if change.old.is_none() && kinds::is_installed(path) =>
        {
            return Ok(Fate::LeftOut);
        }
        Permission::Unowned | Permission::Protected | Permission::Forbidden => {
            return Ok(Fate::Stray);
        }
    };

    if is_unnamed_control(job, path) || is_link_out(job, path, change)? {
        return Ok(Fate::Stray);
    }
    if is_broad && is_no_work(job, path, change)? && !paths::is_named_outright(plan, job.id, path) {
        return Ok(Fate::LeftOut);
    }
    Ok(Fate::Lands)
}

/// Whether a change is to CI, a hook or an agent's settings, and no entry has the name of its hidden folder or its own.
fn is_unnamed_control(job: &TaskJob<'_>, path: &str) -> bool {
    let plan = job.plan;
    if !kinds::is_control(path) || paths::is_generated(plan, path) {
        return false;
    }

    let mut entries = entry_texts(&job.planned.details.files);
    entries.extend(paths::owning_entry(plan, job.id, path));
    let mut names = path
        .split('/')
        .filter(|name| name.starts_with('.') || path.ends_with(name));
    !names.any(|name| entries.iter().any(|entry| entry.contains(name)))
}

fn is_link_out(job: &TaskJob<'_>, path: &str, change: &Change) -> Result<bool> {
    let Some(link) = change.new.as_ref().filter(|new| new.is_link()) else {
        return Ok(false);
    };
    let target = job.repository.git.text_of(link)?;

    let mut depths =
        target
            .split('/')
            .scan(path.matches('/').count().cast_signed(), |depth, part| {
                *depth += isize::from(!matches!(part, "" | "." | "..")) - isize::from(part == "..");
                Some(*depth)
            });
    Ok(target.starts_with('/') || depths.any(|depth| depth < 0))
}

/// Whether a change writes a log, a cache, a key or a large file. A lockfile may be large.
fn is_no_work(job: &TaskJob<'_>, path: &str, change: &Change) -> Result<bool> {
    let Some(new) = change.new.as_ref().filter(|new| !new.is_submodule()) else {
        return Ok(false);
    };
    if kinds::is_junk(path) || kinds::is_manifest(path) {
        return Ok(kinds::is_junk(path));
    }

    let size = job.repository.git.line(&["cat-file", "-s", &new.id])?;
    Ok(size.parse().is_ok_and(|size: u64| size > LARGEST_GRANT))
}

/// "the/path belongs to …"
pub fn describe_stray(job: &TaskJob<'_>, path: &str, change: &Change) -> String {
    let (plan, task) = (job.plan, job.id);
    let is_permitted =
        paths::may_change(plan, task, path, change) || paths::is_grant(plan, task, path, change);

    if is_permitted && is_unnamed_control(job, path) {
        format!("{path} tells CI, git or an agent what to run, and the plan does not name it")
    } else if is_permitted && change.new.as_ref().is_some_and(|new| new.is_link()) {
        format!("{path} is a link that leaves the repository")
    } else {
        paths::describe_stray(plan, path, change)
    }
}
