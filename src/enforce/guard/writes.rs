//! Judges a write to a file.

use super::{Answer, Caller, Event};
use crate::base::error::Result;
use crate::base::ids::{Owner, TeammateId};
use crate::base::text::{backticked, backticked_list};
use crate::check::ResolvedPlan;
use crate::team::ownership::Access;

pub fn judge(plan: &ResolvedPlan, event: &Event, caller: Caller<'_>, file: &str) -> Result<Answer> {
    let (repo, file) = (&plan.project.repo, event.absolute(plan, file));
    let Some(landing) = repo.resolve_path(&file)? else {
        // Outside the repository, the client's own permissions decide.
        if caller == Caller::Lead || !repo.is_in_a_checkout(&file)? {
            return Ok(Answer::Silent);
        }
        let (file, root) = (file.display(), repo.root().display());
        return Ok(Answer::Deny(format!(
            "teamplan: `{file}` is outside the team's root, `{root}`. Tell the lead what should change."
        )));
    };
    let (ownership, path) = (&plan.ownership, landing.path.as_str());
    let standing = || {
        format!(
            "teamplan: {} {}",
            backticked(path),
            ownership.describe_owner(path)
        )
    };
    Ok(match caller {
        Caller::Lead => match ownership.access(Owner::Lead, path) {
            Access::Granted(_) => Answer::Silent,
            Access::Protected(_) => Answer::Ask(format!("{}.", standing())),
            _ if ownership.writers(path).is_empty() => Answer::Silent,
            _ => Answer::Ask(format!("{}, who may be writing it now.", standing())),
        },
        Caller::Stranger(name) => Answer::Deny(format!(
            "{}, and {} is not on the team {}. Change no file here; tell the lead what should change.",
            standing(),
            backticked(name),
            backticked(&plan.team.name.value),
        )),
        Caller::Teammate(teammate) if !ownership.access(teammate, path).is_allowed() => {
            Answer::Deny(format!(
                "{}. {} Do not write it another way; tell the lead what should change, and go on with the rest of your task.",
                standing(),
                limits(plan, teammate, path),
            ))
        }
        Caller::Teammate(teammate) => {
            let is_isolated = plan.team.teammates[teammate].launch.isolation.is_some();
            // Elsewhere the write would be in no merge, and could replace another owner's.
            match if is_isolated {
                event.worktree(plan)?
            } else {
                None
            } {
                Some(own) if Some(&own) != landing.worktree.as_ref() => Answer::Deny(format!(
                    "{}. Write it only in your own worktree, `{}`.",
                    standing(),
                    own.display()
                )),
                _ => Answer::Silent,
            }
        }
    })
}

/// What the teammate may do instead.
fn limits(plan: &ResolvedPlan, teammate: TeammateId, path: &str) -> String {
    let teammate = &plan.team.teammates[teammate];
    let name = backticked(&teammate.name.value);
    let Some(journal) = teammate.journal() else {
        return format!(
            "You are {name}, of type {}, and write no files.",
            backticked(&teammate.agent_type.name.value)
        );
    };
    if plan.ownership.is_generated(path) {
        return "Tools generate it, so run the tool in place of editing it.".to_owned();
    }
    let entries = teammate
        .exclusive_write
        .iter()
        .map(|entry| &entry.text)
        .chain([&journal]);
    format!(
        "You are {name}, and your paths are {}.",
        backticked_list(entries, "and")
    )
}
