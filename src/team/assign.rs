//! Gives each task without an owner to a teammate that is able to do it.

use super::{OwnerSource, Task, Team, Teammate};
use crate::base::ids::TeammateId;
use crate::plan::enums::{Ability, Kind};
use crate::plan::profile::{RuntimeProfile, Tier};

/// Among the able, the one with the fewest tasks wins. If none is able, the fit rules report the one chosen.
pub fn assign_unowned(
    team: &mut Team,
    client: &RuntimeProfile,
    covers_files: impl Fn(TeammateId, &Task) -> bool,
) {
    let Team {
        teammates, tasks, ..
    } = team;
    for (at, task) in tasks
        .iter_mut_enumerated()
        .filter(|(_, task)| task.claim == OwnerSource::Open)
    {
        let is_demanding = task.demand().is_some();
        let rank = |(owner, teammate): &(TeammateId, &Teammate)| {
            let is_too_weak =
                is_demanding && client.tier(&teammate.model.name) == Some(Tier::Small);
            (
                !is_able(teammate, task),
                !covers_files(*owner, task),
                is_too_weak,
                teammate.tasks.len(),
            )
        };
        task.owner = teammates
            .iter_enumerated()
            .min_by_key(rank)
            .map(|(owner, _)| owner);
        task.owner
            .into_iter()
            .for_each(|owner| teammates[owner].tasks.push(at));
    }
    teammates
        .iter_mut()
        .for_each(|teammate| teammate.tasks.sort_unstable());
}

fn is_able(teammate: &Teammate, task: &Task) -> bool {
    match *task.kind {
        _ if task.writes() => teammate.can_write() && teammate.first_path().is_some(),
        Kind::Evaluate => teammate.agent_type.ability == Some(Ability::ReadOnly),
        Kind::Command => teammate.agent_type.ability != Some(Ability::ReadOnly),
        _ => teammate.agent_type.ability != Some(Ability::ShellOnly),
    }
}
