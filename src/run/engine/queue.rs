//! Takes judged work to the branch.
//!
//! Each task in the queue is merged onto the candidate ahead of it, and all are verified side by side. A candidate holds
//! for as long as the tree under it is the one that is to land before it. Only the task at the front can land or fail,
//! since the result of any other may be the doing of work ahead that never lands.

use std::time::Duration;

use super::{is_quiet, is_winding_down, order, running, setbacks};
use crate::base::ids::TaskId;
use crate::os::git::Revision;
use crate::run::model::{
    Candidate, CheckOutcome, Fact, Job, Landing, Order, RunState, Stage, TaskState, Timestamp,
    Verification, Work,
};

/// Two checks that end less than this apart count as equally quick.
const GRACE: Duration = Duration::from_secs(1);

/// One task in the queue.
struct Place<'a> {
    task: TaskId,
    /// What is to be on the branch just before the task's work.
    onto: &'a Revision,
    /// The tasks whose work `onto` has on top of the tip.
    ahead: Vec<TaskId>,
    is_front: bool,
    job: Option<&'a Job>,
    /// `None` if the task has none that holds.
    candidate: Option<&'a Candidate>,
}

pub fn advance(state: &RunState, now: Timestamp) -> Option<Fact> {
    if is_winding_down(state) {
        return None;
    }

    let wants_quiet = is_quiet_wanted(state);
    let step = places(state)
        .iter()
        .find_map(|place| step(state, place, wants_quiet));
    step.or_else(|| {
        let (time, task) = next_overtaking(state)?;
        (time <= now).then_some(Fact::Overtook(task))
    })
}

/// Once a check is to run alone, no other starts until it has.
pub fn is_quiet_wanted(state: &RunState) -> bool {
    let is_due_alone = |place: &Place<'_>| {
        place
            .candidate
            .is_some_and(|it| it.verification == Verification::DueAlone)
    };
    running(state).any(Order::is_alone)
        || places(state)
            .iter()
            .any(|place| place.is_front && is_due_alone(place))
}

/// The queue, as far as the first task that has yet to be merged. Nothing behind that one has a base.
fn places(state: &RunState) -> Vec<Place<'_>> {
    let mut places = Vec::new();
    let mut onto = &state.tip;
    let mut ahead = Vec::new();
    let mut is_front = true;
    let mut has_base = true;

    for &id in &state.run.queue {
        let task = &state.tasks[id];
        let job = task.in_run.job.map(|job| &state.run.jobs[&job]);

        // A task that changed nothing has nothing to land, so it neither waits for the others nor holds them up.
        if has_nothing_to_land(task) {
            places.push(Place {
                task: id,
                onto: &state.tip,
                ahead: Vec::new(),
                is_front: true,
                job,
                candidate: task.candidate(),
            });
        } else if has_base {
            let candidate = task
                .candidate()
                .filter(|candidate| candidate.work.base.tree == onto.tree);
            places.push(Place {
                task: id,
                onto,
                ahead: ahead.clone(),
                is_front,
                job,
                candidate,
            });

            let is_set_aside = !is_front && task.stage == Stage::Queued(Landing::Conflicted);
            has_base = candidate.is_some() || is_set_aside;
            if let Some(candidate) = candidate {
                onto = &candidate.work.head;
                ahead.push(id);
            }
            is_front = false;
        }
    }
    places
}

fn has_nothing_to_land(task: &TaskState) -> bool {
    task.work.as_ref().is_some_and(Work::is_empty)
}

fn step(state: &RunState, place: &Place<'_>, wants_quiet: bool) -> Option<Fact> {
    let task = place.task;
    if let Some(job) = place.job {
        let is_in_vain = job.order.runs_verify() && place.candidate.is_none() && !job.is_cancelled;
        return state.tasks[task]
            .in_run
            .job
            .filter(|_| is_in_vain)
            .map(Fact::Cancelled);
    }

    let Some(candidate) = place.candidate else {
        let is_conflicted = state.tasks[task].stage == Stage::Queued(Landing::Conflicted);
        let onto = place.onto.clone();
        let ahead = place.ahead.clone();
        return (place.is_front || !is_conflicted)
            .then(|| order(state, Order::Merge { task, onto, ahead }));
    };

    let verify = |is_alone: bool| order(state, Order::Verify { task, is_alone });
    match &candidate.verification {
        Verification::Due => (!wants_quiet).then(|| verify(false)),
        _ if !place.is_front => None,
        Verification::DueAtFront => (!wants_quiet).then(|| verify(false)),
        Verification::DueAlone => is_quiet(state).then(|| verify(true)),
        Verification::Ended(outcome, _) => Some(act_on(state, task, candidate, outcome)),
    }
}

fn act_on(state: &RunState, task: TaskId, candidate: &Candidate, outcome: &CheckOutcome) -> Fact {
    let explained = |failure: &str| explain(state, task, candidate, failure);
    match outcome {
        CheckOutcome::Passed => order(state, Order::Land { task }),
        CheckOutcome::Failed(failure) => setbacks::retry_or_fail(state, task, explained(failure)),
        CheckOutcome::TestsFailed(failure) => {
            setbacks::retry_or_blame_code(state, task, explained(failure))
        }
        CheckOutcome::NeedsAccept(reason) => Fact::TaskFailed {
            task,
            reason: reason.clone(),
            is_own_fault: false,
            needs_accept: true,
        },
    }
}

/// A failure, with the ways in which the tree that failed is not the one that the agent left.
fn explain(state: &RunState, task: TaskId, candidate: &Candidate, failure: &str) -> String {
    let mut reason = match &candidate.news {
        Some(news) => format!("merged with the branch, {failure}\n{news}"),
        None => failure.to_owned(),
    };

    let set_aside = &state.tasks[task].in_run.set_aside;
    if !set_aside.is_empty() {
        reason += "\nthat is without these changes, which were set aside\n";
        reason += &set_aside.join("\n");
    }
    reason
}

/// The task that may first go past a slow check at the front, and when.
///
/// That check then has to start again. So it is given as long again as it had run when the other was ready, and no
/// task is overtaken twice.
pub fn next_overtaking(state: &RunState) -> Option<(Timestamp, TaskId)> {
    let mut places = places(state);
    places.retain(|place| !has_nothing_to_land(&state.tasks[place.task]));
    let is_verifying =
        |job: &&Job| job.order.runs_verify() && !job.order.is_alone() && !is_winding_down(state);
    let slow_check = places.first()?.job.filter(is_verifying)?;

    for place in &places {
        if let Some(Verification::Ended(CheckOutcome::Passed, ready)) =
            place.candidate.map(|it| &it.verification)
        {
            return Some((*ready + ready.since(slow_check.started) + GRACE, place.task));
        }
        if state.tasks[place.task].in_run.was_overtaken {
            break;
        }
    }
    None
}
