//! Who is on the team, how busy each is, and which paths have more than one owner.

use std::time::Duration;

use serde::Serialize;

use super::tasks::ScheduledTask;
use super::{as_seconds, inherited};
use crate::base::ids::{PerOwner, TeammateId};
use crate::check::Checked;
use crate::plan::runtimes::RuntimeId;
use crate::prompt::entry_texts;
use crate::team::Team;
use crate::team::ownership::{Overlap, Relation};
use crate::team::schedule::duration;

#[derive(Serialize)]
pub struct Lead<'a> {
    pub model: Option<&'a str>,
    pub exclusive_write: Vec<&'a str>,
}

/// A teammate, with its share of the work.
#[derive(Serialize)]
pub struct Member<'a> {
    #[serde(skip)]
    pub id: TeammateId,
    pub name: &'a str,
    pub role: Option<&'a str>,
    pub subagent_type: &'a str,
    pub runtime: RuntimeId,
    pub model: &'a str,
    /// The name under which its work has a price.
    #[serde(skip)]
    pub priced_as: &'a str,
    pub description: Option<&'a str>,
    pub exclusive_write: Vec<&'a str>,
    pub shared_read: Vec<&'a str>,
    pub mode: Option<&'static str>,
    pub effort: Option<&'static str>,
    /// Whether the teammate asks for `isolation`, and the target honours it.
    pub isolated: bool,
    pub from_pattern: Vec<&'static str>,
    pub tasks: usize,
    #[serde(rename = "busy_seconds", serialize_with = "as_seconds")]
    pub busy: Duration,
    #[serde(rename = "idle_seconds", serialize_with = "as_seconds")]
    pub idle: Duration,
}

/// Two owners whose write sets intersect.
#[derive(Serialize)]
pub struct SharedPath<'a> {
    /// The owner that writes first comes first.
    pub owners: [&'a str; 2],
    /// One path that both may write.
    pub example: &'a str,
    pub how: Sharing,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Sharing {
    /// One owner finishes before the other starts.
    Handoff,
    /// The owners write in separate checkouts.
    Merge,
    /// A `write-overlap` that is waived, or whose level is lowered.
    Overlap,
}

impl<'a> Lead<'a> {
    pub fn new(team: &'a Team) -> Self {
        let model = team.lead.model.as_ref().map(|model| model.name.as_str());
        Self {
            model,
            exclusive_write: entry_texts(&team.lead.exclusive_write),
        }
    }
}

impl Sharing {
    pub fn of(overlap: &Overlap) -> Self {
        match overlap.relation {
            Relation::Ordered => Self::Handoff,
            Relation::Isolated(_) => Self::Merge,
            _ => Self::Overlap,
        }
    }
}

impl<'a> Member<'a> {
    fn new(checked: &'a Checked, id: TeammateId, whole_run: Duration) -> Self {
        let team = &checked.plan.team;
        let teammate = &team.teammates[id];
        let busy = team.tasks_of(teammate).map(duration).sum();

        Self {
            id,
            name: &teammate.name,
            role: team.role_name(teammate),
            subagent_type: &teammate.agent_type.name,
            runtime: teammate.runtime,
            model: &teammate.model.name,
            priced_as: teammate.priced_as(),
            description: teammate.description.as_ref().map(|text| text.as_str()),
            exclusive_write: entry_texts(&teammate.exclusive_write),
            shared_read: entry_texts(&teammate.shared_read),
            mode: teammate.launch.mode.map(|mode| mode.value.into()),
            effort: teammate.launch.effort.map(|effort| effort.value.into()),
            isolated: teammate.is_isolated(),
            from_pattern: inherited::teammate_keys(team, teammate),
            tasks: teammate.tasks.len(),
            busy,
            idle: whole_run - busy,
        }
    }
}

pub fn members(checked: &Checked, whole_run: Duration) -> Vec<Member<'_>> {
    let ids = checked.plan.team.teammates.keys();
    ids.map(|id| Member::new(checked, id, whole_run)).collect()
}

pub fn shared_paths<'a>(checked: &'a Checked, tasks: &[ScheduledTask<'_>]) -> Vec<SharedPath<'a>> {
    let write_sets = &checked.plan.ownership.sets;
    let write_order = write_order(checked, tasks);

    let mut shared = Vec::new();
    for overlap in &checked.overlaps {
        let mut owners = overlap.owners;
        owners.sort_by_key(|&owner| write_order[owner]);
        shared.push(SharedPath {
            owners: owners.map(|owner| write_sets[owner].name.as_str()),
            example: &overlap.intersections[0].path,
            how: Sharing::of(overlap),
        });
    }
    shared
}

/// For each owner, a key that sorts those who write sooner first. Owners with no task come last.
pub fn write_order(checked: &Checked, tasks: &[ScheduledTask<'_>]) -> PerOwner<usize> {
    let mut order = checked.plan.ownership.sets.map(|_| usize::MAX);

    for teammate in checked.plan.team.teammates.keys() {
        let first_write = tasks
            .iter()
            .position(|task| task.teammate == teammate && task.may_write);
        let first_task = tasks.iter().position(|task| task.teammate == teammate);

        // As in the proof of order, an owner with no writing task is judged by all its tasks.
        if let Some(position) = first_write.or(first_task) {
            order[teammate] = position;
        }
    }
    order
}
