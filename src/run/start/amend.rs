//! Finds the task that `--amend` means, from its id or from a path that it wrote.

use std::path::Path;

use crate::base::error::{Error, Result};
use crate::base::text::{backticked, nearest, no_such_task};
use crate::check::ResolvedPlan;
use crate::run::model::RunState;

/// Gives the task's id. A path may end in a line number, as a reviewer's comment has it.
pub fn find_task<'a>(plan: &'a ResolvedPlan, last: &RunState, typed: &str) -> Result<&'a str> {
    let ids = || plan.team.tasks.iter().map(|task| task.id.as_str());
    let id_in_plan = |id: &str| ids().find(|planned| *planned == id);
    if let Some(id) = id_in_plan(typed) {
        return Ok(id);
    }

    let tasks = last.all_tasks();
    let mut authors: Vec<_> = tasks
        .filter_map(|(id, task)| Some((id_in_plan(id)?, task)))
        .collect();
    authors.sort_by_key(|(_, task)| task.place);

    let repo = &plan.project.repo;
    let without_line = typed.trim_end_matches(|it: char| it.is_ascii_digit() || it == ':');
    for typed in [typed, without_line] {
        let from_here = repo.relative(Path::new(typed));
        let from_here = from_here.map(|path| repo.path_from_top(&path));
        let otherwise = [repo.path_from_top(typed), typed.to_owned()];
        for path in from_here.into_iter().chain(otherwise) {
            if let Some((id, _)) = authors.iter().rfind(|(_, it)| it.wrote.contains_key(&path)) {
                return Ok(id);
            }
        }
    }

    let written = authors
        .iter()
        .flat_map(|(_, task)| task.wrote.keys())
        .map(String::as_str);
    let by_name = written
        .clone()
        .find(|path| Path::new(path).ends_with(without_line));
    Err(Error::new(
        match by_name.or_else(|| nearest(typed, written)) {
            Some(path) => format!(
                "no task wrote {}; did you mean {}?",
                backticked(typed),
                backticked(path)
            ),
            None => format!(
                "no task wrote such a file, and the plan has {}",
                no_such_task(typed, ids())
            ),
        },
    ))
}
