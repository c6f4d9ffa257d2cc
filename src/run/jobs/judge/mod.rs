//! Adds what has changed in a task's worktree to its work, and sets aside what the plan does not let it change.

pub mod rescue;
mod sorting;

use std::collections::BTreeSet;

use self::sorting::{Sorted, sort};
use super::TaskJob;
use crate::base::error::Result;
use crate::base::text::{backticked, backticked_list};
use crate::launch::file_name;
use crate::os::files;
use crate::os::git::tree::{Changes, reversed};
use crate::prompt::{self, entry_texts};
use crate::run::model::event::EventKind;
use crate::run::model::{Answer, Ending, Stage, Strays, Work};
use crate::run::workspace::worktree::{Loan, Worktree};
use crate::run::workspace::{ignored, journals, paths, submodules};

/// A failure lists this many strays.
const MOST_STRAYS: usize = 20;

/// What has been changed, or else why no commit can hold it.
type Reading<T> = std::result::Result<T, String>;

pub(super) fn run(job: &TaskJob<'_>) -> Result<Answer> {
    let repository = &job.repository;
    let earlier = repository.changes_of(job.work)?;
    let mut worktree = job.worktree()?;
    let has_finished = job.state.stage == Stage::Judging(Ending::Finished);

    let judged = match worktree.loan_to(&job.planned.id).cloned() {
        Some(loan) => match read_worktree(job, &mut worktree, loan, &earlier)? {
            Ok(judged) => judged,
            Err(reason) => return Ok(Answer::Uncommittable(reason)),
        },
        None if has_finished && job.state.has_unjudged_files => return Ok(Answer::WorktreeLost),
        None => sort(job, earlier.clone(), &BTreeSet::new())?,
    };

    let strays = set_aside(job, &judged.strays)?;
    let work = if judged.own == earlier {
        job.work.clone()
    } else {
        commit(job, &worktree, &judged)?
    };

    let set_aside = describe(job, &judged.strays);
    let objection = has_finished
        .then(|| objection(job, &judged.own, &set_aside))
        .flatten();
    if has_finished && objection.is_none() {
        warn_of_unmended_conflict(job, &judged.own);
        warn_of_other_files(job, &judged.own);
    }

    Ok(Answer::Judged {
        work,
        strays,
        set_aside,
        ignored: judged.ignored,
        left_out: judged.left_out,
        objection,
    })
}

fn read_worktree(
    job: &TaskJob<'_>,
    worktree: &mut Worktree<'_>,
    mut loan: Loan,
    earlier: &Changes,
) -> Result<Reading<Sorted>> {
    if let Some(journal) = job.plan.team.owner(job.id).journal() {
        let root = job.context.root_in(worktree);
        journals::take_back(&job.repository.state, &root, &journal)?;
    }

    let mut judged = match read_edits(job, worktree, &mut loan, earlier)? {
        Ok(judged) => judged,
        problem => return Ok(problem),
    };

    // A stray `.gitignore` may hide further files, which show once it is as it was.
    let mut hiding = judged.strays.clone();
    hiding.retain(|path, _| ignored::is_ignore_file(path));
    if !hiding.is_empty() {
        set_aside(job, &judged.strays)?;
        restore(worktree, &hiding)?;
        judged = match read_edits(job, worktree, &mut loan, earlier)? {
            Ok(judged) => judged,
            problem => return Ok(problem),
        };
        judged.strays.extend(hiding);
    }

    judged.ignored = rescue::keep_copies(job, worktree, loan, &judged.left_out)?;
    worktree.reset_git(&job.work.base.commit)?;
    Ok(Ok(judged))
}

fn read_edits(
    job: &TaskJob<'_>,
    worktree: &mut Worktree<'_>,
    loan: &mut Loan,
    earlier: &Changes,
) -> Result<Reading<Sorted>> {
    // An earlier reading may have left blobs under no ref, which git has since pruned. So those files are read again.
    if !loan.edited.is_empty() {
        let mut read_before = worktree.folder.git.diff_index(&job.work.base.tree)?;
        read_before.retain(|path, _| loan.edited.contains(path));
        worktree.folder.git.stage(&read_before)?;
    }

    let mut differences = worktree.folder.all_differences()?;
    differences
        .added
        .extend(rescue::named_and_ignored(job, worktree, loan)?);
    if !differences.uncommittable.is_empty() {
        return Ok(Err(differences.uncommittable.join("\n")));
    }

    // The paths are saved before the index takes them in, or a kill in between would lose them.
    loan.edited.extend(worktree.folder.edited(&differences)?);
    loan.hidden.extend(differences.hidden.clone());
    worktree.set_loan(Some(loan.clone()))?;
    worktree.folder.take_in(&differences)?;

    let in_index = worktree.folder.git.diff_index(&job.work.base.tree)?;
    let mut changes = earlier.clone();
    for path in &loan.edited {
        match in_index.get(path) {
            Some(change) => changes.insert(path.clone(), change.clone()),
            None => changes.remove(path),
        };
    }

    let problem = submodules::unpublished(worktree.repository, worktree.path(), &changes)?;
    if let Some(problem) = problem.or(written_in_submodules(worktree, loan)?) {
        return Ok(Err(problem));
    }

    let mut judged = sort(job, changes, &loan.hidden)?;
    if let Some(problem) = added_secret(job, worktree, &judged)? {
        return Ok(Err(problem));
    }
    judged.is_as_index = judged.own == in_index;
    Ok(Ok(judged))
}

/// Strays count too, since a ref would keep them.
fn added_secret(
    job: &TaskJob<'_>,
    worktree: &Worktree<'_>,
    judged: &Sorted,
) -> Result<Option<String>> {
    let git = &worktree.repository.git;
    for path in judged.own.keys().chain(judged.strays.keys()) {
        let file = worktree.path().join(path);
        if let Some(secret) = job
            .context
            .secrets
            .new_in(&file, git, &job.work.base.tree)?
        {
            return Ok(Some(format!(
                "{} holds the value of {}, which is a secret; take that out, and read it when the code runs",
                backticked(path),
                backticked(&secret.name)
            )));
        }
    }
    Ok(None)
}

fn written_in_submodules(worktree: &Worktree<'_>, loan: &Loan) -> Result<Option<String>> {
    let before: BTreeSet<&str> = loan.submodule_status.lines().collect();
    let now = submodules::status(&worktree.folder.git)?;
    let written: Vec<&str> = now.lines().filter(|file| !before.contains(file)).collect();

    Ok((!written.is_empty()).then(|| {
        format!(
            "{} cannot be committed from inside a submodule; undo that, or commit and push it there",
            backticked_list(written, "and")
        )
    }))
}

/// Puts files of the worktree back as the base has them.
fn restore(worktree: &Worktree<'_>, changes: &Changes) -> Result<()> {
    let mut kept = Vec::new();
    for (path, change) in changes {
        files::remove_all(&worktree.path().join(path))?;
        kept.extend(change.old.as_ref().map(|_| path));
    }

    let git = &worktree.folder.git;
    git.stage(&reversed(changes))?;
    git.feed(&["checkout-index", "--force", "-z", "--stdin"], kept)?;
    Ok(())
}

fn set_aside(job: &TaskJob<'_>, strays: &Changes) -> Result<Option<Strays>> {
    if strays.is_empty() {
        return Ok(None);
    }

    let kind = format!("strays/{}", file_name(&job.planned.id));
    Ok(Some(Strays {
        paths: strays.keys().cloned().collect(),
        kept_in: job.repository.keep_changes(&kind, &job.work.base, strays)?,
    }))
}

fn commit(job: &TaskJob<'_>, worktree: &Worktree<'_>, judged: &Sorted) -> Result<Work> {
    let repository = worktree.repository;
    let (base, subject) = (&job.work.base, &job.planned.subject);

    // An index that is there already saves reading the whole tree into a new one.
    let work = if judged.is_as_index && !judged.own.is_empty() {
        repository.work_with_tree(base, worktree.folder.git.write_tree()?, subject)?
    } else {
        repository.work_of(base, &judged.own, subject)?
    };
    repository.save_work(&job.planned.id, &work)?;
    Ok(work)
}

fn describe(job: &TaskJob<'_>, strays: &Changes) -> Vec<String> {
    let mut lines = Vec::new();
    for (path, change) in strays.iter().take(MOST_STRAYS) {
        lines.push(sorting::describe_stray(job, path, change));
    }
    if strays.len() > MOST_STRAYS {
        lines.push(format!("and {} more", strays.len() - MOST_STRAYS));
    }
    lines
}

/// Why finished work cannot land. Only a `verify` could show that it stands without its strays.
fn objection(job: &TaskJob<'_>, own: &Changes, set_aside: &[String]) -> Option<String> {
    let details = &job.planned.details;
    let is_idle = !details.files.is_empty() && own.is_empty() && job.state.wrote.is_empty();
    let is_excused =
        job.state.is_accepted || prompt::reason_for_no_change(&job.state.report).is_some();
    let has_failed_idle = is_idle && !is_excused;

    if job.state.is_amending() && own.is_empty() && set_aside.is_empty() && !is_excused {
        return Some("it changed nothing for the user's note".to_owned());
    }
    if !set_aside.is_empty()
        && (details.verify.is_none() && !job.state.is_accepted || has_failed_idle)
    {
        return Some(format!(
            "it made changes outside its paths, which were set aside\n{}\n\
             if a tool makes such a file, it belongs in `generated` or `.gitignore`",
            set_aside.join("\n")
        ));
    }
    has_failed_idle.then(|| {
        format!(
            "it changed none of its `files`: {}",
            backticked_list(entry_texts(&details.files), "and")
        )
    })
}

fn warn_of_other_files(job: &TaskJob<'_>, own: &Changes) {
    let mut changes = own.iter().chain(&job.state.wrote);
    let has_changed_one =
        changes.any(|(path, change)| paths::is_named(job.plan, job.id, path, change));

    if !job.planned.details.files.is_empty() && !own.is_empty() && !has_changed_one {
        let message = format!(
            "changed {}, and none of its `files`",
            backticked_list(own.keys(), "and")
        );
        job.emit(EventKind::Warning { message });
    }
}

fn warn_of_unmended_conflict(job: &TaskJob<'_>, own: &Changes) {
    let paths = job.state.conflict.iter().flat_map(|it| &it.paths);
    let unmended: Vec<&String> = paths.filter(|path| !own.contains_key(*path)).collect();

    if !unmended.is_empty() {
        let message = format!(
            "has not made its change to {} again after the conflict",
            backticked_list(unmended, "and")
        );
        job.emit(EventKind::Warning { message });
    }
}
