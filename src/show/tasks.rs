//! Each task as it is scheduled, and the critical path.

use std::collections::BTreeMap;
use std::iter;
use std::time::Duration;

use serde::Serialize;

use super::{Learned, as_seconds};
use crate::base::ids::{PerTask, PerTeammate, TeammateId};
use crate::plan::enums::Kind;
use crate::prompt::entry_texts;
use crate::team::schedule::Schedule;
use crate::team::{OwnerSource, Team};

/// A task with its times. Scheduled tasks refer to each other by position in the order of start.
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
    /// The task was made for a teammate that the plan gives no task.
    pub implied: bool,
    pub blocked_by: Vec<&'a str>,
    files: Vec<&'a str>,
    verify: Option<&'a str>,
    /// Its own resources and its owner's.
    pub uses: Vec<&'a str>,
    #[serde(rename = "start_seconds", serialize_with = "as_seconds")]
    pub start: Duration,
    #[serde(rename = "end_seconds", serialize_with = "as_seconds")]
    pub end: Duration,
    /// The plan gives an `estimate`.
    estimated: bool,
    pub critical: bool,
    #[serde(skip)]
    pub teammate: TeammateId,
    #[serde(skip)]
    pub may_write: bool,
    /// The positions of the tasks in `blocked_by`.
    #[serde(skip)]
    pub blockers: Vec<usize>,
    /// The task whose end lets this one start: a blocker, its owner's previous task, or the last user of a resource.
    #[serde(skip)]
    pub held_up_by: Option<usize>,
    /// The resource that it waited for, if that is what held it up.
    #[serde(skip)]
    pub awaited_resource: Option<&'a str>,
}

impl ScheduledTask<'_> {
    pub fn duration(&self) -> Duration {
        self.end - self.start
    }

    /// The earlier task that this one waits for only because both have the same owner, or use one resource.
    pub fn queued_behind(&self) -> Option<usize> {
        self.held_up_by
            .filter(|earlier| !self.blockers.contains(earlier))
    }
}

pub fn in_start_order<'a>(
    team: &'a Team,
    schedule: &Schedule,
    learned: Option<&Learned>,
) -> Vec<ScheduledTask<'a>> {
    let mut position_of = PerTask::from(vec![0; team.tasks.len()]);
    let mut latest_task_of = PerTeammate::from(vec![None; team.teammates.len()]);
    let mut latest_user_of = BTreeMap::new();
    let mut tasks: Vec<ScheduledTask<'a>> = Vec::with_capacity(team.tasks.len());

    for (position, booking) in schedule.bookings.iter().enumerate() {
        position_of[booking.task] = position;

        let planned = &team.tasks[booking.task];
        let blockers = planned.blockers.iter();
        let blockers: Vec<usize> = blockers.map(|blocker| position_of[blocker.value]).collect();
        let owners_previous = latest_task_of[booking.owner].replace(position);
        let ends_at_start = |earlier: &usize| tasks[*earlier].end == booking.start;
        let mut held_up_by = blockers
            .iter()
            .copied()
            .chain(owners_previous)
            .find(ends_at_start);

        let mut awaited_resource = None;
        for (resource, name) in team.resources(booking.task) {
            let previous_user = latest_user_of.insert(resource, position);
            if held_up_by.is_none() && previous_user.as_ref().is_some_and(ends_at_start) {
                held_up_by = previous_user;
                awaited_resource = Some(name);
            }
        }

        // What is left is a wait for a teammate that hands a path over, since the two take turns.
        let latest = latest_task_of.iter().flatten().copied();
        let held_up_by =
            held_up_by.or_else(|| latest.filter(|&it| it < position).find(ends_at_start));

        let is_learned = learned.is_some_and(|learned| learned.timed.contains(&booking.task));
        tasks.push(ScheduledTask {
            id: &planned.id,
            subject: &planned.subject,
            description: planned.details.description.as_deref(),
            owner: &team.teammates[booking.owner].name,
            owner_assigned: planned.claim == OwnerSource::Open,
            kind: *planned.kind,
            kind_guessed: planned.is_kind_guessed,
            from_pattern: planned.id.span.is_inherited(),
            implied: planned.is_implied,
            blocked_by: team.blocker_ids(planned),
            files: entry_texts(&planned.details.files),
            verify: planned.details.verify.as_deref(),
            uses: team.resources(booking.task).into_values().collect(),
            start: booking.start,
            end: booking.end,
            estimated: planned.details.estimate.is_some() && !is_learned,
            critical: false,
            teammate: booking.owner,
            may_write: planned.may_write(),
            blockers,
            held_up_by,
            awaited_resource,
        });
    }

    for position in critical_path(&tasks) {
        tasks[position].critical = true;
    }
    tasks
}

/// The chain from the task that ends last back to time zero, with no gap. Where several chains are
/// as long, it is one of them.
fn critical_path(tasks: &[ScheduledTask<'_>]) -> Vec<usize> {
    let last = (0..tasks.len()).max_by_key(|&position| tasks[position].end);
    iter::successors(last, |&position| tasks[position].held_up_by).collect()
}
