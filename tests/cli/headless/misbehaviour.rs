//! Agents that give up, do nothing, wipe finished work or get in each other's way.

use super::*;

#[test]
fn an_agent_that_gives_up_fails_its_task_with_its_reason() {
    let team = Team::new(&[TEAMMATES, CHAIN]);
    let gives_up = r"write a/half; say='The schema is missing.\n_STEP_FAILED'";
    let run = team.part("one", gives_up).go(&[]);

    team.assert_ended(&run, 1, "one failed, two blocked, three blocked");
    assert_says(&run.stdout, &["`one`: it gave up: The schema is missing."]);
    assert_says(&team.prompt("one", 1), &["`_STEP_FAILED`", "stash"]);
}

#[test]
fn a_task_with_files_has_to_change_something_in_some_try_whatever_its_verify() {
    let tasks = "tasks: [{id: one, subject: Build, owner: a, files: a/named},
                         {id: two, subject: Build, owner: b, files: b/named, verify: 'true'}]";
    let team = Team::new(&[TEAMMATES, tasks]);
    let run = team
        .part("one", "write a/other")
        .part("two", "idle")
        .go(&[]);
    team.assert_ended(&run, 1, "one done, two failed");
    assert_says(&run.stderr, &["none of its `files`"]);

    team.part("two", "write b/named; exit 1").go(&[]);
    team.assert_ended(&team.part("two", "idle").go(&[]), 0, BOTH_DONE);
}

#[test]
#[ignore = "slow"]
fn finished_work_outlasts_a_later_task_that_wipes_or_overwrites_it() {
    for (task, damage, code) in [
        ("two", "git stash -qu", 0),
        ("two", "git checkout -q .; git clean -qfd", 0),
        ("two", "write a/old clobbered; rm a/new", 1),
        ("three", "git reset -q --hard; git clean -qfd", 0),
    ] {
        let team = Team::new(&[TEAMMATES, CHAIN]);
        team.write("a/old", "old\n");
        team.commit();
        team.part("one", "write a/old; write a/new");
        let run = team.part(task, damage).go(&[]);

        assert_eq!(run.code, code, "{damage}: {}", run.stderr);
        assert_eq!(
            team.on_branch("a/old") + &team.on_branch("a/new"),
            "one\none\n",
            "{damage}"
        );
    }
}

#[test]
fn a_branch_that_is_rewound_fails_the_run_and_the_next_does_the_work_again() {
    let team = Team::new(&[TEAMMATES, CHAIN]);
    let rewind = "[ $try = 2 ] || git update-ref refs/heads/teamplan/t main";
    let run = team
        .part("one", "write a/one $try")
        .part("two", rewind)
        .go(&["--no-fence"]);
    team.assert_ended(&run, 1, "one done, two stopped, three waiting");
    assert_says(&run.stdout, &["`teamplan/t` was rewound"]);

    team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
    assert_eq!(team.on_branch("a/one"), "2\n");
}

#[test]
fn a_failed_tasks_work_is_not_committed_with_the_next_of_its_owner() {
    let tasks = PAIR.replace("owner: b", "owner: a");
    let team = Team::new(&[TEAMMATES, &tasks]);
    team.write("a/list", "1\n2\n3\n4\n5\n");
    team.commit();
    team.part(
        "one",
        r"printf 'broken\n2\n3\n4\n5\n' >a/list; write a/broken; exit 1",
    )
    .part("two", "append a/list");

    team.assert_ended(&team.go(&[]), 1, "one failed, two done");
    assert_eq!(team.landed(), "a/list");
    assert_eq!(team.on_branch("a/list"), "1\n2\n3\n4\n5\ntwo\n");
}

#[test]
fn a_verify_that_fails_beside_a_neighbour_runs_again_alone() {
    // `two` is halfway through its `verify` until `one` has failed once.
    let check = "if [ -e ~/busy ]; then touch ~/failed; exit 1; fi";
    let busy = "test -e ~/failed || { touch ~/busy; until [ -e ~/failed ]; do sleep 0.05; done; rm ~/busy; }";
    let team = Team::new(&[TEAMMATES, &verified(check, busy)]);
    let run = team.part("one", "await 'test -e ~/busy'").go(&[]);

    team.assert_ended(&run, 0, BOTH_DONE);
    assert_says(
        &run.stderr,
        &["`one` failed its `verify` beside another task"],
    );
}

#[test]
#[ignore = "slow"]
fn a_verify_that_a_later_task_breaks_fails_the_run_unless_it_is_not_to_be_rechecked() {
    for (recheck, code, uncommitted) in
        [(true, 1, ""), (false, 0, "?? a/one, ?? a/three, ?? b/two")]
    {
        let keys = format!("owner: a, verify: test ! -e b/two, recheck: {recheck}}}");
        let team = Team::new(&[TEAMMATES, &CHAIN.replacen("owner: a}", &keys, 1)]);
        let run = team.go(&[]);

        team.assert_ended(&run, code, CHAIN_DONE);
        assert_eq!(run.stdout.contains("`one` no longer passes"), recheck);
        assert_eq!(team.uncommitted(), uncommitted);
    }
}
