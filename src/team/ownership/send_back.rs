//! Finds the tasks that an evaluator can send back after a later owner has written the same paths.

use std::collections::BTreeMap;

use petgraph::unionfind::UnionFind;

use super::Handoff;
use crate::base::ids::TaskId;
use crate::paths::{StepBudget, Undecided};
use crate::team::Team;

/// Visiting a task costs this fraction of an automaton step.
const TASKS_PER_STEP: usize = 8;

/// If `evaluation` fails, `task` can be done again when `later` has begun.
#[derive(Debug)]
pub struct SendBack<'a> {
    pub evaluation: TaskId,
    pub task: TaskId,
    pub later: TaskId,
    /// Of the owners of `task` and `later`.
    pub handoff: &'a Handoff,
    /// Whether the evaluation grades `later` too, and so sees what is left of its work.
    pub is_regraded: bool,
    /// Whether the evaluation waits on `later`, directly or not, so that `later` cannot run beside the second try.
    pub is_over_by_verdict: bool,
}

/// Evaluations and the tasks that they can send back, joined wherever two grade one task.
/// A task that is done again is graded again by all its evaluators, so any one of them can set off the others.
#[derive(Default)]
struct Panel {
    evaluations: Vec<TaskId>,
    tasks: Vec<TaskId>,
}

/// Whether an evaluation grades the task, and it has a retry to be sent back with.
pub fn can_be_sent_back(team: &Team, task: TaskId) -> bool {
    !team.tasks[task].is_evaluation()
        && team.retries(&team.tasks[task]) > 0
        && evaluations_of(team, task).next().is_some()
}

/// For each evaluation and each later owner, the first task whose work is at risk.
pub fn send_backs<'a>(
    team: &Team,
    handoffs: &'a [Handoff],
    budget: &StepBudget,
) -> Result<Vec<SendBack<'a>>, Undecided> {
    if handoffs.is_empty() {
        return Ok(Vec::new());
    }

    let mut found = Vec::new();
    for panel in panels(team) {
        for handoff in handoffs {
            budget.spend(1 + panel.tasks.len() / TASKS_PER_STEP)?;

            for earlier in handoff.owners {
                let mut tasks = panel.tasks.clone();
                tasks.retain(|&task| team.tasks[task].owner == Some(earlier));
                if tasks.is_empty() {
                    continue;
                }

                for &evaluation in &panel.evaluations {
                    found.extend(first_at_risk(team, handoff, &tasks, evaluation, budget)?);
                }
            }
        }
    }
    Ok(found)
}

/// `tasks` are of one owner of the hand-off.
fn first_at_risk<'a>(
    team: &Team,
    handoff: &'a Handoff,
    tasks: &[TaskId],
    evaluation: TaskId,
    budget: &StepBudget,
) -> Result<Option<SendBack<'a>>, Undecided> {
    let graph = &team.graph;
    let partner = handoff.partner_of(team.owner_of(tasks[0]));

    let mut following = graph.waits_around(tasks, evaluation);
    budget.spend(1 + following.len() / TASKS_PER_STEP)?;
    following.retain(|&(later, _)| team.tasks[later].owner == partner);
    if following.is_empty() {
        return Ok(None);
    }

    budget.spend(team.tasks.len() / TASKS_PER_STEP)?;
    let waits = graph.waits_on([evaluation]);
    following.retain(|&(later, _)| waits[later].is_none());

    let before_verdict = graph.ancestors(evaluation);
    let at_risk = following.into_iter().map(|(later, task)| SendBack {
        evaluation,
        task,
        later,
        handoff,
        is_regraded: graph.dependents(later).any(|other| other == evaluation),
        is_over_by_verdict: before_verdict.contains(&later),
    });
    Ok(at_risk.min_by_key(|it| {
        (
            it.is_regraded,
            it.is_over_by_verdict,
            graph.scc_of(it.later),
        )
    }))
}

fn panels(team: &Team) -> impl Iterator<Item = Panel> {
    let mut graded: Vec<TaskId> = team.task_ids().collect();
    graded.retain(|&task| can_be_sent_back(team, task));

    let mut joined = UnionFind::<usize>::new(team.tasks.len());
    for &task in &graded {
        for evaluation in evaluations_of(team, task) {
            joined.union(task.into(), evaluation.into());
        }
    }

    let mut panels = BTreeMap::<usize, Panel>::new();
    for task in graded {
        let panel = panels.entry(joined.find(task.into())).or_default();
        panel.tasks.push(task);
    }
    for task in team
        .task_ids()
        .filter(|&task| team.tasks[task].is_evaluation())
    {
        if let Some(panel) = panels.get_mut(&joined.find(task.into())) {
            panel.evaluations.push(task);
        }
    }
    panels.into_values()
}

fn evaluations_of(team: &Team, task: TaskId) -> impl Iterator<Item = TaskId> {
    let dependents = team.graph.dependents(task);
    dependents.filter(|&dependent| team.tasks[dependent].is_evaluation())
}
