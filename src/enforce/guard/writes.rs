//! Judges a write to a file.

use std::path::Path;

use super::caller::Caller;
use super::{Answer, GuardRequest, RunKind};
use crate::base::error::Result;
use crate::base::ids::{Owner, TeammateId};
use crate::base::text::{backticked, backticked_list};
use crate::check::ResolvedPlan;
use crate::os::platform;
use crate::repo::ResolvedPath;
use crate::team::ownership::{Access, Permission};

pub(super) fn judge(
    plan: &ResolvedPlan,
    request: &GuardRequest<'_>,
    caller: Caller<'_>,
    run: RunKind,
    file: &Path,
) -> Result<Answer> {
    let repo = &plan.project.repo;
    let folder = platform::place(repo.root(), request.folder.unwrap_or(Path::new("")))?;
    let file = platform::place(&folder, file)?;

    match (repo.resolve_path(&file)?, caller) {
        (None, _) => judge_outside_root(plan, caller, run, &file),
        (Some(target), Caller::Lead) => Ok(judge_lead(plan, &target.path)),
        (Some(target), Caller::Stranger(name)) => Ok(deny_stranger(plan, name, &target.path)),
        (Some(target), Caller::Teammate(id)) => judge_teammate(plan, request, id, run, &target),
    }
}

/// Outside the repository, the client's own permissions decide.
fn judge_outside_root(
    plan: &ResolvedPlan,
    caller: Caller<'_>,
    run: RunKind,
    file: &Path,
) -> Result<Answer> {
    let repo = &plan.project.repo;
    if caller == Caller::Lead || !repo.is_in_a_checkout(file)? {
        return Ok(Answer::Silent);
    }

    Ok(Answer::Deny(format!(
        "teamplan: `{}` is outside the team's root, `{}`. Leave it, and {}.",
        file.display(),
        repo.root().display(),
        run.recourse(),
    )))
}

/// A person is at the lead's side, so the lead is asked and never denied.
fn judge_lead(plan: &ResolvedPlan, path: &str) -> Answer {
    let ownership = &plan.ownership;

    match ownership.access(Owner::Lead, path) {
        Access::Included(_) => Answer::Silent,
        Access::Protected(_) => Answer::Ask(format!("{}.", opening(plan, path))),
        _ if ownership.writers(path).is_empty() => Answer::Silent,
        _ => Answer::Ask(format!(
            "{}, who may be writing it now.",
            opening(plan, path)
        )),
    }
}

fn deny_stranger(plan: &ResolvedPlan, name: &str, path: &str) -> Answer {
    Answer::Deny(format!(
        "{}, and {} is not on the team {}. Change no file here; tell the lead what should change.",
        opening(plan, path),
        backticked(name),
        backticked(&plan.team.name.value),
    ))
}

fn judge_teammate(
    plan: &ResolvedPlan,
    request: &GuardRequest<'_>,
    teammate: TeammateId,
    run: RunKind,
    target: &ResolvedPath,
) -> Result<Answer> {
    let path = target.path.as_str();

    let is_allowed = match plan.permission(teammate, path) {
        Permission::Owned => true,
        // Only the runner can settle who gets an unowned path, so under a lead it stays closed.
        Permission::Unowned => run == RunKind::Headless && plan.team.grants_unowned(),
        Permission::Generated | Permission::Protected | Permission::Forbidden => false,
    };
    if !is_allowed {
        return Ok(Answer::Deny(format!(
            "{}. {} Do not write it another way; {}, and go on with the rest of your task.",
            opening(plan, path),
            limits(plan, teammate, path),
            run.recourse(),
        )));
    }

    if let Some(rival) = plan.rival(teammate, path) {
        return Ok(Answer::Deny(format!(
            "teamplan: {} may be writing {} now, and your entry for its folder was planned as a file. Leave it, and {}.",
            backticked(rival),
            backticked(path),
            run.recourse(),
        )));
    }

    if let Some(entry) = withheld_in_other_case(plan, teammate, target) {
        return Ok(Answer::Deny(format!(
            "teamplan: this disk ignores letter case, so {} would count as {}, which is not yours. \
             Choose another name, or {}.",
            backticked(path),
            backticked(entry),
            run.recourse(),
        )));
    }

    Ok(
        match where_to_write(plan, request, teammate, run, target)? {
            Some(advice) => Answer::Deny(format!("{}. {advice}", opening(plan, path))),
            None => Answer::Silent,
        },
    )
}

/// What to tell a teammate that writes outside its worktree. Such a write would be in no merge, and could replace the
/// work of another owner or of the user.
fn where_to_write(
    plan: &ResolvedPlan,
    request: &GuardRequest<'_>,
    teammate: TeammateId,
    run: RunKind,
    target: &ResolvedPath,
) -> Result<Option<String>> {
    let team = &plan.team;
    let asks_for_worktree = team.teammates[teammate].launch.isolation.is_some();
    if request.folder.is_none() || (run == RunKind::Led && !asks_for_worktree) {
        return Ok(None);
    }

    // A run starts each task in a worktree. `--teammate` alone may also guard a session that a user starts in the checkout.
    let is_frozen_by_run = team.target.is_chosen && team.target.is_headless();

    Ok(match request.worktree(plan)? {
        Some(own) if target.worktree.as_ref() != Some(&own) => Some(format!(
            "Write it only in your own worktree, `{}`.",
            own.display()
        )),
        None if is_frozen_by_run && target.worktree.is_none() => {
            Some("This is the user's checkout. Go back to the worktree that you began in, and write it there.".to_owned())
        }
        _ => None,
    })
}

/// A file that exists has been given the spelling of the disk, so only a new one can pass for another.
fn withheld_in_other_case<'a>(
    plan: &'a ResolvedPlan,
    teammate: TeammateId,
    target: &ResolvedPath,
) -> Option<&'a str> {
    let repo = &plan.project.repo;
    if !repo.ignores_case() {
        return None;
    }

    let root = match &target.worktree {
        Some(worktree) => repo.root_in(worktree),
        None => repo.root().to_owned(),
    };
    if root.join(&target.path).exists() {
        return None;
    }
    plan.ownership
        .withheld_in_other_case(teammate.into(), &target.path)
}

/// How each objection starts: with whose the path is.
fn opening(plan: &ResolvedPlan, path: &str) -> String {
    let owner = plan.ownership.describe_owner(path);
    format!("teamplan: {} {owner}", backticked(path))
}

/// What the teammate may do instead.
fn limits(plan: &ResolvedPlan, teammate: TeammateId, path: &str) -> String {
    let teammate = &plan.team.teammates[teammate];
    let name = backticked(&teammate.name.value);

    let Some(journal) = teammate.journal() else {
        let agent_type = backticked(&teammate.agent_type.name.value);
        return format!("You are {name}, of type {agent_type}, and write no files.");
    };

    if plan.ownership.is_generated(path) {
        return "Tools generate it, so run the tool in place of editing it.".to_owned();
    }

    let entries = teammate.exclusive_write.iter().map(|entry| &entry.text);
    let paths = backticked_list(entries.chain([&journal]), "and");
    format!("You are {name}, and your paths are {paths}.")
}
