//! Holds `--accept` against the last run, and refuses to skip a task that the plan now asks something else of.

use std::collections::BTreeMap;

use crate::base::error::{Error, Result};
use crate::base::escape::quote;
use crate::base::text::{backticked, backticked_list};
use crate::check::ResolvedPlan;
use crate::run::Request;
use crate::run::model::{Outline, RunState, TaskState};

/// `amended` is the task of `--amend`, whose agent will be given the new text.
pub fn check(
    plan: &ResolvedPlan,
    outline: &Outline,
    last: &RunState,
    request: &Request<'_>,
    amended: Option<&str>,
) -> Result<()> {
    let tasks: BTreeMap<&str, &TaskState> = last.all_tasks().collect();

    for typed in request.accept {
        super::ensure_planned(plan, typed)?;
        let task = tasks.get(typed.as_str());
        if !task.is_some_and(|task| task.is_done() || task.work.is_some()) {
            return Err(Error::new(format!(
                "{} has no work to accept; run without `--accept`",
                backticked(typed)
            )));
        }
    }

    let changed = outline.tasks.iter().filter(|planned| {
        let task = tasks.get(planned.id.as_str()).filter(|task| task.is_done());
        task.is_some_and(|task| !task.is_for(&planned.text))
            && !request.accept.contains(&planned.id)
    });
    let changed: Vec<&str> = changed
        .map(|task| task.id.as_str())
        .filter(|id| amended != Some(id))
        .collect();

    // `--redo` takes one task, so it goes ahead while others have changed. The run then ends unfinished.
    match changed.first() {
        Some(first) if request.redo.is_none() => Err(Error::new(format!(
            "the plan has changed for {} since that was done; pass `--redo={id}` to do it again, \
             or `--accept={id}` to keep the work",
            backticked_list(&changed, "and"),
            id = quote(first)
        ))),
        _ => Ok(()),
    }
}
