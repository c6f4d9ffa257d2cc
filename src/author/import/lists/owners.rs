//! Groups tasks into teammates, so that `check` can prove their paths apart.
//!
//! Two teammates may share a path only if all their tasks are in order. So tasks that share a path
//! get one teammate. The exception is a task that runs alone: it is in order with every other task,
//! so a teammate that has only such tasks may share any path with anyone.

use petgraph::unionfind::UnionFind;

use super::order::PartialOrder;
use super::writes::{Meetings, Writes};
use crate::author::staffing::{Job, renumber, staff};

pub struct Owners {
    /// The teammate of each task. Teammates are numbered in the order of their first tasks.
    pub of_task: Vec<usize>,
    pub teammates: usize,
    /// The teammate that has the tasks that run alone, if they are kept apart from the others.
    pub sequential: Option<usize>,
    /// When the last task ends, if each takes one unit of time.
    finish: f64,
}

/// The quicker of the two ways to group the tasks into at most `most` teammates.
pub fn choose(order: &PartialOrder, writes: &[Writes], meetings: &Meetings, most: usize) -> Owners {
    let apart = with_sequential_teammate(order, meetings, most);
    // A task whose paths are a guess may need those of others, which only the sequential teammate can have.
    let is_guess_alone = |task: usize| writes[task].is_inferred && order.runs_alone(task);
    if (0..writes.len()).any(|task| writes[task].is_open || is_guess_alone(task)) {
        return apart;
    }

    let together = by_shared_paths(order, meetings, &vec![false; writes.len()], most);
    if apart.finish < together.finish {
        apart
    } else {
        together
    }
}

fn with_sequential_teammate(order: &PartialOrder, meetings: &Meetings, most: usize) -> Owners {
    let runs_alone: Vec<bool> = (0..order.blockers.len())
        .map(|task| order.runs_alone(task))
        .collect();
    let mut owners = by_shared_paths(order, meetings, &runs_alone, most.saturating_sub(1));

    // If the other tasks gain nothing from a second teammate, one teammate may as well do all.
    if owners.teammates > 1
        && let Some(first_alone) = runs_alone.iter().position(|&alone| alone)
    {
        for task in (0..order.blockers.len()).filter(|&task| runs_alone[task]) {
            owners.of_task[task] = owners.teammates;
        }
        owners.teammates = renumber(&mut owners.of_task);
        owners.sequential = Some(owners.of_task[first_alone]);
    }
    owners
}

/// Gives tasks that share a path to one teammate, with no regard to those that are `set_aside`.
fn by_shared_paths(
    order: &PartialOrder,
    meetings: &Meetings,
    set_aside: &[bool],
    most: usize,
) -> Owners {
    let mut bundles = UnionFind::new(order.blockers.len());
    for task in 0..order.blockers.len() {
        for earlier in 0..task {
            if set_aside[task] != set_aside[earlier] || bundles.equiv(task, earlier) {
                continue;
            }
            if set_aside[task] || meetings.contains(task, earlier) {
                bundles.union(task, earlier);
            }
        }
    }

    // A task that is set aside takes the same time whoever has it, so it must not sway the choice.
    let jobs = (0..order.blockers.len()).map(|task| Job {
        size: if set_aside[task] { 0.0 } else { 1.0 },
        waits_on: order.blockers[task].clone(),
        bundle: bundles.find(task),
    });
    let staffing = staff(&jobs.collect::<Vec<Job>>(), most);
    let time_set_aside = set_aside.iter().filter(|&&aside| aside).count();

    Owners {
        of_task: staffing.owners,
        teammates: staffing.teammates,
        sequential: None,
        finish: staffing.finish + time_set_aside as f64,
    }
}
