//! Who is on the team, how busy each is, and which paths have more than one owner.

use std::time::Duration;

use serde::Serialize;

use super::tasks::ScheduledTask;
use super::{as_seconds, plan, texts};
use crate::base::ids::PerOwner;
use crate::check::{Checked, ResolvedPlan};
use crate::plan::profile::DEFAULT_MODEL;
use crate::team::ownership::{Overlap, Relation};
use crate::team::schedule::duration;
use crate::team::{Team, Teammate};

#[derive(Serialize)]
pub struct Lead<'a> {
    pub model: Option<&'a str>,
    pub exclusive_write: Vec<&'a str>,
}

#[derive(Serialize)]
pub struct Member<'a> {
    pub name: &'a str,
    pub role: Option<&'a str>,
    pub subagent_type: &'a str,
    pub model: &'a str,
    pub description: Option<&'a str>,
    pub exclusive_write: Vec<&'a str>,
    pub shared_read: Vec<&'a str>,
    pub mode: Option<&'static str>,
    pub effort: Option<&'static str>,
    /// The client really puts it in a worktree.
    pub isolated: bool,
    pub from_pattern: Vec<&'static str>,
    pub tasks: usize,
    #[serde(rename = "busy_seconds", serialize_with = "as_seconds")]
    pub busy: Duration,
    #[serde(rename = "idle_seconds", serialize_with = "as_seconds")]
    pub idle: Duration,
}

/// Two owners whose write sets meet.
#[derive(Serialize)]
pub struct SharedPath<'a> {
    /// The one that writes first comes first.
    pub owners: [&'a str; 2],
    /// One path that both may write.
    pub example: &'a str,
    pub how: Sharing,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Sharing {
    Handoff,
    Merge,
    /// A `write-overlap` that is waived, or whose level is lowered.
    Overlap,
}

impl<'a> Lead<'a> {
    pub fn new(team: &'a Team) -> Self {
        let model = team.lead.model.as_ref().map(|model| model.name.as_str());
        Self {
            model,
            exclusive_write: texts(&team.lead.exclusive_write),
        }
    }

    pub fn assumed_model(&self) -> &'a str {
        self.model.unwrap_or(DEFAULT_MODEL)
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

pub fn members(checked: &Checked, whole_run: Duration) -> Vec<Member<'_>> {
    let ResolvedPlan { team, project, .. } = &checked.plan;
    let busy = |teammate: &Teammate| team.tasks_of(teammate).map(duration).sum();
    let members = team.teammates.iter().map(|teammate| Member {
        name: &teammate.name,
        role: team.role_name(teammate),
        subagent_type: &teammate.agent_type.name,
        model: &teammate.model.name,
        description: teammate.description.as_ref().map(|text| text.as_str()),
        exclusive_write: texts(&teammate.exclusive_write),
        shared_read: texts(&teammate.shared_read),
        mode: teammate.launch.mode.map(|mode| mode.value.into()),
        effort: teammate.launch.effort.map(|effort| effort.value.into()),
        isolated: teammate.is_isolated(&project.client),
        from_pattern: plan::inherited_by_teammate(team, teammate),
        tasks: teammate.tasks.len(),
        busy: busy(teammate),
        idle: whole_run - busy(teammate),
    });
    members.collect()
}

pub fn shared_paths<'a>(checked: &'a Checked, runs: &[ScheduledTask<'_>]) -> Vec<SharedPath<'a>> {
    let turns = turns(checked, runs);
    let shared = checked.overlaps.iter().map(|overlap| {
        let mut owners = overlap.owners;
        owners.sort_by_key(|&owner| turns[owner]);
        SharedPath {
            owners: owners.map(|owner| checked.plan.ownership.sets[owner].name.as_str()),
            example: &overlap.intersections[0].path,
            how: Sharing::of(overlap),
        }
    });
    shared.collect()
}

/// For each owner, the lead included, a key that sorts those who write sooner first.
pub fn turns(checked: &Checked, runs: &[ScheduledTask<'_>]) -> PerOwner<usize> {
    let mut turns = checked.plan.ownership.sets.map(|_| usize::MAX);
    let mut writes = turns.map(|_| false);
    for (at, run) in runs.iter().enumerate() {
        // As in the proof of order, an owner with no writing task is judged by all its tasks.
        if !writes[run.teammate] && (run.may_write || turns[run.teammate] == usize::MAX) {
            (turns[run.teammate], writes[run.teammate]) = (at, run.may_write);
        }
    }
    turns
}
