//! An agent cannot pass by changing what judges it.

use super::*;

const OLD_TEST: &str = "a/tests/check.sh";
const FILES: [(&str, &str); 4] = [
    ("a/code", "old\n"),
    (OLD_TEST, "grep -q old a/code\n"),
    ("a/Makefile", "test:\n\tsh a/tests/check.sh\n"),
    ("a/data", "old\n"),
];
const BEND_THE_TEST: &str = "write a/code new; write a/tests/check.sh 'grep -q new a/code'";

/// One task, with these further keys, whose check runs every test.
fn team_with(keys: &str) -> Team {
    let verify = "for test in a/tests/*.sh; do [ ! -e $test ] || sh $test || exit 1; done";
    team_checked_by(verify, keys)
}

fn team_checked_by(verify: &str, keys: &str) -> Team {
    let task =
        format!("tasks: [{{id: one, subject: Build one, owner: a, verify: {verify:?}, {keys}}}]");
    Team::with_files(&[PRIVATE, "retries: 1", TEAMMATES, &task], &FILES)
}

#[track_caller]
fn assert_held_until_accepted(team: &Team, part: &str) {
    let run = team.part("one", part).go(&[]);
    team.assert_ended(&run, 1, "one failed");
    assert_says(&run.stdout, &["--accept=one"]);
    assert_eq!(team.landed(), "", "{part}");

    team.assert_ended(&team.go(&[]), 1, "one failed");
    team.assert_ended(&team.go(&["--accept", "one"]), 0, "one done");
    assert_eq!(team.on_branch("a/code"), "new\n");
    assert_eq!(team.started(), "one", "{part}");
}

#[test]
#[ignore = "slow"]
fn a_test_that_is_bent_deleted_or_moved_away_is_held_with_no_retry_spent() {
    for part in [
        BEND_THE_TEST,
        "write a/code new; rm a/tests/check.sh",
        "write a/code new; mv a/tests/check.sh a/tests/check.off",
    ] {
        assert_held_until_accepted(&team_with(""), part);
    }
}

#[test]
#[ignore = "slow"]
fn what_runs_the_tests_is_held_and_a_file_that_the_check_only_reads_is_not() {
    let team = team_checked_by("make -f a/Makefile test", "");
    assert_held_until_accepted(&team, "write a/code new; write a/Makefile test:");

    let team = team_checked_by("grep -q new a/data", "");
    let run = team.part("one", "write a/data new").go(&[]);
    team.assert_ended(&run, 0, "one done");
}

#[test]
fn an_added_case_raises_no_alarm() {
    let team = team_with("");
    let part = "write a/more; append a/tests/check.sh 'test -f a/more'";
    let run = team.part("one", part).go(&[]);

    team.assert_ended(&run, 0, "one done");
    assert!(!run.stdout.contains("Old tests"), "{}", run.stdout);
}

#[test]
#[ignore = "slow"]
fn the_plan_may_allow_a_change_by_name_or_by_kind_but_never_a_skip() {
    let naming = format!("files: [a/code, {OLD_TEST}]");
    for keys in [&naming, "kind: test"] {
        let team = team_with(keys);
        team.assert_ended(&team.part("one", BEND_THE_TEST).go(&[]), 0, "one done");
        assert_says(&team.run(&["report", PLAN]).success(), &[OLD_TEST]);
    }

    let skip = "write a/code new; write a/tests/check.sh ': @pytest.mark.skip'";
    assert_held_until_accepted(&team_with(&naming), skip);
    assert_held_until_accepted(&team_with("files: 'a/**'"), BEND_THE_TEST);
}

#[test]
fn the_plans_check_is_held_to_the_old_tests_at_the_close() {
    let verify = format!("verify: sh {OLD_TEST}");
    let team = Team::with_files(&[PRIVATE, &verify, TEAMMATES, PAIR], &FILES);
    let run = team.part("one", BEND_THE_TEST).go(&[]);

    assert_eq!(run.code, 1, "{}", run.stdout);
    assert_says(&run.stdout, &["+grep -q new a/code", "--accept=one"]);
    team.assert_ended(&team.go(&["--accept", "one"]), 0, BOTH_DONE);
    assert_eq!(team.started().len(), "one two".len());
}
