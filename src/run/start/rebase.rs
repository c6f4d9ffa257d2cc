//! `--rebase`: moves the team's work onto `HEAD`, commit by commit.
//!
//! The work of a task that conflicts, and of those that wait on it, leaves the branch. It then lands as any work does,
//! so an agent is called only if its own work conflicts or fails.

use std::collections::BTreeMap;

use super::rewriting::{self, Original};
use crate::base::error::Result;
use crate::base::ids::TaskId;
use crate::base::text::{backticked_list, count};
use crate::os::git::tree::{Changes, Rebased, accumulate};
use crate::run::jobs::Context;
use crate::run::model::{Fact, Moved, Rewrite, RunState, Work};
use crate::run::store::Writer;

/// `None` if the branch holds `HEAD` already. Nothing is moved unless every commit of the user's can be kept.
pub fn plan(context: &Context<'_>, state: &RunState) -> Result<Option<Fact>> {
    let git = &context.repository.git;
    let Some(head) = git.commit("HEAD")?.filter(|head| *head != state.tip.commit) else {
        return Ok(None);
    };
    if git.holds(&state.tip.commit, &head)? {
        return Ok(None);
    }

    let mut tip = git.revision(&head)?;
    let mut copies = BTreeMap::new();
    let mut tasks: BTreeMap<TaskId, Moved> = BTreeMap::new();
    for commit in git.history(&[&state.tip.commit, "--not", &head])? {
        let original = Original::read(git, &commit)?;
        let rebased = original.changes_on(git, &tip)?;

        if let Some(task) = state.author_of(&commit) {
            let left_behind = tasks.values().filter(|it| it.unlanded.is_some());
            let unlanded: Vec<TaskId> = left_behind.map(|it| it.task).collect();
            let has_to_wait =
                unlanded.contains(&task) || state.lineup.waiting_on(unlanded).contains(&task);
            let moved = tasks.entry(task).or_insert(Moved {
                task,
                wrote: Changes::new(),
                unlanded: None,
            });

            if has_to_wait || !rebased.conflicts.is_empty() {
                let work = Work {
                    base: git.revision(&original.parent)?,
                    head: git.revision(&commit)?,
                };
                add_unlanded(context, moved, work)?;
                continue;
            }
            accumulate(&mut moved.wrote, rebased.changes.clone());
        } else if !rebased.conflicts.is_empty() {
            let why = format!(
                "conflicts on the new base in {}",
                backticked_list(&rebased.conflicts, "and")
            );
            return Err(original.would_be_lost(context, "--rebase", &why));
        }

        // A commit whose changes `HEAD` has already needs no copy.
        if !rebased.changes.is_empty() || original.changes.is_empty() {
            tip = original.copy(context, &tip, &rebased.changes)?;
            copies.insert(commit, tip.commit.clone());
        }
    }

    for moved in tasks.values_mut().filter(|moved| moved.unlanded.is_some()) {
        if let Some(unfinished) = state.tasks[moved.task].work.clone() {
            add_unlanded(context, moved, unfinished)?;
        }
    }
    Ok(Some(Fact::Rebased {
        base: head,
        rewrite: Rewrite {
            from: state.tip.commit.clone(),
            to: tip,
            copies,
        },
        tasks: tasks.into_values().collect(),
    }))
}

/// Makes one piece of work of a task's commits. A file that cannot be parted from others' changes is taken whole.
fn add_unlanded(context: &Context<'_>, moved: &mut Moved, later: Work) -> Result<()> {
    let repository = &context.repository;
    let Some(earlier) = moved.unlanded.replace(later.clone()) else {
        return Ok(());
    };

    let mut of_later = repository.changes_of(&later)?;
    let git = &repository.git;
    let gained = git.diff_trees(&later.base.tree, &earlier.head.tree)?;
    let Rebased {
        mut changes,
        conflicts,
    } = git.rebase(&of_later, &gained)?;
    changes.extend(of_later.extract_if(.., |path, _| conflicts.contains(path)));

    let tree = git.apply(&earlier.head.tree, &changes)?;
    let subject = &context.team().tasks[moved.task].subject;
    moved.unlanded = Some(repository.work_with_tree(&earlier.base, tree, subject)?);
    Ok(())
}

/// Carries a [`Fact::Rebased`] out.
pub fn carry_out(context: &Context<'_>, facts: &mut Writer, fact: Fact) -> Result<()> {
    let repository = &context.repository;
    let Fact::Rebased { rewrite, tasks, .. } = &fact else {
        return Ok(());
    };

    let mut message = format!(
        "moved {} onto `HEAD`",
        count(rewrite.copies.len(), "commit")
    );
    let mut again = Vec::new();
    for moved in tasks {
        if let Some(work) = &moved.unlanded {
            let id = &facts.state.outline.tasks[moved.task].id;
            repository.save_work(id, work)?;
            again.push(id);
        }
    }
    if !again.is_empty() {
        message += &format!(
            "; after a conflict, the work of {} has to land again",
            backticked_list(again, "and")
        );
    }

    repository.note(message);
    rewriting::record(repository, facts, fact)
}
