//! Keeps copies of what an agent has written and no commit will have, since a later task or `clean` would remove it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::SystemTime;

use super::sorting::LARGEST_GRANT;
use crate::base::error::Result;
use crate::base::text::backticked_list;
use crate::launch::file_name;
use crate::os::files;
use crate::repo::kinds;
use crate::run::jobs::TaskJob;
use crate::run::model::event::EventKind;
use crate::run::workspace::worktree::{Loan, Worktree};
use crate::run::workspace::{Repository, ignored, paths};

/// The files that the task's `files` name outright and that it has written, though git ignores them. These are work.
pub fn named_and_ignored(
    job: &TaskJob<'_>,
    worktree: &Worktree<'_>,
    loan: &Loan,
) -> Result<Vec<String>> {
    let mut named = paths::named_outright(job.plan, job.id);
    named.retain(|path| is_written_since(worktree, path, loan.since));
    ignored::among(&worktree.folder.git, &named)
}

/// Returns the ignored files that were copied, with a folder that is ignored whole in place of its files.
pub fn keep_copies(
    job: &TaskJob<'_>,
    worktree: &mut Worktree<'_>,
    mut loan: Loan,
    left_out: &[String],
) -> Result<Vec<String>> {
    let repository = worktree.repository;
    let target = folder_of(repository, &job.planned.id).join(job.assignment.log.to_string());

    let mut written = ignored::files_of_project(&worktree.folder.git)?;
    let is_small = |path: &String| {
        let found = worktree.path().join(path).metadata();
        found.is_ok_and(|found| found.len() <= LARGEST_GRANT)
    };
    written.retain(|path| {
        is_written_since(worktree, path, loan.since)
            && !loan.edited.contains(path)
            && is_small(path)
    });

    let unwanted = left_out
        .iter()
        .filter(|path| !kinds::is_installed(path) && is_written_since(worktree, path, loan.since));
    let unwanted: Vec<&String> = unwanted.collect();
    for path in written.iter().chain(unwanted.iter().copied()) {
        files::copy(&worktree.path().join(path), &target.join(path))?;
    }
    if !left_out.is_empty() {
        let advice = if left_out.iter().all(|path| kinds::is_installed(path)) {
            "what a tool makes belongs in `.gitignore`"
        } else {
            "`files` has to name such a file"
        };
        let message = format!(
            "left {} out of its work; {advice}",
            backticked_list(left_out, "and")
        );
        job.emit(EventKind::Note { message });
    }
    if written.is_empty() && unwanted.is_empty() {
        return Ok(Vec::new());
    }

    let entries = ignored::entries(&worktree.folder.git)?;
    let entry_of = |path: &String| {
        entries
            .iter()
            .find(|entry| entry.ends_with('/') && path.starts_with(*entry))
            .unwrap_or(path)
            .clone()
    };
    let mut rescued: BTreeSet<String> = written.iter().map(entry_of).collect();
    rescued.extend(unwanted.into_iter().cloned());

    let message = format!(
        "wrote {}, which no commit will have; `{}` has a copy",
        backticked_list(&rescued, "and"),
        repository.shown(&target)
    );
    job.emit(EventKind::Note { message });

    loan.since = SystemTime::now();
    worktree.set_loan(Some(loan))?;
    Ok(Vec::from_iter(rescued))
}

/// Puts all the copies of a task into a worktree, the latest last.
pub fn lay_over(worktree: &Worktree<'_>, task: &str) -> Result<()> {
    let of_task = folder_of(worktree.repository, task);
    let calls: BTreeSet<usize> = files::numbers_in(&of_task).collect();

    for folder in calls.iter().map(|call| of_task.join(call.to_string())) {
        for copy in files::below(&folder) {
            let path = copy.strip_prefix(&folder).expect("it is below");
            if files::non_folder_above(worktree.path(), &path.to_string_lossy()).is_none() {
                files::copy(&copy, &worktree.path().join(path))?;
            }
        }
    }
    worktree.absorb()
}

fn folder_of(repository: &Repository, task: &str) -> PathBuf {
    let all_copies = repository.state.path().join("ignored");
    all_copies.join(file_name(task))
}

fn is_written_since(worktree: &Worktree<'_>, path: &str, start: SystemTime) -> bool {
    ignored::written_at(&worktree.path().join(path)).is_some_and(|time| time > start)
}
