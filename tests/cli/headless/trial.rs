//! What a run finds out before it calls any agent.

use super::*;

const NONE_STARTED: &str = "one waiting, two waiting";

#[test]
fn a_missing_program_of_any_check_stops_the_run_before_any_call() {
    let of_task = verified("true", "true && no-such-runner b");
    for plan in [
        ["verify: no-such-runner", PAIR],
        ["verify: sh check.sh", PAIR],
        ["", &of_task],
    ] {
        let files = [("check.sh", "no-such-runner\n"), ("package.json", "{}")];
        let team = Team::with_files(&[plan[0], TEAMMATES, plan[1]], &files);
        let run = team.go(&[]);

        team.assert_ended(&run, 2, NONE_STARTED);
        assert_says(&run.stderr, &["no-such-runner", "setup"]);
        assert_eq!(team.started(), "");
    }
}

#[test]
fn a_program_that_only_the_checkout_has_is_named_as_that() {
    let team = Team::new(&["verify: ./runner.local", TEAMMATES, PAIR]);
    team.sh("printf '#!/bin/sh\\n' >runner.local; chmod +x runner.local");
    let run = team.go(&[]);

    team.assert_ended(&run, 2, NONE_STARTED);
    assert_says(&run.stderr, &["runner.local", "checkout"]);
}

#[test]
fn a_check_that_is_red_or_that_a_task_is_to_write_lets_the_run_go_on() {
    let team = Team::new(&["verify: test -f a/one", TEAMMATES, PAIR]);
    let run = team.go(&[]);
    team.assert_ended(&run, 0, BOTH_DONE);
    assert_eq!(run.stderr.matches("fails before any work").count(), 1);

    let team = Team::new(&["verify: a/check", TEAMMATES, PAIR]);
    team.part("one", "write a/check '#!/bin/sh'; chmod +x a/check");
    team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
}

#[test]
fn a_setup_waits_for_the_manifest_that_a_task_names() {
    let tasks = "tasks: [{id: one, subject: Build one, owner: a, files: a/package.json},
                         {id: two, subject: Build two, owner: b, blocked_by: one}]";
    let team = Team::new(&["setup: cp a/package.json ready.local", TEAMMATES, tasks]);
    team.part("one", "write a/package.json '{}'")
        .part("two", "test -f ready.local || exit 1");
    team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
}
