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
use std::collections::BTreeSet;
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
use crate::base::text::join;
use crate::check::Checked;

/// A run that has started.
pub struct Opening {
    pub state: RunState,
    pub writer: Writer,
}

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
    let amended = request
        .amend
        .as_ref()
        .map(|amend| amend::find_task(&checked.plan, last, amend.target));
    match &request.redo {
        Some(redo) => redo::check(repository, &checked.plan, last, redo.task)?,
        None => check_goal(&outline, last)?,
    }
    accept::check(&outline, last, request, amended.transpose()?)?;
    let start = branch::starting_point(repository, &checked.plan.team, last, request.restart)?;
    checkout::check(repository, &checked.plan, request)?;
    Ok(start)
}

pub fn open(context: &Context<'_>, request: &Request<'_>) -> Result<Opening> {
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
    discards
        .iter()
        .for_each(|fact| rehearsal.apply(entry(fact.clone())));
    if let Some(redo) = &request.redo {
        discards.push(redo::plan(context, &rehearsal, redo)?);
        let tasks = rehearsal
            .find_task(redo.task)
            .map(|first| affected(&rehearsal, first))
            .unwrap_or_default();
        request.note(&format!(
            "`--redo` discards the work of {}; `--amend` would keep it",
            join(
                tasks.into_iter().map(|task| rehearsal.outline.quoted(task)),
                "and"
            )
        ));
    }
    let rebased = request
        .rebase
        .then(|| rebase::plan(context, &rehearsal))
        .transpose()?
        .flatten();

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
    for task in request
        .accept
        .iter()
        .filter_map(|id| rehearsal.find_task(id))
    {
        last.record(Fact::Accepted(task))?;
    }
    if let Some(amend) = &request.amend {
        let task = rehearsal.find_task(amend::find_task(&checked.plan, &earlier, amend.target)?);
        last.record(Fact::Told(
            task.expect("the plan has the task"),
            amend.note.to_owned(),
        ))?;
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
fn take_up(context: &Context<'_>) -> Result<Opening> {
    let checked = &context.preflight.checked;
    let (state, writer) = load(&context.repository, || Ok(checked))?;

    let mut opening = Opening { state, writer };
    recovery::answer_open_orders(context, &mut opening)?;
    recovery::forget_pruned_work(&context.repository, &mut opening)?;
    Ok(opening)
}

/// The saved state in today's version, ready to be added to. `plan` is asked for only if that takes a migration.
pub fn load<Plan: Borrow<Checked>>(
    repository: &Repository,
    plan: impl FnOnce() -> Result<Plan>,
) -> Result<(RunState, Writer)> {
    match store::open(&repository.state)? {
        Saved::Nothing => Ok((RunState::default(), Writer::create(&repository.state, &[])?)),
        Saved::Current(reader) => reader.into_writer(),
        Saved::Earlier(saved) => migration::migrate(repository, plan()?.borrow(), &saved),
    }
}

impl Opening {
    fn empty(repository: &Repository) -> Result<Self> {
        Ok(Self {
            state: RunState::default(),
            writer: Writer::create(&repository.state, &[])?,
        })
    }

    fn record(&mut self, fact: Fact) -> Result<()> {
        self.record_entry(entry(fact))
    }

    fn record_entry(&mut self, entry: Entry) -> Result<()> {
        self.writer.append(&entry)?;
        self.state.apply(entry);
        Ok(())
    }
}

fn entry(fact: Fact) -> Entry {
    Entry {
        time: SystemTime::now().into(),
        fact,
    }
}

/// Every task would be skipped, and the run would report the new goal as reached.
fn check_goal(outline: &Outline, last: &RunState) -> Result<()> {
    let done = last.all_tasks().filter(|(_, task)| task.is_done());
    let done: BTreeSet<&str> = done.map(|(id, _)| id).collect();
    let is_finished = outline
        .tasks
        .iter()
        .all(|task| done.contains(task.id.as_str()));

    if is_finished && outline.goal != last.outline.goal {
        return Err(Error::new(
            "the plan has a new `description`, and its tasks are all done for the old one; \
             pass `--restart` to do them for the new one",
        ));
    }
    Ok(())
}
