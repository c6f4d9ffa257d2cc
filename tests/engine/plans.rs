//! Random outlines.

use std::time::Duration;

use fastrand::Rng;

use crate::base::ids::{TaskId, TeammateId};
use crate::run::model::{Outline, TaskOutline};
use crate::team::lineup::Needs;

pub fn random(rng: &mut Rng) -> Outline {
    let teammates = rng.usize(1..=4);
    let mut outline = Outline {
        verify: rng.bool().then(|| "suite".to_owned()),
        max_cost: (rng.u8(..3) == 0).then(|| f64::from(rng.u8(1..12))),
        jobs: (rng.u8(..3) == 0).then(|| rng.usize(1..=3)),
        sleeps_through_limits: rng.u8(..4) == 0,
        commands: "all".to_owned(),
        ..Outline::default()
    };
    let has_partners = rng.u8(..3) == 0;

    for number in 0..rng.usize(1..=6) {
        let owner = rng.usize(..teammates);
        let blockers: Vec<TaskId> = (0..number)
            .filter(|_| rng.u8(..4) == 0)
            .map(TaskId::from)
            .collect();
        let is_evaluation = !blockers.is_empty() && rng.u8(..3) == 0;

        // The first two teammates may hand a path over, and then take turns at resource 0.
        let partner = (has_partners && owner < 2).then(|| TeammateId::from(1 - owner));
        let mut resources = Vec::from_iter(partner.map(|_| 0));
        resources.extend((rng.u8(..6) == 0).then_some(1));

        outline.tasks.push(TaskOutline {
            id: format!("t{number}"),
            owner: format!("m{owner}"),
            runtime: format!("runtime{}", owner % 2),
            model: String::new(),
            text: String::new(),
            needs: Needs {
                owner: owner.into(),
                blockers,
                resources,
                urgency: Duration::from_secs(rng.u64(..3)),
            },
            retries: rng.usize(..3),
            is_evaluation,
            writes: !is_evaluation,
            question: None,
            verify: (!is_evaluation && rng.u8(..4) > 0).then(|| format!("check {number}")),
            partners: Vec::from_iter(partner),
            last_log: 0,
        });
    }
    outline.has_resources = outline
        .tasks
        .iter()
        .any(|task| task.needs.resources.contains(&1));
    outline
}
