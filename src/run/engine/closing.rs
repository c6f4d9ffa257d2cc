//! Ends a run in which no task can go on: the checks of the final tree, blame, and the delivery.

use std::time::Duration;

use super::blame::{self, Search};
use super::{free_slot, is_quiet, is_winding_down, order, running, setbacks};
use crate::base::ids::TaskId;
use crate::base::text::backticked_list;
use crate::run::model::{Blame, CheckId, Delivery, Fact, Order, Probe, RunState, Survey};

/// No new worktree is taken to be ready sooner than this.
const SHORTEST_SETUP: Duration = Duration::from_millis(500);

/// `None` while the close waits for a job, or for evidence to be sought.
pub fn advance(state: &RunState) -> Option<Fact> {
    let run = &state.run;
    let is_idle = run.jobs.is_empty();
    let end = |is_success: bool| {
        let has_all_evidence = run
            .unproved
            .iter()
            .all(|&task| !state.tasks[task].is_done());
        (is_idle && (has_all_evidence || is_winding_down(state)))
            .then_some(Fact::RunEnded { is_success })
    };
    if run.trouble.is_some() || run.refusal.is_some() {
        return end(false);
    }

    // Even a run that has failed looks at the branch, which an agent may have moved.
    let Some(survey) = &run.closing.survey else {
        let can_look = running(state).all(|order| matches!(order, Order::Prove { .. }));
        return can_look.then(|| order(state, Order::Survey));
    };
    if let Some(delivery) = &run.closing.delivery {
        return end(*delivery == Delivery::Made && state.lineup.is_complete());
    }
    if run.is_stopping || !state.lineup.is_complete() || state.has_only_idle_writers() {
        return end(false);
    }

    if run.closing.results.len() < survey.checks.len() {
        return next_check(state, survey);
    }
    if let Some(check) = run.closing.unexplained_failure() {
        return match blame::search(state, check, &survey.commits) {
            Search::Try(probe) => is_quiet(state).then(|| run_check(state, probe, true)),
            Search::Found(blame) => Some(Fact::Blamed(check, blame)),
        };
    }

    if run.closing.blames.is_empty() {
        return end(true).map(|_| order(state, Order::Deliver));
    }
    send_back(state).or_else(|| end(false))
}

fn next_check(state: &RunState, survey: &Survey) -> Option<Fact> {
    let closing = &state.run.closing;
    let on_tip = |check: CheckId| Probe::plain(check, &state.tip.commit);
    if let Some(&check) = closing.in_doubt.first() {
        return is_quiet(state).then(|| run_check(state, on_tip(check), true));
    }

    let under_way: Vec<CheckId> = running(state)
        .filter_map(|order| match order {
            Order::Check { probe, .. } => Some(probe.check),
            _ => None,
        })
        .collect();
    let has_room = under_way.len() < lanes(state, survey)
        && state.outline.has_room_beside(state.run.jobs.len())
        && !running(state).any(Order::is_alone);

    let mut due = survey.checks.iter().filter(|_| has_room);
    let check =
        due.find(|check| !closing.results.contains_key(check) && !under_way.contains(check))?;
    Some(run_check(state, on_tip(*check), false))
}

/// How many checks are worth running at once, given that each of them needs a new worktree to be set up.
fn lanes(state: &RunState, survey: &Survey) -> usize {
    if state.outline.has_resources || state.run.has_collided {
        return 1;
    }

    let times = survey.checks.iter().map(|check| match *check {
        CheckId::Task(task) => state.tasks[task].check_time,
        _ => Duration::ZERO,
    });
    let worth = times
        .sum::<Duration>()
        .div_duration_f64(state.trial.setup_time.max(SHORTEST_SETUP));
    (worth as usize).clamp(1, state.slots_lent.max(1))
}

/// The worktrees of the tasks stay as they are, so that a failure can be held against them.
fn run_check(state: &RunState, probe: Probe, is_alone: bool) -> Fact {
    let slot = free_slot(state, state.slots_lent);
    order(
        state,
        Order::Check {
            probe,
            slot,
            is_alone,
        },
    )
}

/// Has the tasks that broke a check mend it, each told the first such failure.
fn send_back(state: &RunState) -> Option<Fact> {
    let closing = &state.run.closing;

    let mut culprits: Vec<(TaskId, String)> = Vec::new();
    let mut of_tests = None;
    for (check, blame) in &closing.blames {
        let failure = closing.results[check]
            .failure
            .as_deref()
            .unwrap_or_default();
        let (task, reason) = match blame {
            Blame::Task { task, .. } => (
                *task,
                format!("its commit broke a check of the whole branch: {failure}"),
            ),
            Blame::Ignored { task, paths } => (*task, leans_on_ignored(paths, failure)),
            Blame::Tests(test) => {
                of_tests.get_or_insert((*test, failure));
                continue;
            }
            _ => continue,
        };
        if state.has_retry_left(task) && culprits.iter().all(|(other, _)| *other != task) {
            culprits.push((task, reason));
        }
    }

    // Work may fail in a fresh clone only because what it builds on does, so that is mended first.
    let place = |task: TaskId| state.tasks[task].place;
    let first = culprits.iter().map(|(task, _)| place(*task)).min();
    culprits.retain(|(task, _)| {
        let has_own_fault = |blame: &Blame| match blame {
            Blame::Task { task: it, .. } => it == task,
            _ => false,
        };
        Some(place(*task)) == first
            || !state.tasks[*task].ignored.is_empty()
            || closing.blames.values().any(has_own_fault)
    });

    if !culprits.is_empty() {
        return Some(Fact::Retried(culprits));
    }
    let (test, failure) = of_tests?;
    Some(setbacks::blame_code(
        state,
        test,
        setbacks::code_under_test(state, test),
        failure,
    ))
}

fn leans_on_ignored(paths: &[String], failure: &str) -> String {
    let what = match paths {
        [] => "something that no commit has".to_owned(),
        _ => format!("{}, which git ignores", backticked_list(paths, "and")),
    };
    format!("its work needs {what}, and so fails in a fresh clone: {failure}")
}
