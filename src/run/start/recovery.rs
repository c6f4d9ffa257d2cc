//! Asks git and the logs what became of the orders of a run that was killed, and of the work that runs have left.

use super::rewriting;
use crate::base::error::Result;
use crate::base::ids::TaskId;
use crate::base::text::backticked;
use crate::os::files;
use crate::run::jobs::{Context, call, land};
use crate::run::model::{Answer, Ending, Fact, Order, RunState, Timestamp};
use crate::run::store::Writer;
use crate::run::workspace::Repository;
use crate::run::workspace::branch::Branch;
use crate::runtime::{self, PastCall, STREAM_FILE};

/// Only a call and a landing leave anything that doing them again would not.
pub fn answer_open_orders(context: &Context<'_>, facts: &mut Writer) -> Result<()> {
    let repository = &context.repository;
    rewriting::move_branch(repository, facts)?;

    for (id, job) in facts.state.run.jobs.clone() {
        let state = &facts.state;
        let found = match job.order {
            Order::Call { task } => read_call(context, state, task),
            Order::Land { task } => land::recover(repository, context.plan(), state, task)?
                .map(|it| (state.updated, it)),
            _ => None,
        };

        if let Some((time, answer)) = found {
            facts.record_at(time.max(state.updated), Fact::Answered(id, answer))?;
        }
    }

    // The run may also have been killed before it could undo an agent's move of the branch.
    let state = &facts.state;
    if state.base.is_some()
        && state.run.end.is_none()
        && repository.git.commit(&state.tip.commit)?.is_some()
    {
        Branch::of(repository).settle(&state.tip.commit)?;
    }
    Ok(())
}

/// Lets go of unfinished work whose ref the user has deleted and whose commit git has then pruned, since no job could use it.
pub fn forget_pruned_work(repository: &Repository, facts: &mut Writer) -> Result<()> {
    let mut slots = Vec::new();
    for (id, task) in facts.state.all_tasks() {
        if let Some(work) = &task.work
            && repository.git.commit(&work.head.commit)?.is_none()
        {
            let id = backticked(id);
            repository.warn(format!(
                "{id} starts afresh, since git no longer has its unfinished work"
            ));
            slots.extend(task.slot);
        }
    }
    slots
        .into_iter()
        .try_for_each(|slot| facts.record(Fact::WorktreeRemoved(slot)))
}

/// An agent whose run was killed has told only its log what it cost, and when it was last at work.
fn read_call(context: &Context<'_>, state: &RunState, task: TaskId) -> Option<(Timestamp, Answer)> {
    let planned = &state.outline.tasks[task];
    let folder = &context.repository.state;
    let logs = folder.call_logs(&planned.id, state.last_log(task));
    let team = context.team();
    let owner = team.teammate(&planned.owner);

    let past = PastCall {
        logs: &logs,
        folder: &runtime::folder_of_call(&logs)?,
        resumed: state.tasks[task].session.as_ref(),
        price: owner.and_then(|owner| team.teammates[owner].price),
    };
    let reply = past.read(runtime::named(&planned.runtime)?).ok()?;

    let last_output = files::modified(&logs.join(STREAM_FILE))?;
    Some((last_output.into(), call::answer(reply, Ending::Stopped)))
}
