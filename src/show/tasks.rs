//! Each task as it is scheduled, and the critical path.

use std::iter;
use std::time::Duration;

use serde::Serialize;

use super::{as_seconds, texts};
use crate::base::ids::{PerTask, PerTeammate, TeammateId};
use crate::check::Checked;
use crate::plan::enums::Kind;
use crate::team::OwnerSource;
use crate::team::schedule::{Schedule, Slot};

#[derive(Serialize)]
pub struct ScheduledTask<'a> {
    pub id: &'a str,
    pub subject: &'a str,
    description: Option<&'a str>,
    pub owner: &'a str,
    /// The plan names no owner, so the schedule chose one.
    pub owner_assigned: bool,
    pub kind: Kind,
    pub kind_guessed: bool,
    pub from_pattern: bool,
    /// Made for a teammate that the plan gives no task.
    pub implied: bool,
    pub blocked_by: Vec<&'a str>,
    files: Vec<&'a str>,
    verify: Option<&'a str>,
    #[serde(rename = "start_seconds", serialize_with = "as_seconds")]
    pub start: Duration,
    #[serde(rename = "end_seconds", serialize_with = "as_seconds")]
    pub end: Duration,
    /// The plan gives an `estimate`.
    estimated: bool,
    pub critical: bool,
    /// The owner's position on the roster.
    #[serde(skip)]
    pub lane: usize,
    #[serde(skip)]
    pub teammate: TeammateId,
    #[serde(skip)]
    pub may_write: bool,
    /// Positions among the runs, as is `held_up_by`.
    #[serde(skip)]
    pub blockers: Vec<usize>,
    /// The task whose end lets this one start: a blocker, or else its owner's previous task.
    #[serde(skip)]
    pub held_up_by: Option<usize>,
}

impl ScheduledTask<'_> {
    pub fn duration(&self) -> Duration {
        self.end - self.start
    }
}

pub fn runs<'a>(checked: &'a Checked, schedule: &Schedule) -> Vec<ScheduledTask<'a>> {
    let team = &checked.plan.team;
    let mut run_of = PerTask::from(vec![0; team.tasks.len()]);
    let mut latest_of = PerTeammate::from(vec![None; team.teammates.len()]);
    let mut runs: Vec<ScheduledTask<'a>> = Vec::with_capacity(team.tasks.len());
    for (
        at,
        &Slot {
            task,
            owner,
            start,
            end,
        },
    ) in schedule.slots.iter().enumerate()
    {
        run_of[task] = at;
        let task = &team.tasks[task];
        let blockers: Vec<usize> = task
            .blockers
            .iter()
            .map(|blocker| run_of[blocker.value])
            .collect();
        let previous = latest_of[owner].replace(at);
        runs.push(ScheduledTask {
            id: &task.id,
            subject: &task.subject,
            description: task.details.description.as_deref(),
            owner: &team.teammates[owner].name,
            owner_assigned: task.claim == OwnerSource::Open,
            kind: *task.kind,
            kind_guessed: task.is_kind_guessed,
            from_pattern: task.id.span.is_inherited(),
            implied: task.is_implied,
            blocked_by: blockers.iter().map(|&blocker| runs[blocker].id).collect(),
            files: texts(&task.details.files),
            verify: task.details.verify.as_deref(),
            start,
            end,
            estimated: task.details.estimate.is_some(),
            critical: false,
            lane: owner.into(),
            teammate: owner,
            may_write: task.may_write(),
            held_up_by: blockers
                .iter()
                .copied()
                .chain(previous)
                .find(|&earlier| runs[earlier].end == start),
            blockers,
        });
    }
    for at in critical_path(&runs) {
        runs[at].critical = true;
    }
    runs
}

/// From the task that ends last, back to time zero with no gap. Where several paths are as long, it is one of them.
fn critical_path(runs: &[ScheduledTask<'_>]) -> Vec<usize> {
    let last = (0..runs.len()).max_by_key(|&at| runs[at].end);
    iter::successors(last, |&at| runs[at].held_up_by).collect()
}
