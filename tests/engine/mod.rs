//! Plays the engine on random plans, with a fake clock and fake jobs, and kills it after every fact.
//!
//! `ENGINE_SEEDS=FIRST..END` plays other seeds. A failure prints its seed and the facts that led to it.

mod game;
mod oracle;
mod plans;
mod world;

use std::collections::BTreeSet;
use std::ops::Range;
use std::{env, thread};

use self::game::Game;

/// What the seeds have to reach between them, or the test would prove little.
const TO_BE_SEEN: [&str; 25] = [
    "Accepted",
    "Blamed",
    "Cancelled",
    "CodeBlamed",
    "Interrupted",
    "Overtook",
    "Reopened",
    "Retried",
    "SentBack",
    "TaskFailed",
    "TaskStopped",
    "Throttled",
    "WorkDiscarded",
    "a check alone",
    "a halt",
    "a landing that a kill hid",
    "a note to a running agent",
    "a proof",
    "a question",
    "a rebase with a conflict",
    "a run out of money",
    "a stop for the user to accept",
    "an amendment",
    "an answer",
    "checks side by side",
];

/// Plays a seed to its end. After each fact, a copy of the game is killed and then played to its own end.
fn play(seed: u64) -> BTreeSet<String> {
    let mut game = Game::new(seed);
    let mut seen = BTreeSet::new();

    while game.step() {
        let mut killed = game.clone();
        killed.kill();
        while killed.step() {}
        seen.append(&mut killed.oracle.seen);
    }

    game.assert_saved_facts_give_the_same_state();
    seen.append(&mut game.oracle.seen);
    seen
}

fn play_all(seeds: Range<u64>) {
    let threads = thread::available_parallelism().map_or(1, usize::from);
    let seen: BTreeSet<String> = thread::scope(|scope| {
        let share = |first| seeds.clone().skip(first).step_by(threads);
        let players: Vec<_> = (0..threads)
            .map(|first| scope.spawn(move || share(first).flat_map(play).collect::<BTreeSet<_>>()))
            .collect();
        players
            .into_iter()
            .flat_map(|player| player.join().unwrap())
            .collect()
    });

    let missing: Vec<_> = TO_BE_SEEN
        .iter()
        .filter(|name| !seen.contains(**name))
        .collect();
    assert!(
        seeds.count() < 50 || missing.is_empty(),
        "no seed reached {missing:?}"
    );
}

#[test]
fn every_run_keeps_the_rules_wherever_it_is_killed() {
    let asked = env::var("ENGINE_SEEDS").unwrap_or_else(|_| "0..60".to_owned());
    let (first, end) = asked.split_once("..").expect("ENGINE_SEEDS is FIRST..END");
    play_all(first.parse().unwrap()..end.parse().unwrap());
}

#[test]
fn a_run_ends_when_a_note_at_the_close_opens_a_task_that_cannot_start() {
    play_all(156..157);
    play_all(387..388);
}

#[test]
fn an_answer_to_a_task_that_was_sent_back_does_not_keep_a_verdict_on_its_old_work() {
    play_all(4930..4931);
}
