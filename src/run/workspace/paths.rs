//! Holds one changed path against the plan. git names a path from the top of the checkout, and the plan from its root.

use std::path::Path;

use crate::base::ids::TaskId;
use crate::check::ResolvedPlan;
use crate::os::git::tree::Change;
use crate::paths::nfc;
use crate::team::ownership::{Access, Permission, as_file, path_sets};

/// A path of the repository, as the plan would name it. `None` if it is outside the root.
pub fn from_root(plan: &ResolvedPlan, path: &str) -> Option<String> {
    let root = plan.project.repo.root_from_top();
    let inside = Path::new(path).strip_prefix(root).ok()?;
    Some(nfc(inside.to_str()?).into_owned())
}

/// What a task may do to a path of the repository.
pub fn permission(plan: &ResolvedPlan, task: TaskId, path: &str, change: &Change) -> Permission {
    match judged_as(plan, path, change.is_of_submodule()) {
        Some(file) => plan.permission(plan.team.owner_of(task), &file),
        None => Permission::Forbidden,
    }
}

/// Whether a path is the task's owner's own, or one that tools rewrite.
pub fn may_change(plan: &ResolvedPlan, task: TaskId, path: &str, change: &Change) -> bool {
    matches!(
        permission(plan, task, path, change),
        Permission::Owned | Permission::Generated
    )
}

/// Whether a task can land a change only because of `unowned: grant`.
pub fn is_grant(plan: &ResolvedPlan, task: TaskId, path: &str, change: &Change) -> bool {
    plan.team.grants_unowned() && permission(plan, task, path, change) == Permission::Unowned
}

/// Whether the plan lets some task land a change to a path.
pub fn is_the_teams(plan: &ResolvedPlan, path: &str) -> bool {
    let is_owned = from_root(plan, path).is_some_and(|file| {
        let writers = plan.ownership.writers(&file);
        writers.iter().any(|owner| owner.teammate().is_some())
    });
    (is_owned || is_generated(plan, path)) && !is_journal(plan, path)
}

pub fn is_generated(plan: &ResolvedPlan, path: &str) -> bool {
    from_root(plan, path).is_some_and(|file| plan.ownership.is_generated(&file))
}

pub fn is_journal(plan: &ResolvedPlan, path: &str) -> bool {
    from_root(plan, path).is_some_and(|path| plan.team.journals().any(|journal| journal == path))
}

/// Whether a task's `files` name a path.
pub fn is_named(plan: &ResolvedPlan, task: TaskId, path: &str, change: &Change) -> bool {
    let files = &plan.team.tasks[task].details.files;
    let (named, excluded) = path_sets(files, &plan.project.repo);

    from_root(plan, path).is_some_and(|path| {
        let inside = as_file(&path, change.is_of_submodule());
        (named.contains(&path) || named.contains(&inside)) && !excluded.contains(&inside)
    })
}

/// Whether a task's `files` name a path by an entry that stands for nothing else.
pub fn is_named_outright(plan: &ResolvedPlan, task: TaskId, path: &str) -> bool {
    named_outright(plan, task).iter().any(|named| named == path)
}

/// The entries of a task's `files` that are no globs, as paths of the repository.
pub fn named_outright(plan: &ResolvedPlan, task: TaskId) -> Vec<String> {
    let (named, _) = path_sets(&plan.team.tasks[task].details.files, &plan.project.repo);
    let literals = named
        .members()
        .iter()
        .filter(|member| member.glob.is_literal());
    literals
        .map(|member| plan.project.repo.path_from_top(member.glob.named_path()))
        .collect()
}

/// The paths that any task's `files` name outright.
pub fn named_by_any_task(plan: &ResolvedPlan) -> impl Iterator<Item = String> {
    let tasks = plan.team.task_ids();
    tasks.flat_map(|task| named_outright(plan, task))
}

/// The entry by which a task's owner has a path. `None` for a grant, and for an entry that takes every path.
pub fn owning_entry<'a>(plan: &'a ResolvedPlan, task: TaskId, path: &str) -> Option<&'a str> {
    let file = from_root(plan, path)?;
    let Access::Included(entry) = plan.ownership.access(plan.team.owner_of(task), &file) else {
        return None;
    };
    entry
        .contains(|character| !"*./".contains(character))
        .then_some(entry)
}

/// "`the/path` belongs to …"
pub fn describe_stray(plan: &ResolvedPlan, path: &str, change: &Change) -> String {
    match judged_as(plan, path, change.is_of_submodule()) {
        Some(file) => format!("{path} {}", plan.ownership.describe_owner(&file)),
        None => format!("{path} is outside the root"),
    }
}

/// A submodule that no entry names belongs to whoever may write a file in it.
fn judged_as(plan: &ResolvedPlan, path: &str, is_folder: bool) -> Option<String> {
    let path = from_root(plan, path)?;
    let is_unnamed_folder = is_folder && plan.ownership.writers(&path).is_empty();
    Some(as_file(&path, is_unnamed_folder))
}
