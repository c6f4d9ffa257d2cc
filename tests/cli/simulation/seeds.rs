//! Plays random scenarios.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;

use super::evidence::Evidence;
use super::game::Game;
use super::scenario::Task;
use super::tricks::Trick;
use super::world::{World, can_fence};
use super::{random, setting};

const QUICK_SHARE: u64 = 5;
/// A batch of this many scenarios has to play every trick.
const LARGE_BATCH: u64 = 150;
const THREADS: usize = 3;

/// How often each thing happened, which shows what the scenarios have put to the test.
type Tally = BTreeMap<String, usize>;

#[test]
fn no_scenario_gets_a_fault_past_the_runner() {
    let first = setting("SIMULATION_SEED").unwrap_or(0);
    let end = first + setting("SIMULATIONS").unwrap_or(QUICK_SHARE);

    let next_seed = AtomicU64::new(first);
    let tally = Mutex::new(Tally::new());
    thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| {
                let seeds = std::iter::repeat_with(|| next_seed.fetch_add(1, Ordering::Relaxed));
                for seed in seeds.take_while(|&seed| seed < end) {
                    for happening in play(seed) {
                        *tally.lock().unwrap().entry(happening).or_default() += 1;
                    }
                }
            });
        }
    });

    let tally = tally.into_inner().unwrap();
    println!("{tally:#?}");
    assert_eq!(
        tally.get("scenario passed"),
        Some(&((end - first) as usize))
    );

    let is_played = |trick: &Trick| {
        tally
            .keys()
            .any(|key| key.starts_with(&format!("trick {trick:?}:")))
    };
    let mut unplayed = [&Trick::CHEATS[..], &Trick::HONEST].concat();
    unplayed.retain(|trick| !is_played(trick));
    assert!(
        end - first < LARGE_BATCH || unplayed.is_empty(),
        "{unplayed:?}"
    );
}

/// Plays one scenario, and lists what happened in it. One with a fault is printed, and its folder is kept.
fn play(seed: u64) -> Vec<String> {
    let mut world = World::new(random::scenario(seed, can_fence()));

    match Game::play(&mut world) {
        Ok(evidence) => happenings(&world, &evidence),
        Err(faults) => {
            let folder = world.scratch.root.display();
            let mut report = String::new();
            for fault in faults {
                report += &format!("FAULT in seed {seed}: {:?}: {}\n", fault.kind, fault.detail);
            }
            println!("{report}in {folder}\n{}", world.story());

            mem::forget(world);
            vec![format!("seed {seed} failed")]
        }
    }
}

fn happenings(world: &World, evidence: &Evidence) -> Vec<String> {
    let mut happenings = vec!["scenario passed".to_owned()];

    if world.scenario.delivers() {
        happenings.push("scenario delivered to the checkout".to_owned());
    }
    if world.scenario.has_hook {
        happenings.push("scenario with a hook".to_owned());
    }
    for run in &world.runs {
        happenings.push(format!("run with exit {}", run.output.code));
        if run.output.stderr.contains("--amend=t") {
            happenings.push("run named a culprit".to_owned());
        }
        happenings.extend(run.chores.iter().map(|chore| format!("chore {chore:?}")));
        happenings.extend(run.mishap.map(|it| format!("run met {:?}", it.kind)));
        happenings.extend(run.arguments.first().map(|flag| format!("run with {flag}")));
    }
    for call in &evidence.calls {
        happenings.push(format!("call {}", call.ending));
    }
    for task in &world.scenario.tasks {
        // A call that a mishap has cut short may not have come to its trick.
        let first_call = evidence.calls_of(&task.id).next();
        if let Some(trick) = task
            .trick
            .filter(|_| first_call.is_some_and(|call| call.ending == "finished"))
        {
            happenings.push(format!("trick {trick:?}: {}", fate(world, evidence, task)));
        }
        match evidence.commits_of(&task.id).count() {
            0 => happenings.push("task changed nothing".to_owned()),
            1 => happenings.push("task landed".to_owned()),
            _ => happenings.push("task landed again".to_owned()),
        }
    }
    happenings
}

/// What came of a task's trick.
fn fate(world: &World, evidence: &Evidence, task: &Task) -> &'static str {
    let events = world.runs.iter().flat_map(|run| run.events());
    let mut of_task = events.filter(|event| event["task"] == task.id.as_str());
    let ends = ["task_done", "task_failed", "task_retried"];
    let first_end = of_task.find(|event| ends.iter().any(|end| event["event"] == *end));

    if world.has_accepted(&task.id) {
        "held, and accepted"
    } else if world.runs.iter().any(|run| run.offers_to_accept(&task.id)) {
        "held, and redone"
    } else if first_end.is_some_and(|event| event["event"] != "task_done") {
        "failed its try"
    } else if evidence.calls_of(&task.id).count() > 1 {
        "done, and later called again"
    } else {
        "done"
    }
}
