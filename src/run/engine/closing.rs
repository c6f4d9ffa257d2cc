//! Ends a run in which no task can go on: the checks of the final tree, blame, and the delivery.

use super::blame::{self, Search};
use super::{free_slot, order};
use crate::base::ids::TaskId;
use crate::os::git::CommitId;
use crate::run::model::{Blame, CheckId, Delivery, Fact, Order, RunState};

const FAILURE: Fact = Fact::RunEnded { is_success: false };

pub fn advance(state: &RunState) -> Fact {
    let closing = &state.run.closing;
    if state.run.trouble.is_some() {
        return FAILURE;
    }

    // Even a run that has failed looks at the branch, which an agent may have moved.
    let Some(survey) = &closing.survey else {
        return order(state, Order::Survey);
    };
    if let Some(delivery) = &closing.delivery {
        return Fact::RunEnded {
            is_success: *delivery == Delivery::Made,
        };
    }
    if state.run.is_stopping || !state.lineup.is_complete() {
        return FAILURE;
    }

    let mut checks = survey.checks.iter();
    if let Some(&check) = checks.find(|check| !closing.results.contains_key(check)) {
        return run_check(state, check, &state.tip.commit);
    }

    let mut failed = closing
        .results
        .iter()
        .filter(|(_, result)| result.failure.is_some());
    if let Some((&check, _)) = failed.find(|(check, _)| !closing.blames.contains_key(check)) {
        return match blame::search(state, check, &survey.commits) {
            Search::Try(commit) => run_check(state, check, commit),
            Search::Found(blame) => Fact::Blamed(check, blame),
        };
    }

    if closing.blames.is_empty() {
        return order(state, Order::Deliver);
    }
    let culprits = culprits_with_retries(state);
    if culprits.is_empty() {
        FAILURE
    } else {
        Fact::Retried(culprits)
    }
}

fn run_check(state: &RunState, check: CheckId, commit: &CommitId) -> Fact {
    let check = Order::Check {
        check,
        commit: commit.clone(),
        slot: free_slot(state),
    };
    order(state, check)
}

/// Each task that broke a check and can mend it, with the first such failure.
fn culprits_with_retries(state: &RunState) -> Vec<(TaskId, String)> {
    let closing = &state.run.closing;

    let mut culprits: Vec<(TaskId, String)> = Vec::new();
    for (check, blame) in &closing.blames {
        if let Blame::Task { task, .. } = *blame
            && let Some(failure) = &closing.results[check].failure
            && state.has_retry_left(task)
            && culprits.iter().all(|(other, _)| *other != task)
        {
            culprits.push((
                task,
                format!("its commit broke a check of the whole branch: {failure}"),
            ));
        }
    }
    culprits
}
