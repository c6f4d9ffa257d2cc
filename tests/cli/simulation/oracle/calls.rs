//! What the clients left is not lost, and they were started only when the plan lets them be.

use std::collections::BTreeSet;
use std::fs;

use super::{FaultKind, Inquiry, rules};
use crate::simulation::chores::Chore;
use crate::simulation::evidence::{Call, Tree, lines_below};
use crate::simulation::scenario::MAX_COST;

impl Inquiry<'_> {
    pub(super) fn judge_calls(&mut self) {
        let evidence = self.evidence;

        self.judge_work_left();
        for (position, call) in evidence.calls.iter().enumerate() {
            self.judge_order(call, &evidence.calls[..position]);
            self.judge_neighbours(call);
        }

        for id in &evidence.leftovers {
            let command = fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default();
            if command.starts_with(b"sh\0-c\0trap") {
                self.report(FaultKind::Scheduling, format!("{id} outlived its task"));
            }
        }
    }

    /// Each line that a client left in its folder can be had back, unless a client took it away.
    fn judge_work_left(&mut self) {
        let evidence = self.evidence;

        let mut taken_away = BTreeSet::new();
        for call in &evidence.calls {
            let after = work_in(call.after.as_ref());
            taken_away.extend(work_in(call.before.as_ref()).difference(&after).copied());
        }

        for call in &evidence.calls {
            for line in work_in(call.after.as_ref()).difference(&taken_away) {
                let is_its_own = rules::author(line) == Some((&call.task, call.number));
                if is_its_own && !self.is_kept(call, line) {
                    self.report(FaultKind::LostWork, format!("`{line}` is nowhere"));
                }
            }
        }
    }

    /// Work is under a ref once it is judged. Until then only its worktree has it, and the user may have deleted that.
    /// A cache is nobody's work.
    fn is_kept(&self, call: &Call, line: &str) -> bool {
        let evidence = self.evidence;
        let path = line.splitn(4, ' ').last().unwrap();
        let is_source = rules::is_source(path);
        if path.starts_with(".cache/") {
            return true;
        }
        if evidence.in_refs.contains(line) || !is_source && evidence.in_state_folder.contains(line)
        {
            return true;
        }

        // A run that meets no mishap judges every task that it starts, and its events say which it has started.
        for run in &self.world.runs[call.run..] {
            let has_started_task = run
                .events()
                .any(|event| event["task"] == call.task.as_str());
            if run.mishap.is_none() && has_started_task {
                return false;
            }
            if run.chores.contains(&Chore::DeletePool) {
                return true;
            }
        }
        lines_below(&self.world.pool()).contains(line)
    }

    fn judge_order(&mut self, call: &Call, earlier: &[Call]) {
        let task = self.world.scenario.task(&call.task).unwrap();

        for blocker in &task.blockers {
            let mut of_blocker = earlier.iter().filter(|other| other.task == *blocker);
            if !of_blocker.any(|other| other.ending == "finished") {
                let detail = format!("{} started before {blocker} had finished", task.id);
                self.report(FaultKind::Scheduling, detail);
            }
        }
    }

    fn judge_neighbours(&mut self, call: &Call) {
        let scenario = &self.world.scenario;
        let calls = &self.evidence.calls;
        let task = scenario.task(&call.task).unwrap();
        let neighbours: Vec<&Call> = call.neighbours.iter().map(|&at| &calls[at]).collect();

        let mut problems = Vec::new();
        for neighbour in &neighbours {
            let other = scenario.task(&neighbour.task).unwrap();
            for (is_shared, what) in [
                (task.owner == other.owner, "an owner"),
                (task.uses_database && other.uses_database, "the database"),
                (call.slot == neighbour.slot, "a slot"),
                (call.port == neighbour.port, "a port"),
            ] {
                problems.extend(is_shared.then(|| format!("shared {what} with {}", other.id)));
            }
        }

        if neighbours.len() >= scenario.jobs {
            problems.push("was one job too many".to_owned());
        }
        let promised = call.budget + neighbours.iter().map(|it| it.budget).sum::<f64>();
        if scenario.has_max_cost && (call.budget == 0.0 || promised > MAX_COST + 1e-9) {
            problems.push(format!("could spend {}, and all {promised}", call.budget));
        }

        for problem in problems {
            self.report(FaultKind::Scheduling, format!("{} {problem}", task.id));
        }
    }
}

/// The lines of a folder that clients wrote.
fn work_in(folder: Option<&Tree>) -> BTreeSet<&str> {
    let texts = folder.into_iter().flat_map(Tree::values);
    let lines = texts.flat_map(|text| text.lines());
    lines.filter(|line| rules::author(line).is_some()).collect()
}
