//! The jobs that end a run: reading the branch, running a check on one of its commits, and delivering it.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;

use super::shell::Shell;
use super::{Assignment, Context, land, prepare};
use crate::base::error::Result;
use crate::enforce::guard::completion;
use crate::os::files;
use crate::os::git::CommitId;
use crate::run::model::{Answer, CheckId, Delivery, Slot, Survey, Work};
use crate::run::workspace::branch::Branch;
use crate::run::workspace::checkout;
use crate::run::workspace::worktree::Worktree;

/// The name under `logs/` for the closing checks. No task's name starts with `+`.
const LOGS: &str = "+closing";
/// How the names of `TEAMPLAN_TASK` and `TEAMPLAN_TEAMMATE` begin.
const TASK_VARIABLES: &str = "TEAMPLAN_T";

pub fn survey(context: &Context<'_>, assignment: &Assignment) -> Result<Answer> {
    let git = &context.repository.git;
    let tip = match land::surprise(&Branch::of(&context.repository), &assignment.tip)? {
        Some(Answer::BranchMoved(tip)) => tip,
        Some(loss) => return Ok(loss),
        None => assignment.tip.clone(),
    };

    let mut commits = git.history(&[&tip.commit, "--not", &assignment.base])?;
    commits.insert(0, assignment.base.clone());
    let checks = closing_checks(context, &tip.commit)?;

    Ok(Answer::Surveyed {
        tip,
        survey: Survey { commits, checks },
    })
}

/// The plan's `verify` first, and then each task's. Tasks share one run of a command that cannot tell them apart.
fn closing_checks(context: &Context<'_>, tip: &CommitId) -> Result<Vec<CheckId>> {
    let team = context.team();
    let mut checks = Vec::from_iter(team.settings.verify.as_ref().map(|_| CheckId::Plan));
    let mut commands = BTreeSet::from_iter(team.settings.verify.as_deref());
    let mut code_reads_variables = None;

    for (id, task) in team.tasks.iter_enumerated() {
        let Some(command) = task.recheck() else {
            continue;
        };

        let is_repeat = !commands.insert(command) && stays_in_worktree(command);
        if is_repeat && code_reads_variables.is_none() {
            let search = [
                "grep",
                "--quiet",
                "--fixed-strings",
                TASK_VARIABLES,
                tip,
                "--",
            ];
            code_reads_variables = Some(context.repository.git.succeeds(&search)?);
        }
        if !is_repeat || code_reads_variables == Some(true) {
            checks.push(CheckId::Task(id));
        }
    }
    Ok(checks)
}

/// Whether a command names no variable, and no file outside the worktree that could read one.
fn stays_in_worktree(command: &str) -> bool {
    let mut words = command.split(|c: char| c.is_whitespace() || "\"'=<;&|(".contains(c));
    !command.contains(['$', '~'])
        && !command.contains(TASK_VARIABLES)
        && !words.any(|word| word.starts_with('/') || word.starts_with("../"))
}

/// A `setup` that fails on the commit fails the check.
pub fn check(
    context: &Context<'_>,
    check: CheckId,
    commit: &CommitId,
    slot: Slot,
    is_cancelled: &AtomicBool,
) -> Result<Answer> {
    let repository = &context.repository;
    let team = context.team();
    let mut worktree = Worktree::open(repository, slot)?;
    let logs = files::new_numbered_folder(&repository.state.logs().join(LOGS))?;
    let mut shell = Shell::new(context, &worktree, logs, is_cancelled)?;

    let (command, timeout) = match check {
        CheckId::Plan => (&team.settings.verify, team.settings.timeout),
        CheckId::Task(task) => {
            shell.name_task(task);
            let task = &team.tasks[task];
            (&task.details.verify, Some(completion::timeout(team, task)))
        }
    };

    let tree = Work::none_on(repository.git.revision(commit)?);
    let mut failure = prepare::show_and_set_up(&shell, &mut worktree, &tree)?;
    if let Some(command) = command.as_ref().filter(|_| failure.is_none()) {
        failure = shell.verify(command, &worktree, timeout)?;
    }
    Ok(Answer::Verified(failure))
}

pub fn deliver(context: &Context<'_>, assignment: &Assignment) -> Result<Answer> {
    let repository = &context.repository;
    if let Some(answer) = land::surprise(&Branch::of(repository), &assignment.tip)? {
        return Ok(answer);
    }

    if !context.team().delivers_to_checkout() {
        return Ok(Answer::Delivered(Delivery::Made));
    }
    checkout::deliver(repository, &assignment.base, &assignment.tip).map(Answer::Delivered)
}
