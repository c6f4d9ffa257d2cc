//! What a task leaves running ends with it, however it hides and however the task ends.

use super::*;

const ONE: &str = "tasks: [{id: one, subject: Build, owner: a}, {id: two, subject: Build, owner: b, blocked_by: one}]";

/// Leaves an orphan in a session of its own, with an empty environment, and waits until it has noted its id.
const HIDE: &str = r#"
(setsid env -i sh -c 'echo $$ >"$0"; exec sleep 300' ~/orphan &)
await 'test -s ~/orphan'"#;

/// Fails the task if the orphan is alive.
const EXPECT_NO_ORPHAN: &str = "if kill -0 $(cat ~/orphan); then exit 1; fi";

#[test]
#[cfg(target_os = "linux")]
fn an_orphan_has_ended_before_the_next_task_starts() {
    let team = Team::new(&[TEAMMATES, ONE]);
    team.part("one", &format!("write a/one; {HIDE}"))
        .part("two", &format!("write b/two; {EXPECT_NO_ORPHAN}"));

    team.assert_ended(&team.go(&[]), 0, "one done, two done");
}

#[test]
#[cfg(target_os = "linux")]
fn the_run_after_a_killed_one_waits_until_the_orphans_have_ended() {
    let team = Team::new(&[TEAMMATES, ONE]);
    let first_try = format!("trap '' TERM; {HIDE}; kill -s KILL $(run_id); sleep 300");
    team.part(
        "one",
        &format!("write a/one; if [ $try = 1 ]; then {first_try}; fi; {EXPECT_NO_ORPHAN}"),
    );

    assert_eq!(team.go(&[]).code, -1);
    team.assert_ended(&team.go(&[]), 0, "one done, two done");
}

#[test]
fn a_task_whose_keeper_is_killed_fails_and_is_ended() {
    let team = Team::new(&[TEAMMATES, ONE]);
    team.part(
        "one",
        "sleep 300 & echo $$ $! >~/pids; kill -s KILL $PPID; wait",
    );
    let run = team.go(&[]);

    team.assert_ended(&run, 1, "one failed, two blocked");
    assert_says(&run.stderr, &["the process that watched over it died"]);
    assert!(have_ended(&team.recorded("pids")));
}

#[test]
fn a_client_is_stopped_with_sigint_first() {
    let team = Team::new(&[TEAMMATES, ONE]);
    let traps = "trap 'echo INT >>~/heard; exit' INT; trap 'echo TERM >>~/heard; exit' TERM";
    let run = team.part("one", &format!("{traps}; hang")).spawn();
    let pids = team.hung();

    kill("TERM", &run.id().to_string());
    run.wait_with_output().unwrap();

    assert_eq!(team.recorded("heard"), "INT\n");
    assert!(have_ended(&pids));
}
