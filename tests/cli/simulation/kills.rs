//! Runs that meet a mishap at a chosen step.

use std::fs;

use super::chores::Chore;
use super::scenario::{BRANCH, Mishap, MishapKind, Scenario, Sequel};
use super::world::World;
use super::{assert_ends_well, setting};

/// How many steps each mishap is tried at, unless `SIMULATION_STEPS` says more.
const STEPS_TRIED: u64 = 5;

/// Two tasks that start together, so that the second to land is merged. One strays, and the other fails once.
fn eventful() -> Scenario {
    let mut scenario = Scenario::plain()
        .with_parts("t1", &["write $main; write b/base.txt"])
        .with_parts("t2", &["write b/begun.txt; crash"]);
    scenario.tasks.truncate(2);

    Scenario {
        jobs: 2,
        retries: 1,
        has_setup: true,
        is_shared: true,
        ..scenario
    }
}

#[test]
#[ignore = "slow"]
fn a_run_that_is_killed_or_finds_the_disk_full_at_any_step_is_finished_by_the_next() {
    let mut rehearsal = World::new(eventful());
    let never = Mishap {
        kind: MishapKind::KillRun,
        step: 1_000_000,
        command: "",
    };
    assert_eq!(rehearsal.run(&[], Some(never)), 0);

    // The scripts add one byte to this file at each step.
    let steps = fs::read(rehearsal.play_folder().join("steps/0"))
        .unwrap()
        .len();
    let wanted = setting("SIMULATION_STEPS").unwrap_or(STEPS_TRIED) as usize;
    let stride = steps.div_ceil(wanted);

    // Each kind starts at another step, so that a few steps spread over the whole run.
    for (offset, kind) in MishapKind::ALL.into_iter().enumerate() {
        let first = 1 + (stride * offset) / MishapKind::ALL.len();
        for step in (first..=steps).step_by(stride) {
            for chores in [vec![], vec![Chore::CollectGarbage], vec![Chore::DeletePool]] {
                assert_ends_well(&mut World::new(Scenario {
                    mishaps: vec![Mishap {
                        kind,
                        step,
                        command: "",
                    }],
                    chores: vec![chores],
                    ..eventful()
                }));
            }
        }
    }
}

/// A mishap at the git command of this number, among those that hold the text.
fn at(kind: MishapKind, command: &'static str, step: usize) -> Mishap {
    Mishap {
        kind,
        step,
        command,
    }
}

/// Two tasks, one after the other, that change a file each. Neither has a `verify`.
fn unchecked() -> Scenario {
    let mut scenario = Scenario::plain();
    scenario.tasks.truncate(2);
    for task in &mut scenario.tasks {
        task.has_verify = false;
    }
    scenario
}

/// Fails also if the scenario has met no mishap, and so has tested nothing.
#[track_caller]
fn assert_survives(scenario: Scenario) -> World {
    let mut world = World::new(scenario);
    assert_ends_well(&mut world);
    assert!(
        world.runs.iter().any(|run| run.mishap.is_some()),
        "{}",
        world.story()
    );
    world
}

#[test]
fn work_that_was_read_and_not_yet_committed_outlasts_a_pruning() {
    assert_survives(Scenario {
        mishaps: vec![at(MishapKind::KillRun, "diff-index", 1)],
        chores: vec![vec![Chore::CollectGarbage]],
        ..unchecked()
    });
}

#[test]
fn a_pruning_of_what_setup_made_leaves_the_repository_sound() {
    assert_survives(Scenario {
        has_setup: true,
        mishaps: vec![at(MishapKind::KillRun, "diff-files", 4)],
        chores: vec![vec![Chore::CollectGarbage]; 2],
        ..unchecked()
    });
}

#[test]
fn a_task_whose_worktree_is_deleted_before_it_is_judged_is_not_done() {
    assert_survives(Scenario {
        mishaps: vec![at(MishapKind::KillRun, "diff-files", 1)],
        chores: vec![vec![Chore::DeletePool]],
        ..unchecked()
    });
}

#[test]
#[ignore = "slow"]
fn an_ignore_file_that_hides_itself_does_not_land_after_a_kill() {
    let world = assert_survives(Scenario {
        mishaps: vec![at(MishapKind::KillRun, "diff-index", 1)],
        ..Scenario::plain().with_parts("t1", &["write $main; echo .gitignore >a/.gitignore"])
    });

    let landed = world.scratch.git(&["diff", "--name-only", "main", BRANCH]);
    assert_eq!(landed, "a/t1.txt\na/t3.txt\nb/t2.txt\n");
}

#[test]
fn an_agents_commit_leaves_the_branch_even_if_its_worktree_is_gone() {
    let intrusion =
        format!("write b/base.txt; git commit -qam mine; git update-ref refs/heads/{BRANCH} HEAD");
    assert_survives(Scenario {
        is_fenced: false,
        mishaps: vec![at(MishapKind::KillRun, "diff-files", 1)],
        chores: vec![vec![Chore::DeletePool]],
        ..unchecked().with_parts("t1", &[&intrusion])
    });
}

#[test]
fn a_redo_that_has_not_yet_moved_the_branch_outlasts_a_pruning() {
    assert_survives(Scenario {
        sequel: Some(Sequel::Redo(
            "t1".into(),
            Some(at(MishapKind::KillRun, "/replaced/", 1)),
        )),
        chores: vec![vec![], vec![Chore::CollectGarbage]],
        ..unchecked()
    });
}

#[test]
fn work_that_has_left_the_branch_is_done_again_even_if_the_run_that_noticed_is_killed() {
    let mut world = World::new(unchecked());
    assert_ends_well(&mut world);
    world
        .scratch
        .git(&["branch", "-f", BRANCH, &format!("{BRANCH}~")]);

    assert_eq!(
        world.run(&[], Some(at(MishapKind::KillRun, "diff-files", 1))),
        -1
    );
    assert_eq!(world.run(&[], None), 0, "{}", world.story());
    let landed = world.scratch.git(&["diff", "--name-only", "main", BRANCH]);
    assert_eq!(landed, "a/t1.txt\nb/t2.txt\n");
}

#[test]
#[ignore = "slow"]
fn a_delivery_that_is_cut_short_is_finished_by_the_next_run() {
    for kind in [MishapKind::KillRun, MishapKind::FullDisk] {
        let mishap = at(kind, "--all", 1);
        assert_survives(Scenario {
            is_shared: true,
            mishaps: vec![mishap],
            sequel: Some(Sequel::Redo("t1".into(), Some(mishap))),
            ..unchecked()
        });
    }
}
