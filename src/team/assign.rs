//! Gives each task without an owner to a teammate that is able to do it.

use super::{OwnerSource, Task, Team, Teammate};
use crate::base::ids::TeammateId;
use crate::plan::enums::{Ability, Kind};
use crate::plan::profile::{RuntimeProfile, Tier};

/// How badly a teammate suits a task. The fields compare in order, and the least wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Misfit {
    is_unable: bool,
    lacks_files: bool,
    is_too_weak: bool,
    task_count: usize,
}

/// Among the able, the one with the fewest tasks wins. If none is able, the fit rules report the one chosen.
pub fn assign_unowned(
    team: &mut Team,
    client: &RuntimeProfile,
    covers_files: impl Fn(TeammateId, &Task) -> bool,
) {
    for (id, task) in team.tasks.iter_mut_enumerated() {
        if task.claim != OwnerSource::Open {
            continue;
        }

        let is_demanding = task.demand().is_some();
        let candidates = team.teammates.iter_enumerated();
        let best = candidates.min_by_key(|&(owner, teammate)| Misfit {
            is_unable: !is_able(teammate, task),
            lacks_files: !covers_files(owner, task),
            is_too_weak: is_demanding && client.tier(&teammate.model.name) == Some(Tier::Small),
            task_count: teammate.tasks.len(),
        });

        if let Some((owner, _)) = best {
            task.owner = Some(owner);
            team.teammates[owner].tasks.push(id);
        }
    }

    for teammate in &mut team.teammates {
        teammate.tasks.sort_unstable();
    }
}

fn is_able(teammate: &Teammate, task: &Task) -> bool {
    if task.writes() {
        return teammate.can_write() && teammate.first_path().is_some();
    }

    let ability = teammate.agent_type.ability;
    match *task.kind {
        Kind::Evaluate => ability == Some(Ability::ReadOnly),
        Kind::Command => ability != Some(Ability::ReadOnly),
        _ => ability != Some(Ability::ShellOnly),
    }
}
