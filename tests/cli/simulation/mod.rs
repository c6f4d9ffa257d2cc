//! Runs on real git with clients that misbehave, judged by an oracle that shares no code with the runner.
//!
//! A seed fixes the plan and all that is done to it, though not the races. `docs/testing.md` says how to play more.

mod checkout;
mod chores;
mod evidence;
mod faults;
mod game;
mod kills;
mod oracle;
mod random;
mod scenario;
mod seeds;
mod tampering;
mod tricks;
mod world;

use std::env;

use self::evidence::Evidence;
use self::game::Game;
use self::world::World;

/// A number from the environment.
fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|text| text.parse().unwrap())
}

/// Plays a world to the end, and fails if the oracle finds a fault.
#[track_caller]
fn assert_ends_well(world: &mut World) -> Evidence {
    match Game::play(world) {
        Ok(evidence) => evidence,
        Err(faults) => panic!("{faults:#?}\n{}", world.story()),
    }
}
