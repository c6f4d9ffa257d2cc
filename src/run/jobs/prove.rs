//! Runs a landed task's `verify` without the part of its work that is no test. If it then fails, it proves the work.

use std::sync::atomic::AtomicBool;

use super::shell::Shell;
use super::verify::old_tests;
use super::{Assignment, Context, prepare};
use crate::base::error::{Error, Result};
use crate::base::ids::TaskId;
use crate::os::git::tree::reversed;
use crate::repo::kinds;
use crate::run::model::{Answer, Slot};
use crate::run::workspace::worktree::Worktree;

pub fn run(
    context: &Context<'_>,
    assignment: &Assignment,
    task: TaskId,
    slot: Slot,
    is_cancelled: &AtomicBool,
) -> Result<Answer> {
    let repository = &context.repository;
    let planned = &context.team().tasks[task];
    let done_at = assignment
        .task
        .done_at
        .as_ref()
        .ok_or_else(|| Error::new("the task has not landed"))?;

    let mut undo = reversed(&assignment.task.wrote);
    undo.retain(|path, _| !kinds::is_test(path));

    // Any check fails without the script that it runs, which says nothing of the code beside that.
    let scripts = old_tests::scripts_of(context.plan(), planned.details.verify.as_deref());
    let runs_tests = |path: &String| scripts.contains(path) || kinds::is_test_runner(path);
    if !undo.keys().all(runs_tests) {
        undo.retain(|path, _| !runs_tests(path));
    }

    let without =
        repository.work_of(&repository.git.revision(done_at)?, &undo, &planned.subject)?;
    let mut worktree = Worktree::open(repository, slot)?;
    let mut shell = Shell::of_run(context, &worktree, "evidence", is_cancelled)?;
    shell.name_task(task);

    // A `setup` that fails here may have met a fault of the machine, so only the check itself counts.
    prepare::show_and_set_up(&shell, &mut worktree, &without)?;
    let failure = shell.verify_task(task, &worktree)?;
    Ok(Answer::Checked {
        failure: failure.map(|failure| failure.text),
        only_in_pool: Vec::new(),
    })
}
