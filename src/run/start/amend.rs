//! Finds the task that `--amend` means, from its id or from a path that it wrote.

use std::path::Path;

use crate::base::error::{Error, Result};
use crate::base::text::{backticked, nearest, no_such_task};
use crate::check::ResolvedPlan;
use crate::run::model::RunState;

/// Gives the task's id. A path may end in a line number, as a reviewer's comment has it.
pub fn find_task<'a>(plan: &'a ResolvedPlan, last: &RunState, typed: &str) -> Result<&'a str> {
    let id_in_plan = |id: &str| {
        plan.team
            .find_task(id)
            .map(|task| plan.team.tasks[task].id.as_str())
    };
    if let Some(id) = id_in_plan(typed) {
        return Ok(id);
    }

    let mut authors: Vec<_> = last
        .all_tasks()
        .filter(|(id, _)| id_in_plan(id).is_some())
        .collect();
    authors.sort_by_key(|(_, task)| task.place);

    let repo = &plan.project.repo;
    let without_line = typed.trim_end_matches(|it: char| it.is_ascii_digit() || it == ':');
    for typed in [typed, without_line] {
        let from_here = repo
            .relative(Path::new(typed))
            .map(|path| repo.path_from_top(&path));
        for path in from_here
            .into_iter()
            .chain([repo.path_from_top(typed), typed.to_owned()])
        {
            if let Some((id, _)) = authors
                .iter()
                .rfind(|(_, task)| task.wrote.contains_key(&path))
            {
                return Ok(id_in_plan(id).expect("the others are left out"));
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
                no_such_task(typed, plan.team.tasks.iter().map(|task| task.id.as_str()))
            ),
        },
    ))
}
