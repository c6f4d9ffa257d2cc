use std::collections::VecDeque;
use std::iter;

use rustc_hash::FxHashMap;

use crate::base::finding::Finding;
use crate::base::ids::TaskId;
use crate::base::text::{backticked, count};
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::config::Level;
use crate::team::Team;

pub const RULE: Rule = Rule {
    id: "task-cycle",
    level: Level::Error,
    summary: "tasks that wait on each other",
    docs: "\
The client accepts the edges, and none of the tasks ever starts. There is one finding for each knot of tasks, with a
shortest cycle written out. Remove one of its edges.",
    kind: RuleKind::Fixed(check),
};

/// The most tasks that a message names. The finding's `tasks` has them all.
const SHOWN: usize = 20;

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;

    let mut findings = Vec::new();
    for scc in 0..team.graph.scc_count() {
        if let Some(cycle) = shortest_cycle(context, scc) {
            findings.push(finding(team, &cycle, team.graph.scc(scc).len()));
        }
    }
    findings
}

/// Each task of the result waits on the next, and the last on the first.
fn shortest_cycle(context: &Context<'_>, scc: usize) -> Option<Vec<TaskId>> {
    let graph = &context.team.graph;

    let waiting_on_self = graph
        .scc(scc)
        .filter(|&task| graph.blockers(task).any(|blocker| blocker == task));
    if let Some(task) = waiting_on_self.min() {
        return Some(vec![task]);
    }
    if graph.scc(scc).len() == 1 {
        return None;
    }

    let mut starts: Vec<TaskId> = graph.scc(scc).collect();
    starts.sort_unstable();

    let mut best: Option<Vec<TaskId>> = None;
    for start in starts {
        let bound = best.as_ref().map_or(usize::MAX, Vec::len);
        let mut steps = 0;
        best = cycle_from(context.team, start, bound, &mut steps).or(best);

        // In a vast component, a cycle that is found soon serves as well as the shortest.
        if context.advice_budget.spend(steps * 4).is_err() {
            break;
        }
    }
    best
}

/// The shortest cycle of fewer than `bound` tasks in which `start` comes first in the plan.
/// Each edge that the search follows adds one to `steps`.
fn cycle_from(team: &Team, start: TaskId, bound: usize, steps: &mut usize) -> Option<Vec<TaskId>> {
    let scc = team.graph.scc_of(start);
    let mut waiter_of = FxHashMap::default();
    let mut queue = VecDeque::from([(start, 1)]);

    while let Some((task, length)) = queue.pop_front()
        && length < bound
    {
        for edge in &team.tasks[task].blockers {
            let blocker = edge.value;
            *steps += 1;
            if blocker == start {
                let way_back = iter::successors(Some(task), |task| waiter_of.get(task).copied());
                let mut cycle: Vec<TaskId> = way_back.collect();
                cycle.reverse();
                return Some(cycle);
            }

            let is_candidate = blocker > start && team.graph.scc_of(blocker) == scc;
            if is_candidate && !waiter_of.contains_key(&blocker) {
                waiter_of.insert(blocker, task);
                queue.push_back((blocker, length + 1));
            }
        }
    }
    None
}

fn finding(team: &Team, cycle: &[TaskId], scc_size: usize) -> Finding {
    let tasks: Vec<String> = cycle
        .iter()
        .map(|&task| team.tasks[task].id.value.clone())
        .collect();

    let mut edges = Vec::new();
    for (position, &waiter) in cycle.iter().enumerate() {
        let next = (position + 1) % cycle.len();
        let blockers = &team.tasks[waiter].blockers;

        if let Some(edge) = blockers.iter().find(|edge| edge.value == cycle[next]) {
            let waiter = backticked(&tasks[position]);
            let blocker = backticked(&tasks[next]);
            edges.push((edge.span, format!("{waiter} waits on {blocker}")));
        }
    }
    let (span, label) = edges.remove(0);

    let mut finding = Finding::new(span, message(&tasks))
        .label(label)
        .help(help(cycle.len(), scc_size));
    finding.related = edges;
    finding.tasks = tasks;
    finding
}

fn message(ids: &[String]) -> String {
    if let [only] = ids {
        return format!("task {} waits on itself", backticked(only));
    }

    let mut route: Vec<String> = ids.iter().take(SHOWN).map(backticked).collect();
    if ids.len() > SHOWN {
        route.push(format!("{} more", ids.len() - SHOWN));
    }
    route.push(backticked(&ids[0]));

    format!(
        "{} tasks wait on each other, so none can start: {}",
        ids.len(),
        route.join(" → ")
    )
}

fn help(cycle_size: usize, scc_size: usize) -> String {
    let mut help = match cycle_size {
        1 => "remove the edge".to_owned(),
        _ => "remove one of these edges".to_owned(),
    };

    if scc_size > cycle_size {
        let others = count(scc_size - cycle_size, "more task");
        help += &format!(", then check again: other cycles tie in {others}");
    }
    help
}
