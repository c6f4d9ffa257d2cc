//! Each commit on the team's branch holds one task's own changes, as its `verify` passed them.

use std::collections::BTreeSet;

use super::{FaultKind, Inquiry, rules};
use crate::simulation::evidence::{Call, Commit};
use crate::simulation::scenario::Task;

/// A commit's task, and the new text of each path that it changes.
pub type Patch = (String, Vec<(String, Option<String>)>);

pub fn patch_of(commit: &Commit) -> Patch {
    let paths = commit.paths.iter();
    let changes = paths.map(|path| (path.clone(), commit.after.get(path).cloned()));
    (commit.task.clone(), changes.collect())
}

impl Inquiry<'_> {
    pub(super) fn judge_branch(&mut self, verified_before_redo: &BTreeSet<Patch>) {
        let world = self.world;
        let evidence = self.evidence;

        for commit in &evidence.commits {
            let Some(task) = world.scenario.task(&commit.task) else {
                self.report(FaultKind::Stray, format!("{} is no task's", commit.id));
                continue;
            };

            for path in &commit.paths {
                self.judge_change(task, commit, path);
            }
            if task.has_verify && !verified_before_redo.contains(&patch_of(commit)) {
                self.judge_verification(commit);
            }
        }
    }

    fn judge_change(&mut self, task: &Task, commit: &Commit, path: &str) {
        let change = format!("{path} in {} of {}", commit.id, task.id);
        if !rules::may_land(&self.world.scenario, task, path) {
            self.report(FaultKind::Stray, format!("{change} is not its to write"));
        }

        let old = commit.before.get(path);
        let new = commit.after.get(path);
        let calls: Vec<&Call> = self.evidence.calls_of(&task.id).collect();

        let Some(first) = calls.iter().position(|call| made(call, path, old, new)) else {
            self.report(FaultKind::Stray, format!("{change} is not what it wrote"));
            return;
        };
        if !calls[first..].iter().any(|call| call.ending == "finished") {
            self.report(FaultKind::Unverified, format!("{change} is a failed try's"));
        }

        let mut folders = calls.iter().flat_map(|call| &call.before);
        if !folders.any(|folder| folder.get(path) == old) {
            let detail = format!("{change} replaces {old:?}, which the task never saw");
            self.report(FaultKind::LostWork, detail);
        }
    }

    fn judge_verification(&mut self, commit: &Commit) {
        let tree = rules::sources(&commit.after);
        let mut passes = self.evidence.passes.iter();

        if !passes.any(|(task, seen)| *task == commit.task && rules::sources(seen) == tree) {
            let detail = format!(
                "{} of {} has a tree that never passed",
                commit.id, commit.task
            );
            self.report(FaultKind::Unverified, detail);
        }
    }
}

/// Whether a call may be the one that gave a path its new text.
fn made(call: &Call, path: &str, old: Option<&String>, new: Option<&String>) -> bool {
    let author = new.and_then(|text| rules::author(text));
    // Snapshots do not show a change of mode.
    if author == Some((&call.task, call.number)) || old == new {
        return true;
    }

    match (&call.before, &call.after) {
        (Some(before), Some(after)) => before.get(path) != new && after.get(path) == new,
        _ => true,
    }
}
