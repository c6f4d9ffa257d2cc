//! Everything between taking the lock and the engine's first decision.
//!
//! What earlier runs left is brought in line with git first. A run that is then refused has changed nothing more.

mod accept;
mod amend;
mod branch;
mod checkout;
mod lost_work;
mod rebase;
mod recovery;
mod redo;
mod restart;
mod rewriting;

use std::borrow::Borrow;
use std::time::SystemTime;

pub use self::redo::affected;
pub use self::restart::set_work_aside;
use super::jobs::Context;
use super::model::{Entry, Fact, Outline, RunState, TaskState};
use super::store::{self, Saved, Writer};
use super::workspace::branch::Branch;
use super::workspace::drift::Drift;
use super::workspace::{Repository, pool};
use super::{Request, migration, outline};
use crate::base::error::{Error, Result};
use crate::base::text::{join, no_such_task};
use crate::check::{Checked, ResolvedPlan};

/// Refuses a run that cannot start. It changes nothing, so a dry run calls it too.
pub fn check(
    repository: &Repository,
    checked: &Checked,
    request: &Request<'_>,
    last: &RunState,
) -> Result<branch::Start> {
    if pool::is_inside(&repository.checkout) {
        return Err(Error::new(
            "this is the worktree of a task; run the team from the checkout that it began in",
        ));
    }

    let outline = outline::of(checked, &repository.state);
    let amendment = request.amend.as_ref();
    let amended = amendment.map(|amend| amend::find_task(&checked.plan, last, amend.target));
    match &request.redo {
        Some(redo) => redo::check(repository, &checked.plan, last, redo.task)?,
        None => check_goal(&outline, last)?,
    }
    accept::check(&checked.plan, &outline, last, request, amended.transpose()?)?;
    let start = branch::starting_point(repository, &checked.plan.team, last, request.restart)?;
    checkout::check(repository, &checked.plan, request)?;
    Ok(start)
}

pub fn open(context: &Context<'_>, request: &Request<'_>) -> Result<Writer> {
    let repository = &context.repository;
    let checked = &context.preflight.checked;
    let branch = Branch::of(repository);
    branch.ensure_name_is_free()?;
    branch.remove_stale_locks()?;

    let mut last = match take_up(context) {
        Err(_) if request.restart => restart::set_state_aside(repository)?,
        last => last?,
    };
    let earlier = if request.restart {
        RunState::default()
    } else {
        last.state.clone()
    };
    let start = check(repository, checked, request, &earlier)?;

    let mut outline = outline::of(checked, &repository.state);
    outline.jobs = request.jobs;
    outline.sleeps_through_limits = request.wait;
    outline.commands += &context.hooks.names().join(" ");
    if request.rebase {
        // A task that conflicts or breaks on the new base has not had a try at that.
        outline.tasks.iter_mut().for_each(|task| task.retries += 1);
    }
    let started = Fact::RunStarted {
        outline,
        base: start.base.clone(),
        tip: start.tip.clone(),
    };

    // The new run is played on a copy first, since `--redo` may still be refused.
    let mut rehearsal = earlier.clone();
    rehearsal.apply(entry(started.clone()));
    let mut discards = Vec::new();
    // A run that was killed may have taken note of a new tip, and not yet of the work that is missing there.
    if earlier.tip.commit != start.tip.commit || earlier.run.end.is_none() {
        discards.extend(lost_work::find(repository, &checked.plan, &rehearsal)?);
    }
    for fact in &discards {
        rehearsal.apply(entry(fact.clone()));
    }
    if let Some(redo) = &request.redo {
        discards.push(redo::plan(context, &rehearsal, redo)?);
        let tasks = affected(&rehearsal, redo.task).into_iter();
        request.note(&format!(
            "`--redo` discards the work of {}; `--amend` would keep it",
            join(tasks.map(|task| rehearsal.outline.quoted(task)), "and")
        ));
    }
    let rebased = if request.rebase {
        rebase::plan(context, &rehearsal)?
    } else {
        None
    };

    if request.restart {
        last = restart::begin_afresh(repository, &last.state)?;
    }
    branch::enter(repository, &start)?;
    last.record(started)?;
    for fact in discards {
        redo::discard(context, &mut last, fact)?;
    }
    if let Some(fact) = rebased {
        rebase::carry_out(context, &mut last, fact)?;
    }
    let task_of = |id: &str| rehearsal.find_task(id).expect("the plan has the task");
    for id in request.accept {
        last.record(Fact::Accepted(task_of(id)))?;
    }
    if let Some(amend) = &request.amend {
        let task = task_of(amend::find_task(&checked.plan, &earlier, amend.target)?);
        last.record(Fact::Told(task, amend.note.to_owned()))?;
    }
    if let Some(drift) = Drift::of(&repository.git, &last.state.tip.commit)? {
        repository.note(drift.describe());
    }

    if request.wants_fence && !context.is_fenced {
        repository.note(
            "this system has no Landlock, so there is no fence to keep agents in their worktrees"
                .to_owned(),
        );
    }
    let has_done = last.state.tasks.iter().any(TaskState::is_done);
    if has_done && earlier.outline.goal != last.state.outline.goal {
        repository.warn(
            "the plan has a new `description`, and tasks that were done for the old one are still skipped; \
             `--restart` does them again"
                .to_owned(),
        );
    }
    Ok(last)
}

/// The state that the last run left, with an answer to each order that it was killed before it heard back from.
fn take_up(context: &Context<'_>) -> Result<Writer> {
    let checked = &context.preflight.checked;
    let mut facts = load(&context.repository, || Ok(checked))?;
    recovery::answer_open_orders(context, &mut facts)?;
    recovery::forget_pruned_work(&context.repository, &mut facts)?;
    Ok(facts)
}

/// The saved state in today's version, ready to be added to. `plan` is asked for only if that takes a migration.
pub fn load<Plan: Borrow<Checked>>(
    repository: &Repository,
    plan: impl FnOnce() -> Result<Plan>,
) -> Result<Writer> {
    match store::open(&repository.state)? {
        Saved::Nothing => Writer::create(&repository.state, Vec::new()),
        Saved::Current(reader) => reader.into_writer(),
        Saved::Earlier(saved) => migration::migrate(repository, plan()?.borrow(), &saved),
    }
}

fn entry(fact: Fact) -> Entry {
    Entry {
        time: SystemTime::now().into(),
        fact,
    }
}

/// Refuses the id of a task that the plan lacks.
fn ensure_planned(plan: &ResolvedPlan, typed: &str) -> Result<()> {
    if plan.team.find_task(typed).is_some() {
        return Ok(());
    }
    let problem = no_such_task(typed, plan.team.tasks.iter().map(|task| task.id.as_str()));
    Err(Error::new(format!("the plan has {problem}")))
}

/// Every task would be skipped, and the run would report the new goal as reached.
fn check_goal(outline: &Outline, last: &RunState) -> Result<()> {
    let done = last.done_ids();
    let is_finished = outline.tasks.iter().all(|task| done.contains(&*task.id));

    if is_finished && outline.goal != last.outline.goal {
        return Err(Error::new(
            "the plan has a new `description`, and its tasks are all done for the old one; \
             pass `--restart` to do them for the new one",
        ));
    }
    Ok(())
}
