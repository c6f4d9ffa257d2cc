//! Finds the `generated` paths that two owners, or two tasks, both name. The proof of overlap leaves those out.

use rustc_hash::FxHashSet;

use super::order::{PairOrder, full_order, order_of_tasks};
use super::reader::EntryReader;
use super::{Ownership, out_of_budget};
use crate::base::finding::Finding;
use crate::base::ids::{Owner, TaskId};
use crate::base::source::Span;
use crate::paths::{Intersection, PathSet, StepBudget, Undecided};
use crate::repo::Repo;
use crate::team::{Team, Teammate};

/// Two owners whose write sets meet in a generated path.
#[derive(Debug)]
pub struct GeneratedOverlap {
    pub owners: [Owner; 2],
    pub intersection: Intersection,
    /// Whether all their tasks are in order, so that the guard can let both write the path.
    pub is_ordered: bool,
}

/// A generated path in the `files` of two tasks that may run at once.
pub struct SharedFile {
    pub path: String,
    /// Each task, with the entry that names the path.
    pub tasks: [(TaskId, Span); 2],
}

/// What the tasks of one teammate name that may be generated.
struct NamedFiles {
    /// Each glob once, however many tasks name it.
    paths: PathSet,
    by_task: Vec<TaskFiles>,
}

struct TaskFiles {
    task: TaskId,
    named: PathSet,
    left_out: PathSet,
}

impl Ownership {
    /// A pair that cannot be decided gives a finding instead.
    pub fn generated_overlaps(
        &self,
        team: &Team,
        budget: &StepBudget,
        findings: &mut Vec<Finding>,
    ) -> Vec<GeneratedOverlap> {
        if self.exempt.is_empty() {
            return Vec::new();
        }
        let candidates = self.sets.map(|set| near(&set.included, &self.exempt));

        let mut overlaps = Vec::new();
        for owners in self.pairs() {
            let paths = owners.map(|owner| &candidates[owner]);
            match self.generated_overlap(team, owners, paths, budget) {
                Ok(overlap) => overlaps.extend(overlap),
                Err(undecided) => {
                    // The proof of overlap has most likely stopped at the same pair, and said so.
                    if findings.is_empty() {
                        findings.push(*undecided);
                    }
                    break;
                }
            }
        }
        overlaps
    }

    fn generated_overlap(
        &self,
        team: &Team,
        owners: [Owner; 2],
        [ours, theirs]: [&PathSet; 2],
        budget: &StepBudget,
    ) -> Result<Option<GeneratedOverlap>, Box<Finding>> {
        let [first, second] = owners.map(|owner| &self.sets[owner]);
        let closed = [&self.protected, &self.journals];

        // Two entries whose witness is not generated have an ordinary overlap, which covers all that they share.
        let intersections = first.intersections(ours, second, theirs, &closed, budget)?;
        let mut intersections = intersections.into_iter();
        let Some(intersection) = intersections.find(|it| self.exempt.contains(&it.path)) else {
            return Ok(None);
        };

        // No task edge joins two plans.
        let is_ordered = self.boundary.is_none()
            && full_order(team, owners, budget).map_err(|Undecided| out_of_budget(team.roster))?
                == PairOrder::Ordered;
        Ok(Some(GeneratedOverlap {
            owners,
            intersection,
            is_ordered,
        }))
    }

    /// Each generated path that the `files` of two unordered tasks name, with one such pair.
    pub fn shared_files(
        &self,
        team: &Team,
        repo: &Repo,
        budget: &StepBudget,
    ) -> Result<Vec<SharedFile>, Undecided> {
        if self.generated.is_empty() {
            return Ok(Vec::new());
        }

        let reader = EntryReader::new(repo);
        let mut named = Vec::new();
        for teammate in &team.teammates {
            named.push(self.named_files(team, teammate, &reader));
        }

        let closed = [&self.protected, &self.journals];
        let mut shared: Vec<SharedFile> = Vec::new();
        for (position, second) in named.iter().enumerate() {
            for first in &named[..position] {
                let intersections = first.paths.intersections(&second.paths, &closed, budget);

                for Intersection { path, .. } in intersections.map_err(|_| Undecided)? {
                    if self.is_generated(&path) && shared.iter().all(|known| known.path != path) {
                        shared.extend(unordered_pair(team, [first, second], path, budget)?);
                    }
                }
            }
        }
        Ok(shared)
    }

    fn named_files(&self, team: &Team, owner: &Teammate, reader: &EntryReader<'_>) -> NamedFiles {
        let mut by_task = Vec::new();
        for &task in &owner.tasks {
            let files = &team.tasks[task].details.files;
            let named = near(&reader.included(files).paths, &self.generated);
            if !named.is_empty() {
                let left_out = reader.excluded(files);
                by_task.push(TaskFiles {
                    task,
                    named,
                    left_out,
                });
            }
        }

        let mut seen = FxHashSet::default();
        let mut paths = Vec::new();
        for member in by_task.iter().flat_map(|files| files.named.members()) {
            if seen.insert(member.glob.text()) {
                let mut member = member.clone();
                member.entry = paths.len();
                paths.push(member);
            }
        }

        NamedFiles {
            paths: PathSet::from_iter(paths),
            by_task,
        }
    }
}

/// The globs of `paths` that may meet `other`.
fn near(paths: &PathSet, other: &PathSet) -> PathSet {
    let members = paths.members().iter();
    members
        .filter(|member| other.may_meet(&member.glob))
        .cloned()
        .collect()
}

/// A task of each owner that names the path, such that neither waits on the other.
fn unordered_pair(
    team: &Team,
    owners: [&NamedFiles; 2],
    path: String,
    budget: &StepBudget,
) -> Result<Option<SharedFile>, Undecided> {
    let [ours, theirs] = owners.map(|files| files.tasks_naming(&path));
    let PairOrder::Unordered(Some(gap)) = order_of_tasks(team, [&ours, &theirs], budget)? else {
        return Ok(None);
    };

    let tasks = <[TaskId; 2]>::from(gap).map(|task| {
        let mut lists = owners.iter().flat_map(|files| &files.by_task);
        let files = lists.find(|files| files.task == task);
        let member = files.and_then(|files| files.named.find(&path));
        let entry = member.expect("the task names the path").entry;
        (task, team.tasks[task].details.files[entry].span)
    });
    Ok(Some(SharedFile { path, tasks }))
}

impl NamedFiles {
    fn tasks_naming(&self, path: &str) -> Vec<TaskId> {
        let lists = self.by_task.iter();
        lists
            .filter(|files| files.named.contains(path) && !files.left_out.contains(path))
            .map(|files| files.task)
            .collect()
    }
}
