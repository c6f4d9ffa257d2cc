//! The jobs that begin and end the close of a run: reading the branch, and delivering it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Assignment, Context};
use crate::base::error::Result;
use crate::base::source::Source;
use crate::base::text::backticked_list;
use crate::os::git::CommitId;
use crate::run::model::{Answer, CheckId, Delivery, Survey};
use crate::run::outline::text_of;
use crate::run::workspace::branch::Branch;
use crate::run::workspace::checkout;

/// How the names of `TEAMPLAN_TASK` and `TEAMPLAN_TEAMMATE` begin.
const TASK_VARIABLES: &str = "TEAMPLAN_T";

pub fn survey(context: &Context<'_>, assignment: &Assignment) -> Result<Answer> {
    let git = &context.repository.git;
    let tip = match Branch::of(&context.repository).settle(&assignment.tip.commit)? {
        Some(Answer::BranchMoved(tip)) => tip,
        Some(loss) => return Ok(loss),
        None => assignment.tip.clone(),
    };

    if let Some(change) = change_of_plan(context, assignment) {
        return Ok(Answer::Trouble(change));
    }

    let mut commits = git.history(&[&tip.commit, "--not", &assignment.base])?;
    commits.insert(0, assignment.base.clone());
    let mut checks = closing_checks(context, &tip.commit)?;

    let settings = &context.team().settings;
    let findings = || assignment.team.iter().map(|(_, task)| &task.findings);
    if checks.is_empty() && settings.setup.is_some() {
        checks.push(CheckId::Plan);
    }
    if context.hooks.has_pre_commit() && findings().any(|found| found.owes_hook) {
        checks.insert(0, CheckId::Hook);
    }
    if settings.verify.is_some() && findings().any(|found| !found.undo_tests.is_empty()) {
        checks.push(CheckId::OldTests);
    }

    Ok(Answer::Surveyed {
        tip,
        survey: Survey { commits, checks },
    })
}

/// The plan's `verify` first, and then each task's. Tasks share one run of a command that cannot tell them apart.
fn closing_checks(context: &Context<'_>, tip: &CommitId) -> Result<Vec<CheckId>> {
    let team = context.team();
    let mut checks = Vec::from_iter(team.settings.verify.as_ref().map(|_| CheckId::Plan));
    let mut commands = BTreeSet::from_iter(team.settings.verify.as_deref());
    let mut code_reads_variables = None;

    for (id, task) in team.tasks.iter_enumerated() {
        let Some(command) = task.recheck() else {
            continue;
        };

        let is_repeat = !commands.insert(command) && stays_in_worktree(command);
        if is_repeat && code_reads_variables.is_none() {
            let search = [
                "grep",
                "--quiet",
                "--fixed-strings",
                TASK_VARIABLES,
                tip,
                "--",
            ];
            code_reads_variables = Some(context.repository.git.succeeds(&search)?);
        }
        if !is_repeat || code_reads_variables == Some(true) {
            checks.push(CheckId::Task(id));
        }
    }
    Ok(checks)
}

/// Whether a command names no variable, and no file outside the worktree that could read one.
fn stays_in_worktree(command: &str) -> bool {
    let mut words = command.split(|c: char| c.is_whitespace() || "\"'=<;&|(".contains(c));
    !command.contains(['$', '~'])
        && !command.contains(TASK_VARIABLES)
        && !words.any(|word| word.starts_with('/') || word.starts_with("../"))
}

pub fn deliver(context: &Context<'_>, assignment: &Assignment) -> Result<Answer> {
    let repository = &context.repository;
    if let Some(answer) = Branch::of(repository).settle(&assignment.tip.commit)? {
        return Ok(answer);
    }

    if let Some(change) = change_of_plan(context, assignment) {
        return Ok(Answer::Trouble(change));
    }

    // The user may take the work by its content and delete the branch. A later run can tell that only from these commits.
    repository.set_reference("finished", &assignment.tip.commit)?;
    if !context.team().delivers_to_checkout() {
        return Ok(Answer::Delivered(Delivery::Made));
    }
    checkout::deliver(repository, &assignment.base, &assignment.tip).map(Answer::Delivered)
}

/// What the plan's file now asks that the run has not done. A plan whose file is gone asks nothing new.
fn change_of_plan(context: &Context<'_>, assignment: &Assignment) -> Option<String> {
    let at_start = context.plan();
    let mut edited = None;
    if let Some(Ok(source)) = at_start.source.path().map(Source::read)
        && source.text() != at_start.source.text()
    {
        edited = at_start.project.resolve(&Arc::new(source), &mut Vec::new());
        if edited.is_none() {
            return Some("the plan was changed meanwhile, and can no longer be read".to_owned());
        }
    }
    let team = &edited.as_ref().unwrap_or(at_start).team;

    let mut added = Vec::new();
    let mut changed = Vec::new();
    let known: BTreeMap<_, _> = assignment
        .team
        .iter()
        .map(|(id, task)| (id, task))
        .collect();
    let in_run: BTreeSet<_> = at_start.team.tasks.iter().map(|task| &*task.id).collect();
    for task in &team.tasks {
        let id = &*task.id;
        if !in_run.contains(id) {
            added.push(id);
        }
        if known
            .get(id)
            .is_some_and(|state| state.is_done() && !state.is_for(&text_of(task)))
        {
            changed.push(id);
        }
    }

    let (old, new) = (&at_start.team.settings, &team.settings);
    let mut news = Vec::new();
    for (verb, ids) in [("has gained", added), ("asks something else of", changed)] {
        if !ids.is_empty() {
            news.push(format!("{verb} {}", backticked_list(ids, "and")));
        }
    }
    news.extend((old.verify != new.verify).then(|| "has another `verify`".to_owned()));
    (!news.is_empty()).then(|| format!("the plan now {}", news.join(", and ")))
}
