//! The fence on Linux, by Landlock.

use std::io;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::thread;

use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, path_beneath_rules,
};

use super::closed_folders::ClosedFolders;
use super::{Fence, usual_folders};

/// Linux 5.19. Before it, Landlock refuses every move of a file to another folder, which git and most builds need.
const OLDEST: ABI = ABI::V2;
/// Linux 6.2, which adds `truncate`. Later versions add rights over devices and sockets, which the fence leaves alone.
const NEWEST: ABI = ABI::V3;

/// Whether this system can hold a program to a [`Fence`]. Only a trial shows it: a seccomp filter may refuse the last
/// call alone, and a thread takes at most 16 rulesets.
pub fn is_available() -> bool {
    let trial = thread::spawn(|| restrict_this_thread(&[]));
    matches!(trial.join(), Ok(Ok(())))
}

/// Starts a program inside the fence, or fails. This process stays outside.
pub fn spawn(fence: &Fence, command: &mut Command) -> io::Result<Child> {
    let closed = ClosedFolders::new(&fence.closed);
    usual_folders::make(&closed);

    let mut writable = closed.neighbours();
    writable.extend(fence.open.iter().cloned());

    // Landlock binds a thread, for good, and the processes that it starts. So a thread is spent on it.
    thread::scope(|scope| {
        let starter = scope.spawn(|| {
            restrict_this_thread(&writable)
                .map_err(|cause| io::Error::other(format!("cannot set the fence up: {cause}")))?;
            command.spawn()
        });
        starter.join().expect("starting a program does not panic")
    })
}

fn restrict_this_thread(writable: &[PathBuf]) -> Result<(), RulesetError> {
    let mut ruleset = ruleset()?;
    for rule in path_beneath_rules(writable, AccessFs::from_write(NEWEST)) {
        // Landlock takes no rule for a file of the kernel's own, such as a mounted namespace. That is no reason to fail.
        (&mut ruleset).add_rule(rule?).ok();
    }

    ruleset.restrict_self()?;
    Ok(())
}

/// A ruleset that refuses every write, until rules that allow some are added.
fn ruleset() -> Result<RulesetCreated, RulesetError> {
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_write(OLDEST))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::from_write(NEWEST))?
        .create()
}
