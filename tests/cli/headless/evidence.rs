//! What a run says of how well each task was checked, and what it takes for no work at all.

use super::*;

fn evidence(team: &Team) -> Vec<Value> {
    let status = team.status();
    let tasks = status["tasks"].as_array().unwrap();
    tasks.iter().map(|task| task["evidence"].clone()).collect()
}

#[test]
fn a_task_is_proved_only_if_its_check_fails_without_its_code() {
    let tasks = "tasks:
      - {id: one, subject: Build one, owner: a, verify: sh a/tests/one.sh}
      - {id: two, subject: Build two, owner: b, verify: sh b/tests/two.sh}
      - {id: three, subject: Build three, owner: a}";
    let team = Team::new(&[TEAMMATES, tasks]);
    team.part("one", "write a/one; write a/tests/one.sh 'test -f a/one'")
        .part("two", "write b/two; write b/tests/two.sh true");

    team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
    assert_eq!(evidence(&team), ["proved", "checked", "unchecked"]);
}

#[test]
fn a_run_in_which_nothing_was_checked_does_not_say_to_take_it() {
    let printed = Team::new(&[PRIVATE, TEAMMATES, PAIR]).go(&[]).success();
    assert_says(&printed, &["Nothing was checked"]);
    assert!(!printed.contains("take it"), "{printed}");
}

#[test]
fn an_agent_may_say_why_no_change_is_needed_but_a_whole_team_may_not() {
    let unneeded = r"idle; say='It is there already.\n_STEP_UNNEEDED'";
    let tasks = "tasks: [{id: one, subject: Build one, owner: a, files: a/one},
                         {id: two, subject: Build two, owner: b, files: b/two}]";

    let team = Team::new(&[TEAMMATES, tasks]);
    let run = team.part("one", unneeded).go(&[]);
    team.assert_ended(&run, 0, BOTH_DONE);
    assert_says(&run.stdout, &["`one`: It is there already."]);

    let team = Team::new(&[TEAMMATES, tasks]);
    let run = team.part("one", unneeded).part("two", unneeded).go(&[]);
    team.assert_ended(&run, 1, BOTH_DONE);
}

#[test]
fn work_that_leans_on_an_ignored_file_goes_back_to_its_author() {
    let verify = "verify: sh a/main";
    let team = Team::new(&[PRIVATE, "retries: 1", verify, TEAMMATES, PAIR]);
    let lean = "write a/part.local true; write a/main 'sh a/part.local'";
    let part = format!("if [ $try = 1 ]; then {lean}; else write a/main true; fi");

    team.assert_ended(&team.part("one", &part).go(&[]), 0, BOTH_DONE);
    assert_says(&team.prompt("one", 2), &["a/part.local", "fresh clone"]);
    assert_eq!(team.started().matches("two").count(), 1);
}

#[test]
fn tests_that_fail_send_back_the_code_and_are_not_written_again() {
    let tasks = "tasks:
      - {id: one, subject: Build one, owner: a, retries: 1}
      - {id: two, subject: Test one, owner: b, blocked_by: one, retries: 0, verify: sh b/tests/one.sh}";

    for (second_try, code, statuses) in [
        ("right", 0, BOTH_DONE),
        ("still-wrong", 1, "one failed, two blocked"),
    ] {
        let team = Team::new(&[PRIVATE, TEAMMATES, tasks]);
        let coding =
            format!("if [ $try = 1 ]; then write a/one; else write a/one {second_try}; fi");
        team.part("one", &coding)
            .part("two", "write b/tests/one.sh 'grep -q right a/one'");
        let run = team.go(&["--format", "json"]);

        team.assert_ended(&run, code, statuses);
        assert_eq!(team.started(), "one two one");
        assert!(
            events(&run, "task_failed")
                .iter()
                .all(|it| it["task"] == "one")
        );
    }
}

#[test]
fn a_task_that_is_added_during_a_run_leaves_it_unfinished() {
    let team = Team::new(&[PRIVATE, TEAMMATES, CHAIN]);
    let run = team.go_while(&format!(
        "echo '  - {{id: four, subject: Build four, owner: b}}' >>{PLAN}"
    ));

    assert_eq!(run.code, 1, "{}", run.stdout);
    assert_says(&(run.stdout + &run.stderr), &["`four`"]);
}
