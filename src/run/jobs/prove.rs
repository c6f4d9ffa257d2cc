//! Runs a landed task's `verify` without the part of its work that is no test. If it then fails, it proves the work.

use super::shell::Shell;
use super::verify::old_tests;
use super::{BranchJob, prepare};
use crate::base::error::{Error, Result};
use crate::base::ids::TaskId;
use crate::os::git::tree::reversed;
use crate::repo::kinds;
use crate::run::model::Answer;
use crate::run::workspace::worktree::Worktree;

pub(super) fn run(job: &BranchJob<'_>, task: TaskId) -> Result<Answer> {
    let (context, landed) = (job.context, &job.assignment.task);
    let repository = &context.repository;
    let planned = &context.team().tasks[task];
    let Some(done_at) = &landed.done_at else {
        return Err(Error::new("the task has not landed"));
    };

    let mut undo = reversed(&landed.wrote);
    undo.retain(|path, _| !kinds::is_test(path));

    // Any check fails without the script that it runs, which says nothing of the code beside that.
    let scripts = old_tests::scripts_of(context.plan(), planned.details.verify.as_deref());
    let runs_tests = |path: &String| scripts.contains(path) || kinds::is_test_runner(path);
    if !undo.keys().all(runs_tests) {
        undo.retain(|path, _| !runs_tests(path));
    }

    let without =
        repository.work_of(&repository.git.revision(done_at)?, &undo, &planned.subject)?;
    let mut worktree = Worktree::open(repository, job.slot)?;
    let mut shell = Shell::of_run(job, &worktree, "evidence")?;
    shell.name_task(task);

    // A `setup` that fails here may have met a fault of the machine, so only the check itself counts.
    prepare::show_and_set_up(&shell, &mut worktree, &without)?;
    let failure = shell.verify_task(task, &worktree)?;
    Ok(Answer::Checked {
        failure: failure.map(|failure| failure.text),
        only_in_pool: Vec::new(),
    })
}
